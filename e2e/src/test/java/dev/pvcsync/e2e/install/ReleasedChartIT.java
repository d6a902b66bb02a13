package dev.pvcsync.e2e.install;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.api.Strategy;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Only the image is upgraded: the rights, the guard and the CRDs are those of the release. */
@Tag("slow")
class ReleasedChartIT extends ClusterBase {
  private static final String CONTROLLER = "system:serviceaccount:pvc-sync:pvc-sync";

  private final List<JsonObject> swapped = new ArrayList<>();

  @BeforeEach
  void installTheRelease() {
    Stream.of("pvcsyncs", "statefulsetrecreations", "roles").forEach(name -> swap(released(name)));
    swap(released("guard"));
    swap(
        CLUSTER.file(
            "no-rights.yaml",
            """
            apiVersion: rbac.authorization.k8s.io/v1
            kind: ClusterRole
            metadata: {name: pvc-sync-dry-run}
            """));
    awaitInEffect(true);
  }

  @AfterEach
  void restore() {
    for (JsonObject object : swapped) {
      Json.object(object, "metadata").remove("resourceVersion");
      CLUSTER.kubectl("replace", "-f", "-").input(object).run();
    }
    awaitInEffect(false);
  }

  @Test
  void patchesClaimsButRecreatesNothingAndNamesTheRightThatItLacks() {
    box.deploy(new Workload("db").deletingClaims());
    box.want("db", "annotations: {a: b}");

    try (ControllerProcess controller = ControllerProcess.start(CLUSTER.controllerKubeconfig())) {
      assertThat(assertRefused("db", Reasons.BLOCKED)).contains("Grant the permission");
      box.want("db", Strategy.CLAIMS_ONLY, "annotations: {a: b}");
      box.awaitSynced("db");

      assertThat(box.annotations("data-db-0")).containsEntry("a", "b");
      assertThat(controller.log()).containsOnlyOnce("Doing without clusterpvcsyncs");
      assertThat(controller.log())
          .containsOnlyOnce("is older than this pvc-sync")
          .contains("CRD of PVCSync", "status.strategy", "status.lastChange", "helm show crds");
    }
  }

  private static Path released(String name) {
    return Repo.path("e2e/src/test/resources/released/" + name + ".yaml");
  }

  private void swap(Path file) {
    JsonObject live =
        Json.parse(CLUSTER.kubectl("get", "-f", file, "-ojson", "--show-managed-fields").run());
    swapped.addAll(live.has("items") ? Json.objects(live, "items") : List.of(live));
    CLUSTER.kubectl("replace", "-f", file).run();
  }

  /** The release may not list jobs, and its guard keeps the finalizer {@code orphan} in place. */
  private void awaitInEffect(boolean release) {
    CLUSTER.awaitSchema("lastChange", !release);
    eventually(
        () ->
            assertThat(
                    box.kubectl("auth", "can-i", "list", "jobs", "--as", CONTROLLER)
                        .attempt()
                        .out())
                .startsWith(release ? "no" : "yes"));
    String name = "probe-" + release;
    box.create(
        Resource.STATEFUL_SETS,
        new Workload(name)
            .replicas(0)
            .set(List.of(Names.HOLD, "orphan"), "metadata", "finalizers")
            .json());
    Command patch = box.kubectl("patch", "statefulset", name, "--type=merge", "-p");
    JsonObject onlyHeld = Json.of("metadata", Json.of("finalizers", List.of(Names.HOLD)));
    eventually(
        () ->
            assertThat(patch.with(onlyHeld, "--dry-run=server").attempt().status())
                .isEqualTo(release ? 1 : 0));
    patch.with("{\"metadata\": {\"finalizers\": null}}", "--as", CONTROLLER).run();
  }
}
