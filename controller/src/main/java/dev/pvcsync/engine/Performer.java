package dev.pvcsync.engine;

import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.plan.Action;
import dev.pvcsync.plan.Plan;
import dev.pvcsync.plan.Planner;
import dev.pvcsync.report.Subject;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Carries out verdicts. */
public record Performer(
    ApiServer api,
    Inventory inventory,
    StatefulSets statefulSets,
    Records records,
    ClaimPatcher patcher,
    ClaimFights fights,
    Recreations recreations,
    Slots slots,
    Announcer announcer) {

  /** {@code running} says whether new work may still be begun. */
  public Outcome perform(Source source, Plan plan, Verdict verdict, BooleanSupplier running) {
    Outcome outcome = verdict.then();
    if (verdict instanceof Verdict.Patch patch && !patch.patches().isEmpty()) {
      outcome = patch(source, plan, patch);
    } else if (verdict instanceof Verdict.Recreate recreate) {
      outcome = recreate(source, plan, recreate, running);
    }
    if (!(verdict instanceof Verdict.Refrain) && outcome.obstacle().isEmpty()) {
      tidy(source, plan.statefulSet().meta());
    }
    return outcome;
  }

  /** Shows on a StatefulSet that is its own source how its request stands, if it has one. */
  public Outcome label(SourceId source, String reason) {
    Optional<StatefulSetView> found =
        inventory
            .statefulSets()
            .get(source.namespace(), source.name())
            .filter(
                view ->
                    SourceId.ofStatefulSet(view.meta()).equals(source)
                        && inventory.statefulSets().omitted(view) == 0)
            // A write between the hold and the delete would call the recreation off.
            .filter(
                view -> !view.held() || (view.terminating() && !reason.equals(Reasons.SYNCING)));
    String wanted = found.filter(view -> !view.request().isEmpty()).isPresent() ? reason : null;
    try {
      found
          .filter(view -> !Objects.equals(view.labels().get(Names.PENDING), wanted))
          .ifPresent(view -> statefulSets.label(view.meta(), wanted));
      return new Outcome.Done();
    } catch (ApiFailure e) {
      return new Outcome.LookAgain();
    }
  }

  private Outcome patch(Source source, Plan plan, Verdict.Patch verdict) {
    Subject subject = Subject.of(source);
    ClaimPatcher.Result result =
        patcher.patch(subject, verdict.patches(), ClaimPatcher.Pace.AT_REST);
    patcher.announce(subject, result.patched());
    fights.made(result.patched());
    if (result.failure().isPresent()) {
      return Outcome.Stopped.untilRetry(result.failure().get());
    }
    announcer.patched(subject, plan, result.patched());
    return result.patched().size() < verdict.patches().size()
        ? new Outcome.LookAgain()
        : verdict.then();
  }

  /**
   * Nothing is touched on the word of a cache: the source is read afresh, and again before the
   * record.
   */
  private Outcome recreate(
      Source source, Plan plan, Verdict.Recreate verdict, BooleanSupplier running) {
    BooleanSupplier wanted =
        () ->
            running.getAsBoolean()
                && !inventory.isPaused(source.meta().namespace())
                && isCurrent(source);
    Meta meta = verdict.judged().meta();
    if (!wanted.getAsBoolean()) {
      return new Outcome.LookAgain();
    }
    // Before the delete, since whoever creates the StatefulSet first does not know of the request.
    Outcome resized =
        verdict.resizes().isEmpty()
            ? new Outcome.Done()
            : patch(source, plan, new Verdict.Patch(verdict.resizes(), new Outcome.Done()));
    if (!(resized instanceof Outcome.Done)) {
      return resized;
    }
    if (!slots.take(source.id(), meta)) {
      return new Outcome.LookAgain();
    }
    try {
      // Only the templates lack what the claims have: perhaps someone has put the old ones back.
      Optional<String> witness =
          plan.role().templateSource().isEmpty() && plan.claims().patches().isEmpty()
              ? Dependents.witness(api, verdict.judged())
              : Optional.empty();
      return recreations.start(
          new Progress.Intent(
              Records.nameOf(source), verdict.judged(), verdict.change(), witness, wanted));
    } finally {
      slots.giveBack(meta);
    }
  }

  private boolean isCurrent(Source source) {
    inventory.storeOf(source.id()).ifPresent(store -> store.refresh(api, source.meta()));
    return inventory.source(source.id()).filter(source::isSameWish).isPresent();
  }

  /** Takes away what has served its purpose, so that Ready means that all is over. */
  private void tidy(Source source, Meta statefulSet) {
    inventory
        .statefulSets()
        .get(statefulSet.namespace(), statefulSet.name())
        .filter(view -> inventory.recordOf(view).isPresent() || !view.request().isEmpty())
        .map(view -> new Planner(inventory).plan(source, view))
        .filter(plan -> plan.action() instanceof Action.Rest)
        .ifPresent(
            plan -> {
              plan.spentRecord().ifPresent(records::delete);
              if (plan.clearsRequest()) {
                statefulSets.annotate(plan.statefulSet().meta(), Names.REQUESTED_TEMPLATES, null);
              }
            });
  }
}
