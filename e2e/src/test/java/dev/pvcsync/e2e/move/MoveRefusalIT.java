package dev.pvcsync.e2e.move;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.MoveRights;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.standins.StandIns;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What keeps a move from beginning, and the bounds on its rights. Nothing is copied here. */
@Tag("slow")
class MoveRefusalIT extends ClusterBase {
  private static final String TO_SLOW = "storageClassName: " + StandIns.SLOW;
  private static final ApiServer AS_CONTROLLER = Cluster.connect(CLUSTER.controllerKubeconfig());

  @AutoClose static MoveRights rights;
  @AutoClose static ControllerProcess controller;

  private final Move move = new Move(box, TO_SLOW);

  @BeforeAll
  static void start() {
    rights = new MoveRights(CLUSTER);
    controller = ControllerProcess.start(CLUSTER.controllerKubeconfig(), MoveRights.FLAG);
  }

  @Test
  void anUnknownStatefulSetIsBlockedUntilItExistsAndThenTheTemplateIsAwaited() {
    assertThat(move.create().await(Reasons.BLOCKED)).contains("no StatefulSet db");
    box.awaitEvent(Resource.PVC_MOVES, Move.NAME, "Warning Blocked");

    box.deploy(new Workload("db"));
    assertThat(move.await(Reasons.WAITING_FOR_READINESS)).contains("to have storageClassName slow");
    assertThat(box.changes()).allMatch(change -> change.contains("pvcmoves"));
  }

  @Test
  void anUnknownTemplateOrClassIsNamed() {
    box.deploy(new Workload("db").templates("logs"));
    assertThat(move.create().await(Reasons.INVALID_SPEC)).contains("\"data\"", "logs");

    Sandbox other = newBox();
    other.deploy(new Workload("db"));
    assertThat(new Move(other, "storageClassName: gp4").create().await(Reasons.BLOCKED))
        .contains("no StorageClass gp4");
  }

  @Test
  void aBlockVolumeIsRefused() {
    box.deploy(new Workload("db").claimSpec("volumeMode", "Block"));
    assertThat(move.create().await(Reasons.BLOCKED)).contains("block volume");
  }

  @Test
  void aClaimThatAToolAppliesIsRefused() {
    box.kubectl("apply", "-f", "-").input(claim()).run();
    deployOnTheNewClass();
    assertThat(move.create().await(Reasons.BLOCKED)).contains("data-db-0", "deployment tool");
  }

  @Test
  void aSecondMoveWaitsForTheFirstAndOneWithNothingToDoIsReady() {
    box.deploy(new Workload("db"));
    JsonObject first = move.manifest();
    Json.object(first, "metadata").addProperty("name", "first");
    box.create(Resource.PVC_MOVES, first);
    Move second = new Move(box, "storage: 1Gi").create();
    assertThat(second.await(Reasons.CONFLICT)).contains("PVCMove first");

    box.delete(Resource.PVC_MOVES, "first");
    assertThat(second.await(Reasons.SYNCED)).isEqualTo("No claim had to move.");
  }

  @Test
  void aFullQuotaBlocksTheCopyAndDeletingTheMoveLeavesNothing() {
    box.create(Resource.CLAIMS, claim());
    deployOnTheNewClass();
    box.quota("persistentvolumeclaims", "1");
    assertThat(move.create().await(Reasons.BLOCKED)).contains("exceeded quota");

    move.delete();
    move.awaitNothingLeft();
  }

  @Test
  void aPausedNamespaceStopsIt() {
    box.kubectl("annotate", "namespace", box.namespace(), Names.DISABLED + "=true").run();
    box.create(Resource.CLAIMS, claim());
    deployOnTheNewClass();
    assertThat(move.create().await(Reasons.DISABLED)).contains(box.namespace());
    assertThat(box.list(Resource.REPLICA_MOVES)).isEmpty();
  }

  @Test
  void theGuardBoundsTheRights() {
    box.deploy(new Workload("db"));
    Meta volume =
        new Meta(
            "", Json.string(box.get(Resource.CLAIMS, "data-db-0"), "spec", "volumeName"), "", "");
    ApiServer api = AS_CONTROLLER.dryRun();
    String pod =
        "{metadata: {name: p, labels: {pvcsync.dev/move: db}}, spec: {automountServiceAccountToken:"
            + " false, schedulingGates: [{name: pvcsync.dev/move}], containers: [{name: c, image:"
            + " %s}]}}";

    assertDenied(
        "only the pods of a move",
        () -> api.delete(Resource.PODS, box.meta("db-0"), new JsonObject()));
    assertDenied(
        "only run pvc-sync's copy",
        () -> api.create(Resource.PODS, box.namespace(), Sandbox.yaml(pod.formatted("other"))));
    assertDenied(
        "own finalizer and label",
        () ->
            api.patch(
                Resource.PODS,
                box.meta("db-0"),
                Sandbox.yaml("metadata: {labels: {pvcsync.dev/move: db, a: b}}")));
    assertDenied(
        "only the reclaim policy",
        () -> api.patch(Resource.VOLUMES, volume, Sandbox.yaml("spec: {mountOptions: [ro]}")));
    assertDenied(
        "same namespace",
        () ->
            api.patch(
                Resource.VOLUMES, volume, Sandbox.yaml("spec: {claimRef: {namespace: default}}")));
    assertDenied("cannot delete", () -> api.delete(Resource.VOLUMES, volume, new JsonObject()));
    api.patch(Resource.VOLUMES, volume, Sandbox.yaml("spec: {claimRef: {name: other}}"));
  }

  private static void assertDenied(String words, Runnable request) {
    eventually(() -> assertThatThrownBy(request::run).hasMessageContaining(words));
  }

  private void deployOnTheNewClass() {
    box.deploy(new Workload("db").replicas(1).claimSpec("storageClassName", StandIns.SLOW));
  }

  private static JsonObject claim() {
    return Sandbox.yaml(
        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-db-0}, spec:"
            + " {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}");
  }
}
