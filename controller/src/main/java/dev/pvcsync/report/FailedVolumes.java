package dev.pvcsync.report;

import dev.pvcsync.change.SourceId;
import dev.pvcsync.sync.plan.PendingVolumeChange;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells which changes of volumes have failed. Every growth waits a moment for its node, and many an
 * error passes, so only what lasts counts.
 */
final class FailedVolumes {
  /** A kubelet looks at each mounted volume about once a minute. */
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  /** A storage driver that reports no error may be at work. */
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(15);

  private final InstantSource clock;

  /** Since when each claim of a source has had a problem with its volume that may pass. */
  private final Map<SourceId, Map<String, Instant>> lingering = new ConcurrentHashMap<>();

  private final Map<SourceId, Integer> counts = new ConcurrentHashMap<>();

  FailedVolumes(InstantSource clock) {
    this.clock = clock;
  }

  /**
   * Takes all changes that a source's volumes are waiting for, and returns those that have failed.
   */
  List<PendingVolumeChange> among(SourceId source, VolumeProgress volumes) {
    Instant now = clock.instant();
    Map<String, Instant> earlier = lingering.getOrDefault(source, Map.of());
    Map<String, Instant> since = new HashMap<>();
    List<PendingVolumeChange> failed =
        new ArrayList<>(volumes.withCause(PendingVolumeChange.Cause.INFEASIBLE).toList());
    for (PendingVolumeChange change : volumes.thatMayPass().toList()) {
      Instant first = earlier.getOrDefault(change.claim(), now);
      since.put(change.claim(), first);
      if (!first
          .plus(change.cause() == PendingVolumeChange.Cause.UNDER_WAY ? LONGEST_SILENCE : PATIENCE)
          .isAfter(now)) {
        failed.add(change);
      }
    }
    lingering.compute(source, (id, old) -> since.isEmpty() ? null : since);
    counts.compute(source, (id, old) -> failed.isEmpty() ? null : failed.size());
    return failed;
  }

  void forget(SourceId source) {
    lingering.remove(source);
    counts.remove(source);
  }

  int count() {
    return counts.values().stream().mapToInt(Integer::intValue).sum();
  }
}
