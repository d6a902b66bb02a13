package dev.pvcsync.e2e.support;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Names;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Jvm;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/**
 * For tests of the webhook, under the chart's own configuration, in a namespace that has opted in.
 */
public abstract class OptedInBase extends SizeBase {
  @AutoClose public static WebhookRoute route;
  @AutoClose public static FaultProxy proxy;
  @AutoClose public static ControllerProcess controller;

  @BeforeAll
  public static void startController() {
    route = new WebhookRoute(CLUSTER);
    proxy = new FaultProxy(CLUSTER);
    controller =
        ControllerProcess.start(
            proxy.kubeconfig(), route.flag(), "--relabel-pods", "--workers=8", "--max-held=8");
    route.awaitAnswering();
  }

  @BeforeEach
  public final void optIn() {
    box.kubectl("label", "namespace", box.namespace(), Names.ENABLED + "=true").run();
  }

  public final Command.Result await(Object... arguments) {
    return Jvm.pvcSync()
        .with("wait", "--kubeconfig", CLUSTER.kubeconfig(), "-n", box.namespace())
        .with(arguments)
        .attempt();
  }

  /** The controller's own requests bypass the webhook, and a person's do not. */
  public final Command.Result planAsAPerson(Workload manifest) {
    return Jvm.pvcSync()
        .with("plan", "--kubeconfig", CLUSTER.kubeconfig(), "-n", box.namespace(), "-f", "-")
        .input(manifest)
        .attempt();
  }

  public final void assertPending(String reason) {
    eventually(
        () ->
            assertThat(
                    box.kubectl(
                            "get", "sts", "-l", Names.PENDING, "-L", Names.PENDING, "--no-headers")
                        .run())
                .matches("db .* " + reason + "\n"));
  }
}
