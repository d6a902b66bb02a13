package dev.pvcsync.run;

import java.util.function.BooleanSupplier;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import com.google.common.base.Ticker;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.api.StatefulSetRecreation;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.plan.ClaimPatch;
import dev.pvcsync.plan.GroupPlan;
import dev.pvcsync.plan.Plan;
import dev.pvcsync.plan.Planner;
import dev.pvcsync.report.Events;
import dev.pvcsync.report.Metrics;
import dev.pvcsync.report.Reporter;
import dev.pvcsync.report.Subject;
import dev.pvcsync.report.Summary;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import dev.pvcsync.sync.ClaimPatcher;
import dev.pvcsync.sync.Gate;
import dev.pvcsync.sync.Hold;
import dev.pvcsync.sync.MissingRights;
import dev.pvcsync.sync.Preflight;
import dev.pvcsync.sync.Records;
import dev.pvcsync.sync.Recreations;
import dev.pvcsync.work.WorkLoop;
import dev.pvcsync.work.WorkLoop.Next;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * One pass over one source: finish what it has begun, plan, act, and report. The queue gives a
 * source to one worker at a time, which is why its StatefulSets are recreated one at a time.
 */
final class Reconciler {
  /** A long pass makes way for other sources, and reports how far it has got. */
  private static final Duration SLICE = Duration.ofSeconds(5);

  private static final Duration LONGEST_PASS = Duration.ofMinutes(1);

  private final ApiServer api;
  private final Inventory inventory;
  private final Reporter reporter;
  private final Metrics metrics;
  private final Planner planner;
  private final Gate gate;
  private final Preflight preflight;
  private final ClaimPatcher patcher;
  private final Recreations recreations;
  private final Records records;
  private final Hold statefulSets;

  /** Where a pass that ran out of time left off, so that a slow StatefulSet starves no other. */
  private final Map<SourceId, String> resumeAt = new ConcurrentHashMap<>();

  private volatile boolean stopping;

  Reconciler(
      ApiServer api, Inventory inventory, Events events, Reporter reporter, Metrics metrics) {
    ExecutorService threads = Executors.newCachedThreadPool(WorkLoop.daemons("requests"));
    MissingRights missing = new MissingRights();
    this.api = api;
    this.inventory = inventory;
    this.reporter = reporter;
    this.metrics = metrics;
    this.planner = new Planner(inventory);
    this.gate = new Gate(api, inventory);
    this.preflight = new Preflight(api);
    this.patcher = new ClaimPatcher(api, inventory.claims(), events, metrics, threads);
    this.recreations =
        new Recreations(
            api, inventory, patcher, events, metrics, missing, Ticker.systemTicker(), threads);
    this.records = new Records(api, inventory.records());
    this.statefulSets = new Hold(api, inventory.statefulSets());
  }

  Next reconcile(SourceId id) {
    return new Pass(id).run();
  }

  /** From now on a pass only finishes what has begun. */
  void startNothingNew() {
    stopping = true;
  }

  private final class Pass {
    private final SourceId id;
    private final Map<String, Obstacle> outcomes = new HashMap<>();
    private final Stopwatch elapsed = Stopwatch.createStarted();
    private Next next = Next.NEVER;
    private boolean wrote;
    private Optional<Obstacle> waiting = Optional.empty();

    Pass(SourceId id) {
      this.id = id;
    }

    Next run() {
      List<RecordView> own = inventory.recordsOf(id);
      own.forEach(record -> attempt(record.meta().name(), () -> tend(record)));
      Optional<StatefulSetView> stray =
          inventory
              .statefulSets()
              .get(id.namespace(), id.name())
              .filter(
                  view ->
                      id.equals(SourceId.ofStatefulSet(view.meta()))
                          && view.held()
                          && inventory.recordOf(view).filter(RecordView::inFlight).isEmpty());
      stray.ifPresent(view -> attempt(view.name(), () -> recreations.recoverHold(view.meta())));

      if (stopping && own.isEmpty()) {
        return next;
      }
      Optional<Source> source = inventory.source(id);
      if (source.isPresent()) {
        GroupPlan group = planner.plan(source.get());
        if (act(group)) {
          group = planner.plan(source.get());
        }
        schedule(reporter.finished(Summary.of(group, outcomes)) ? Next.REMIND : Next.NEVER);
      } else if (outcomes.isEmpty()) {
        reporter.forget(id);
      } else {
        reporter.withoutSource(
            id,
            stray
                .map(view -> new Subject(Resource.STATEFUL_SETS, view.meta()))
                .orElseGet(() -> new Subject(Resource.RECORDS, own.get(0).meta())),
            outcomes.values());
      }
      if (inventory.recordsOf(id).stream()
          .anyMatch(record -> record.inFlight() && record.damage().isEmpty())) {
        schedule(Next.POLL);
      }
      return next;
    }

