package dev.pvcsync.move.steps;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.move.protocol.Decision;
import dev.pvcsync.move.protocol.Observation;
import dev.pvcsync.move.protocol.Side;
import dev.pvcsync.move.protocol.Step.Write;
import dev.pvcsync.objects.RawObjects;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Sends the request of each {@link Write}, for the versions that were read. */
final class MoveWrites {
  private final ApiServer api;
  private final ReplicaObjects objects;
  private final Observation seen;
  private final CopyPods copyPods;
  private final String image;

  MoveWrites(
      ApiServer api, ReplicaObjects objects, Observation seen, CopyPods copyPods, String image) {
    this.seen = seen;
    this.api = api;
    this.objects = objects;
    this.copyPods = copyPods;
    this.image = image;
  }

  void send(Write write, Decision decision) {
    decision
        .subject()
        .ifPresentOrElse(
            it -> send(write, objects.claims().get(it.claim()), it.side()), () -> send(write));
  }

  /** Sends a write that concerns the record or a pod. */
  private void send(Write write) {
    switch (write) {
      case RECORD -> create(Resource.REPLICA_MOVES, Manifests.record(objects, newId()));
      case RECORD_RENAME -> create(Resource.REPLICA_MOVES, RenameManifests.record(objects));
      case MARK_RENAMED -> note(Json.of("phase", Phase.RENAMED));
      case MARK_COPYING -> note(Json.of("phase", Phase.COPYING));
      case MARK_STOPPING -> note(Json.of("phase", Phase.STOPPING));
      case MARK_SWAPPING ->
          note(Json.of("phase", Phase.SWAPPING, "swaps", Manifests.swaps(objects)));
      case MARK_COMMITTED -> note(Json.of("phase", Phase.COMMITTED));
      case MARK_SWAPPED -> note(Json.of("phase", Phase.SWAPPED));
      case MARK_REVERTING -> callOff(Phase.REVERTING);
      case MARK_ABANDONED -> callOff(Phase.ABANDONED);
      case RECORD_POD -> note(Json.of("podUID", Meta.of(objects.pod().orElseThrow()).uid()));
      case CLOSE -> close(objects.record().orElseThrow());
      case HOLD_POD -> hold(Resource.PODS, objects.pod().orElseThrow());
      case EVICT -> api.evict(Meta.of(objects.pod().orElseThrow()));
      case CREATE_PLACEHOLDER -> create(Resource.PODS, Manifests.placeholder(objects, image));
      case DELETE_PLACEHOLDER -> delete(Resource.PODS, objects.pod().orElseThrow());
      case RELEASE_POD -> release(Resource.PODS, objects.pod().orElseThrow(), Set.of(Names.MOVE));
      case CREATE_COPY_POD, CREATE_CHECK_POD, CREATE_LAST_PASS_POD -> createCopyPod(write);
      case SIGNAL_STOP ->
          patch(Resource.PODS, objects.copyPod().orElseThrow(), Json.of("metadata", stopSignal()));
      case DELETE_COPY_POD -> delete(Resource.PODS, objects.copyPod().orElseThrow());
      default -> throw new IllegalArgumentException(write + " needs a claim.");
    }
  }

  /** Sends a write that concerns a claim or a volume. */
  void send(Write write, ClaimObjects claim, Side side) {
    switch (write) {
      case CREATE_TEMPORARY_CLAIM ->
          create(Resource.CLAIMS, Manifests.temporaryClaim(objects, claim));
      case DELETE_TEMPORARY_CLAIM -> delete(Resource.CLAIMS, claim.temporary().orElseThrow());
      case HOLD_CLAIM -> hold(Resource.CLAIMS, claim.claim().orElseThrow());
      case RELEASE_CLAIM ->
          release(Resource.CLAIMS, claim.claim().orElseThrow(), Set.of(Names.MOVE));
      case DELETE_CLAIM -> delete(Resource.CLAIMS, claim.claim().orElseThrow());
      case STRIP_CLAIM ->
          release(
              Resource.CLAIMS,
              claim.claim().orElseThrow(),
              Set.of(Names.MOVE, Observations.IN_USE_PROTECTION));
      case CREATE_CLAIM -> create(Resource.CLAIMS, Manifests.claim(objects, claim, side));
      case ADOPT_CLAIM ->
          patch(
              Resource.CLAIMS,
              claim.claim().orElseThrow(),
              Json.of("metadata", Manifests.adoption(objects, claim, side)));
      case DISOWN_CLAIM -> disown(claim.claim().orElseThrow());
      case CREATE_KEPT_CLAIM -> create(Resource.CLAIMS, Manifests.keptClaim(objects, claim));
      case CREATE_PENDING_CLAIM ->
          create(Resource.CLAIMS, RenameManifests.pendingClaim(objects, claim));
      case PAIR_CLAIM ->
          patch(
              Resource.CLAIMS,
              claim.claim().orElseThrow(),
              Json.of("metadata", RenameManifests.pairing(objects, claim)));
      case CARRY_KEYS ->
          patch(
              Resource.CLAIMS,
              claim.claim().orElseThrow(),
              Json.of("metadata", RenameManifests.carriedKeys(objects, claim)));
      case RETAIN -> setPolicy(claim, side, "Retain");
      case RESTORE_POLICY -> setPolicy(claim, side, claim.notedPolicy(side).orElseThrow());
      case RESERVE_FOR_REPLICA -> reserve(claim, side, claim.name());
      case RESERVE_FOR_KEPT_CLAIM ->
          reserve(claim, side, claim.recorded().orElseThrow().keptClaim());
      default -> throw new IllegalArgumentException(write + " concerns no claim.");
    }
  }

