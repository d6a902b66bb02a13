package dev.pvcsync.move;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.move.plan.MovePlan;
import dev.pvcsync.move.plan.RenamePlan;
import dev.pvcsync.move.steps.MoveRequest;
import dev.pvcsync.report.Metrics;
import dev.pvcsync.report.StatusWriter;
import dev.pvcsync.report.events.Events;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Requeue;
import dev.pvcsync.work.WorkLoop;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/** The watches and the queue of moves. Its keys are StatefulSets. */
public final class Moves {
  /**
   * How volumes are moved, in an install that may.
   *
   * @param image pvc-sync's own, which runs the copy
   * @param longestDown after this long, a replica whose claims are still there starts again on them
   */
  public record Settings(String image, Duration longestDown) {}

  private final ApiServer api;
  private final Inventory inventory;
  private final MoveReporter reporter;
  private final Optional<MoveReconciler> reconciler;
  private final Store<Marked> records = Marked.records();
  private final Store<Marked> pods = Marked.labelled(Resource.PODS);
  private final Store<Marked> claims = Marked.labelled(Resource.CLAIMS);
  private final WorkLoop<NamespacedName> loop = new WorkLoop<>("move", this::reconcile);

  /** With no settings, it only tells each PVCMove why nothing happens. */
  public Moves(
      ApiServer api,
      Inventory inventory,
      Events events,
      Metrics metrics,
      Optional<Settings> settings) {
    Downtimes downtimes = new Downtimes(Ticker.systemTicker());
    this.api = api;
    this.inventory = inventory;
    this.reporter =
        new MoveReporter(inventory, new StatusWriter(api, InstantSource.system()), events);
    this.reconciler =
        settings.map(it -> new MoveReconciler(api, inventory, reporter, downtimes, it));
    settings.ifPresent(unused -> inventory.enableMoves());
    metrics.gauge(
        "move_longest_hold_seconds",
        "The longest time for which a move is keeping a replica from starting.",
        () -> (double) downtimes.longestHold().toSeconds());
    metrics.gauge(
        "moves_unfinished",
        "PVCMoves that are not Ready.",
        () -> (double) inventory.pvcMoves().all().filter(move -> !move.isReady()).count());
    metrics.gauge(
        "moves_stalled",
        "PVCMoves that are refused, have failed or need a person.",
        () -> (double) inventory.pvcMoves().all().filter(PvcMoveView::isStalled).count());
  }

  public void watch(String namespace, Duration timeout) {
    inventory
        .pvcMoves()
        .watch(
            api,
            namespace,
            timeout,
            (before, after) -> {
              // A write of the status is no news, unless it lets the next PVCMove begin.
              if (before == null
                  || after == null
                  || before.generation() != after.generation()
                  || before.disabled() != after.disabled()
                  || after.isComplete()) {
                loop.addAfresh(requireNonNull(after == null ? before : after).statefulSet());
              }
            });
    if (reconciler.isPresent()) {
      for (Store<Marked> store : List.of(records, pods, claims)) {
        store.watch(
            api,
            namespace,
            timeout,
            (before, after) -> {
              Marked changed = requireNonNull(after == null ? before : after);
              loop.addAfresh(new NamespacedName(changed.meta().namespace(), changed.statefulSet()));
            });
      }
    }
  }

  /** Hears that a claim has changed, which may be one of a rename and have no template. */
  public void changed(ClaimView claim) {
    String namespace = claim.meta().namespace();
    claim
        .renamedIn()
        .filter(unused -> reconciler.isPresent())
        .ifPresent(name -> loop.addAfresh(new NamespacedName(namespace, name)));
  }

  /** Hears that a StatefulSet, or one of its claims or volumes, has changed. */
  public void changed(NamespacedName statefulSet) {
    if (isMoving(statefulSet)) {
      loop.addAfresh(statefulSet);
    }
  }

  public WorkLoop<NamespacedName> loop() {
    return loop;
  }

  private boolean isMoving(NamespacedName name) {
    return !inventory.movesOf(name).isEmpty()
        || !RenamePlan.begun(inventory, name).isEmpty()
        || records.get(name.namespace(), name.name()).isPresent();
  }

  private Requeue reconcile(NamespacedName name) {
    boolean reported = true;
    for (PvcMoveView idle :
        inventory.movesOf(name).stream().skip(reconciler.isPresent() ? 1 : 0).toList()) {
      reported &=
          reporter.report(
              idle,
              reconciler.isPresent()
                  ? (idle.isRename()
                          ? RenamePlan.of(inventory, name, Optional.of(idle)).refusal()
                          : MovePlan.of(inventory, idle).obstacle())
                      .or(() -> Optional.of(Obstacle.syncing("")))
                  : inventory
                      .exclusions()
                      .obstacleIn(name.namespace())
                      .or(() -> Optional.of(MoveMessages.NO_RIGHTS)),
              List.of(),
              List.of());
    }
    Optional<MoveRequest> leftovers =
        new MoveRequests(name)
            .ofLeftovers(
                pods.byIndex(name.namespace(), name.name()),
                claims.byIndex(name.namespace(), name.name()));
    Requeue next = reconciler.map(it -> it.reconcile(name, leftovers)).orElse(Requeue.NEVER);
    for (PvcMoveView move : inventory.movesOf(name)) {
      next = Comparators.max(next, reporter.announceObstacle(move));
    }
    return reported || next.compareTo(Requeue.SOON) >= 0 ? next : Requeue.BACK_OFF;
  }
}