    /** Resumes a recreation, or deletes a record that no longer concerns anything. */
    private Optional<Obstacle> tend(RecordView record) {
      if (record.inFlight()) {
        return recreations.resume(record);
      }
      Predicate<StatefulSetView> concerned =
          view ->
              record.produced(view)
                  && !inventory.sourcesOf(view).isEmpty()
                  && (record.phase() != StatefulSetRecreation.Phase.FAILED
                      || inventory.sourcesOf(view).stream()
                          .anyMatch(source -> source.id().equals(id)));
      // The cache may be behind the record, and a Failed record is all that prevents a loop.
      if (inventory
              .statefulSets()
              .get(id.namespace(), record.meta().name())
              .filter(concerned)
              .isEmpty()
          && statefulSets
              .read(record.meta())
              .map(LiveStatefulSet::view)
              .filter(concerned)
              .isEmpty()) {
        records.delete(record);
      }
      return Optional.empty();
    }

    /** Returns whether there was anything to try. */
    private boolean act(GroupPlan group) {
      String first = requireNonNullElse(resumeAt.remove(id), "");
      List<Plan> due =
          group.actionable().stream()
              .filter(
                  plan -> plan.hasWork() || plan.spentRecord().isPresent() || plan.clearsRequest())
              .sorted(Comparator.comparing(plan -> plan.name().compareTo(first) < 0))
              .toList();
      Supplier<Optional<Obstacle>> groupCheck = Suppliers.memoize(() -> preflight.group(group));
      for (Plan plan : due) {
        boolean superseded = inventory.source(id).filter(group.source()::isSameWish).isEmpty();
        if (stopping
            || superseded
            || elapsed.elapsed().compareTo(wrote ? SLICE : LONGEST_PASS) > 0) {
          resumeAt.put(id, plan.name());
          schedule(stopping ? Next.NEVER : Next.NOW);
          break;
        }
        attempt(plan.name(), () -> groupCheck.get().or(() -> sync(group, plan.name())));
      }
      return !due.isEmpty();
    }

    private Optional<Obstacle> sync(GroupPlan group, String name) {
      Source source = group.source();
      // Planned again, since the StatefulSets before this one took time.
      Optional<Plan> current =
          inventory
              .statefulSets()
              .get(id.namespace(), name)
              .filter(source::selects)
              .map(view -> planner.plan(source, view))
              .filter(plan -> plan.obstacle().isEmpty());
      if (current.isEmpty()) {
        return Optional.empty();
      }
      Plan plan = current.get();
      if (!plan.hasWork()) {
        plan.spentRecord().ifPresent(records::delete);
        if (plan.clearsRequest()) {
          statefulSets.annotate(plan.statefulSet().meta(), Names.REQUESTED_TEMPLATES, null);
        }
        return Optional.empty();
      }
      reporter.detected(source, plan);
      if (plan.recreation().isEmpty()) {
        return patch(group, plan.claims().patches()).or(() -> tidy(group, name));
      }
      waiting = waiting.or(() -> gate.check(source));
      if (plan.statefulSet().awaitsRollCall()) {
        schedule(Next.POLL);
      }
      return waiting.isPresent()
          ? grow(group, plan).or(() -> waiting)
          : recreate(group, plan).or(() -> tidy(group, name));
    }

