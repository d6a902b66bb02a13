package dev.pvcsync.e2e;

import static com.google.common.base.Preconditions.checkState;
import static dev.pvcsync.e2e.Script.step;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.kube.Resource;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What {@code e2e/demo} runs. */
public final class Demo {
  private static final String PVC_SYNC = "docs/examples/backup.yaml";

  private Demo() {}

  public static void main(String[] args) {
    boolean keep = List.of(args).equals(List.of("--keep"));
    if (args.length > 0 && !keep) {
      System.out.println(
          "Usage: e2e/demo [--keep]\n"
              + "Shows one sync on a throwaway cluster. --keep leaves it running until Ctrl-C.");
      System.exit(args[0].equals("--help") ? 0 : 2);
    }
    Script.run(
        cluster -> {
          try (ControllerProcess controller =
              ControllerProcess.start(cluster.controllerKubeconfig())) {
            show(new Sandbox(cluster, "shop"));
            if (keep) {
              step("The cluster stays up until you press Ctrl-C. In another terminal:");
              System.out.printf(
                  "export KUBECONFIG=%s PATH=%s:$PATH%nkubectl -n shop edit pvcsync db%n",
                  cluster.kubeconfig(), Tools.find("kubectl").getParent());
              while (controller.process().isAlive()) {
                Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1));
              }
            }
          }
        });
  }

  private static void show(Sandbox shop) {
    step("Deploying StatefulSet db, with three replicas");
    shop.deploy(new Workload("db").replicas(3).claimAnnotation("k8up.io/backup", "false"));
    Map<String, String> pods = shop.uids(Resource.PODS);
    String statefulSet = shop.uid("db");
    claims(shop, "Claims before");

    step("Applying " + PVC_SYNC);
    System.out.print(Repo.read(Repo.path(PVC_SYNC)));
    shop.kubectl("apply", "-f", Repo.path(PVC_SYNC)).run();
    System.out.print(
        shop.kubectl("wait", "--for=condition=Ready", "--timeout=2m", "pvcsync/db").run());
    claims(shop, "Claims after");

    step("The StatefulSet is new, and its pods are not");
    System.out.printf(
        "%-6s %-38s %s%n%-6s %-38s %s%n",
        "NAME", "UID BEFORE", "UID AFTER", "db", statefulSet, shop.uid("db"));
    Map<String, String> after = shop.uids(Resource.PODS);
    pods.forEach((name, uid) -> System.out.printf("%-6s %-38s %s%n", name, uid, after.get(name)));
    checkState(pods.equals(after), "a pod was replaced");

    step("Events");
    shop.awaitEvent(Resource.PVC_SYNCS, "db", "Normal " + Reasons.RECREATED);
    System.out.print(shop.kubectl("events", "--for=pvcsync/db").run());
  }

  private static void claims(Sandbox shop, String title) {
    step(title);
    System.out.print(
        shop.kubectl(
                "get",
                "pvc",
                "-o",
                "custom-columns=NAME:.metadata.name,STATUS:.status.phase,BACKUP:.metadata.annotations.k8up\\.io/backup")
            .run());
    System.out.println("The template has " + shop.templateAnnotations("db"));
  }
}
