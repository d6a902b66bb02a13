package dev.pvcsync.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.api.Strategy;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.faults.Admission;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.support.NodeBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A webhook that is newer than the pods rewrites their images at every update. */
class RegistryMirrorIT extends NodeBase {
  private static final String MIRRORED = "mirror.example.com/postgres:test";

  @Test
  void theRecreationIsBlockedAndNoContainerRestarts() {
    NODE.tagImage("postgres:test", MIRRORED);
    try (DatabaseClient client = new DatabaseClient(postgres("db"));
        Admission mirror =
            new Admission(
                CLUSTER,
                box,
                Resource.PODS,
                request ->
                    Json.string(request, "operation").equals("UPDATE")
                        ? Admission.patch("/spec/containers/0/image", MIRRORED)
                        : Admission.allow())) {
      box.want("db", Strategy.RECREATE, "annotations: {a: b}");

      Waiting.until("an outcome", () -> Set.of(Reasons.BLOCKED, Reasons.SYNCED).contains(reason()));
      assertUnharmed(client);
      assertThat(reason()).isEqualTo(Reasons.BLOCKED);
      assertThat(box.await("db", Reasons.BLOCKED)).containsPattern("spec\\.containers.*image");
      assertThat(box.changes()).isEmpty();
      // Without the webhook, pvc-sync would go on.
      box.delete(Resource.PVC_SYNCS, "db");
    }
  }

  private String reason() {
    return Json.string(
        Sandbox.condition(box.get(Resource.PVC_SYNCS, "db"), PvcSync.Condition.READY), "reason");
  }
}
