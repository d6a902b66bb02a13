package dev.pvcsync.e2e.support;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Names;
import dev.pvcsync.e2e.checks.Invariants;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.node.Build;
import dev.pvcsync.e2e.node.DatabaseClient;
import dev.pvcsync.e2e.node.Installation;
import dev.pvcsync.e2e.node.Node;
import dev.pvcsync.e2e.node.Postgres;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;

/**
 * The base of the tests on a real node: one node with pvc-sync's Deployment, a namespace for each
 * test, and the invariants checked after it.
 */
@Tag("node")
public abstract class NodeBase {
  public static final Node NODE = new Node();
  public static final Cluster CLUSTER = NODE.cluster();
  public static final Installation PVC_SYNC = new Installation(NODE);
  public static final Invariants INVARIANTS = new Invariants(CLUSTER.api());

  private final List<Sandbox> boxes = new CopyOnWriteArrayList<>();
  public final Sandbox box = newBox();

  public final Sandbox newBox() {
    Sandbox another = new Sandbox(CLUSTER, Sandbox.uniqueName());
    boxes.add(another);
    return another;
  }

  /** The build that runs when a test starts. */
  protected Build build() {
    return Build.current();
  }

  protected boolean movesVolumes() {
    return false;
  }

  @BeforeEach
  public final void deployPvcSync() {
    PVC_SYNC.deploy(build(), movesVolumes());
  }

  public final Postgres postgres(String name, String... values) {
    return new Postgres(CLUSTER, box, name, "helm").install(values);
  }

  /** Opts the namespace in, and waits until the webhook accepts edits of a StatefulSet. */
  public final void optIn(String statefulSet) {
    box.kubectl("label", "--overwrite", "namespace", box.namespace(), Names.ENABLED + "=true")
        .run();
    Waiting.until("the webhook", () -> WebhookRoute.defers(CLUSTER, box, statefulSet));
  }

  /** Waits until a new StatefulSet and its claims have the annotation a=value, and it is ready. */
  public final void awaitAnnotated(String statefulSet, String value) {
    eventually(
        () -> {
          assertThat(box.templateAnnotations(statefulSet)).containsEntry("a", value);
          assertThat(box.list(Resource.CLAIMS))
              .filteredOn(
                  claim -> Json.string(claim, "metadata", "labels", "app").equals(statefulSet))
              .isNotEmpty()
              .allSatisfy(
                  claim ->
                      assertThat(Json.stringMap(claim, "metadata", "annotations"))
                          .containsEntry("a", value));
        });
    box.awaitReady(statefulSet);
    INVARIANTS.check(box.namespace());
  }

  public static void assertUnharmed(DatabaseClient client) {
    assertThat(client.report()).matches(DatabaseClient.Report::isHarmless, "harmless");
  }

  @AfterEach
  public final void checkInvariantsAndStopPods() {
    try {
      boxes.forEach(each -> INVARIANTS.check(each.namespace()));
    } finally {
      boxes.forEach(Sandbox::deleteNamespace);
    }
  }
}
