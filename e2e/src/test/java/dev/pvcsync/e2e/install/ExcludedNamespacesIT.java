package dev.pvcsync.e2e.install;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.faults.Steps;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.move.Move;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.RawObjects;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The chart value {@code excludeNamespaces}, and work that was begun before it. */
@Tag("slow")
@Execution(ExecutionMode.SAME_THREAD)
class ExcludedNamespacesIT extends ClusterBase {
  private static final ApiServer AS_CONTROLLER = StoredObjects.AS_CONTROLLER.dryRun();
  private static final String REFUSAL = "pvc-sync may change nothing";

  @AfterEach
  void restoreTheDefault() {
    upgrade("--reset-values", "--set=replicas=0");
    awaitGuardIn("kube-system");
  }

  @Test
  void byDefaultItsAccountCannotCreateAStatefulSetInKubeSystem() {
    create(box.namespace());
    awaitGuardIn("kube-system");
  }

  @Test
  void noWebhookIsCalledAndOnlyReportsAreWritten() {
    box.deploy(
        new Workload("db").label(Names.ENABLED, "true").label(Names.PENDING, Reasons.BLOCKED));
    Sandbox other = newBox();
    other.deploy(new Workload("db").label(Names.ENABLED, "true"));
    assertThat(exclude(box.namespace())).doesNotContain("NOT excluded");
    awaitGuardIn(box.namespace());
    Workload edited = new Workload("db").label(Names.ENABLED, "true").claimAnnotation("a", "b");

    // pvc-sync is down, so a webhook that was called would fail the edit.
    assertThat(other.kubectl("apply", "-f", "-").input(edited).attempt().err())
        .contains("failed calling webhook");
    eventually(
        () ->
            assertThat(box.kubectl("apply", "-f", "-").input(edited).attempt().err())
                .containsPattern(Workload.REFUSAL)
                .doesNotContain("webhook"));
    assertThat(plan("-f", "-").input(edited).attempt().out())
        .contains("Kubernetes would refuse this edit", "excludeNamespaces");
    Map.of(Resource.STATEFUL_SETS, "db", Resource.CLAIMS, "data-db-0", Resource.PODS, "db-0")
        .forEach(
            (kind, name) ->
                assertThatThrownBy(
                        () ->
                            AS_CONTROLLER.patch(
                                kind,
                                box.meta(name),
                                Sandbox.yaml("metadata: {labels: {pvcsync.dev/rollout: a}}")))
                    .hasMessageFindingMatch("pvc-sync may (change nothing|patch pods)"));
    assertThatThrownBy(
            () ->
                AS_CONTROLLER.patchStatus(
                    Resource.STATEFUL_SETS, box.meta("db"), Json.of("observedGeneration", 0)))
        .hasMessageContaining(REFUSAL);

    try (ControllerProcess controller = start()) {
      eventually(
          () ->
              assertThat(Json.stringMap(box.statefulSet("db"), "metadata", "labels"))
                  .doesNotContainKey(Names.PENDING));
      box.want("db", "annotations: {a: b}");
      Move move = Move.rename(box).create();
      CLUSTER
          .kubectl("apply", "-f", "-")
          .input(
              """
              {apiVersion: pvcsync.dev/v1alpha1, kind: ClusterPVCSync, metadata: {name: %s}, spec: {
                namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %1$s}},
                volumeClaimTemplates: {data: {labels: {a: b}}}}}
              """
                  .formatted(box.namespace()))
          .run();

      assertThat(List.of(box.await("db", Reasons.EXCLUDED), move.await(Reasons.EXCLUDED)))
          .allMatch(message -> message.contains("excludeNamespaces"));
      box.awaitEvent(Resource.PVC_SYNCS, "db", "Warning Excluded");
      CLUSTER.kubectl("wait", "--for=condition=Ready", "clusterpvcsync/" + box.namespace()).run();
      CLUSTER.kubectl("delete", "clusterpvcsync/" + box.namespace()).run();
      assertThat(status()).contains("(pvcsync/db): Excluded", "(pvcmove/move): Excluded");
      grantView();
      Command asViewer =
          Jvm.pvcSync()
              .with("plan", "--kubeconfig", CLUSTER.kubeconfigOf(box.namespace(), "default"));
      for (Command command : List.of(plan(), asViewer)) {
        eventually(
            () ->
                assertThat(command.attempt().out())
                    .containsSubsequence("PVCSync", Reasons.EXCLUDED, "PVCMove", Reasons.EXCLUDED));
      }
      assertThat(box.annotations("data-db-0")).doesNotContainKey("a");
      assertThat(controller.log()).doesNotContain(REFUSAL);
      move.delete();
    }
  }

