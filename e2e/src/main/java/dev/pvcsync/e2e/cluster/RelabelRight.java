package dev.pvcsync.e2e.cluster;

import com.google.gson.JsonObject;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import org.yaml.snakeyaml.Yaml;

/**
 * Puts the guard of the chart value {@code relabelPods} in place of the usual one, until it is
 * closed.
 */
public final class RelabelRight implements AutoCloseable {
  private static final Resource POLICIES =
      new Resource(
          "admissionregistration.k8s.io/v1",
          "ValidatingAdmissionPolicy",
          "validatingadmissionpolicies");
  private final Cluster cluster;
  private final boolean moves;
  private final Sandbox probe;

  public RelabelRight(Cluster cluster) {
    this(cluster, false);
  }

  /** With {@code moves}, the guard stays as {@link MoveRights} has made it in all else. */
  public RelabelRight(Cluster cluster, boolean moves) {
    this.cluster = cluster;
    this.moves = moves;
    this.probe = new Sandbox(cluster, Sandbox.uniqueName());
    JsonObject pod = Json.object(new Workload("probe").json(), "spec", "template");
    Json.object(pod, "metadata").addProperty("name", "probe");
    probe.create(Resource.PODS, pod);
    set(true);
  }

  private void set(boolean relabelPods) {
    String guard =
        cluster
            .helm(
                "template",
                Cluster.RELEASE,
                Repo.chart(),
                "--namespace",
                Cluster.RELEASE,
                "--show-only=templates/guard.yaml",
                "--set=guard.enabled=true,relabelPods=%s,moveVolumes=%s"
                    .formatted(relabelPods, moves))
            .run();
    for (Object document : new Yaml().loadAll(guard)) {
      JsonObject object = Json.object(Json.tree(document));
      if (Json.string(object, "kind").equals(POLICIES.kind())) {
        cluster
            .api()
            .withWriteOption("fieldManager", "helm")
            .patch(POLICIES, Meta.of(object), Json.of("spec", object.get("spec")));
      }
    }
    Waiting.until("the guard to change", () -> mayRelabel() == relabelPods);
  }

  private boolean mayRelabel() {
    try {
      Cluster.connect(cluster.controllerKubeconfig())
          .dryRun()
          .patch(Resource.PODS, probe.meta("probe"), Sandbox.yaml("metadata: {labels: {a: b}}"));
      return true;
    } catch (ApiFailure e) {
      return false;
    }
  }

  @Override
  public void close() {
    set(false);
  }
}
