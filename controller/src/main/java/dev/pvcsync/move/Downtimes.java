package dev.pvcsync.move;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.move.steps.MoveExecutor.Outcome;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * How long moves have kept replicas down, by the monotonic clock of this process. A new leader
 * counts from the start.
 */
final class Downtimes {
  private record Downtime(String record, Stopwatch since, boolean held) {}

  private record AtStep(String record, String step, Stopwatch since) {}

  private final Ticker ticker;
  private final Map<NamespacedName, AtStep> steps = new ConcurrentHashMap<>();
  private final Map<NamespacedName, Downtime> byStatefulSet = new ConcurrentHashMap<>();

  Downtimes(Ticker ticker) {
    this.ticker = ticker;
  }

  /** A replica that is scaled down is missed by nobody, so its time does not count. */
  void note(NamespacedName statefulSet, Outcome outcome) {
    String record = outcome.objects().record().map(it -> Meta.of(it).uid()).orElse("");
    boolean held =
        outcome.seen().statefulSet().inRange()
            && outcome
                .seen()
                .pod()
                .filter(pod -> pod.held() && (pod.terminating() || pod.placeholder()))
                .isPresent();
    String step = MoveMessages.step(outcome);
    steps.merge(
        statefulSet,
        new AtStep(record, step, Stopwatch.createStarted(ticker)),
        (old, now) -> old.record.equals(record) && old.step.equals(step) ? old : now);
    Downtime known = byStatefulSet.get(statefulSet);
    if (known != null && known.record.equals(record)) {
      byStatefulSet.put(statefulSet, new Downtime(record, known.since, held));
    } else if (held) {
      byStatefulSet.put(statefulSet, new Downtime(record, Stopwatch.createStarted(ticker), true));
    } else {
      byStatefulSet.remove(statefulSet);
    }
  }

  Duration atStep(NamespacedName statefulSet) {
    return Optional.ofNullable(steps.get(statefulSet))
        .map(it -> it.since.elapsed())
        .orElse(Duration.ZERO);
  }

  void forget(NamespacedName statefulSet) {
    steps.remove(statefulSet);
    byStatefulSet.remove(statefulSet);
  }

  Duration of(NamespacedName statefulSet) {
    return Optional.ofNullable(byStatefulSet.get(statefulSet))
        .map(it -> it.since.elapsed())
        .orElse(Duration.ZERO);
  }

  /** Of the replicas that a finalizer of ours still keeps from starting. */
  Duration longestHold() {
    return byStatefulSet.values().stream()
        .filter(Downtime::held)
        .map(it -> it.since.elapsed())
        .max(Comparator.naturalOrder())
        .orElse(Duration.ZERO);
  }
}
