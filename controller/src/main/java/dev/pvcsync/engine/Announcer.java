package dev.pvcsync.engine;

import dev.pvcsync.api.Reasons;
import dev.pvcsync.api.Strategy;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.Store;
import dev.pvcsync.model.Appliers;
import dev.pvcsync.model.ClaimView;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Text;
import dev.pvcsync.plan.ClaimPatch;
import dev.pvcsync.plan.Plan;
import dev.pvcsync.report.Events;
import dev.pvcsync.report.Metrics;
import dev.pvcsync.report.StatusWriter;
import dev.pvcsync.report.Subject;
import java.time.Duration;
import java.util.List;

/** Says how a recreation goes, and what it left for a person to do. */
final class Announcer {
  private final Store<ClaimView> claims;
  private final Events events;
  private final Metrics metrics;
  private final StatusWriter statuses;

  Announcer(Store<ClaimView> claims, Events events, Metrics metrics, StatusWriter statuses) {
    this.claims = claims;
    this.events = events;
    this.metrics = metrics;
    this.statuses = statuses;
  }

  void deleted(RecordView record) {
    events.normal(
        Subject.sourceOf(record),
        Reasons.ORPHANED,
        "Deleted StatefulSet %s, leaving its pods and claims in place."
            .formatted(record.meta().name()));
  }

  void patched(Subject source, Plan plan, List<ClaimPatch> patches) {
    metrics.sync(Metrics.Result.PATCHED);
    if (plan.role().strategy() == Strategy.CLAIMS_ONLY && !patches.isEmpty()) {
      Meta statefulSet = plan.statefulSet().meta();
      statuses.changed(source, ClaimPatch.describe(patches), statefulSet.uid(), statefulSet);
    }
  }

  void holdEnded(Duration lasted) {
    metrics.held(lasted);
  }

  void recreated(RecordView record, LiveStatefulSet statefulSet, boolean withChange) {
    Subject source = Subject.sourceOf(record);
    StatefulSetView view = statefulSet.view();
    StringBuilder message =
        new StringBuilder(
            "Recreated StatefulSet %s around its pods, %s the new templates."
                .formatted(view.name(), withChange ? "with" : "without"));
    List<String> ownerless = ownerless(statefulSet, view);
    if (!ownerless.isEmpty()) {
      message.append(
          " Scaled-down claims lost their owner, and will outlive the StatefulSet unless it is scaled up again: %s."
              .formatted(Text.some(ownerless)));
    }
    List<String> lost =
        record.saved().owners().stream()
            .filter(
                owner ->
                    statefulSet.owners().stream()
                        .noneMatch(kept -> kept.get("uid").equals(owner.get("uid"))))
            .map(owner -> Json.string(owner, "kind") + " " + Json.string(owner, "name"))
            .toList();
    if (!lost.isEmpty()) {
      message.append(
          " Its owner %s was deleted meanwhile. If it was meant to go too, delete it."
              .formatted(Text.some(lost)));
    }
    if (view.manifestOutdated()) {
      message.append(" ").append(Appliers.manifestAdvice(view.name()));
    }
    events.normal(
        new Subject(Resource.STATEFUL_SETS, view.meta()), Reasons.RECREATED, message.toString());
    if (!source.resource().equals(Resource.STATEFUL_SETS)) {
      events.normal(source, Reasons.RECREATED, message.toString());
    }
    if (withChange) {
      statuses.changed(
          source,
          record
              .change()
              .orElseThrow()
              .differencesFrom(record.savedView().orElseThrow().templates()),
          record.spec().statefulSetUID(),
          view.meta());
    }
    metrics.sync(withChange ? Metrics.Result.RECREATED : Metrics.Result.FAILED);
  }

  /**
   * Kubernetes gives an owner back only to claims that have a pod. Setting one takes the right to
   * delete claims wherever owner references are enforced, and pvc-sync does without that right.
   */
  private List<String> ownerless(LiveStatefulSet statefulSet, StatefulSetView view) {
    if (!statefulSet.ownsClaims()) {
      return List.of();
    }

    return view.claimTags()
        .flatMap(tag -> claims.tagged(view.meta().namespace(), tag).stream())
        .filter(claim -> !claim.terminating())
        .map(claim -> claim.meta().name())
        .filter(name -> !view.uses(name))
        .toList();
  }
}
