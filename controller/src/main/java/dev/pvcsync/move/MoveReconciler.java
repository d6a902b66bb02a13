package dev.pvcsync.move;

import static com.google.common.base.Preconditions.checkState;

import com.google.gson.JsonObject;
import dev.pvcsync.api.PvcMove.ClaimStatus;
import dev.pvcsync.api.ReplicaMove;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.cache.Expiring;
import dev.pvcsync.move.plan.MovePlan;
import dev.pvcsync.move.plan.RenamePlan;
import dev.pvcsync.move.protocol.Observation;
import dev.pvcsync.move.protocol.Observation.Intent;
import dev.pvcsync.move.protocol.State;
import dev.pvcsync.move.protocol.Step;
import dev.pvcsync.move.steps.ImageCopyPods;
import dev.pvcsync.move.steps.MoveExecutor;
import dev.pvcsync.move.steps.MoveExecutor.Outcome;
import dev.pvcsync.move.steps.MoveRequest;
import dev.pvcsync.move.steps.RenameExecutor;
import dev.pvcsync.move.steps.ReplicaObjects;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Remedy;
import dev.pvcsync.work.Requeue;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/** One pass over the moves of one StatefulSet, which takes one step at most. */
final class MoveReconciler {
  /** For one replica, where none of them has stopped it. */
  private static final int MOST_ATTEMPTS = 3;

  private static final Set<State> CLOSING = Set.of(State.MOVED, State.BACKED_OUT, State.GIVEN_UP);

  private final ApiServer api;
  private final Inventory inventory;
  private final MoveReporter reporter;
  private final Downtimes downtimes;
  private final ImageCopyPods copyPods;
  private final MoveExecutor executor;
  private final RenameReconciler renames;
  private final Duration longestDown;

  /**
   * The UIDs of the records that were called off, by the PVCMove, its generation and the ordinal.
   */
  private final Map<List<Object>, Set<String>> attempts = Expiring.map(Duration.ofDays(7));

  /** The StatefulSets whose last step met a conflict. */
  private final Set<NamespacedName> conflicted = ConcurrentHashMap.newKeySet();

  MoveReconciler(
      ApiServer api,
      Inventory inventory,
      MoveReporter reporter,
      Downtimes downtimes,
      Moves.Settings settings) {
    this.api = api;
    this.inventory = inventory;
    this.reporter = reporter;
    this.downtimes = downtimes;
    this.copyPods = new ImageCopyPods(api, settings.image());
    this.executor = new MoveExecutor(api, copyPods, settings.image());
    this.renames =
        new RenameReconciler(
            api,
            inventory,
            reporter,
            downtimes,
            new RenameExecutor(api, copyPods, settings.image()));
    this.longestDown = settings.longestDown();
  }

  /** {@code leftovers} is the request for a finalizer of ours that the caches show. */
  Requeue reconcile(NamespacedName name, Optional<MoveRequest> leftovers) {
    AtomicReference<Outcome> tried = new AtomicReference<>();
    try {
      Requeue next = pass(name, leftovers, tried);
      conflicted.remove(name);
      return next;
    } catch (ApiFailure e) {
      if (e.isConflict() || e.isNotFound() || e.isNamespaceGone()) {
        return conflicted.add(name) ? Requeue.NOW : Requeue.SOON;
      }
      Obstacle obstacle = MoveMessages.of(e, Optional.ofNullable(tried.get()), name.name());
      inventory.movesOf(name).stream()
          .findFirst()
          .filter(move -> !move.hasFailed())
          .ifPresentOrElse(
              move ->
                  reporter.report(
                      move,
                      Optional.of(obstacle),
                      MovePlan.of(inventory, move).claims(),
                      List.of()),
              () -> reporter.withoutMove(name, obstacle));
      return downtimes.of(name).isZero() ? Requeue.BACK_OFF : Requeue.POLL;
    }
  }

