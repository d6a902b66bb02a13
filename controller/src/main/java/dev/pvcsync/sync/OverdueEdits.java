package dev.pvcsync.sync;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.report.SourceSummary;
import dev.pvcsync.source.RequestSource;
import dev.pvcsync.work.Requeue;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reports an edit that pods wait for as stalled, with the way back, once it is refused or has
 * lasted.
 */
final class OverdueEdits {
  private final Ticker ticker;
  private final Map<SourceId, Stopwatch> since = new ConcurrentHashMap<>();

  OverdueEdits(Ticker ticker) {
    this.ticker = ticker;
  }

  /** The summary, with such an edit as its obstacle if it has one. */
  SourceSummary review(SourceSummary summary) {
    SourceId id = summary.source().id();
    if (!(summary.source() instanceof RequestSource request
        && request.statefulSet().makesPodsWait()
        && !request.statefulSet().held())) {
      forget(id);
      return summary;
    }
    Stopwatch waited = since.computeIfAbsent(id, unused -> Stopwatch.createStarted(ticker));
    Obstacle cause = summary.obstacle().orElse(Obstacle.LOOK_AGAIN);
    // Pods do not wait for a request that can never be carried out.
    if (cause.is(Reasons.INVALID_SPEC)
        || (!cause.stalled() && waited.elapsed().compareTo(Obstacle.OVERDUE) < 0)) {
      return summary;
    }
    String message =
        "The pods of StatefulSet %s are not replaced until it has been recreated. %s %s"
            .formatted(id.name(), cause.message(), request.wayBack());
    return SourceSummary.of(
        summary.group(),
        Map.of(
            id.name(),
            cause.stalled()
                ? new Obstacle(cause.reason(), message, true)
                : Obstacle.stuck(message)));
  }

  Requeue requeue(SourceId id) {
    Stopwatch waited = since.get(id);
    return waited != null && waited.elapsed().compareTo(Obstacle.OVERDUE) < 0
        ? Requeue.RECHECK
        : Requeue.NEVER;
  }

  void forget(SourceId id) {
    since.remove(id);
  }
}
