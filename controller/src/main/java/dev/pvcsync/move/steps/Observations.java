package dev.pvcsync.move.steps;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.ReplicaMove;
import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.change.Template;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.move.protocol.Observation;
import dev.pvcsync.move.protocol.Observation.Copy;
import dev.pvcsync.move.protocol.Observation.DryRun;
import dev.pvcsync.move.protocol.Observation.Intent;
import dev.pvcsync.move.protocol.Observation.MoveRecord;
import dev.pvcsync.move.protocol.Observation.StatefulSet;
import dev.pvcsync.move.protocol.Side;
import dev.pvcsync.move.protocol.Storage;
import dev.pvcsync.move.protocol.Storage.Claim;
import dev.pvcsync.move.protocol.Storage.ClaimRef;
import dev.pvcsync.move.protocol.Storage.Origin;
import dev.pvcsync.move.protocol.Storage.Uid;
import dev.pvcsync.move.protocol.Storage.Volume;
import dev.pvcsync.move.protocol.Storage.VolumePhase;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.sync.views.RecordView;
import dev.pvcsync.sync.views.ReservedVolume;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Turns the objects that were read into what the protocol takes. */
final class Observations {
  static final String IN_USE_PROTECTION = "kubernetes.io/pvc-protection";

  private Observations() {}

  static Observation of(ReplicaObjects objects, Copy copy, boolean overdue, DryRun dryRun) {

    boolean recreating =
        objects.recreation().filter(it -> RecordView.of(it).inFlight()).isPresent();
    boolean withdrawn =
        (objects.liveStatefulSet().isEmpty() && !recreating)
            || objects
                .record()
                .map(RawObjects::isTerminating)
                .orElseGet(() -> !areAsJudged(objects));
    return new Observation(
        objects.record().map(record -> record(objects, record)),
        withdrawn || isOutgrown(objects) ? Intent.NONE : objects.request().intent(),
        objects.isNamespaceTerminating(),
        statefulSet(objects, recreating),
        objects.claims().stream().map(claim -> storage(objects, claim)).toList(),
        PodStates.replica(objects),
        copy,
        PodStates.hasOtherUsers(objects),
        overdue,
        dryRun);
  }

  static StatefulSet statefulSet(ReplicaObjects objects, boolean recreating) {
    Optional<JsonObject> live = objects.liveStatefulSet();
    return new StatefulSet(
        live.filter(
                it ->
                    RawObjects.ordinals(it, RawObjects.replicas(it))
                        .contains(objects.request().ordinal()))
            .isPresent(),
        live.filter(RawObjects::isObserved).isPresent(),
        live.filter(it -> PodStates.areOthersReady(objects, it)).isPresent(),
        recreating);
  }

  /** Whether a claim that is to keep its size has become larger than its copy, before the stop. */
  static boolean isOutgrown(ReplicaObjects objects) {
    return objects
            .record()
            .filter(record -> record(objects, record).phase() == Phase.COPYING)
            .isPresent()
        && objects.claims().stream()
            .anyMatch(
                each ->
                    each.claim().isPresent()
                        && each.temporary()
                            .filter(
                                temporary ->
                                    Manifests.newSize(objects, each)
                                        .exceeds(Template.read(temporary).storage()))
                            .isPresent());
  }

  private static boolean areAsJudged(ReplicaObjects objects) {
    return objects.claims().stream()
        .allMatch(
            each ->
                each.claim()
                    .filter(claim -> objects.request().claimUids().contains(Meta.of(claim).uid()))
                    .isPresent());
  }

  static MoveRecord record(ReplicaObjects objects, JsonObject record) {

    return new MoveRecord(
        Json.bind(Json.at(record, "status", "phase"), Phase.class),
        !objects.recordedPod().isEmpty(),
        !Json.string(record, "spec", "namespaceUID").equals(Meta.of(objects.namespace()).uid()));
  }

  static Storage storage(ReplicaObjects objects, ClaimObjects claim) {
    boolean occupied = PodStates.foundOccupied(objects, claim) || isSameStorage(claim);
    return new Storage(
        claim.claim().map(it -> claim(objects, claim, it)),
        claim.temporary().map(it -> claim(objects, claim, it)),
        claim.kept().map(it -> claim(objects, claim, it)),
        claim.oldVolume().map(it -> volume(claim, Side.OLD, it, false)),
        claim.newVolume().map(it -> volume(claim, Side.NEW, it, occupied)),
        claim.claim().stream()
            .anyMatch(it -> Json.strings(it, "spec", "accessModes").contains("ReadWriteOncePod")));
  }

