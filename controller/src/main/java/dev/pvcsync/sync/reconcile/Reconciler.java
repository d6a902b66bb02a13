package dev.pvcsync.sync.reconcile;

import com.google.common.base.Ticker;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.recreate.HoldSlots;
import dev.pvcsync.recreate.RecordReconciler;
import dev.pvcsync.recreate.steps.RecreationRunner;
import dev.pvcsync.report.Reporter;
import dev.pvcsync.report.Result;
import dev.pvcsync.sync.claims.RevertBackoff;
import dev.pvcsync.sync.desired.Desired;
import dev.pvcsync.sync.plan.OtherClaimsPlan;
import dev.pvcsync.sync.plan.Plan;
import dev.pvcsync.sync.plan.Planner;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.tools.helm3.HelmPolls;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Precedence;
import dev.pvcsync.work.Requeue;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One pass over one StatefulSet, or over the claims of a namespace that belong to none: observe,
 * plan, assess, act, and return a result.
 */
public final class Reconciler {
  private final Inventory inventory;
  private final LargeObjectReader largeObjects;
  private final Planner planner;
  private final PlanAssessor assessor;
  private final PlanExecutor executor;
  private final RecordReconciler records;
  private final OverdueEdits overdue;
  private final Reporter reporter;
  private final Precedence precedence = new Precedence();
  private volatile boolean stopping;

  /** {@code wake} puts a StatefulSet on the queue. */
  public Reconciler(
      ApiServer api,
      Inventory inventory,
      HoldSlots slots,
      HelmPolls helm,
      Reporter reporter,
      Consumer<NamespacedName> wake,
      Ticker ticker) {
    RevertBackoff backoff = new RevertBackoff(api, ticker);
    RecreationRunner recreations = new RecreationRunner(api, inventory, reporter, helm, ticker);
    this.inventory = inventory;
    this.largeObjects = new LargeObjectReader(api, inventory);
    this.planner = new Planner(inventory);
    this.assessor = new PlanAssessor(api, inventory, slots, backoff, ticker);
    this.executor =
        new PlanExecutor(api, inventory, backoff, recreations, slots, reporter, () -> !stopping);
    this.records = new RecordReconciler(api, inventory, recreations, slots, wake);
    this.overdue = new OverdueEdits(ticker);
    this.reporter = reporter;
  }

  /** What takes over the recreations that a pass leaves unfinished. */
  public RecordReconciler records() {
    return records;
  }

  /** A pass that has a recreation to make is urgent. */
  public Precedence precedence() {
    return precedence;
  }

  /** From now on a pass only reports. */
  public void startNothingNew() {
    stopping = true;
  }

  /**
   * A pass that has written something says little of what came of it, so another follows at once.
   */
  public Result reconcile(NamespacedName name) {
    Result result = pass(name);
    if (result.progressed()) {
      result = pass(name).afterProgress();
    }
    reporter.finished(name, result);
    try {
      executor.label(name, result);
      return result;
    } catch (ApiFailure e) {
      if (e.isRefusal()) {
        reporter.labelRefused(name, e);
      }
      return result.requeued(Requeue.BACK_OFF);
    }
  }

  private Result pass(NamespacedName name) {
    return name.equals(OtherClaimsPlan.key(name.namespace()))
        ? passOverOtherClaims(name.namespace())
        : passOverStatefulSet(name);
  }

  private Result passOverOtherClaims(String namespace) {
    largeObjects.readOtherClaims(namespace);
    OtherClaimsPlan plan = OtherClaimsPlan.of(inventory, namespace);
    Assessment allowed = stopping ? Assessment.NOTHING : assessor.assess(plan);
    if (allowed.hasWork()) {
      reporter.started(OtherClaimsPlan.key(namespace), Result.of(plan, allowed.obstacles()));
    }
    Map<String, Obstacle> obstacles = executor.execute(plan, allowed, precedence);
    Set.copyOf(obstacles.values()).forEach(reporter::attemptStopped);
    Result result = Result.of(plan, obstacles);
    return allowed.hasWork() && obstacles.isEmpty() ? result.afterProgress() : result;
  }

  private Result passOverStatefulSet(NamespacedName name) {
    Optional<Obstacle> unread = inventory.statefulSet(name).flatMap(largeObjects::read);
    Desired desired = desired(name).orElse(null);
    if (desired == null) {
      overdue.forget(name);
      executor.slots().leave(name);
      return Result.NONE.with(records.delayOf(name));
    }
    Plan plan = planner.plan(desired);
    Result result =
        unread
            .map(why -> Result.stopped(plan, why))
            .orElseGet(
                () ->
                    plan.recreation().isPresent()
                        ? precedence.urgently(() -> act(plan))
                        : act(plan));
    releaseReservations(desired.statefulSet(), result);
    return overdue.review(desired.statefulSet(), result.with(records.delayOf(name)));
  }

  private Optional<Desired> desired(NamespacedName name) {
    return inventory.statefulSet(name).map(view -> Desired.of(inventory, view));
  }

  private Result act(Plan plan) {
    if (stopping || plan.obstacle().isPresent()) {
      return Result.of(plan, Map.of());
    }
    try {
      reporter.detected(plan);
      Assessment allowed = assessor.assess(plan);
      if (allowed.hasWork()) {
        reporter.started(plan.statefulSet().meta().key(), Result.of(plan, allowed.obstacles()));
      }
      Map<String, Obstacle> obstacles = executor.execute(plan, allowed);
      executor.tidy(plan);
      Set.copyOf(obstacles.values()).forEach(reporter::attemptStopped);
      Result result = Result.of(plan, obstacles);
      return isReplaced(plan) || (allowed.hasWork() && obstacles.isEmpty())
          ? result.afterProgress()
          : result;
    } catch (ApiFailure e) {
      Obstacle why = e.isConflict() ? Obstacle.LOOK_AGAIN : Obstacle.failedOn(plan.name(), e);
      reporter.attemptStopped(why);
      return Result.stopped(plan, why);
    }
  }

  private boolean isReplaced(Plan plan) {
    Meta planned = plan.statefulSet().meta();
    return inventory
        .statefulSets()
        .get(planned.namespace(), planned.name())
        .filter(view -> !view.meta().uid().equals(planned.uid()))
        .isPresent();
  }

  /** Gives up what was kept for a recreation that is no longer about to begin. */
  private void releaseReservations(StatefulSetView view, Result result) {
    if (result.obstacles().noneMatch(found -> found.is(Reasons.WAITING_FOR_SLOT))) {
      executor.slots().leave(view.meta().key());
    }
    if (!result.looksAgain() && result.requeue() != Requeue.POLL) {
      executor.recreations().forgetStatusReset(view.meta());
    }
  }
}
