package dev.pvcsync.report;

import com.google.common.collect.ImmutableMap;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.kube.Text;
import dev.pvcsync.work.Obstacle;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The conditions that Flux and Argo CD read: Ready, Reconciling and Stalled. */
public final class Conditions {
  private Conditions() {}

  /** They have no transition times yet. */
  public static List<PvcSync.Condition> of(
      Optional<Obstacle> obstacle, String inSync, long generation) {
    String reason = obstacle.map(Obstacle::reason).orElse(Reasons.SYNCED);
    String message = Text.fit(obstacle.map(Obstacle::message).orElse(inSync));
    boolean stalled = obstacle.filter(Obstacle::stalled).isPresent();
    boolean reconciling = obstacle.isPresent() && !stalled && !reason.equals(Reasons.DISABLED);
    Map<String, Boolean> holding =
        ImmutableMap.of(
            PvcSync.Condition.READY,
            obstacle.isEmpty(),
            PvcSync.Condition.RECONCILING,
            reconciling,
            PvcSync.Condition.STALLED,
            stalled);
    return holding.entrySet().stream()
        .map(
            entry ->
                new PvcSync.Condition(
                    entry.getKey(),
                    entry.getValue() ? "True" : "False",
                    generation,
                    "",
                    reason,
                    entry.getValue() || entry.getKey().equals(PvcSync.Condition.READY)
                        ? message
                        : ""))
        .toList();
  }
}
