package dev.pvcsync.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Requests that run side by side. */
final class Background {
  private Background() {}

  /** Starts some work. The result waits for it, and throws what it threw. */
  static <T> Supplier<T> start(Executor threads, Supplier<T> work) {
    CompletableFuture<T> result = CompletableFuture.supplyAsync(work, threads);
    return () -> join(result);
  }

  /** The same, for work with no result. */
  static Runnable run(Executor threads, Runnable work) {
    CompletableFuture<?> result = CompletableFuture.runAsync(work, threads);
    return () -> join(result);
  }

  private static <T> T join(CompletableFuture<T> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw e;
    }
  }
}
