package dev.pvcsync.engine;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.model.Change;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.model.Manifests;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.plan.ClaimPatch;
import dev.pvcsync.plan.ClaimPlanner;
import dev.pvcsync.protocol.Observation;
import dev.pvcsync.protocol.Step;
import dev.pvcsync.report.Subject;
import dev.pvcsync.source.Inventory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Performs the protocol's steps. It decides nothing, and keeps nothing between two of them. */
record Driver(
    ApiServer api,
    Inventory inventory,
    StatefulSets statefulSets,
    Records records,
    Owners owners,
    ClaimPatcher patcher,
    Announcer announcer,
    Executor threads) {

  /** How long claims may prolong a hold that could end. The rest follow the create. */
  private static final Duration FOR_CLAIMS = Duration.ofSeconds(1);

  /** Reads the StatefulSet between two reads of the record that agree. */
  Situation observe(Situation earlier) {
    Meta name = earlier.original();
    Optional<RecordView> before = earlier.record();
    while (true) {
      Optional<LiveStatefulSet> live = statefulSets.read(name);
      Optional<RecordView> after = records.read(name);
      // With no record on either side, a whole recreation may lie in between, and its hold with it.
      boolean stray =
          after.filter(RecordView::inFlight).isEmpty()
              && live.filter(LiveStatefulSet::isHeld).isPresent();
      if (after.map(RecordView::meta).equals(before.map(RecordView::meta))
          && (!stray || statefulSets.read(name).equals(live))) {
        return new Situation(name, after, live);
      }
      before = after;
    }
  }

  Situation takeCensus(Situation now, Progress progress) {
    return now.withDependents(
        progress.count(
            () ->
                Dependents.read(
                    api, live(now), record(now).spec().replicas(), inventory.claims(), threads)));
  }

  /** Returns once the watch shows what is awaited, or after a moment. */
  void await(Step.Await what, Situation now) {
    statefulSets.await(
        live(now),
        view ->
            switch (what) {
              case ROLL_CALL, BARRIER, ADOPTION -> view.observed();
              case COLLECTOR ->
                  Situation.collection(view.finalizers()) == Observation.Collection.NONE;
              case OWNER_CHECK, OTHER_CONTROLLER -> view.meta().isNewerThan(live(now).meta());
              case QUIET, DISAPPEARANCE -> false;
            });
  }

  Situation perform(Step.Write write, Situation now, Progress progress) {
    return switch (write) {
      case CALL_ROLL -> now.withLive(statefulSets.callRoll(live(now)));
      case RECORD ->
          now.withRecord(records.open(now.record(), progress.intent(), live(now), Phase.RECORDED));
      case HOLD -> now.withLive(statefulSets.place(live(now), true));
      case HOLD_WITHOUT_BARRIER -> now.withLive(statefulSets.place(live(now), false));
      case MARK_HELD -> now.withRecord(records.mark(record(now), Phase.HELD));
      case DELETE -> delete(now, "Background");
      case DELETE_ORPHANING -> patchingClaims(delete(now, "Orphan"), progress);
      case ORPHAN ->
          patchingClaims(now.withLive(statefulSets.deleteAgain(live(now), "Orphan")), progress);
      case FLUSH -> now.withLive(statefulSets.deleteAgain(live(now), "Foreground"));
      case PATCH_CLAIMS -> awaitClaims(now, progress);
      case SAVE -> now.withRecord(records.saveAgain(record(now), live(now)));
      case RELEASE -> now.withLive(statefulSets.release(live(now)));
      case CREATE ->
          create(
              now, record(now).saved().changed(now.original(), record(now).source(), change(now)));
      case CREATE_UNCHANGED -> create(now, record(now).saved().unchanged(now.original()));
      case MARK_CREATED -> markCreated(now, progress);
      case RESTORE -> now.withLive(restore(now));
      case DROP_ANCHOR ->
          now.withLive(
              statefulSets.setOwners(
                  live(now), Owners.withoutAnchor(live(now), record(now).saved())));
      case FINISH, MARK_FAILED -> finish(now, progress, write == Step.Write.FINISH);
      case FENCE -> now.withLive(statefulSets.fence(live(now)));
      case MARK_ABANDONED -> now.withRecord(records.mark(record(now), Phase.ABANDONED));
      case CLOSE ->
          new Situation(now.original(), records.close(record(now), live(now)), now.live());
      case DISCARD -> new Situation(now.original(), records.discard(record(now)), Optional.empty());
      case RECORD_AGAIN -> now.withRecord(records.openUnchanging(now.record(), live(now)));
    };
  }

  private Situation delete(Situation now, String propagation) {
    Situation deleted = now.withLive(statefulSets.delete(live(now), propagation));
    announcer.deleted(record(now));
    return deleted;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The progress keeps it.
  private Situation patchingClaims(Situation now, Progress progress) {
    claims(now, progress);
    return now;
  }

  private Situation awaitClaims(Situation now, Progress progress) {
    claims(now, progress)
        .copy()
        .completeOnTimeout(null, FOR_CLAIMS.toMillis(), TimeUnit.MILLISECONDS)
        .join();
    return now;
  }

  private CompletableFuture<ClaimPatcher.Result> claims(Situation now, Progress progress) {
    RecordView record = record(now);
    Supplier<ClaimPatcher.Result> patching =
        () ->
            patcher.patch(
                Subject.sourceOf(record),
                new ClaimPlanner(inventory)
                    .plan(record.savedView().orElseThrow(), record.source(), change(now))
                    .patches(),
                ClaimPatcher.Pace.HELD);
    return progress.claims(() -> CompletableFuture.supplyAsync(patching, threads));
  }

  private Situation create(Situation now, JsonObject body) {
    return now.withLive(statefulSets.create(owners.secured(body), record(now).saved()));
  }

  private Situation markCreated(Situation now, Progress progress) {
    String refusal =
        progress
            .refusal()
            .map(e -> "The new templates were refused: " + e.getMessage() + ".")
            .orElse(null);
    Duration held = progress.watched();
    Situation marked =
        now.withRecord(records.mark(record(now), Phase.CREATED, live(now).meta(), refusal));
    announcer.holdEnded(held);
    return marked;
  }

  /** Whoever else created the StatefulSet has its fields rightly, but not the bookkeeping. */
  private LiveStatefulSet restore(Situation now) {
    LiveStatefulSet live = live(now);
    if (Manifests.managers(live.json()).stream()
        .anyMatch(
            entry -> Manifests.isOurs(entry) && Json.object(entry, "fieldsV1").has("f:spec"))) {
      return statefulSets.restoreManagers(live, record(now).saved());
    }
    String keys = change(now).managedKeys();
    return now.lacking().isEmpty()
            && !keys.isEmpty()
            && !keys.equals(live.annotation(Names.MANAGED_KEYS))
        ? statefulSets.annotate(live.meta(), Names.MANAGED_KEYS, keys)
        : live;
  }

  private Situation finish(Situation now, Progress progress, boolean changed) {
    RecordView record = record(now);
    List<ClaimPatch> patched = progress.patched();
    Optional<RecordView> left =
        changed
            ? records.close(record, live(now))
            : Optional.of(
                records.mark(
                    record,
                    Phase.FAILED,
                    live(now).meta(),
                    requireNonNullElse(
                        record.status().message(),
                        "An admission policy, or whoever created it first, left %s different."
                            .formatted(now.lacking()))));
    announcer.recreated(record, live(now), changed);
    patcher.announce(Subject.sourceOf(record), patched);
    return new Situation(now.original(), left, now.live());
  }

  private static LiveStatefulSet live(Situation now) {
    return now.live().orElseThrow();
  }

  private static RecordView record(Situation now) {
    return now.record().orElseThrow();
  }

  private static Change change(Situation now) {
    return record(now).change().orElseThrow();
  }
}
