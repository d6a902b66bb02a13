package dev.pvcsync.e2e.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.e2e.Script;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Jvm;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** What the controller costs when it has nothing to do: start-up and memory. */
final class Footprint {
  private static final int STARTS = 7;

  private final Bench bench;
  private final Results results;

  Footprint(Bench bench) {
    this.bench = bench;
    this.results = bench.results;
  }

  void run() {
    Script.step("Starting and idling on an empty cluster");
    bench.awaitIdle();
    Path kubeconfig = bench.cluster.controllerKubeconfig();
    String clientOnly =
        Splitter.on(File.pathSeparator)
            .splitToStream(System.getProperty("java.class.path"))
            .filter(entry -> !entry.matches(".*(log4j|docker|testcontainers).*"))
            .collect(joining(File.pathSeparator));
    Samples ready = new Samples();
    Samples minimal = new Samples();
    for (int i = 0; i < STARTS; i++) {
      Stopwatch watch = Stopwatch.createStarted();
      Jvm.plain().with("-cp", clientOnly, MinimalClient.class.getName(), kubeconfig).run();
      minimal.add(watch.elapsed());
      watch.reset().start();
      try (ControllerProcess controller = new ControllerProcess(Jvm.pvcSync(), kubeconfig)) {
        while (!controller.isReady()) {
          checkState(controller.process().isAlive(), "the controller ended");
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
        }
        ready.add(watch.elapsed());
      }
    }
    results.figure("Start to ready; a minimal client-java program", ready + "; " + minimal);
    results.ratio("start / minimal", ready, minimal);

    try (WebhookRoute route = new WebhookRoute(bench.cluster);
        ControllerProcess controller =
            ControllerProcess.start(
                kubeconfig, route.flag(), "--leader-elect", "--log-format=json")) {
      route.awaitAnswering();
      Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(15));
      results.memory("RSS at rest, empty cluster, as the chart runs it", controller, "VmRSS");
      WebhookCost cost = new WebhookCost(bench, route, 500);
      Sandbox box = new Sandbox(bench.cluster, Sandbox.uniqueName());
      cost.updates(box);
      cost.pods();
      box.deploy(new Workload("db").replicas(3));
      Bench.ask(box, "db", true, List.of("data"), "one");
      box.awaitSynced("db");
      cost.claimOf(box, "data", "db");
      new Commands(bench, box, "db").run();
      cost.claims();
    }
  }
}
