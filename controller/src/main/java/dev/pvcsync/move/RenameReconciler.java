package dev.pvcsync.move;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.move.plan.RenamePlan;
import dev.pvcsync.move.plan.RenamedClaim;
import dev.pvcsync.move.protocol.Observation.Intent;
import dev.pvcsync.move.protocol.State;
import dev.pvcsync.move.protocol.Step;
import dev.pvcsync.move.steps.MoveExecutor.Outcome;
import dev.pvcsync.move.steps.MoveRequest;
import dev.pvcsync.move.steps.RenameExecutor;
import dev.pvcsync.objects.PodVolumes;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Requeue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * One pass over the rename of one StatefulSet, which takes one step for each replica that has one
 * to take.
 */
record RenameReconciler(
    ApiServer api,
    Inventory inventory,
    MoveReporter reporter,
    Downtimes downtimes,
    RenameExecutor executor) {

  /**
   * Returns when to look again.
   *
   * @param move the StatefulSet's first PVCMove, if that is a rename
   * @param record that of a handover
   */
  Requeue pass(NamespacedName name, Optional<PvcMoveView> move, Optional<JsonObject> record) {
    RenamePlan plan = RenamePlan.of(inventory, name, move);
    Intent intent =
        plan.pause().isPresent() ? Intent.SUSPEND : plan.wanted() ? Intent.MOVE : Intent.NONE;
    Meta asker =
        move.filter(unused -> plan.asked())
            .map(PvcMoveView::meta)
            .orElse(new Meta(name.namespace(), "", "", ""));
    Optional<StatefulSetView> statefulSet = inventory.statefulSet(name);
    List<Long> ordinals =
        record
            .map(it -> List.of(Json.number(it, "spec", "ordinal")))
            .orElseGet(
                () -> intent == Intent.SUSPEND ? List.of() : unsettled(name, plan, statefulSet));
    Requeue next =
        plan.claims().stream().allMatch(claim -> isFinal(claim, statefulSet))
                && plan.refusal().isEmpty()
            ? Requeue.NEVER
            : Requeue.RECHECK;
    Optional<Obstacle> stalled = Optional.empty();
    long locked = -1;
    List<ApiFailure> failures = new ArrayList<>();
    for (long ordinal : ordinals) {
      Outcome outcome;
      try {
        outcome =
            executor.step(
                new MoveRequest(asker, name.name(), ordinal, Map.of(), Set.of(), intent),
                plan.renames());
      } catch (ApiFailure e) {
        // The pod of another replica may be waiting.
        failures.add(e);
        continue;
      }
      if (stalled.isEmpty()) {
        stalled = MoveMessages.ofDeletedVolume(outcome);
      }
      next =
          Comparators.max(
              next,
              outcome.state().step() instanceof Step.Write
                  ? Requeue.NOW
                  : outcome.state() == State.OVER ? Requeue.RECHECK : Requeue.SOON);
      if (outcome.objects().record().isPresent() || outcome.state() == State.RENAME_DUE) {
        locked = ordinal;
        stalled = follow(name, outcome);
        break;
      }
    }
    if (!failures.isEmpty() && next != Requeue.NOW) {
      throw failures.get(0);
    }
    if (move.isEmpty()) {
      stalled.ifPresent(it -> reporter.withoutMove(name, it));
      return next;
    }
    Optional<Obstacle> planned = plan.obstacle(statefulSet, locked);
    Optional<Obstacle> obstacle = stalled.or(() -> planned);
    // The caches show the steps of a handover late, and it changes nothing in what may be edited.
    if (obstacle.filter(it -> it.is(Reasons.SYNCING) || it.isWait()).isPresent()
        && next == Requeue.NOW
        && move.get().isReady()) {
      return next;
    }
    boolean reported =
        plan.asked()
            ? reporter.reportRename(move.get(), obstacle, plan.claims())
            : reporter.report(move.get(), obstacle, List.of(), List.of());
    return reported ? next : Comparators.max(next, Requeue.BACK_OFF);
  }

  /** Takes note of a step of a handover, and returns what it needs a person for. */
  private Optional<Obstacle> follow(NamespacedName name, Outcome outcome) {
    downtimes.note(name, outcome);
    if (outcome.state() == State.HANDED_OVER) {
      Lists.partition(outcome.objects().claims(), 2)
          .forEach(
              pair -> {
                boolean forward =
                    pair.get(1).claim().filter(it -> ClaimView.of(it).bound()).isPresent();
                reporter.renamed(
                    name, pair.get(forward ? 0 : 1).name(), pair.get(forward ? 1 : 0).name());
              });
    }
    return Optional.of(MoveMessages.obstacle(outcome, Optional.empty(), downtimes.atStep(name)))
        .filter(Obstacle::stalled);
  }

  /**
   * The ordinals that may have a step to take. Reading each of the others afresh would take time by
   * the square of their number.
   */
  private List<Long> unsettled(
      NamespacedName name, RenamePlan plan, Optional<StatefulSetView> statefulSet) {
    Supplier<Set<String>> named = Suppliers.memoize(() -> claimsOfPods(name, plan));
    return plan.claims().stream()
        .filter(
            claim -> {
              boolean comes = isInTemplate(claim.spareTemplate(), statefulSet);
              if (!claim.isPaired()) {
                return plan.wanted() || claim.both().anyMatch(it -> it.pairedWith().isPresent());
              }
              if (claim.bound().orElseThrow().pairedWith().isPresent() != comes
                  || (!plan.wanted() && !comes)) {
                return true;
              }
              return !isFinal(claim, statefulSet)
                  && (named.get().contains(claim.nameFor(claim.spareTemplate()))
                      || (comes
                          && !statefulSet.orElseThrow().ordinals().contains(claim.ordinal())));
            })
        .map(RenamedClaim::ordinal)
        .distinct()
        .toList();
  }

  /** Whether no pod can be waiting for its volume, or come to, unless a watch shows a change. */
  private static boolean isFinal(RenamedClaim claim, Optional<StatefulSetView> statefulSet) {
    return claim.isPaired()
        && !isInTemplate(claim.spareTemplate(), statefulSet)
        && statefulSet.flatMap(StatefulSetView::whyNotReady).isEmpty();
  }

  private static boolean isInTemplate(String template, Optional<StatefulSetView> statefulSet) {
    return statefulSet.filter(view -> view.templates().containsKey(template)).isPresent();
  }

  private Set<String> claimsOfPods(NamespacedName name, RenamePlan plan) {
    Set<String> pods = plan.claims().stream().map(RenamedClaim::pod).collect(toSet());
    Set<String> claims = new HashSet<>();
    api.list(
        Resource.PODS,
        name.namespace(),
        Filter.NONE,
        pod -> {
          if (pods.contains(Meta.of(pod).name())) {
            claims.addAll(new PodVolumes(Json.object(pod, "spec")).claims().values());
          }
        });
    return claims;
  }
}
