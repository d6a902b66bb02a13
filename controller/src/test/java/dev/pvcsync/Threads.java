package dev.pvcsync;

import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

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
}