  private static String newId() {
    return "x" + UUID.randomUUID().toString().substring(0, 8);
  }

  private void note(JsonObject status) {
    patch(Resource.REPLICA_MOVES, objects.record().orElseThrow(), Json.of("status", status));
  }

  private void callOff(Phase phase) {
    note(
        Json.of(
            "phase",
            phase,
            "failure",
            objects.failure().orElseGet(() -> Failures.of(objects, seen))));
  }

  private void close(JsonObject record) {
    if (RawObjects.isTerminating(record)) {
      release(Resource.REPLICA_MOVES, record, Set.of(Names.MOVE));
    } else {
      delete(Resource.REPLICA_MOVES, record);
    }
  }

  private void createCopyPod(Write write) {
    JsonObject pod = copyPods.manifest(objects, write == Write.CREATE_CHECK_POD);
    JsonObject metadata = Json.ensure(pod, "metadata");
    JsonObject ours = Manifests.ownedByRecord(objects, objects.copyPodName());
    metadata.add("name", ours.get("name"));
    metadata.add("ownerReferences", ours.get("ownerReferences"));
    Json.object(ours, "labels").asMap().forEach(Json.ensure(metadata, "labels")::add);
    if (write == Write.CREATE_LAST_PASS_POD) {
      Json.ensure(metadata, "annotations").addProperty(Names.STOPPED_POD, objects.recordedPod());
    }
    create(Resource.PODS, pod);
  }

  private JsonObject stopSignal() {
    return Json.of("annotations", Json.of(Names.STOPPED_POD, objects.recordedPod()));
  }

  private void hold(Resource resource, JsonObject object) {
    List<String> finalizers = new ArrayList<>(RawObjects.finalizers(object));
    finalizers.add(Names.MOVE);
    JsonObject label = Json.of(Names.MOVE, objects.request().statefulSet());
    patch(
        resource, object, Json.of("metadata", Json.of("finalizers", finalizers, "labels", label)));
  }

  private void release(Resource resource, JsonObject object, Set<String> removed) {
    List<String> finalizers = new ArrayList<>(RawObjects.finalizers(object));
    finalizers.removeAll(removed);
    JsonObject metadata = Json.of("finalizers", finalizers, "labels", Json.of(Names.MOVE, null));
    if (Json.object(object, "metadata", "annotations").has(Names.PAIRED_WITH)) {
      metadata.add("annotations", Json.of(Names.PAIRED_WITH, null));
    }
    patch(resource, object, Json.of("metadata", metadata));
  }

  private void disown(JsonObject claim) {
    List<JsonObject> owners =
        Json.objects(claim, "metadata", "ownerReferences").stream()
            .filter(owner -> !Observations.isPod(objects, owner))
            .toList();
    patch(Resource.CLAIMS, claim, Json.of("metadata", Json.of("ownerReferences", owners)));
  }

  private void setPolicy(ClaimObjects claim, Side side, String policy) {
    JsonObject spec = Json.of("persistentVolumeReclaimPolicy", policy);
    patch(Resource.VOLUMES, claim.volume(side).orElseThrow(), Json.of("spec", spec));
  }

  private void reserve(ClaimObjects claim, Side side, String name) {
    JsonObject spec =
        Json.of("claimRef", Json.of("name", name, "uid", null, "resourceVersion", null));
    patch(Resource.VOLUMES, claim.volume(side).orElseThrow(), Json.of("spec", spec));
  }

  private void create(Resource resource, JsonObject object) {
    api.create(resource, objects.request().namespace(), object);
  }

  private void patch(Resource resource, JsonObject object, JsonObject patch) {
    Meta meta = Meta.of(object);
    meta.precondition().asMap().forEach(Json.ensure(patch, "metadata")::add);
    api.patch(resource, meta, patch);
  }

  private void delete(Resource resource, JsonObject object) {
    Meta meta = Meta.of(object);
    api.delete(resource, meta, Json.of("preconditions", meta.precondition()));
  }
}