  /** A provisioner that derives paths from names can give the old volume's storage again. */
  private static boolean isSameStorage(ClaimObjects claim) {
    Optional<List<String>> old = claim.oldVolume().flatMap(Observations::location);
    return old.isPresent() && old.equals(claim.newVolume().flatMap(Observations::location));
  }

  private static Optional<List<String>> location(JsonObject volume) {
    JsonObject spec = Json.object(volume, "spec");
    String nodes = Json.object(spec, "nodeAffinity").toString();
    return Stream.of(
            List.of(Json.string(spec, "csi", "volumeHandle"), Json.string(spec, "csi", "driver")),
            List.of(Json.string(spec, "nfs", "path"), Json.string(spec, "nfs", "server")),
            List.of(Json.string(spec, "hostPath", "path"), nodes),
            List.of(Json.string(spec, "local", "path"), nodes))
        .filter(location -> !location.get(0).isEmpty())
        .findFirst();
  }

  private static Claim claim(ReplicaObjects objects, ClaimObjects of, JsonObject claim) {
    Meta meta = Meta.of(claim);
    String volumeName = Json.string(claim, "spec", "volumeName");
    List<String> finalizers = RawObjects.finalizers(claim);
    boolean original = of.recorded().filter(it -> it.uid().equals(meta.uid())).isPresent();
    boolean ours = Json.object(claim, "metadata", "annotations").has(Names.MOVED_BY);
    return new Claim(
        original ? Origin.ORIGINAL : ours ? Origin.OURS : Origin.FOREIGN,
        Stream.of(Side.values())
            .filter(
                side ->
                    of.volume(side).filter(it -> Meta.of(it).name().equals(volumeName)).isPresent())
            .findFirst(),
        volumeName.isEmpty()
            && Stream.concat(of.oldVolume().stream(), of.newVolume().stream())
                .filter(
                    it ->
                        Set.of("", meta.uid()).contains(Json.string(it, "spec", "claimRef", "uid")))
                .map(ReservedVolume::of)
                .anyMatch(it -> it.claim().equals(meta.key()) && it.fits(Template.read(claim))),
        Json.string(claim, "status", "phase").equals("Bound"),
        RawObjects.isTerminating(claim),
        finalizers.contains(Names.MOVE),
        finalizers.contains(IN_USE_PROTECTION),
        Json.objects(claim, "metadata", "ownerReferences").stream()
            .anyMatch(owner -> isPod(objects, owner)));
  }

  /** Whether an owner reference names a pod of the replica's name. */
  static boolean isPod(ReplicaObjects objects, JsonObject owner) {
    return Json.string(owner, "kind").equals("Pod")
        && Json.string(owner, "name").equals(objects.request().podName());
  }

  private static Volume volume(ClaimObjects of, Side side, JsonObject volume, boolean occupied) {
    JsonObject reference = Json.object(volume, "spec", "claimRef");
    ClaimRef name = claimRef(of, Json.string(reference, "name"));
    String uid = Json.string(reference, "uid");
    boolean live =
        Stream.of(of.claim(), of.temporary(), of.kept())
            .flatMap(Optional::stream)
            .anyMatch(claim -> Meta.of(claim).uid().equals(uid));
    String policy = ClaimObjects.policyOf(volume);
    return new Volume(
        switch (Json.string(volume, "status", "phase")) {
          case "Bound" -> VolumePhase.BOUND;
          case "Released", "Failed" -> VolumePhase.RELEASED;
          default -> VolumePhase.AVAILABLE;
        },
        Json.string(reference, "namespace").equals(of.namespace())
                && !RawObjects.isTerminating(volume)
            ? name
            : ClaimRef.OTHER,
        uid.isEmpty() ? Uid.NONE : live ? Uid.LIVE : Uid.GONE,
        policy.equals("Retain"),
        of.notedPolicy(side).filter(noted -> !noted.equals(policy)).isPresent(),
        occupied);
  }

  private static ClaimRef claimRef(ClaimObjects of, String name) {
    ReplicaMove.Claim recorded = of.recorded().orElseThrow();
    if (name.equals(of.name())) {
      return ClaimRef.REPLICA;
    }
    if (name.equals(recorded.temporaryClaim())) {
      return ClaimRef.TEMPORARY;
    }
    return name.equals(recorded.keptClaim()) ? ClaimRef.KEPT : ClaimRef.OTHER;
  }
}
