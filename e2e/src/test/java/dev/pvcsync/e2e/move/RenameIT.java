package dev.pvcsync.e2e.move;

import static dev.pvcsync.e2e.move.RenamedDb.named;
import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.Template;
import dev.pvcsync.e2e.cluster.MoveRights;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.faults.Admission;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.faults.Steps;
import dev.pvcsync.e2e.fixtures.Manual;
import dev.pvcsync.e2e.fixtures.PrintedCommand;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.RawObjects;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Renames a template, against the real binder and StatefulSet controller and under the chart's
 * guard.
 */
@Tag("slow")
class RenameIT extends ClusterBase {
  private static WebhookRoute route;
  private static ControllerProcess controller;
  private static FaultProxy proxy;
  private static MoveRights rights;

  @BeforeAll
  static void start() {
    rights = new MoveRights(CLUSTER);
    route = new WebhookRoute(CLUSTER);
    proxy = new FaultProxy(CLUSTER);
    controller =
        ControllerProcess.start(
            proxy.kubeconfig(), route.flag(), MoveRights.FLAG, "--workers=8", "--max-held=8");
    route.awaitAnswering();
  }

  @AfterAll
  static void stop() {
    controller.close();
    proxy.close();
    route.close();
    rights.close();
  }

  @Test
  void theManualsUpgradeRestartsEachPodOnceAndIsRolledBack() {
    CLUSTER.standIns().waitForClaimsIn(box.namespace());
    excuse("(pod|claim).* was deleted");
    Manual manual = new Manual(CLUSTER, box, "docs/major-upgrade.md", CLUSTER.newFolder());
    manual.installExample();
    box.kubectl("label", "namespace", box.namespace(), Names.ENABLED + "=true").run();
    Move move = Move.rename(box);
    Map<String, String> volumes = move.volumes();

    manual.assertPrinted(
        manual.shell("! " + manual.script("denied rename"::equals)), "If it renames a template");
    manual.assertPrinted(manual.run("rename"::equals), "pvcmove.pvcsync.dev/db-to-store");
    eventually(() -> assertThat(move.volumes()).isEqualTo(Move.renamed(volumes)));
    assertThat(INVARIANTS.deletedPods(box.namespace())).containsExactly("db-1", "db-0");

    manual.shell("helm rollback db --wait -n " + box.namespace() + " 1");
    eventually(() -> assertThat(move.volumes()).isEqualTo(volumes));
    manual.run("end rename"::equals);
    move.awaitNothingLeft();
    assertThat(box.uids(Resource.CLAIMS)).containsOnlyKeys(volumes.keySet());
    assertThat(CLUSTER.standIns().volumesOf(box.namespace(), "db-0"))
        .containsExactly(volumes.get("data-db-0"));
  }

  @Test
  void thePrintedPvcMoveLetsTheEditThroughAndTheClaimsKeepTheirKeys() {
    RenamedDb db = RenamedDb.deploy(box, named("data"));
    box.kubectl("annotate", "pvc", "--all", "backup=daily").run();
    String denial = db.apply(named("store")).attempt().err();
    assertThat(denial)
        .containsSubsequence(
            "keep the data", "kubectl apply -f -", "To LEAVE the data", Names.LEAVE_DATA)
        .doesNotContain("also takes your consent");
    assertThat(plan("-f", "-").input(named("store")).attempt().out())
        .containsSubsequence("\"rename\":{\"data\":\"store\"}", Names.LEAVE_DATA);

    assertThat(plan("-f", "-").input(db.move().manifest()).attempt().out())
        .contains("rename the template of 2 claims");
    new PrintedCommand(denial.replaceAll("(?s).*(echo '.*' \\| kubectl apply -f -).*", "$1"))
        .paste(CLUSTER);
    asAdministrator("wait", "pvcmove/db-to-store").run();
    assertThat(db.pending()).containsExactly("store-db-0", "store-db-1");
    assertThat(plan("-f", "-", "--fail-on=refusal").input(named("store")).run())
        .contains("is renamed to store");
    db.apply(named("store")).run();

    db.awaitUnder("store");
    assertThat(box.annotations("store-db-0")).containsEntry("backup", "daily");
    eventually(
        () ->
            assertThat(box.kubectl("get", "pvc", "-l", "app=db", "-o", "name").run().lines())
                .hasSize(2)
                .allMatch(name -> name.contains("store")));
    eventually(() -> assertThat(box.kubectl("get", "pvcmove").run()).contains("True", "2/2"));
    assertThat(db.pending()).containsExactly("data-db-0", "data-db-1");
    assertQuiet();
  }

  @Test
  void anEditThatComesTooEarlyIsToldToRetry() {
    RenamedDb db = RenamedDb.deploy(box, named("data"));
    box.quota("persistentvolumeclaims", "2");
    assertThat(db.move().create().await(Reasons.BLOCKED)).contains("exceeded quota");

    assertThat(db.apply(named("store")).attempt().err())
        .contains("PVCMove move is not ready", "exceeded quota", "Retry")
        .doesNotContain(Names.LEAVE_DATA);
    assertThat(INVARIANTS.deletedPods(box.namespace())).isEmpty();
  }

