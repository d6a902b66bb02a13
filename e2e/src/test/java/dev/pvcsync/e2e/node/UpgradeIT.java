package dev.pvcsync.e2e.node;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.faults.Admission;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.support.NodeBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.RawObjects;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** {@code helm upgrade} of pvc-sync itself. It runs first, so that it starts from an install. */
@Order(1)
class UpgradeIT extends NodeBase {
  @Override
  protected Build build() {
    return Build.previousRelease();
  }

  @Test
  void noRowIsLostNoEditFailsAndAHoldThatAddsATemplateIsFinished() {
    Postgres db = postgres("db");
    optIn("db");
    Sandbox other = newBox();
    INVARIANTS.excuse(other.namespace(), "pod db-0 was deleted");
    Postgres held = new Postgres(CLUSTER, other, "db", "helm").install("replicas=1");
    held.psql("db-0", "create table kept as select 'before' as word").run();

    try (Admission halt = keepPresentReplicasFromOrphaning(other)) {
      addATemplateAndKillTheLeaderInTheHold(held);
      try (DatabaseClient client = new DatabaseClient(db);
          TemplateEdits edits = new TemplateEdits(CLUSTER, box)) {
        db.upgrade("persistence.annotations.a=before").run();
        PVC_SYNC.deploy(Build.current());
        awaitAnnotated("db", "before");
        db.upgrade("persistence.annotations.a=after").run();
        awaitAnnotated("db", "after");

        assertUnharmed(client);
        assertThat(edits.failures()).isEmpty();
      }
    }

    eventually(() -> assertThat(held.mountsLogs("db-0")).isTrue());
    other.awaitReady("db");
    assertThat(held.psql("db-0", "select word from kept").run()).contains("before");
    assertThat(INVARIANTS.deletedPods(other.namespace())).containsExactly("db-0");
  }

  /** The hold then stays where it alone prevents a cascade, until a later replica takes over. */
  private static Admission keepPresentReplicasFromOrphaning(Sandbox where) {
    List<String> replicas = PVC_SYNC.pods().stream().map(pod -> Meta.of(pod).name()).toList();
    return new Admission(
        CLUSTER,
        where,
        Resource.STATEFUL_SETS,
        request ->
            Admission.isOrphanDelete(request)
                    && senders(request).stream().anyMatch(replicas::contains)
                ? Admission.fail(500, "not by this release")
                : Admission.allow());
  }

  private static List<String> senders(JsonObject request) {
    return Json.strings(request, "userInfo", "extra", "authentication.kubernetes.io/pod-name");
  }

  private static void addATemplateAndKillTheLeaderInTheHold(Postgres db) {
    Sandbox other = db.box();
    other.kubectl("annotate", "statefulset/db", Names.ALLOW + "=addTemplate").run();
    other.kubectl("label", "namespace", other.namespace(), Names.ENABLED + "=true").run();
    Waiting.until("the webhook", () -> WebhookRoute.defers(CLUSTER, other, "db"));
    db.upgrade("logs=true").run();
    Waiting.until("the first delete", () -> RawObjects.isTerminating(other.statefulSet("db")));

    String killed = PVC_SYNC.leaseHolder();
    NODE.killContainers(PVC_SYNC.leader().orElseThrow());
    Waiting.until("another leader", () -> !PVC_SYNC.leaseHolder().equals(killed));
    PVC_SYNC.awaitRollout();
    assertThat(RawObjects.finalizers(other.statefulSet("db"))).containsExactly(Names.HOLD);
  }
}