    /** Growth cannot be undone, so not even it is made if the claims would refuse the rest. */
    private Optional<Obstacle> grow(GroupPlan group, Plan plan) {
      return plan.growth().isEmpty()
          ? Optional.empty()
          : preflight.claims(plan.claims().patches()).or(() -> patch(group, plan.growth()));
    }

    /** Deletes a record that the work just done has spent, so that Ready means all is over. */
    private Optional<Obstacle> tidy(GroupPlan group, String name) {
      inventory
          .statefulSets()
          .get(id.namespace(), name)
          .filter(view -> inventory.recordOf(view).isPresent())
          .map(view -> planner.plan(group.source(), view))
          .filter(plan -> plan.obstacle().isEmpty())
          .flatMap(Plan::spentRecord)
          .ifPresent(records::delete);
      return Optional.empty();
    }

    private Optional<Obstacle> patch(GroupPlan group, List<ClaimPatch> patches) {
      if (patches.isEmpty()) {
        return Optional.empty();
      }
      // A lone patch of keys is its own dry run.
      boolean lone = patches.size() == 1 && !patches.get(0).changesSpec();
      return (lone ? Optional.<Obstacle>empty() : preflight.claims(patches))
          .or(
              () -> {
                starting(group);
                Subject subject = Subject.of(group.source());
                ClaimPatcher.Result result =
                    patcher.patch(subject, patches, ClaimPatcher.Pace.AT_REST);
                patcher.announce(subject, result.patched());
                if (result.failure().isEmpty()) {
                  metrics.sync(Metrics.Result.PATCHED);
                }
                if (result.patched().size() < patches.size()) {
                  schedule(Next.BACK_OFF);
                }
                return result.failure();
              });
    }

    /**
     * Nothing is deleted on the word of a cache: the source and the StatefulSet are read afresh.
     */
    private Optional<Obstacle> recreate(GroupPlan group, Plan plan) {
      Source source = group.source();
      Optional<LiveStatefulSet> live = statefulSets.read(plan.statefulSet().meta());
      if (live.isEmpty()
          || !live.get().meta().equals(plan.statefulSet().meta())
          || plan.statefulSet().whyNotReady().isPresent()) {
        return outdated(plan);
      }
      // The watches may never show why this ends as it does, nor the claims that it does not get
      // to.
      schedule(Next.BACK_OFF);
      return preflight
          .recreation(source, plan, live.get().json())
          .or(
              () -> {
                BooleanSupplier wanted =
                    () ->
                        !stopping
                            && inventory.refresh(api, source).filter(source::isSameWish).isPresent();
                if (!wanted.getAsBoolean()) {
                  return outdated(plan);
                }
                starting(group);
                return recreations.start(
                    source, live.get(), plan.recreation().orElseThrow(), wanted);
              });
    }

    private Optional<Obstacle> outdated(Plan plan) {
      schedule(Next.BACK_OFF);
      return plan.standing();
    }

    private void starting(GroupPlan group) {
      if (!wrote) {
        reporter.started(Summary.of(group, outcomes));
      }
      wrote = true;
    }

    private void attempt(String statefulSet, Supplier<Optional<Obstacle>> work) {
      Optional<Obstacle> outcome;
      try {
        outcome = work.get();
      } catch (ApiFailure e) {
        schedule(Next.BACK_OFF);
        outcome =
            Optional.of(
                e.isConflict()
                    ? Obstacle.syncing(
                        "StatefulSet %s changed while it was being synced; starting again."
                            .formatted(statefulSet))
                    : Obstacle.failed(
                        "Could not sync StatefulSet %s: %s. It is tried again by itself."
                            .formatted(statefulSet, e.getMessage())));
      }
      outcome.ifPresent(obstacle -> outcomes.put(statefulSet, obstacle));
      outcome
          .filter(Obstacle::isWarning)
          .ifPresent(
              warning -> {
                metrics.sync(
                    warning.is(Reasons.BLOCKED) ? Metrics.Result.BLOCKED : Metrics.Result.FAILED);
                schedule(Next.BACK_OFF);
              });
    }

    private void schedule(Next wanted) {
      next = Collections.max(List.of(next, wanted));
    }
  }
}