  @Test
  void aNewPathStillTakesTheConsentAndTheDataComesAlong() {
    RenamedDb db = RenamedDb.deploy(box, named("data"));
    db.prepare();
    Command edit = db.apply(named("store").mounting("store"));

    String denial = edit.attempt().err();
    assertThat(denial)
        .contains("at \"/data\", and would have no volume there")
        .doesNotContain("If it renames");
    PrintedCommand.in(denial).paste(CLUSTER);
    edit.run();

    db.awaitUnder("store");
  }

  @Test
  void aDeletedPvcMoveFinishesTheRolloutAndTheRollbackIsThenDenied() {
    RenamedDb db = inMidRollout();

    db.move().delete();
    eventually(() -> assertThat(db.pending()).containsExactly("store-db-0"));
    assertThat(db.apply(onDelete("data")).attempt().err())
        .contains(Names.LEAVE_DATA, "\"rename\":{\"store\":\"data\"}");
    db.apply(onDelete("store").claimAnnotation("a", "b")).with("--dry-run=server").run();
    box.delete(Resource.PODS, "db-0");

    eventually(() -> assertThat(db.move().volumes()).isEqualTo(Move.renamed(db.volumes())));
    db.move().awaitNothingLeft();
    assertThat(box.uids(Resource.CLAIMS)).containsOnlyKeys("store-db-0", "store-db-1");
  }

  @Test
  void aClaimThatComesWhileTheEditWaitsFollowsTooThoughThePvcMoveIsGone() {
    RenamedDb db = RenamedDb.deploy(box, named("data"));
    db.prepare();
    String volume;

    try (FaultProxy.Rule notYet =
        proxy.on(new Steps(box)::statusReset, Integer.MAX_VALUE, call -> call.fail(503))) {
      db.apply(named("store")).run();
      db.move().delete();
      awaitCachesCurrent();
      box.create(Resource.CLAIMS, Workload.template("data-db-2"));
      eventually(() -> assertThat(db.move().volumes()).containsKey("data-db-2"));
      volume = db.move().volumes().get("data-db-2");
    }

    eventually(
        () ->
            assertThat(db.move().volumes())
                .containsOnlyKeys("store-db-0", "store-db-1", "store-db-2")
                .containsEntry("store-db-2", volume));
    db.move().awaitNothingLeft();
  }

  @Test
  void deletingTheClaimsThatLookUnusedInMidRolloutLosesNothing() {
    RenamedDb db = inMidRollout();

    box.kubectl("delete", "pvc", "data-db-0", "data-db-1", "store-db-0", "--wait=false").run();
    box.delete(Resource.PODS, "db-0");

    eventually(() -> assertThat(db.move().volumes()).isEqualTo(Move.renamed(db.volumes())));
    eventually(() -> assertThat(db.pending()).containsExactly("data-db-0", "data-db-1"));
    eventually(() -> assertThat(db.move().reclaimPolicies(CLUSTER)).containsExactly("Delete"));
    assertThat(CLUSTER.standIns().volumesOf(box.namespace(), "db-0"))
        .containsExactly(db.volumes().get("data-db-0"));
  }

  @Test
  void thePendingClaimsFollowTheReplicasAndOneThatIsScaledDownIsHandedOverAtOnce() {
    RenamedDb db = RenamedDb.deploy(box, named("data").replicas(3));
    box.scale("db", 2);
    db.prepare();
    db.apply(named("store")).run();
    db.awaitUnder("store");

    box.scale("db", 4);
    eventually(() -> assertThat(db.pending()).contains("data-db-3"));
    assertThat(CLUSTER.standIns().volumesOf(box.namespace(), "db-2"))
        .containsExactly(db.volumes().get("data-db-2"));
    box.patch(
        Resource.STATEFUL_SETS,
        "db",
        "spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, replicas: 3}");
    eventually(
        () ->
            assertThat(box.uids(Resource.CLAIMS))
                .hasSize(6)
                .doesNotContainKeys("data-db-3", "store-db-3"));
  }

  @Test
  void aReplicaWhosePlaceholderIsRefusedKeepsNoOtherWaiting() {
    RenamedDb db = RenamedDb.deploy(box, named("data").replicas(3));
    box.scale("db", 2);
    db.prepare();
    try (Admission policy =
        new Admission(
            CLUSTER,
            box,
            Resource.PODS,
            request ->
                Json.object(request, "object", "spec").has("schedulingGates")
                    ? Admission.deny("no gates")
                    : Admission.allow())) {
      db.apply(named("store")).run();

      eventually(
          () ->
              assertThat(db.move().volumes())
                  .containsOnlyKeys("store-db-0", "store-db-1", "data-db-2"));
      assertThat(db.move().await(Reasons.BLOCKED)).contains("no gates");
      box.scale("db", 3);
      db.awaitUnder("store");
    }
  }

