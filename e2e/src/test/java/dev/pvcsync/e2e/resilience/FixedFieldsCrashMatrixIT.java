package dev.pvcsync.e2e.resilience;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Names;
import dev.pvcsync.e2e.cluster.RelabelRight;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.faults.Steps;
import dev.pvcsync.e2e.fixtures.Manual;
import dev.pvcsync.e2e.fixtures.PrintedCommand;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.e2e.support.CrashMatrix;
import dev.pvcsync.e2e.support.CrashMatrix.Cell;
import dev.pvcsync.e2e.support.FixedFieldsBase;
import dev.pvcsync.e2e.support.Write;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.sync.views.ClaimView;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * The crash matrix for an edit of every fixed field at once, with one template removed and one
 * added, under the retention policy that deletes most. The webhook for pods is unreachable after
 * each kill.
 */
@Tag("slow")
@Tag("second-cluster")
@Execution(ExecutionMode.SAME_THREAD)
class FixedFieldsCrashMatrixIT extends ClusterBase {
  @AutoClose static RelabelRight right;
  @AutoClose static WebhookRoute route;

  @AutoClose
  private final CrashMatrix matrix = new CrashMatrix(CLUSTER, this::newBox, route::awaitAnswering);

  @BeforeAll
  static void start() {
    right = new RelabelRight(CLUSTER);
    route = new WebhookRoute(CLUSTER);
  }

  @TestFactory
  Stream<DynamicTest> killed() {
    List<Write> writes;
    try (FaultProxy proxy = new FaultProxy(CLUSTER);
        ControllerProcess controller = startUpgrade(proxy, withTemplateAdded())) {
      assertUpgraded(box);
      assertThat(INVARIANTS.deletedPods(box.namespace())).containsExactly("db-1", "db-0");
      writes = Write.stepsSeenBy(proxy, box);
    }
    assertThat(writes)
        .contains(new Write("PATCH pods", 2), new Write("PATCH controllerrevisions", 1));

    return matrix.crash(
        CrashMatrix.beforeAndAfter(
            writes,
            (write, after) ->
                new Cell(
                    CrashMatrix.name(write, after),
                    FixedFieldsCrashMatrixIT::install,
                    (proxy, own) -> proxy.cutOff(own.namespace(), write.in(own), after),
                    own -> apply(own, withTemplateAdded()),
                    FixedFieldsCrashMatrixIT::assertUpgraded)),
        route.flag(),
        "--relabel-pods");
  }

  @Test
  void theManualsRecoveryWorksInMidRelabel() {
    try (FaultProxy proxy = new FaultProxy(CLUSTER)) {
      FaultProxy.Rule trap = proxy.cutOff(box.namespace(), new Steps(box)::relabel, true);
      try (ControllerProcess doomed = startUpgrade(proxy, upgraded())) {
        trap.awaitHit();
      }
    }

    new Manual(CLUSTER, box, "docs/troubleshooting.md", CLUSTER.newFolder()).run(mark -> true);

    eventually(
        () ->
            assertThat(box.list(Resource.PODS))
                .hasSize(2)
                .allMatch(pod -> RawObjects.isOwnedBy(pod, box.uid("db"))));
    eventually(
        () -> assertThat(INVARIANTS.deletedPods(box.namespace())).containsExactly("db-1", "db-0"));
    assertThat(box.uids(Resource.CLAIMS)).hasSize(4);
    try (ControllerProcess next =
        ControllerProcess.start(CLUSTER.controllerKubeconfig(), "--relabel-pods")) {
      FixedFieldsBase.assertLive(box, upgraded());
    }
  }

  private ControllerProcess startUpgrade(FaultProxy proxy, Workload manifest) {
    install(box);
    ControllerProcess controller =
        ControllerProcess.start(proxy.kubeconfig(), route.flag(), "--relabel-pods");
    route.awaitAnswering();
    apply(box, manifest);
    return controller;
  }

  private static void install(Sandbox box) {
    box.kubectl("label", "namespace", box.namespace(), Names.ENABLED + "=by-statefulset").run();
    INVARIANTS.excuse(box.namespace(), "lost label \"app\"|pod .* was deleted");
    apply(box, original().templates("data", "logs").mounting("data", "logs"));
    box.awaitReady("db");
  }

  private static void apply(Sandbox box, Workload manifest) {
    Command apply = box.kubectl("apply", "--server-side", "-f", "-").input(manifest);
    Command.Result result = apply.attempt();
    if (result.status() != 0) {
      assertThat(result.err()).contains(Names.LEAVE_DATA);
      PrintedCommand.in(result.err()).paste(CLUSTER);
      apply.run();
    }
  }

  private static void assertUpgraded(Sandbox box) {
    FixedFieldsBase.assertLive(box, withTemplateAdded());
    // While pvc-sync is dead, Kubernetes may roll the pods once under the old fields too.
    assertThat(INVARIANTS.deletedPods(box.namespace()))
        .endsWith("db-1", "db-0")
        .hasSizeLessThanOrEqualTo(4);
    assertThat(box.list(Resource.PODS))
        .allSatisfy(
            pod ->
                assertThat(pod.toString())
                    .contains("database:2", "db-headless", "wal-db")
                    .doesNotContain("logs-db"));
    assertThat(box.list(Resource.CLAIMS))
        .map(ClaimView::of)
        .hasSize(6)
        .allSatisfy(
            claim -> {
              boolean removed = claim.meta().name().startsWith("logs");
              assertThat(claim.content().storage().text())
                  .isEqualTo(claim.meta().name().startsWith("data") ? "2Gi" : "1Gi");
              assertThat(claim.ownerUids()).hasSize(removed ? 0 : 1);
            });
    assertCreated(box, 1);
  }

  private static Workload original() {
    return FixedFieldsBase.original()
        .label(Names.ENABLED, "true")
        .set("Delete", "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled");
  }

  /** A label that changes its value leaves a relabelled pod outside the old selector. */
  private static Workload upgraded() {
    return FixedFieldsBase.Edit.ALL_AT_ONCE.of(original()).selecting(Map.of("app", "database"));
  }

  private static Workload withTemplateAdded() {
    return upgraded().adding("wal").mounting("data", "wal");
  }
}
