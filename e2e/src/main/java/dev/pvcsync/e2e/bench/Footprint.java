package dev.pvcsync.e2e.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.api.Names;
import dev.pvcsync.e2e.Script;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.Template;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What the controller costs when it has nothing to do: start-up, memory, and the webhook's delay.
 */
final class Footprint {
  private static final int STARTS = 7;
  private static final int UPDATES = 1000;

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
    results.target("  ratio", ready.median() / minimal.median(), 2);

    try (WebhookRoute route = new WebhookRoute(bench.cluster);
        ControllerProcess controller =
            ControllerProcess.start(
                kubeconfig, route.flag(), "--leader-elect", "--log-format=json")) {
      route.awaitAnswering();
      Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(15));
      results.target(
          "RSS at rest, empty cluster, as the chart runs it, MiB",
          controller.procStatus("VmRSS") / 1024.0,
          128);
      webhook();
    }
  }

  private void webhook() {
    Sandbox box = new Sandbox(bench.cluster, Sandbox.uniqueName());
    box.deploy(new Workload("plain"));
    Stream.of("opted", "edited")
        .forEach(name -> box.deploy(new Workload(name).label(Names.ENABLED, "true")));
    // It is never ready, so its requests stay requests.
    box.breakPod("edited", "edited-0");
    List<Samples> times = List.of(new Samples(), new Samples(), new Samples());
    for (int i = -UPDATES; i < UPDATES; i++) {
      String unrelated =
          Json.of("metadata", Json.of("annotations", Map.of("n", "v" + i))).toString();
      String edit =
          Json.of(
                  "spec",
                  Json.of(
                      "volumeClaimTemplates",
                      Template.listIn(new Workload("edited").claimAnnotation("n", "v" + i).json())))
              .toString();
      List<Runnable> updates =
          List.of(
              () -> box.patch(Resource.STATEFUL_SETS, "plain", unrelated),
              () -> box.patch(Resource.STATEFUL_SETS, "opted", unrelated),
              () -> box.patch(Resource.STATEFUL_SETS, "edited", edit));
      for (int kind = 0; kind < updates.size(); kind++) {
        // What an update sets off must be over before the next one is timed.
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(8));
        Stopwatch watch = Stopwatch.createStarted();
        updates.get(kind).run();
        if (i >= 0) {
          times.get(kind).add(watch.elapsed());
        }
      }
    }
    box.delete(Resource.STATEFUL_SETS, "edited");
    results.figure(
        "Update: not opted in; opted in; a template edit, deferred",
        times.stream().map(Samples::toString).collect(joining("; ")));
    results.target("  opted in / not", times.get(1).median() / times.get(0).median(), 1.1);
    results.target("  deferred / not opted in", times.get(2).median() / times.get(0).median(), 1.1);
  }
}
