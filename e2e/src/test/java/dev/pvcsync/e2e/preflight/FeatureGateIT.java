package dev.pvcsync.e2e.preflight;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.pvcsync.api.Strategy;
import dev.pvcsync.change.Template;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.LocalControlPlane;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Clusters that have other features on than Kubernetes has by default. */
@Execution(ExecutionMode.SAME_THREAD)
@Tag("slow")
class FeatureGateIT extends ClusterBase {
  /** The API server keeps a stored field whose feature gate is off, but drops it from a create. */
  @Test
  void aStoredMaxUnavailableThatIsNoLongerServedIsNoObstacle() {
    LocalControlPlane controlPlane = localControlPlane();
    try {
      controlPlane.restartApiServerWith("--feature-gates=MaxUnavailableStatefulSet=true");
      box.create(
          Resource.STATEFUL_SETS,
          new Workload("db")
              .set(
                  Sandbox.yaml("{type: RollingUpdate, rollingUpdate: {maxUnavailable: 1}}"),
                  "spec",
                  "updateStrategy")
              .json());
    } finally {
      controlPlane.restartApiServerWith();
    }
    box.awaitReady("db");
    assertThat(rollingUpdate()).containsKey("maxUnavailable");

    try (ControllerProcess controller = ControllerProcess.start(CLUSTER.controllerKubeconfig())) {
      box.want("db", "annotations: {a: b}");

      assertFinished();
    }
    assertThat(rollingUpdate()).as("the gate is off").containsOnlyKeys("partition");
  }

  private Map<String, String> rollingUpdate() {
    return Json.stringMap(box.statefulSet("db"), "spec", "updateStrategy", "rollingUpdate");
  }

  @Test
  void attributesClassesThatAreServedOnlyAsBetaReachANewClaim() {
    assumeTrue(Cluster.isAtLeast(34), "the flags are those of Kubernetes 1.34");
    LocalControlPlane controlPlane = localControlPlane();
    CLUSTER.attributesClass("beta");
    box.deploy(new Workload("db").replicas(0));
    box.want("db", Strategy.CLAIMS_ONLY, "volumeAttributesClassName: beta");
    try (WebhookRoute route = new WebhookRoute(CLUSTER)) {
      controlPlane.restartApiServerWith(
          "--runtime-config=storage.k8s.io/v1beta1=true,storage.k8s.io/v1/volumeattributesclasses=false");
      assertThatThrownBy(() -> CLUSTER.api().probe(Resource.ATTRIBUTES_CLASSES, ""))
          .isInstanceOfSatisfying(
              ApiFailure.class, failure -> assertThat(failure.isNotFound()).isTrue());
      try (ControllerProcess controller =
          ControllerProcess.start(CLUSTER.controllerKubeconfig(), route.flag())) {
        route.awaitAnswering();

        eventually(
            () ->
                assertThat(
                        Template.read(
                                CLUSTER
                                    .api()
                                    .dryRun()
                                    .create(
                                        Resource.CLAIMS,
                                        box.namespace(),
                                        Workload.template("data-db-0")))
                            .attributesClass())
                    .isEqualTo("beta"));
      }
    } finally {
      controlPlane.restartApiServerWith();
    }
  }

  private static LocalControlPlane localControlPlane() {
    assumeTrue(
        CLUSTER.controlPlane() instanceof LocalControlPlane,
        "only a local API server can be restarted with other flags");
    return (LocalControlPlane) CLUSTER.controlPlane();
  }
}
