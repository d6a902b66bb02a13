package dev.pvcsync.recreate.steps;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.change.RequestNotes;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.move.plan.PendingClaims;
import dev.pvcsync.move.steps.HeldReplicas;
import dev.pvcsync.recreate.budgets.BudgetClient;
import dev.pvcsync.recreate.clients.Dependent;
import dev.pvcsync.recreate.clients.Dependents;
import dev.pvcsync.recreate.clients.Orphans;
import dev.pvcsync.recreate.clients.OwnerReferences;
import dev.pvcsync.recreate.clients.RecordClient;
import dev.pvcsync.recreate.clients.StatefulSetClient;
import dev.pvcsync.recreate.protocol.Observation;
import dev.pvcsync.recreate.protocol.Step;
import dev.pvcsync.report.Reporter;
import dev.pvcsync.report.events.InvolvedObject;
import dev.pvcsync.sync.claims.ClaimPatcher;
import dev.pvcsync.sync.claims.PatchesDuringHold;
import dev.pvcsync.sync.plan.ClaimPatch;
import dev.pvcsync.sync.plan.ClaimPlanner;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.RecordView;
import dev.pvcsync.tools.OwnManagers;
import dev.pvcsync.work.Obstacle;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Takes the protocol's steps. It decides nothing, and keeps nothing between two of them. */
record StepExecutor(
    ApiServer api,
    Inventory inventory,
    StatefulSetClient statefulSets,
    RecordClient records,
    ClaimPatcher patcher,
    TerminatingOrphans terminatingOrphans,
    Reporter reporter) {
  StepExecutor(ApiServer api, Inventory inventory, Reporter reporter) {
    this(
        api,
        inventory,
        new StatefulSetClient(api, inventory.statefulSets()),
        new RecordClient(api, inventory.records()),
        new ClaimPatcher(api, inventory.claims()),
        new TerminatingOrphans(api, inventory),
        reporter);
  }

  /** Reads the StatefulSet, as a rule between two reads of the record that agree. */
  void observe(Recreation recreation) {
    Meta name = recreation.objects().original();
    Optional<RecordView> before = recreation.objects().record();
    while (true) {
      Optional<LiveStatefulSet> live = recreation.delivered().or(() -> statefulSets.read(name));
      if (recreation.keepsRecord()
          && live.filter(
                  found ->
                      found.meta().uid().equals(recreation.objects().statefulSet().meta().uid()))
              .isPresent()) {
        recreation.observed(new ObservedObjects(name, before, live));
        return;
      }
      recreation.invalidate();
      Optional<RecordView> after = records.read(name);
      // With no record on either side, a whole recreation may lie in between, and its hold with it.
      boolean stray =
          after.filter(RecordView::inFlight).isEmpty()
              && live.filter(LiveStatefulSet::isHeld).isPresent();
      if (after.map(RecordView::meta).equals(before.map(RecordView::meta))
          && (!stray || statefulSets.read(name).equals(live))) {
        recreation.observed(new ObservedObjects(name, after, live));
        return;
      }
      before = after;
    }
  }

  /** Throws a failure that opens no other way on. */
  void take(Step step, Recreation recreation) {
    if (step instanceof Step.Await what) {
      recreation.awaited(what, await(what, recreation.objects().statefulSet()));
    } else if (step instanceof Step.Write write) {
      try {
        ofMove(write, recreation)
            .ifPresentOrElse(
                why -> recreation.calledOff(write, why),
                () -> recreation.wrote(write, write(write, recreation)));
      } catch (ApiFailure e) {
        if (!recreation.failed(write, e)) {
          throw e;
        }
      }
    } else if (step instanceof Step.ListOrphans) {
      ObservedObjects now = recreation.objects();
      recreation.observed(
          now.withOrphans(
              Orphans.list(api, now.stored(), now.nextValues(), inventory.relabelsPods())));
    } else {
      recreation.list(() -> dependents(recreation.objects()));
    }
  }

  /**
   * The first write after the record is where a recreation and a move are sure to see each other.
   * The create is the last moment at which a rename can be called off, and no replica has got a
   * claim since the barrier.
   */
  private Optional<Obstacle> ofMove(Step.Write write, Recreation recreation) {
    ObservedObjects now = recreation.objects();
    if (write == Step.Write.CREATE) {
      return now.stored()
          .savedView()
          .flatMap(
              saved ->
                  new PendingClaims(api, now.original())
                      .obstacleTo(RequestNotes.in(saved.request()).renamed(), saved.ordinals()));
    }
    return write == Step.Write.CLOSE_BUDGETS && inventory.movesVolumes()
        ? new HeldReplicas(api).obstacleTo(now.original())
        : Optional.empty();
  }

  Dependents dependents(ObservedObjects now) {
    return Dependents.read(
        api, now.statefulSet(), now.stored().spec().replicas(), inventory.claims());
  }

  /** Returns once the watch shows what is awaited, or after a moment. */
  private Optional<LiveStatefulSet> await(Step.Await what, LiveStatefulSet live) {
    return statefulSets.await(
        live,
        view ->
            switch (what) {
              case STATUS_REWRITE, BARRIER, ADOPTION -> view.observed();
              case COLLECTOR ->
                  ObservedObjects.collection(view.finalizers()) == Observation.Collection.NONE;
              case OWNER_CHECK, OTHER_CONTROLLER -> view.meta().isNewerThan(live.meta());
              case QUIET, DISAPPEARANCE -> false;
            });
  }

  private ObservedObjects write(Step.Write write, Recreation recreation) {
    ObservedObjects now = recreation.objects();
    return switch (write) {
      case RESET_STATUS -> now.withLive(statefulSets.resetStatus(now.statefulSet().meta()));
      case RECORD ->
          now.withRecord(
              records.open(now.record(), recreation.intent(), now.statefulSet(), Phase.RECORDED));
      case CLOSE_BUDGETS -> closeBudgets(now);
      case HOLD -> now.withLive(statefulSets.place(now.statefulSet()));
      case MARK_HELD -> now.withRecord(records.mark(now.stored(), Phase.HELD));
      case DELETE -> delete(now);
      case ORPHAN ->
          patchingClaims(
              now.withLive(statefulSets.deleteAgain(now.statefulSet(), "Orphan")),
              recreation,
              false);
      case FLUSH -> now.withLive(statefulSets.deleteAgain(now.statefulSet(), "Foreground"));
      case PATCH_CLAIMS -> patchingClaims(now, recreation, true);
      case RELABEL -> relabel(now);
      case SAVE -> now.withRecord(records.saveAgain(now.stored(), now.statefulSet()));
      case RELEASE -> now.withLive(statefulSets.release(now.statefulSet()));
      case CREATE ->
          create(
              now,
              now.stored().saved().changed(now.original(), now.stored().source(), now.change()));
      case CREATE_UNCHANGED -> create(now, now.stored().saved().unchanged(now.original()));
      case MARK_CREATED -> markCreated(now, recreation);
      case RESTORE -> now.withLive(restore(now));
      case DROP_ANCHOR ->
          now.withLive(
              statefulSets.setOwners(
                  now.statefulSet(),
                  OwnerReferences.withoutAnchor(now.statefulSet(), now.stored().saved())));
      case FINISH, MARK_FAILED -> finish(now, recreation.patched(), write == Step.Write.FINISH);
      case FENCE -> now.withLive(statefulSets.fence(now.statefulSet()));
      case MARK_ABANDONED -> now.withRecord(records.mark(now.stored(), Phase.ABANDONED));
      case CLOSE ->
          new ObservedObjects(
              now.original(), records.close(now.stored(), now.statefulSet()), now.live());
      case DISCARD ->
          new ObservedObjects(now.original(), records.discard(now.stored()), Optional.empty());
      case RECORD_AGAIN -> now.withRecord(records.openUnchanging(now.record(), now.statefulSet()));
    };
  }

  private ObservedObjects closeBudgets(ObservedObjects now) {
    BudgetClient budgets = new BudgetClient(api);
    StatefulSetView view = now.statefulSet().view();
    budgets
        .sharedBy(view, now.change(), () -> Dependent.list(api, Resource.PODS, view))
        .forEach(budget -> budgets.close(budget, now.stored().meta()));
    return now;
  }

  private ObservedObjects delete(ObservedObjects now) {
    ObservedObjects deleted = now.withLive(statefulSets.delete(now.statefulSet()));
    reporter.deleted(now.stored());
    return deleted;
  }

  private ObservedObjects patchingClaims(ObservedObjects now, Recreation recreation, boolean wait) {
    PatchesDuringHold running = recreation.patches(() -> PatchesDuringHold.start(patching(now)));
    if (wait) {
      running.holdMayEnd().join();
    }
    return now;
  }

  private PatchesDuringHold.Job patching(ObservedObjects now) {
    RecordView record = now.stored();
    return new PatchesDuringHold.Job(
        patcher,
        reporter,
        InvolvedObject.sourceOf(record),
        () ->
            new ClaimPlanner(inventory)
                .patches(record.savedView().orElseThrow(), record.source(), now.change()));
  }

  private ObservedObjects relabel(ObservedObjects now) {
    now.orphans().orElseThrow().relabel(api);
    now.orphans().orElseThrow().demoteInterimRevision(api, now.statefulSet());
    return now.withLive(now.live());
  }

  private ObservedObjects create(ObservedObjects now, JsonObject body) {
    return now.withLive(
        statefulSets.create(new OwnerReferences(api).secured(body), now.stored().saved()));
  }

  private ObservedObjects markCreated(ObservedObjects now, Recreation recreation) {
    String refusal = recreation.refusal().map(why -> "The change was refused: " + why).orElse(null);
    Duration held = recreation.watched();
    if (now.lacking().isEmpty()) {
      recreation.patchTheRest(earlier -> earlier.resume(patching(now)));
    }
    ObservedObjects marked =
        now.withRecord(
            records.mark(now.stored(), Phase.CREATED, now.statefulSet().meta(), refusal));
    reporter.holdEnded(held);
    return marked;
  }

  /** Whoever else created the StatefulSet has its fields rightly, but not the bookkeeping. */
  private LiveStatefulSet restore(ObservedObjects now) {
    LiveStatefulSet live = now.statefulSet();
    if (OwnManagers.isSpecOurs(live.json())) {
      return statefulSets.restoreManagers(live, now.stored().saved());
    }
    String keys = now.change().managedKeys();
    return now.lacking().isEmpty()
            && !keys.isEmpty()
            && !keys.equals(live.annotation(Names.MANAGED_KEYS))
        ? statefulSets.annotate(live.meta(), Names.MANAGED_KEYS, keys)
        : live;
  }

  private ObservedObjects finish(ObservedObjects now, List<ClaimPatch> patched, boolean changed) {
    RecordView record = now.stored();
    Optional<RecordView> left =
        changed
            ? records.close(record, now.statefulSet())
            : Optional.of(
                records.mark(
                    record,
                    Phase.FAILED,
                    now.statefulSet().meta(),
                    requireNonNullElse(
                        record.status().message(),
                        "An admission policy, or whoever created it first, left %s different."
                            .formatted(now.lacking()))));
    // Any other recreation has waited until no pod was terminating.
    if (record.savedView().filter(StatefulSetView::makesPodsWait).isPresent()) {
      terminatingOrphans.lookAfter(now.statefulSet().view());
    }
    reporter.recreated(record, now.statefulSet(), changed);
    reporter.onEachClaim(InvolvedObject.sourceOf(record), patched);
    return new ObservedObjects(now.original(), left, now.live());
  }
}
