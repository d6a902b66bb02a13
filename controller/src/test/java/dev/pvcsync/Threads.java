package dev.pvcsync;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;

/** For tests of what happens while some work waits. */
public final class Threads {
  private Threads() {}

  /** Starts work on a thread of its own, and returns once it is in a timed wait or has ended. */
  public static <T> Future<T> runUntilWaiting(Callable<T> work) {
    FutureTask<T> result = new FutureTask<>(work);
    Thread thread = new Thread(result);
    thread.start();
    while (!result.isDone() && thread.getState() != Thread.State.TIMED_WAITING) {
      Thread.onSpinWait();
    }
    return result;
  }

  /** Waits for what another thread brings about. The limit only ends a test that has failed. */
  public static void await(String what, BooleanSupplier condition) {
    Stopwatch waited = Stopwatch.createStarted();
    while (!condition.getAsBoolean()) {
      assertThat(waited.elapsed()).as("the wait for " + what).isLessThan(Duration.ofMinutes(1));
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(5));
    }
  }
}
