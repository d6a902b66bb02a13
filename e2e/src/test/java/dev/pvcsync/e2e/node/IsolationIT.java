package dev.pvcsync.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Daemon;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.e2e.process.Waiting;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Looks at a node from outside its namespaces. */
@Tag("node")
@Tag("outside")
class IsolationIT {
  private static final Path RUN = Repo.path("e2e/isolated/node/run");
  private static final String RUNNING = "A pod is running.";

  /** The mounts, the cgroups, the network's links and routes, and each setting that can be set. */
  private static final String MACHINE =
      """
      cat /proc/self/mountinfo
      find /sys/fs/cgroup -type d | sort
      ip -oneline link; ip route show table all
      # The first of these mounts a file system when it is read, and the other two are no settings.
      find /proc/sys -name binfmt_misc -prune -o -name ns_last_pid -o -name stat_refresh -o -type f -perm -600 -print |
        sort | xargs grep -s '' || true
      """;

  @Test
  void aNodeLeavesTheMachineAsItIsAndEndsWhenItsCallerIsKilled() {
    List<String> before = machine();
    assertThat(before).anyMatch(line -> line.startsWith("/proc/sys/kernel/panic:"));
    List<ProcessHandle> processes;

    try (Daemon caller =
        new Daemon(
            "node",
            Command.of("sh", "-c", "\"$@\"; exit", "caller", RUN, Tools.jdk("java"))
                .with("-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"))
                .with(settings())
                .with(NodeWithPod.class.getName()))) {
      caller.await("a pod to run", () -> caller.log().contains(RUNNING));
      processes = ProcessHandle.of(caller.pid()).orElseThrow().descendants().toList();
      assertThat(processes)
          .map(
              process -> Path.of(process.info().command().orElse("ended")).getFileName().toString())
          .contains("kubelet", "containerd", "postgres");
      assertThat(machine()).containsExactlyElementsOf(before);
    }

    // A process that has ended has no command, even while nobody has reaped it.
    Waiting.eventually(
        () ->
            assertThat(processes)
                .noneMatch(each -> each.isAlive() && each.info().command().isPresent()));
    assertThat(machine()).containsExactlyElementsOf(before);
  }

  @Test
  void thereIsNoRouteOutAndNoCgroupOrSettingCanBeWritten() {
    assertThat(Command.of(RUN, "ip", "-oneline", "link", "show", "up").run())
        .hasLineCount(1)
        .contains("LOOPBACK");
    assertThat(Command.of(RUN, "ip", "route").run()).isEmpty();
    assertThat(
            Command.of(
                    RUN,
                    "find",
                    "/sys/fs/cgroup",
                    "/proc/sys/kernel",
                    "/proc/sys/vm",
                    "-writable",
                    "!",
                    "-type",
                    "l",
                    "-printf",
                    "%F %p\\n")
                .run()
                .lines())
        .containsExactlyInAnyOrder(
            "tmpfs /proc/sys/kernel/panic",
            "tmpfs /proc/sys/kernel/panic_on_oops",
            "tmpfs /proc/sys/vm/overcommit_memory");
  }

  @Test
  void withoutRootItFailsAndSaysSo() {
    Command.Result result =
        Command.of("setpriv", "--reuid=65534", "bash", "-s", "true")
            .input(Repo.read(RUN))
            .attempt();

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("The test node needs root");
  }

  private static List<String> machine() {
    return Command.of("sh", "-ec", MACHINE).run().lines().toList();
  }

  private static Object[] settings() {
    return System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("pvcsync."))
        .map(name -> "-D" + name + "=" + System.getProperty(name))
        .toArray();
  }

  /** Runs a database on a node until it is killed. */
  static final class NodeWithPod {
    public static void main(String[] args) throws InterruptedException {
      Node node = new Node();
      new Postgres(node.cluster(), new Sandbox(node.cluster(), "shop"), "db", "helm")
          .install("replicas=1");
      System.out.println(RUNNING);
      new CountDownLatch(1).await();
    }
  }
}
