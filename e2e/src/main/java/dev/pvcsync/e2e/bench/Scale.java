package dev.pvcsync.e2e.bench;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.gson.JsonObject;
import dev.pvcsync.change.SavedStatefulSet;
import dev.pvcsync.change.Template;
import dev.pvcsync.e2e.Script;
import dev.pvcsync.e2e.cluster.AuditEntry;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Many StatefulSets changed at once, and the memory that it takes to follow them. */
final class Scale {
  private static final List<String> TEMPLATES =
      IntStream.range(0, 10).mapToObj(i -> "t" + i).toList();

  private final Bench bench;
  private final Results results;
  private final int perNamespace;
  private final List<Sandbox> boxes = new ArrayList<>();

  Scale(Bench bench, int perNamespace) {
    this.bench = bench;
    this.results = bench.results;
    this.perNamespace = perNamespace;
  }

  void run() {
    deploy(0, 100);
    floor(100, "warm-up");
    Duration floor = floor(100, "one");
    try (ControllerProcess controller =
        ControllerProcess.start(bench.cluster.controllerKubeconfig())) {
      changeAll(30, 0, "warm-up");
      report(100, changeAll(100, 30, "one"), floor);
      results.memory("  peak RSS while syncing", controller, "VmHWM");
    }
    deploy(100, 1000);
    floor = floor(1000, "two");
    try (ControllerProcess controller =
        ControllerProcess.start(bench.cluster.controllerKubeconfig())) {
      bench.awaitIdle();
      report(1000, changeAll(1000, 100, "two"), floor);
      results.memory("  peak RSS while syncing", controller, "VmHWM");
    }
    if (boxes.size() > 1) {
      new Fleet(bench, boxes, false).run();
    }
    besideThemAll();
    timeCommands();
  }

  /** Only what the commands cost beside that many, each of which has a PVCSync that is in sync. */
  void commands() {
    deploy(0, 1000);
    try (ControllerProcess controller =
        ControllerProcess.start(bench.cluster.controllerKubeconfig())) {
      changeAll(1000, 0, "one");
      results.memory("  peak RSS while syncing", controller, "VmHWM");
    }
    timeCommands();
  }

  private void timeCommands() {
    try (WebhookRoute route = new WebhookRoute(bench.cluster);
        ControllerProcess controller =
            ControllerProcess.start(
                bench.cluster.controllerKubeconfig(), route.flag(), "--leader-elect")) {
      route.awaitAnswering();
      new Commands(bench, box(0), name(0)).run();
      results.memory("  the controller's peak RSS meanwhile", controller, "VmHWM");
    }
  }

  private void report(int count, Duration time, Duration floor) {
    results.figure(
        "%d StatefulSets of 10 claims, up to %d in a namespace; floor"
            .formatted(count, perNamespace),
        time.toMillis() + "; " + floor.toMillis());
    results.ratio("controller / floor", time, floor);
  }

  /** Sixteen StatefulSets at a time, with no controller running. */
  private Duration floor(int count, String value) {
    Script.step("The floor for " + count + " StatefulSets");
    List<JsonObject> live =
        IntStream.range(0, count).mapToObj(i -> box(i).statefulSet(name(i))).toList();
    JsonObject patch = Json.of("metadata", Json.of("annotations", Map.of("floor", value)));
    ProcessorTime before = ProcessorTime.soFar();
    Stopwatch watch = Stopwatch.createStarted();
    bench.inParallel(
        count,
        i -> {
          JsonObject changed = SavedStatefulSet.of(live.get(i)).unchanged(Meta.of(live.get(i)));
          Template.listIn(changed)
              .forEach(
                  template ->
                      Json.ensure(template, "metadata", "annotations").addProperty("floor", value));
          bench.floor(
              live.get(i),
              changed,
              () ->
                  TEMPLATES.forEach(
                      template ->
                          bench
                              .cluster
                              .api()
                              .patch(
                                  Resource.CLAIMS,
                                  box(i).meta(template + "-" + name(i) + "-0"),
                                  patch)));
        });
    Duration time = watch.elapsed();
    bench.awaitIdle();
    results.figure(
        "The floor for %d (%s): processor time for each".formatted(count, value),
        ProcessorTime.soFar().since(before).forEachOf(count));
    return time;
  }

