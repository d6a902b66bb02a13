package dev.pvcsync.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.e2e.support.NodeBase;
import dev.pvcsync.kube.ApiFailure;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** pvc-sync's own pods are replaced. No edit fails, and the database notices nothing. */
@Execution(ExecutionMode.SAME_THREAD)
class RestartIT extends NodeBase {
  @Test
  void byKubectlRolloutRestart() {
    editDuring(PVC_SYNC::restart);
  }

  @Test
  void byHelmUpgrade() {
    editDuring(() -> PVC_SYNC.upgrade(build(), "--set=podAnnotations.upgraded=once"));
  }

  private void editDuring(Runnable rollout) {
    Postgres db = postgres("db");
    optIn("db");
    try (DatabaseClient client = new DatabaseClient(db);
        TemplateEdits edits = new TemplateEdits(CLUSTER, box)) {
      CompletableFuture<Void> restart = CompletableFuture.runAsync(rollout);
      int upgrades = 0;
      do {
        upgrades++;
        db.upgrade("persistence.annotations.a=v" + upgrades).run();
        awaitAnnotated("db", "v" + upgrades);
      } while (!restart.isDone());
      restart.join();

      assertThat(edits.failures()).map(ApiFailure::getMessage).isEmpty();
      assertUnharmed(client);
    }
  }
}
