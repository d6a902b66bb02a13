package dev.pvcsync.e2e;

import com.google.common.base.Throwables;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.kube.SetupException;
import java.util.function.Consumer;

/** The frame of the demo, the soak and the benchmark. */
public final class Script {
  private Script() {}

  /** Runs a body against a throwaway cluster, and ends the JVM with its outcome. */
  public static void run(Consumer<Cluster> body) {
    step("Starting a throwaway Kubernetes " + Tools.KUBERNETES_VERSION + " control plane");
    exitAfter(
        () -> {
          try (Cluster cluster = Cluster.withChart()) {
            body.accept(cluster);
          }
        });
  }

  /** Runs a body, and ends the JVM with its outcome. */
  public static void exitAfter(Runnable body) {
    int status = 0;
    try {
      body.run();
    } catch (RuntimeException | AssertionError e) {
      System.err.println(
          e instanceof SetupException
              ? e.getMessage()
              : Throwables.getStackTraceAsString(e) + "Logs are in e2e/target/logs.");
      status = 1;
    }
    System.exit(status);
  }

  public static void step(String title) {
    System.out.println("\n==> " + title);
  }
}