  @Test
  void helmExcludesANamespaceOnlyOnceItsWorkHasEnded() {
    killInAHold();

    assertThat(exclude(box.namespace())).contains(box.namespace() + " is NOT excluded yet");

    assertThat(CLUSTER.helm("get", "manifest", Cluster.RELEASE, "-n", Cluster.RELEASE).run())
        .doesNotContain(box.namespace());
    try (ControllerProcess controller = ControllerProcess.start(CLUSTER.controllerKubeconfig())) {
      assertFinished();
    }
    JsonObject kept = Workload.unboundClaim("data-db-0-old-x1");
    Json.ensure(kept, "metadata", "labels").addProperty(Names.MOVE, "db");
    box.create(Resource.CLAIMS, kept);
    assertThat(exclude(box.namespace())).doesNotContain("NOT excluded");
    awaitGuardIn(box.namespace());
  }

  @Test
  void norWhileAnEditWaitsThere() {
    box.deploy(new Workload("db").label(Names.ENABLED, "true"));
    box.kubectl(
            "annotate",
            "statefulset/db",
            Names.REQUESTED_TEMPLATES + "={\"data\":{\"annotations\":{\"a\":\"b\"}}}")
        .run();

    assertThat(exclude(box.namespace())).contains("NOT excluded yet");
  }

  @Test
  void itRunsInANamespaceThatIsExcluded() {
    exclude(Cluster.RELEASE);
    awaitGuardIn(Cluster.RELEASE);
    CLUSTER.kubectl("-n", Cluster.RELEASE, "delete", "lease", "--all").run();
    CLUSTER
        .kubectl(
            "-n", Cluster.RELEASE, "patch", "secret", "pvc-sync-webhook", "-p", "{\"data\": null}")
        .run();
    box.deploy(new Workload("db"));

    try (WebhookRoute route = new WebhookRoute(CLUSTER);
        ControllerProcess controller =
            ControllerProcess.start(
                CLUSTER.controllerKubeconfig(), route.flag(), "--leader-elect")) {
      route.awaitAnswering();
      box.want("db", "annotations: {a: b}");

      assertFinished();
      assertThat(controller.log()).doesNotContain(REFUSAL);
    } finally {
      CLUSTER.kubectl("-n", Cluster.RELEASE, "delete", "lease", "--all").run();
    }
  }

  @Test
  void whereTheChartCannotLookAHoldStaysAndStatusSaysHowToEndIt() {
    killInAHold();
    box.kubectl("apply", "--server-side", "--force-conflicts", "--field-manager=helm", "-f", "-")
        .input(
            ChartIT.render("helm", "excludeNamespaces: [%s]".formatted(box.namespace()))
                .get("ValidatingAdmissionPolicyBinding/pvc-sync-excluded"))
        .run();
    awaitGuardIn(box.namespace());

    try (ControllerProcess controller = start()) {
      eventually(
          () ->
              assertThat(status())
                  .contains("delete the ValidatingAdmissionPolicyBinding pvc-sync-excluded"));
      assertThat(RawObjects.finalizers(box.statefulSet("db"))).contains(Names.HOLD);

      CLUSTER.kubectl("delete", "validatingadmissionpolicybinding", "pvc-sync-excluded").run();

      box.await("db", Reasons.EXCLUDED);
      eventually(() -> assertThat(RawObjects.finalizers(box.statefulSet("db"))).isEmpty());
      box.awaitReady("db");
      eventually(() -> assertEverywhere(box, "a", "b"));
      eventually(() -> assertThat(status()).doesNotContain("recreated"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "excludeNamespaces: [Shop] | excludeNamespaces",
        "excludeNamespaces: shop | excludeNamespaces",
        "namespaces: [kube-system] | both in namespaces and in excludeNamespaces"
      })
  void aBadValueIsRefusedByName(String values, String error) {
    assertThatThrownBy(() -> ChartIT.render("helm3", values)).hasMessageContaining(error);
  }

  private void killInAHold() {
    box.deploy(new Workload("db").deletingClaims());
    try (FaultProxy proxy = new FaultProxy(CLUSTER);
        ControllerProcess controller = ControllerProcess.start(proxy.kubeconfig())) {
      FaultProxy.Rule stuck = proxy.hang(new Steps(box)::orphan);
      box.want("db", "annotations: {a: b}");
      stuck.awaitHit();
    }
  }

  private ControllerProcess start() {
    return ControllerProcess.start(
        CLUSTER.controllerKubeconfig(), "--exclude-namespace=" + box.namespace());
  }

  /** That controller holds no Lease, so it is not looked for. */
  private String status() {
    return asAdministrator("status", "--lease-name=none").attempt().out();
  }

  private static void awaitGuardIn(String namespace) {
    eventually(() -> assertThatThrownBy(() -> create(namespace)).hasMessageContaining(REFUSAL));
  }

  private static void create(String namespace) {
    AS_CONTROLLER.create(
        Resource.STATEFUL_SETS, namespace, Json.parse(new Workload("other").toString()));
  }

  private static String exclude(String namespace) {
    return upgrade("--reuse-values", "--set=excludeNamespaces={%s}".formatted(namespace));
  }

  private static String upgrade(Object... flags) {
    return CLUSTER
        .helm("upgrade", Cluster.RELEASE, Repo.chart(), "-n", Cluster.RELEASE, "--force-conflicts")
        .with(flags)
        .run();
  }
}
