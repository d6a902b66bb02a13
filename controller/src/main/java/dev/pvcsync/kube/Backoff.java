package dev.pvcsync.kube;

import com.google.common.collect.Comparators;
import java.time.Duration;

/** Delays that double from a first to a longest. */
public record Backoff(Duration first, Duration longest) {
  public Duration after(int earlierFailures) {
    return Comparators.min(first.multipliedBy(1L << Math.min(earlierFailures, 20)), longest);
  }
}
