package dev.pvcsync.webhook;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMap;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.ManagedFields;
import dev.pvcsync.sync.rules.review.UpdateKind;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.RecordView;
import dev.pvcsync.tools.OwnManagers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;

/** Delays writes during a recreation, so that the API server makes them on the new StatefulSet. */
record RecreationAdmission(ApiServer api, Inventory inventory) {
  /**
   * Keeps an update waiting until the recreation is over. The answer then turns it into a write
   * that the guard allows, and that cannot be stored since the object has changed. So the API
   * server makes the same update again, of the StatefulSet that is there now.
   *
   * @return empty if the decision stands
   */
  Optional<JsonObject> delayUpdate(
      JsonObject request, UpdateKind kind, EditDecision decision, Duration patience) {
    LiveStatefulSet before = new LiveStatefulSet(Json.object(request, "oldObject"));
    LiveStatefulSet after = new LiveStatefulSet(Json.object(request, "object"));
    StalePatch patch =
        new StalePatch(
            inventory, before, after, kind, Json.string(request, "options", "fieldManager"));
    if (patch.mayBeOfThePredecessor()
        || (kind == UpdateKind.MANIFEST && awaitsItsManagers(before))) {
      return Optional.of(AdmissionResponses.deny(EditAdmission.beingRecreated(before.view())));
    }
    // The garbage collector's own updates change neither hold nor
    // spec, and the hold waits for those.
    boolean meetsHold = before.isHeld() && !after.isCleanHoldOf(before);
    boolean waits = decision instanceof EditDecision.Wait || meetsHold;
    // What must not be repeated is not kept waiting: the API server repeats even a denied update,
    // if the object has changed.
    if (!waits
        || Json.isTrue(request, "dryRun")
        || !patch.canBeRepeated()
        || !awaitEnd(before.meta(), patience)) {
      return Optional.empty();
    }
    JsonObject annotations = Json.object(after.json(), "metadata", "annotations").deepCopy();
    annotations.addProperty(Names.WITHDRAWN, UUID.randomUUID().toString());
    return Optional.of(
        AdmissionResponses.mutate(
            ImmutableMap.of(
                "/spec", Json.at(before.json(), "spec"),
                "/metadata/finalizers", Json.tree(before.finalizers()),
                "/metadata/annotations", annotations),
            List.of()));
  }

  /**
   * Whoever finds an opted-in StatefulSet absent would create it from a manifest alone, without its
   * request or the replicas that an autoscaler gave it. The API server turns an apply that comes
   * too late into an update.
   */
  JsonObject delayCreate(JsonObject request, Duration patience) {
    Meta name = new Meta(Json.string(request, "namespace"), Json.string(request, "name"), "", "");
    Optional<RecordView> absent =
        inventory
            .records()
            .get(name.namespace(), name.name())
            .filter(
                record ->
                    record.phase() == Phase.HELD
                        && record.source().equals(SourceId.ofStatefulSet(name))
                        && record.damage().isEmpty());
    boolean applies =
        ManagedFields.of(Json.object(request, "object")).stream()
            .anyMatch(ManagedFields::appliesTemplates);
    return absent.isEmpty()
            || cannotBeRestored(absent.get())
            || (awaitEnd(name, patience) && applies)
        ? AdmissionResponses.allow()
        : AdmissionResponses.deny(
            EditAdmission.beingRecreated(absent.get().savedView().orElseThrow()));
  }

  /** An apply removes only what nobody else owns, so it would keep a field that it leaves out. */
  private boolean awaitsItsManagers(LiveStatefulSet live) {
    return inventory.recordOf(live.view()).filter(RecordView::inFlight).isPresent()
        && OwnManagers.isSpecOurs(live.json());
  }

  /** Where admission refuses what pvc-sync would create, a corrected manifest is the way out. */
  private boolean cannotBeRestored(RecordView record) {
    try {
      api.dryRun()
          .create(
              Resource.STATEFUL_SETS,
              record.meta().namespace(),
              record.saved().unchanged(record.meta()));
      return false;
    } catch (ApiFailure e) {
      return e.isRefusal();
    }
  }

  /** Returns whether a later version is there that takes updates. */
  private boolean awaitEnd(Meta old, Duration patience) {
    Predicate<Optional<StatefulSetView>> over =
        found ->
            found
                .filter(
                    view ->
                        view.meta().isNewerThan(old)
                            && !view.held()
                            && !view.terminating()
                            && !view.makesPodsWait())
                .isPresent();
    Stopwatch waited = Stopwatch.createStarted();
    inventory.statefulSets().await(old, over, patience);
    // Before the record ends, the fields may not be back with their managers.
    inventory
        .records()
        .await(
            old,
            found -> found.filter(RecordView::inFlight).isEmpty(),
            patience.minus(waited.elapsed()));
    return over.test(inventory.statefulSets().get(old.namespace(), old.name()));
  }

  /**
   * Gives the fields of a StatefulSet that pvc-sync is creating again to their former managers. The
   * controller does the same a moment later, but a server-side apply in between would conflict.
   */
  JsonObject attribute(JsonObject request) {
    RecordView record =
        inventory
            .records()
            .get(Json.string(request, "namespace"), Json.string(request, "name"))
            .orElse(null);
    if (record == null || !record.holds() || record.damage().isPresent()) {
      return AdmissionResponses.allow();
    }
    List<JsonObject> managers = record.saved().managersFor(Json.object(request, "object"));
    return managers.isEmpty()
        ? AdmissionResponses.allow()
        : AdmissionResponses.mutate(
            Map.of("/metadata/managedFields", Json.tree(managers)), List.of());
  }
}
