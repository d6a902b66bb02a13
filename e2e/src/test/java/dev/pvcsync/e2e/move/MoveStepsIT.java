package dev.pvcsync.e2e.move;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcMove;
import dev.pvcsync.e2e.cluster.MoveRights;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.standins.StandIns;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.move.protocol.Observation.Intent;
import dev.pvcsync.move.protocol.State;
import dev.pvcsync.move.steps.HeldReplicas;
import dev.pvcsync.objects.RawObjects;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The steps of a move, against the real binder, StatefulSet controller and garbage collector. */
class MoveStepsIT extends ClusterBase {
  @AutoClose static MoveRights rights;

  @BeforeAll
  static void allowRecords() {
    rights = new MoveRights(CLUSTER);
  }

  private static final PvcMove.Target SMALLER = new PvcMove.Target(StandIns.FIXED, "512Mi", null);

  private final StepDriver move = driver(1, Map.of("data", SMALLER));

  /** A pod that has a node counts as a user of its claims, and stays until its kubelet is done. */
  private final Workload workload =
      new Workload("db")
          .claimAnnotation("backup", "daily")
          .set("node", "spec", "template", "spec", "nodeName");

  @BeforeAll
  static void defineTheKind() {
    CLUSTER.define(Repo.path("crds/replicamoves.yaml"));
  }

  @BeforeEach
  void excuseTheMove() {
    excuse("(pod db-1|claim (data|logs)-db-1).* was deleted");
  }

  @Test
  void twoClaimsMoveWithOneRestartAndTheOldVolumesAreKept() {
    box.deploy(workload.adding("logs"));
    StepDriver both = driver(1, Map.of("data", SMALLER, "logs", SMALLER));
    List<String> old = List.of(volumeOf("data-db-1"), volumeOf("logs-db-1"));
    both.through(State.STOPPABLE);
    box.list(Resource.CLAIMS).forEach(claim -> setDelete(Json.string(claim, "spec", "volumeName")));

    both.toTheEnd(State.MOVED);

    assertMoved("data-db-1", old.get(0));
    assertMoved("logs-db-1", old.get(1));
    assertThat(box.annotations("data-db-1")).containsEntry("backup", "daily");
    assertThat(box.list(Resource.CLAIMS))
        .hasSize(6)
        .allSatisfy(
            claim ->
                assertThat(policyOf(Json.string(claim, "spec", "volumeName"))).isEqualTo("Delete"));
    assertThat(INVARIANTS.deletedPods(box.namespace())).containsOnlyOnce("db-1");
    assertThat(both.taken)
        .contains(State.VOLUME_UNRETAINED, State.CLAIM_UNUSED, State.VOLUME_BOUND);
  }

  @Test
  void aReadWriteOncePodClaimIsOnlyTriedBeforeTheStop() {
    box.deploy(workload.claimSpec("accessModes", List.of("ReadWriteOncePod")));
    String old = volumeOf("data-db-1");

    move.toTheEnd(State.MOVED);

    assertMoved("data-db-1", old);
    assertThat(move.taken)
        .containsSubsequence(State.NO_CHECK, State.POD_HELD, State.STOPPED_WITHOUT_COPY);
  }

  @Test
  void aScaleUpInTheGapGetsNoEmptyClaim() {
    box.deploy(workload);
    String old = volumeOf("data-db-1");
    box.scale("db", 1);
    move.through(State.CLAIM_UNUSED);

    box.scale("db", 2);
    eventually(() -> assertThat(volumeOf("data-db-1")).isNotEmpty().isNotEqualTo(old));
    move.toTheEnd(State.MOVED);

    assertMoved("data-db-1", old);
    assertThat(move.taken)
        .containsSubsequence(State.NAME_FREE, State.CLAIM_EMPTY, State.CLAIM_ABSENT);
  }

  @Test
  void aLockThatIsLostInTheGapStartsTheReplicaOnTheReservedVolume() {
    box.deploy(workload);
    StepDriver sameSize = driver(1, Map.of("data", new PvcMove.Target(StandIns.FIXED, null, null)));
    String old = volumeOf("data-db-1");
    sameSize.through(State.CLAIM_UNUSED);
    String copy =
        Json.string(box.get(Resource.REPLICA_MOVES, "db"), "status", "swaps", "data", "newVolume");

    removeThePodsFinalizer();

    eventually(() -> assertThat(volumeOf("data-db-1")).isEqualTo(copy).isNotEqualTo(old));
    sameSize.toTheEnd(State.MOVED);
    assertThat(sameSize.taken).contains(State.CLAIM_FOREIGN);
    assertThat(volumeOf("data-db-1")).isEqualTo(copy);
  }

  @Test
  void aLockThatIsLostBeforeTheCommitPutsTheClaimBackOnItsOldVolume() {
    box.deploy(workload);
    String old = volumeOf("data-db-1");
    setDelete(old);
    move.through(State.CLAIM_HELD);

    removeThePodsFinalizer();
    move.toTheEnd(State.BACKED_OUT);

    assertThat(move.taken)
        .containsSubsequence(State.COPY_VOID, State.CLAIM_UNUSED, State.CALLED_OFF);
    assertBackOn(old);
    assertThat(policyOf(old)).isEqualTo("Delete");
  }

