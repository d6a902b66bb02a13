package dev.pvcsync.e2e.cli;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.faults.Admission;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.move.Move;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.e2e.standins.StandIns;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.e2e.support.SizeBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code pvc-sync status}, beside a controller that holds a Lease. */
class StatusIT extends ClusterBase {
  @AutoClose static WebhookRoute route;
  @AutoClose static ControllerProcess controller;

  @BeforeAll
  static void start() {
    route = new WebhookRoute(CLUSTER);
    // The Lease outlives each controller, and the next would wait for it.
    CLUSTER.kubectl("-n", Cluster.RELEASE, "delete", "lease", "--all").run();
    controller =
        ControllerProcess.start(
            CLUSTER.controllerKubeconfig(), route.flag(), "--leader-elect", "--lease-duration=5s");
    route.awaitAnswering();
  }

  @BeforeEach
  void optIn() {
    box.kubectl("label", "namespace", box.namespace(), Names.ENABLED + "=true").run();
  }

  @Test
  void aRolloutThatIsStuckAfterAnEditIsNamedWithItsPodUntilItEnds() {
    excuse("pod.* was deleted");
    Workload db = new Workload("db").allowing("addTemplate");
    apply(db);
    box.awaitReady("db");
    CLUSTER.standIns().waitForClaimsIn(box.namespace());
    apply(
        db.adding("logs")
            .mounting("logs")
            .set(StandIns.MANUAL, "spec", "volumeClaimTemplates", 1, "spec", "storageClassName"));
    eventually(() -> assertThat(box.get(Resource.PODS, "db-1").toString()).contains("logs-db-1"));
    CLUSTER
        .api()
        .patchStatus(
            Resource.PODS,
            Meta.of(box.get(Resource.PODS, "db-1")),
            Sandbox.yaml(
                "containerStatuses: [{name: main, state: {waiting: {reason: CrashLoopBackOff}}}]"));

    assertLine(
        "/db (statefulset/db): RolloutStuck since 20",
        "pod db-1 has container \"main\" in CrashLoopBackOff. Next: ",
        "delete pod db-1");
    assertThat(box.awaitEvent(Resource.STATEFUL_SETS, "db", "Warning RolloutStuck"))
        .contains("db-1");
    eventually(() -> assertThat(controller.metric("pvcsync_rollouts_stuck")).isOne());
    assertThat(asAdministrator("wait", "statefulset/db", "--timeout=10s").attempt().both())
        .contains("its rollout is stuck");

    for (String claim : List.of("logs-db-1", "logs-db-0")) {
      eventually(() -> CLUSTER.standIns().bind(box.get(Resource.CLAIMS, claim)));
    }
    assertNothing();
    eventually(() -> assertThat(controller.metric("pvcsync_rollouts_stuck")).isZero());
  }

  @Test
  void anEditThatWaitsAndAVolumeThatDoesNotGrowAreNamed() {
    apply(SizeBase.slow("1Gi"));
    box.awaitReady("db");
    box.breakPod("db", "db-0");
    apply(SizeBase.slow("2Gi"));
    box.awaitEvent(Resource.STATEFUL_SETS, "db", "Normal WaitingForReadiness");

    assertLine("(statefulset/db): WaitingForReadiness since 20", "db-0", "describe statefulset db");
    assertLine(
        "(pvc/data-db-0): VolumeChangePending",
        "does not yet have the capacity",
        "describe pvc data-db-0");
  }

  @Test
  void aRefusedPvcSyncAndABlockedMoveAreNamedInJsonToo() {
    box.pvcSync(
        "db", "{statefulSets: {names: [db]}, volumeClaimTemplates: {none: {labels: {a: b}}}}");
    box.deploy(new Workload("db"));
    box.await("db", Reasons.INVALID_SPEC);
    Move move = Move.rename(box).create();
    move.await(Reasons.BLOCKED);

    Command.Result result = status("-o", "json").attempt();
    assertThat(Json.objects(Json.parse(result.out()), "unfinished"))
        .map(
            line ->
                Json.string(line, "statefulSet")
                    + " "
                    + Json.string(line, "source")
                    + " "
                    + Json.string(line, "reason"))
        .containsExactly("db pvcmove/move Blocked", "db pvcsync/db InvalidSpec");
    assertThat(result.status()).isOne();

    move.delete();
    box.delete(Resource.PVC_SYNCS, "db");
    assertNothing();
  }

  @Test
  void aRefusalOfTheLabelThatShowsAnEditIsAWarning() {
    apply(new Workload("db"));
    box.awaitReady("db");
    box.breakPod("db", "db-0");
    try (Admission policy =
        new Admission(
            CLUSTER,
            box,
            Resource.STATEFUL_SETS,
            request ->
                Json.string(request, "options", "fieldManager").equals(Names.REPORTING_MANAGER)
                    ? Admission.deny("no labels")
                    : Admission.allow())) {
      apply(new Workload("db").claimAnnotation("a", "b"));

      assertThat(box.awaitEvent(Resource.STATEFUL_SETS, "db", "Warning SyncFailed"))
          .contains(Names.PENDING, "no labels");
    }
  }

  @Test
  void aReplicaThatMayNotHoldItsLeaseSaysSo() {
    try (ControllerProcess other =
        new ControllerProcess(
            Jvm.pvcSync(),
            CLUSTER.controllerKubeconfig(),
            "--leader-elect",
            "--lease-name=other")) {
      other.process().await("its complaint", () -> other.log().contains("Not ready"));

      assertThat(other.log()).contains("may not get leases in pvc-sync, patch leases");
      assertThat(other.isReady()).isFalse();
    }
  }

  @Test
  void whatItCannotSeeIsAnError() {
    grantView();
    box.create(
        Resource.LEASES,
        Sandbox.yaml(
            "{metadata: {name: pvc-sync}, spec: {holderIdentity: dead, leaseDurationSeconds: 1}}"));
    Map<String, Command> causes =
        Map.of(
            "The controller is down", status("--controller-namespace", box.namespace()),
            "there is no Lease", status("--lease-name=other"),
            "cannot get resource \"leases\"",
                Jvm.pvcSync()
                    .with(
                        "status", "--kubeconfig", CLUSTER.kubeconfigOf(box.namespace(), "default")),
            "There is no namespace",
                Jvm.pvcSync().with("status", "--kubeconfig", CLUSTER.kubeconfig(), "-n", "absent"));

    causes.forEach(
        (cause, command) -> {
          Command.Result result = command.attempt();
          assertThat(result.err()).contains(cause);
          assertThat(result.out()).isEmpty();
          assertThat(result.status()).isEqualTo(2);
        });
  }

  private void assertLine(String... parts) {
    Command.Result result = status().attempt();

    assertThat(result.out().lines())
        .as(result.both())
        .anySatisfy(
            line -> assertThat(line).containsSubsequence(parts).endsWith(parts[parts.length - 1]));
    assertThat(result.status()).isOne();
  }

  private void assertNothing() {
    eventually(
        () ->
            assertThat(status().attempt())
                .satisfies(
                    result ->
                        assertThat(result.both())
                            .isEqualTo(
                                "Nothing is unfinished in namespace " + box.namespace() + ".\n"),
                    result -> assertThat(result.status()).isZero()));
  }

  private void apply(Workload workload) {
    box.kubectl("apply", "-f", "-").input(workload).run();
  }

  private Command status(Object... flags) {
    return asAdministrator("status").with(flags);
  }
}