  private Requeue pass(
      NamespacedName name, Optional<MoveRequest> leftovers, AtomicReference<Outcome> tried) {
    Optional<JsonObject> record = api.find(Resource.REPLICA_MOVES, name.namespace(), name.name());
    // The cache may lack a PVCMove that another leader has begun, or show one that has since
    // failed.
    record
        .map(it -> Json.string(it, "spec", "pvcMove"))
        .filter(it -> !it.isEmpty())
        .or(() -> inventory.movesOf(name).stream().findFirst().map(it -> it.meta().name()))
        .ifPresent(it -> inventory.pvcMoves().refresh(api, new Meta(name.namespace(), it, "", "")));
    Optional<PvcMoveView> move = inventory.movesOf(name).stream().findFirst();
    Optional<PvcMoveView> rename = move.filter(PvcMoveView::isRename);
    if (record.filter(it -> Json.object(it, "spec").has("renames")).isPresent()) {
      return renames.pass(name, rename, record);
    }
    Optional<MovePlan> plan = move.map(it -> MovePlan.of(inventory, it));
    MoveRequests requests = new MoveRequests(name);
    if (record.isPresent()) {
      return step(
          name,
          requests.ofRecord(record.get(), move, plan.flatMap(MovePlan::obstacle)),
          move,
          plan,
          tried);
    }
    downtimes.forget(name);
    if (leftovers.isPresent()) {
      return step(name, leftovers.get(), Optional.empty(), Optional.empty(), tried);
    }
    if (rename.isPresent()) {
      return renames.pass(name, rename, record);
    }
    Requeue unfinished =
        RenamePlan.begun(inventory, name).isEmpty()
            ? Requeue.NEVER
            : renames.pass(name, rename, record);
    if (move.isEmpty() || move.get().hasFailed() || unfinished == Requeue.NOW) {
      return unfinished;
    }
    MovePlan left = plan.orElseThrow();
    if (left.obstacle().isEmpty() && !left.replicas().isEmpty()) {
      return step(name, requests.ofPlan(move.get(), left), move, plan, tried);
    }
    return reporter.report(move.get(), left.obstacle(), left.claims(), List.of())
        ? Requeue.RECHECK
        : Requeue.BACK_OFF;
  }

  private Requeue step(
      NamespacedName name,
      MoveRequest request,
      Optional<PvcMoveView> move,
      Optional<MovePlan> plan,
      AtomicReference<Outcome> tried) {
    Optional<PvcMoveView> asking = move.filter(unused -> request.intent() != Intent.NONE);
    Outcome outcome =
        executor.step(
            request,
            downtimes.of(name).compareTo(longestDown) > 0,
            next -> {
              tried.set(next);
              downtimes.note(name, next);
              // Once the record is gone, only the status says how the attempt ended.
              checkState(
                  !CLOSING.contains(next.state())
                      || asking.isEmpty()
                      || report(name, next, asking.get(), plan.orElseThrow()),
                  "The status of PVCMove %s could not be written.",
                  request.pvcMove());
            });
    if (outcome.state() == State.OVER) {
      // The caches are behind.
      return Requeue.SOON;
    }
    asking.ifPresent(it -> report(name, outcome, it, plan.orElseThrow()));
    if (outcome.state().step() instanceof Step.Write) {
      return Requeue.NOW;
    }
    // No watch shows a log or another replica's pod. Only while this one is held is there a hurry.
    return outcome.seen().pod().filter(Observation.Pod::held).isPresent()
        ? Requeue.SOON
        : Requeue.BACK_OFF;
  }

  private boolean report(NamespacedName name, Outcome outcome, PvcMoveView move, MovePlan plan) {
    Duration down = downtimes.of(name);
    String step = MoveMessages.step(outcome);
    List<ClaimStatus> claims =
        outcome.objects().claims().stream()
            .filter(claim -> claim.recorded().isPresent())
            .map(
                claim ->
                    new ClaimStatus(
                        claim.name(),
                        step,
                        outcome
                            .objects()
                            .copyPod()
                            .map(pod -> copyPods.bytesCopied(pod, claim))
                            .orElse(0L),
                        down.toSeconds(),
                        claim.kept().map(kept -> Meta.of(kept).name()).orElse(null)))
            .toList();
    Obstacle obstacle =
        outcome
            .objects()
            .failure()
            .filter(
                failure ->
                    outcome
                        .seen()
                        .record()
                        .filter(it -> it.phase() == ReplicaMove.Phase.ABANDONED)
                        .isPresent())
            .map(
                failure ->
                    failure.retriable() && hasAttemptsLeft(move, outcome.objects())
                        ? Obstacle.failed(failure.message()).with(Remedy.thenRetried(""))
                        : MoveMessages.failed(failure.message()))
            .or(
                () ->
                    outcome
                        .objects()
                        .copyPod()
                        .flatMap(copyPods::whyUnreadable)
                        .map(
                            why ->
                                Obstacle.failed(
                                        "Cannot read the log of the pod that copies: %s."
                                            .formatted(why))
                                    .with(Remedy.thenRetried(""))))
            .orElseGet(
                () -> MoveMessages.obstacle(outcome, plan.obstacle(), downtimes.atStep(name)));
    return reporter.report(move, Optional.of(obstacle), plan.claims(), claims);
  }

  private boolean hasAttemptsLeft(PvcMoveView move, ReplicaObjects objects) {
    Set<String> records =
        attempts.computeIfAbsent(
            List.of(move.meta().uid(), move.generation(), objects.request().ordinal()),
            unused -> new HashSet<>());
    records.add(Meta.of(objects.record().orElseThrow()).uid());
    return records.size() < MOST_ATTEMPTS;
  }
}