  /** What the controller costs in a cluster of that size. */
  private void besideThemAll() {
    WebhookRoute route = new WebhookRoute(bench.cluster);
    Stopwatch starting = Stopwatch.createStarted();
    try (route;
        ControllerProcess controller =
            ControllerProcess.start(
                bench.cluster.controllerKubeconfig(), route.flag(), "--log-format=json")) {
      results.figure(
          "Start to ready, 1000 StatefulSets and 10000 claims", starting.elapsed().toMillis());
      route.awaitAnswering();
      bench.awaitIdle();
      results.memory("RSS at rest, 1000 StatefulSets and 10000 claims", controller, "VmRSS");
      // A restarted API server has no history, so every watch that is behind it expires.
      Instant restart = Instant.now();
      bench.cluster.kubectl("create", "namespace", Sandbox.uniqueName()).run();
      bench.cluster.controlPlane().restartApiServer(() -> {});
      Waiting.until(
          "a relist",
          () -> {
            Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(5));
            return bench
                .requestsSince(restart)
                .filter(entry -> entry.verb().equals("list") && entry.succeeded())
                .map(AuditEntry::resource)
                .toList()
                .containsAll(List.of("persistentvolumeclaims", "statefulsets"));
          });
      bench.awaitIdle();
      results.memory("  peak RSS through a relist", controller, "VmHWM");
      WebhookCost cost = new WebhookCost(bench, route, 40);
      cost.claimOf(box(0), TEMPLATES.get(0), name(0));
      cost.updates(box(0));
    }
  }

  private void deploy(int from, int to) {
    Script.step("Deploying StatefulSets %d to %d".formatted(from + 1, to));
    while (boxes.size() * perNamespace < to) {
      boxes.add(new Sandbox(bench.cluster, Sandbox.uniqueName()));
    }
    bench.inParallel(
        to - from,
        i ->
            box(from + i)
                .create(
                    Resource.STATEFUL_SETS,
                    new Workload(name(from + i))
                        .replicas(1)
                        .templates(TEMPLATES.toArray(String[]::new))
                        .json()));
    bench.awaitIdle();
    IntStream.range(from, to)
        .filter(i -> i % perNamespace == perNamespace - 1 || i == to - 1)
        .forEach(i -> box(i).awaitReady(name(i)));
  }

  /** Each StatefulSet has a PVCSync of its own, and the first {@code existing} have it already. */
  private Duration changeAll(int count, int existing, String value) {
    Script.step("Changing " + count + " StatefulSets");
    List<CompletableFuture<Long>> recreated =
        IntStream.range(0, count)
            .mapToObj(i -> bench.recreationOf(Meta.of(box(i).statefulSet(name(i)))))
            .toList();
    ProcessorTime before = ProcessorTime.soFar();
    Instant begun = Instant.now();
    long start = System.nanoTime();
    bench.inParallel(count, i -> Bench.ask(box(i), name(i), i >= existing, TEMPLATES, value));
    long end =
        recreated.stream()
            .mapToLong(each -> each.orTimeout(60, TimeUnit.MINUTES).join())
            .max()
            .orElseThrow();
    IntStream.range(0, count).forEach(i -> box(i).awaitSynced(name(i)));
    bench.awaitIdle();
    results.figure(
        "Changing %d (%s): processor time for each".formatted(count, value),
        ProcessorTime.soFar().since(before).forEachOf(count));
    results.figure("  requests for each", bench.requestsSince(begun).count() / count);

    return Duration.ofNanos(end - start);
  }

  private Sandbox box(int index) {
    return boxes.get(index / perNamespace);
  }

  private static String name(int index) {
    return "db" + index;
  }
}
