package dev.pvcsync.sync;

import com.google.common.util.concurrent.Monitor;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.plan.Plan;
import dev.pvcsync.plan.Planner;
import dev.pvcsync.source.ClusterKeysSource;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Lets the patches for ClusterPVCSyncs, of which there can be thousands, give way to other sources.
 * No data depends on it.
 */
final class ClusterKeysPriority {
  private final Inventory inventory;
  private final Duration longestWait;
  private final Set<SourceId> obstructed = ConcurrentHashMap.newKeySet();
  private final Monitor monitor = new Monitor();
  private int recreations;
  private final Monitor.Guard idle = monitor.newGuard(() -> recreations == 0);

  /** {@code longestWait} is for how long each plan gives way to recreations. */
  ClusterKeysPriority(Inventory inventory, Duration longestWait) {
    this.inventory = inventory;
    this.longestWait = longestWait;
  }

  /** Notes how a source's last pass ended. */
  void ended(SourceId source, Optional<Obstacle> obstacle) {
    if (obstacle.filter(found -> found.isWarning() || found.isWait()).isPresent()) {
      obstructed.add(source);
    } else {
      obstructed.remove(source);
    }
  }

  /**
   * Runs the work on a plan, unless it is for ClusterPVCSyncs and can be left to the source of the
   * claims, whose patches include their keys.
   */
  Optional<Obstacle> run(Source source, Plan plan, Supplier<Optional<Obstacle>> work) {
    if (source instanceof ClusterKeysSource) {
      if (monitor.enterWhenUninterruptibly(idle, longestWait)) {
        monitor.leave();
      }
      // In this order, since that source may have finished after the plan was made.
      if (isAboutToBePatched(plan.statefulSet()) || isOutdated(plan)) {
        return Optional.of(Obstacle.LOOK_AGAIN);
      }
      return work.get();
    }
    int counted = plan.recreation().isPresent() ? 1 : 0;
    count(counted);
    try {
      return work.get();
    } finally {
      count(-counted);
    }
  }

  private boolean isAboutToBePatched(StatefulSetView statefulSet) {
    return inventory
        .sourceOfClaims(statefulSet)
        .filter(own -> !obstructed.contains(own.id()))
        .map(own -> new Planner(inventory).plan(own, statefulSet))
        .filter(own -> own.obstacle().isEmpty() && own.hasWork())
        .isPresent();
  }

  private boolean isOutdated(Plan plan) {
    return plan.claims().patches().stream()
        .map(patch -> patch.claim().meta())
        .anyMatch(
            planned ->
                inventory
                    .claims()
                    .get(planned.namespace(), planned.name())
                    .filter(claim -> claim.meta().isNewerThan(planned))
                    .isPresent());
  }

  private void count(int more) {
    monitor.enter();
    try {
      recreations += more;
    } finally {
      monitor.leave();
    }
  }
}
