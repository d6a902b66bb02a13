package dev.pvcsync.sync;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.claims.RevertBackoff;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.plan.GroupPlan;
import dev.pvcsync.plan.Plan;
import dev.pvcsync.plan.Planner;
import dev.pvcsync.recreate.HoldSlots;
import dev.pvcsync.recreate.RecordReconciler;
import dev.pvcsync.recreate.RecreationRunner;
import dev.pvcsync.report.Reporter;
import dev.pvcsync.report.SourceSummary;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import dev.pvcsync.work.Requeue;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * One pass over one source: plan, assess, execute and report. The queue gives a source to one
 * worker at a time, which is why its StatefulSets are recreated one at a time.
 */
public final class Reconciler {
  /** A long pass makes way for other sources, and reports how far it has got. */
  private static final Duration SLICE = Duration.ofSeconds(5);

  private static final Duration LONGEST_PASS = Duration.ofMinutes(1);

  private final Inventory inventory;
  private final Planner planner;
  private final PlanAssessor assessor;
  private final PlanExecutor executor;
  private final RecordReconciler records;
  private final OverdueEdits overdue;
  private final ClusterKeysPriority priority;
  private final Reporter reporter;
  private final Ticker ticker;

  /** Where a pass that ran out of time left off, so that a slow StatefulSet starves no other. */
  private final Map<SourceId, String> resumeAt = new ConcurrentHashMap<>();

  private volatile boolean stopping;

  /** {@code wake} puts a source on the queue. */
  public Reconciler(
      ApiServer api,
      Inventory inventory,
      HoldSlots slots,
      Reporter reporter,
      OptionalRights rights,
      Consumer<SourceId> wake,
      Ticker ticker) {
    RevertBackoff backoff = new RevertBackoff(api, ticker);
    RecreationRunner recreations = new RecreationRunner(api, inventory, reporter, ticker);
    this.inventory = inventory;
    this.planner = new Planner(inventory);
    this.assessor = new PlanAssessor(api, inventory, rights, slots, backoff, ticker);
    this.executor = new PlanExecutor(api, inventory, backoff, recreations, slots, reporter);
    this.records = new RecordReconciler(api, inventory, recreations, slots, wake);
    this.reporter = reporter;
    this.overdue = new OverdueEdits(ticker);
    this.priority = new ClusterKeysPriority(inventory, Duration.ofSeconds(1));
    this.ticker = ticker;
  }

  /** What takes over the recreations that a pass leaves unfinished. */
  public RecordReconciler records() {
    return records;
  }

  /** From now on a pass only reports. */
  public void startNothingNew() {
    stopping = true;
  }

  public Requeue reconcile(SourceId id) {
    Map<String, Obstacle> obstacles = new HashMap<>();
    inventory
        .source(id)
        .ifPresent(
            source ->
                obstacles.putAll(new LargeObjectReader(executor.api(), inventory).read(source)));
    Source source = inventory.source(id).orElse(null);
    if (source == null) {
      overdue.forget(id);
      priority.ended(id, Optional.empty());
      executor.slots().leave(id);
      List<RecordReconciler.Delay> delays = records.delaysOf(id);
      reporter.withoutSource(
          id,
          delays.stream().map(RecordReconciler.Delay::subject).findFirst(),
          delays.stream().map(RecordReconciler.Delay::obstacle).toList());
      return delays.isEmpty() ? Requeue.NEVER : Requeue.REMIND;
    }
    GroupPlan group = planner.plan(source);
    List<Plan> due = due(group);
    if (!due.isEmpty()) {
      reporter.planned(group);
    }
    boolean finished = attemptEach(group, due, obstacles);
    Requeue next =
        obstacles.values().stream()
            .map(Obstacle::requeue)
            .reduce(finished || stopping ? Requeue.NEVER : Requeue.NOW, Comparators::max);
    if (obstacles.values().stream().noneMatch(found -> found.is(Reasons.WAITING_FOR_SLOT))) {
      executor.slots().leave(id);
    }
    if (obstacles.values().stream()
        .noneMatch(found -> found.requeue() == Requeue.POLL || !found.isReported())) {
      executor.recreations().forgetStatusResets(source);
    }
    records
        .delaysOf(id)
        .forEach(delay -> obstacles.put(delay.subject().meta().name(), delay.obstacle()));
    SourceSummary summary =
        overdue.review(SourceSummary.of(due.isEmpty() ? group : planner.plan(source), obstacles));
    priority.ended(id, summary.obstacle());
    return Collections.max(
        List.of(
            next,
            overdue.requeue(id),
            reporter.finished(summary),
            executor.label(id, summary.obstacle().map(Obstacle::reason).orElse(Reasons.SYNCING))));
  }

  private List<Plan> due(GroupPlan group) {
    String first = requireNonNullElse(resumeAt.remove(group.source().id()), "");
    return group.actionable().stream()
        .filter(plan -> plan.hasWork() || plan.spentRecord().isPresent() || plan.clearsRequest())
        .sorted(Comparator.comparing(plan -> plan.name().compareTo(first) < 0))
        .toList();
  }

  /** Returns whether it got to all of them. */
  private boolean attemptEach(GroupPlan group, List<Plan> due, Map<String, Obstacle> obstacles) {
    Source source = group.source();
    UnaryOperator<Plan> assess = assessor.of(group);
    Stopwatch elapsed = Stopwatch.createStarted(ticker);
    AtomicBoolean wrote = new AtomicBoolean();
    for (Plan earlier : due) {
      if (stopping
          || inventory.source(source.id()).filter(source::hasSameSpec).isEmpty()
          || elapsed.elapsed().compareTo(wrote.get() ? SLICE : LONGEST_PASS) > 0) {
        resumeAt.put(source.id(), earlier.name());
        return false;
      }
      // Planned again, since the StatefulSets before this one took time.
      Optional<Plan> plan =
          inventory
              .statefulSets()
              .get(source.meta().namespace(), earlier.name())
              .filter(source::selects)
              .map(view -> planner.plan(source, view))
              .filter(current -> current.obstacle().isEmpty());
      if (plan.isEmpty()) {
        continue;
      }
      Optional<Obstacle> left;
      try {
        reporter.detected(source, plan.get());
        left =
            priority.run(
                source,
                plan.get(),
                () -> {
                  Plan allowed = assess.apply(plan.get());
                  if (allowed.hasWork() && !wrote.getAndSet(true)) {
                    reporter.started(SourceSummary.of(group, obstacles));
                  }
                  return executor.execute(source, allowed, () -> !stopping);
                });
      } catch (ApiFailure e) {
        left =
            Optional.of(
                e.isConflict() ? Obstacle.LOOK_AGAIN : Obstacle.failedOn(earlier.name(), e));
      }
      left.ifPresent(reporter::attemptStopped);
      left.ifPresent(why -> obstacles.put(earlier.name(), why));
    }
    return true;
  }
}
