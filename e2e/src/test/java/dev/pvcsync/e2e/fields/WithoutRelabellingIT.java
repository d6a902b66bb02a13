package dev.pvcsync.e2e.fields;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.support.FixedFieldsBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Edits of the selector under the chart's default rights. */
class WithoutRelabellingIT extends FixedFieldsBase {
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
  void theMissingRightBlocksBeforeAnythingIsDeleted() {
    apply(original()).run();
    box.awaitReady("db");

    apply(Edit.SELECTOR.of(original())).run();

    assertThat(box.awaitEvent(Resource.STATEFUL_SETS, "db", "Warning Blocked"))
        .contains("Cannot relabel", "relabelPods");
    assertThat(box.changes()).isEmpty();
    apply(original()).run();
    assertLive(original());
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
