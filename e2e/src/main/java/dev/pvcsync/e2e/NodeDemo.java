package dev.pvcsync.e2e;

import static com.google.common.base.Preconditions.checkState;
import static dev.pvcsync.e2e.Script.step;

import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.node.Build;
import dev.pvcsync.e2e.node.DatabaseClient;
import dev.pvcsync.e2e.node.Installation;
import dev.pvcsync.e2e.node.Node;
import dev.pvcsync.e2e.node.Postgres;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.Resource;

/** What {@code e2e/demo --node} runs. */
public final class NodeDemo {
  private NodeDemo() {}

  public static void main(String[] args) {
    Script.exitAfter(NodeDemo::show);
  }

  private static void show() {
    step("Starting a throwaway Kubernetes " + Tools.KUBERNETES_VERSION + " cluster of one node");
    Node node = new Node();

    step("Installing pvc-sync from its chart and image");
    Installation pvcSync = new Installation(node);
    pvcSync.deploy(Build.current());
    System.out.print(pvcSync.kubectl("get", "pods").run());

    step("Installing PostgreSQL in a namespace that has opted in, and writing rows to it");
    Sandbox shop = new Sandbox(node.cluster(), "shop");
    shop.kubectl("label", "namespace", "shop", Names.ENABLED + "=true").run();
    Postgres db = new Postgres(node.cluster(), shop, "db", "helm").install("replicas=3");
    Waiting.until("the webhook", () -> WebhookRoute.defers(node.cluster(), shop, "db"));
    try (DatabaseClient client = new DatabaseClient(db)) {
      claims(shop);

      String value = "persistence.annotations.backup=daily";
      step("helm upgrade --set " + value);
      System.out.print(db.upgrade(value).with("--wait").attempt().both());
      shop.awaitEvent(Resource.STATEFUL_SETS, "db", "Normal " + Reasons.RECREATED);
      shop.kubectl("wait", "pvc", "--all", "--for=jsonpath={.metadata.annotations.backup}=daily")
          .run();
      shop.awaitReady("db");

      step("The claims have the annotation");
      claims(shop);

      step("What the database's client saw");
      DatabaseClient.Report report = client.report();
      System.out.printf(
          "Rows written:         %d%nRows lost:            %d%nConnections dropped:  %d%nContainers"
              + " restarted: %d%n",
          report.rowsWritten(),
          report.rowsLost(),
          report.connectionsDropped(),
          report.containersRestarted());
      checkState(report.isHarmless(), "the database was disturbed");
    }
  }

  private static void claims(Sandbox shop) {
    System.out.print(
        shop.kubectl(
                "get",
                "pvc",
                "-o=custom-columns=NAME:.metadata.name,BACKUP:.metadata.annotations.backup")
            .run());
  }
}