  @Test
  void whatWouldStopTheRolloutDeniesTheEdit() {
    RenamedDb db = RenamedDb.deploy(box, named("data"));
    db.prepare();
    Command edit = db.apply(named("store"));

    box.kubectl("delete", "pv", db.volumes().get("data-db-1"), "--wait=false").run();
    assertThat(edit.attempt().err()).contains("volume of claim data-db-1 has been deleted");
    box.patch(Resource.CLAIMS, "data-db-0", "metadata: {finalizers: [example.com/keep]}");
    assertThat(edit.attempt().err()).contains("data-db-0 has the finalizer example.com/keep");
    box.create(
        Resource.PODS,
        Sandbox.yaml(
            "{metadata: {name: backup}, spec: {containers: [{name: c, image: c}], volumes: [{name:"
                + " v, persistentVolumeClaim: {claimName: data-db-0}}]}}"));
    assertThat(edit.attempt().err())
        .contains("Pod backup mounts claim data-db-0")
        .doesNotContain("wait");
  }

  @Test
  void aFinalizerThatIsLeftOnAPodGoesAndThePendingClaimsStayOurs() {
    RenamedDb db = RenamedDb.deploy(box, named("data"));
    db.prepare();

    box.patch(
        Resource.PODS,
        "db-0",
        "metadata: {finalizers: [pvcsync.dev/move], labels: {pvcsync.dev/move: db}}");

    eventually(() -> assertThat(RawObjects.finalizers(box.get(Resource.PODS, "db-0"))).isEmpty());
    assertThat(db.pending()).containsExactly("store-db-0", "store-db-1");
  }

  @Test
  void aPendingClaimThatGoesDuringTheHoldCallsTheRenameOff() {
    RenamedDb db = RenamedDb.deploy(box, named("data"));
    db.prepare();
    Steps steps = new Steps(box);
    try (FaultProxy.Rule noNewOne =
            proxy.on(
                call -> steps.concerns(call) && call.isWrite("POST", Resource.CLAIMS),
                Integer.MAX_VALUE,
                call -> call.fail(503));
        FaultProxy.Rule hold = proxy.pauseBefore(steps::release)) {
      db.apply(named("store")).run();
      hold.awaitHit();
      box.patch(Resource.CLAIMS, "store-db-1", "metadata: {finalizers: []}");
      box.delete(Resource.CLAIMS, "store-db-1");
      hold.close();

      eventually(
          () ->
              assertThat(Json.object(box.get(Resource.RECORDS, "db"), "status").toString())
                  .contains("Failed", "store-db-1"));
    }
    assertThat(Template.allIn(box.statefulSet("db"))).containsOnlyKeys("data");
    assertThat(INVARIANTS.deletedPods(box.namespace())).isEmpty();
  }

  @Test
  void aRenameThatCannotWorkIsRefusedAndTouchesNothing() {
    box.deploy(new Workload("db").adding("logs"));
    box.create(Resource.CLAIMS, Workload.template("store-db-7"));
    awaitCachesCurrent();
    Map<String, String> causes =
        Map.of(
            "{none: data}",
            "no claim template \"none\"",
            "{data: logs}",
            "has a claim template logs already",
            "{data: store}",
            "Claim store-db-7 exists already");

    causes.forEach(
        (rename, cause) -> {
          Move move = new Move(box, "rename", rename).create();
          eventually(() -> assertThat(Json.string(move.ready(), "message")).contains(cause));
          move.delete();
        });

    assertThat(box.changes()).allMatch(change -> change.contains("pvcmoves"));
  }

  @Test
  void aTemplateCannotBeAddedOnThePendingClaimsAndAMoveWaitsForTheRename() {
    RenamedDb db = RenamedDb.deploy(box, named("data").allowing("all"));
    db.prepare();

    assertThat(db.apply(named("data").allowing("all").adding("store")).attempt().err())
        .contains("waits for the volume of template data");
    JsonObject other = new Move(box, "storage: 512Mi").manifest();
    Json.object(other, "metadata").addProperty("name", "next");
    box.create(Resource.PVC_MOVES, other);
    eventually(
        () ->
            assertThat(box.kubectl("get", "pvcmove", "next").run())
                .contains("Conflict", "PVCMove move renames"));
  }

  /** db-1 has its new name, and db-0 still runs on the old one. */
  private RenamedDb inMidRollout() {
    RenamedDb db = RenamedDb.deploy(box, onDelete("data"));
    db.prepare();
    db.apply(onDelete("store")).run();
    box.awaitEvent(Resource.STATEFUL_SETS, "db", "Normal StsRecreated");
    box.delete(Resource.PODS, "db-1");
    box.awaitEvent(Resource.STATEFUL_SETS, "db", "Normal ClaimMoved");
    eventually(
        () ->
            assertThat(RawObjects.finalizers(box.get(Resource.CLAIMS, "data-db-0")))
                .contains(Names.MOVE));
    return db;
  }

  private static Workload onDelete(String template) {
    return named(template).set("OnDelete", "spec", "updateStrategy", "type");
  }
}
