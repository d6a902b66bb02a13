package dev.pvcsync.e2e.fields;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.support.FixedFieldsBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Edits of the selector under the chart's default rights. */
class WithoutRelabellingIT extends FixedFieldsBase {
  @BeforeAll
  static void restartWithoutTheFlag() {
    controller.close();
    controller = ControllerProcess.start(proxy.kubeconfig(), route.flag());
    route.awaitAnswering();
  }

  @Test
  void aSelectorThatOnlyGetsNarrowerNeedsNoRight() {
    Map<String, String> labels = Map.of("app", "db", "role", "primary");
    apply(original().set(labels, "spec", "template", "metadata", "labels")).run();
    box.awaitReady("db");

    apply(original().selecting(labels)).run();

    assertLive(original().selecting(labels));
    assertThat(box.changes())
        .noneMatch(change -> change.matches("patch (pods|controllerrevisions).*"));
  }

  @Test
  void aSelectorThatTakesRelabellingIsDeniedAndPlanSaysSo() {
    apply(original()).run();
    box.awaitReady("db");

    Command.Result plan = planAsAPerson(Edit.SELECTOR.of(original()));

    assertThat(plan.status()).isEqualTo(2);
    assertThat(List.of(plan.out(), apply(Edit.SELECTOR.of(original())).attempt().err()))
        .allSatisfy(words -> assertThat(words).contains("relabelPods"));
    assertLive(original());
  }

  @Test
  void underOnDeleteTheNewLabelsCanComeFirstAndThenTheSelector() {
    excuse("pod .* was deleted");
    Supplier<Workload> onDelete =
        () -> original().set("OnDelete", "spec", "updateStrategy", "type");
    apply(onDelete.get()).run();
    box.awaitReady("db");
    apply(
            onDelete
                .get()
                .set("db", "spec", "template", "metadata", "labels", "app.kubernetes.io/name"))
        .run();
    box.awaitReady("db");
    box.kubectl("delete", "pods", "--all").run();
    eventually(
        () ->
            assertThat(Json.number(box.statefulSet("db"), "status", "updatedReplicas"))
                .isEqualTo(2));

    apply(Edit.SELECTOR.of(onDelete.get())).run();

    assertLive(Edit.SELECTOR.of(onDelete.get()));
  }

  @Test
  void aWiderSelectorThatWouldAdoptABarePodIsDenied() {
    Supplier<Workload> scalingDown =
        () ->
            original().set("Delete", "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled");
    apply(scalingDown.get().selecting(Map.of("app", "db", "role", "primary"))).run();
    box.awaitReady("db");
    JsonObject bare = Json.object(original().json(), "spec", "template");
    Json.object(bare, "metadata").addProperty("name", "db-2024");
    box.create(Resource.PODS, bare);
    box.create(Resource.CLAIMS, Workload.template("data-db-2024"));

    assertThat(apply(scalingDown.get()).attempt().err())
        .contains("denied the request", "Pod db-2024");
    assertThat(box.changes()).isEmpty();
  }
}
