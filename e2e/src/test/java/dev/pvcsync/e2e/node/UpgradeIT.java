package dev.pvcsync.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.e2e.support.NodeBase;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.Json;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** {@code helm upgrade} of pvc-sync itself. It runs first, so that it starts from an install. */
@Order(1)
class UpgradeIT extends NodeBase {
  /**
   * The previous release exits at once on SIGTERM, which the first two errors show without naming a
   * pod. The third lasts until one of its replicas has given the renamed webhooks their CA bundle.
   */
  private static final List<String> FROM_THE_PREVIOUS_RELEASE =
      List.of(": EOF", "server closed idle connection", "certificate signed by unknown authority");

  @Override
  protected Build build() {
    return Build.previousRelease();
  }

  @Test
  void noRowIsLostAndNoNewReplicaFailsAnEdit() {
    Postgres db = postgres("db");
    optIn("db");
    List<String> oldReplicas =
        PVC_SYNC.pods().stream().map(pod -> Json.string(pod, "status", "podIP") + ":").toList();
    try (DatabaseClient client = new DatabaseClient(db);
        TemplateEdits edits = new TemplateEdits(CLUSTER, box)) {
      db.upgrade("persistence.annotations.a=before").run();

      PVC_SYNC.deploy(Build.current());

      awaitAnnotated("db", "before");
      db.upgrade("persistence.annotations.a=after").run();
      awaitAnnotated("db", "after");
      assertUnharmed(client);
      assertThat(edits.failures())
          .map(ApiFailure::getMessage)
          .allMatch(
              message ->
                  message.contains("(500)") && message.contains("retry-when-pvc-sync-is-running"))
          .allMatch(
              message ->
                  Stream.concat(oldReplicas.stream(), FROM_THE_PREVIOUS_RELEASE.stream())
                      .anyMatch(message::contains),
              "caused by the previous release");
    }
  }
}