  @Test
  void aClaimThatKubernetesPutsOnTheOldVolumeDoesNotPassForMoved() {
    box.deploy(workload);
    String old = volumeOf("data-db-1");
    move.through(State.CLAIM_HELD);
    removeThePodsFinalizer();
    move.through(State.CLAIM_UNUSED);

    eventually(
        () -> {
          box.kubectl("annotate", "--overwrite", "statefulset/db", "wake=" + System.nanoTime())
              .run();
          assertThat(volumeOf("data-db-1")).isEqualTo(old);
        });
    move.toTheEnd(State.BACKED_OUT);

    assertThat(move.taken).contains(State.CLAIM_FOREIGN);
    assertThat(plan("-f", "-").input(new Move(box, "storage: 1Gi").manifest()).attempt().out())
        .contains("It moves 1 claim (data-db-1)");
  }

  @Test
  void deletingThePvcMoveAfterTheStopLeavesNothingOfOurs() {
    box.deploy(workload);
    String old = volumeOf("data-db-1");
    move.through(State.STOPPED);

    move.intent = Intent.NONE;
    move.toTheEnd(State.BACKED_OUT);

    assertBackOn(old);
  }

  @Test
  void aClaimSurvivesScalingDownAndUpUnderTheLock() {
    box.deploy(
        workload.set("Delete", "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled"));
    String old = volumeOf("data-db-1");
    move.through(State.SWAPPED);
    box.scale("db", 1);
    eventually(
        () -> assertThat(RawObjects.ownerUids(box.get(Resource.CLAIMS, "data-db-1"))).isNotEmpty());
    box.scale("db", 2);

    move.toTheEnd(State.MOVED);

    assertThat(move.taken).contains(State.CLAIM_OWNED_BY_POD);
    assertMoved("data-db-1", old);
  }

  @Test
  void aRecreationHasToWaitFromTheStopUntilThePodIsReleased() {
    box.deploy(workload);
    HeldReplicas held = new HeldReplicas(CLUSTER.api());

    move.through(State.NO_COPY);
    assertThat(held.obstacleTo(box.meta("db"))).isEmpty();
    move.through(State.STOPPABLE);
    assertThat(held.obstacleTo(box.meta("db"))).isPresent();
    move.through(State.SWAPPED);
    assertThat(held.obstacleTo(box.meta("db"))).isPresent();
    move.through(State.RELEASABLE);
    assertThat(held.obstacleTo(box.meta("db"))).isEmpty();
    move.toTheEnd(State.MOVED);
  }

  @Test
  void aQuotaOfZeroForTheOldClassIsFoundBeforeTheStop() {
    box.deploy(workload);
    box.quota(StandIns.STANDARD + ".storageclass.storage.k8s.io/persistentvolumeclaims", "0");

    move.through(State.SWAP_REFUSED);

    assertThat(move.refusal).contains("exceeded quota");
    assertThat(INVARIANTS.deletedPods(box.namespace())).isEmpty();
  }

  private StepDriver driver(int ordinal, Map<String, PvcMove.Target> templates) {
    return new StepDriver(CLUSTER.api(), box, ordinal, templates);
  }

  private void removeThePodsFinalizer() {
    box.patch(Resource.PODS, "db-1", "metadata: {finalizers: []}");
  }

  private void assertMoved(String claim, String oldVolume) {
    JsonObject spec = Json.object(box.get(Resource.CLAIMS, claim), "spec");
    assertThat(Json.string(spec, "storageClassName")).isEqualTo(StandIns.FIXED);
    assertThat(Json.string(spec, "resources", "requests", "storage")).isEqualTo("512Mi");
    assertThat(box.list(Resource.CLAIMS))
        .filteredOn(it -> Meta.of(it).name().startsWith(claim + "-old-"))
        .singleElement()
        .satisfies(kept -> assertThat(Json.string(kept, "status", "phase")).isEqualTo("Bound"))
        .satisfies(
            kept -> assertThat(Json.string(kept, "spec", "volumeName")).isEqualTo(oldVolume));
    assertNothingIsHeld();
  }

  private void assertBackOn(String oldVolume) {
    eventually(
        () -> assertThat(box.uids(Resource.CLAIMS)).containsOnlyKeys("data-db-0", "data-db-1"));
    assertThat(volumeOf("data-db-1")).isEqualTo(oldVolume);
    assertNothingIsHeld();
  }

  private void assertNothingIsHeld() {
    box.awaitReady("db");
    eventually(() -> assertThat(box.uids(Resource.PODS)).containsOnlyKeys("db-0", "db-1"));
    assertThat(Stream.concat(box.list(Resource.PODS).stream(), box.list(Resource.CLAIMS).stream()))
        .noneMatch(object -> RawObjects.finalizers(object).contains(Names.MOVE));
  }

  private String volumeOf(String claim) {
    return Json.string(box.get(Resource.CLAIMS, claim), "spec", "volumeName");
  }

  private static String policyOf(String volume) {
    JsonObject found = CLUSTER.api().find(Resource.VOLUMES, "", volume).orElseThrow();
    return Json.string(found, "spec", "persistentVolumeReclaimPolicy");
  }

  private static void setDelete(String volume) {
    JsonObject patch = Json.of("spec", Json.of("persistentVolumeReclaimPolicy", "Delete"));
    CLUSTER.api().patch(Resource.VOLUMES, new Meta("", volume, "", ""), patch);
  }
}
