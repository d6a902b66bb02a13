package dev.pvcsync.e2e.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.gson.JsonObject;
import dev.pvcsync.e2e.Script;
import dev.pvcsync.e2e.cluster.AuditEntry;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.Observed;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.fixtures.Bulk;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.work.WorkLoop;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What {@code e2e/bench} runs, and what its parts share. */
public final class Bench {
  private static final List<String> USUAL = List.of("footprint", "latency", "containment", "scale");
  private static final Map<String, Bulk> BULKY =
      Map.of("many-keys", Bulk.MANY_KEYS, "large-values", Bulk.ONE_LARGE_VALUE);
  private static final String CROWDED = "crowded";
  private static final String OTHER_CLAIMS = "other-claims";
  private static final String COMMANDS = "commands";
  private static final int PARALLEL = 16;
  private static final double IDLE_CORES = 0.3;

  final Cluster cluster;
  final Results results = new Results();

  private final Map<String, Watched> watched = new ConcurrentHashMap<>();
  private final ExecutorService threads =
      Executors.newFixedThreadPool(PARALLEL, WorkLoop.daemons("bench"));

  private record Watched(String oldUid, CompletableFuture<Long> seen) {}

  private Bench(Cluster cluster) {
    this.cluster = cluster;
    Observed.watch(
        cluster.api(),
        Resource.STATEFUL_SETS,
        (before, after) -> {
          long now = System.nanoTime();
          Optional.ofNullable(after)
              .map(Observed::meta)
              .ifPresent(
                  meta ->
                      Optional.ofNullable(watched.get(meta.toString()))
                          .filter(each -> !each.oldUid.equals(meta.uid()))
                          .ifPresent(each -> each.seen.complete(now)));
        });
  }

  public static void main(String[] args) {
    List<String> parts = args.length == 0 ? USUAL : List.of(args);
    if (parts.equals(List.of("copy"))) {
      Script.exitAfter(CopyCost::run);
    }
    if (!USUAL.containsAll(parts)
        && !parts.equals(List.of(CROWDED))
        && !parts.equals(List.of(OTHER_CLAIMS))
        && !parts.equals(List.of(COMMANDS))
        && !(parts.size() == 1 && BULKY.containsKey(parts.get(0)))) {
      System.err.println(
          """
          Usage: e2e/bench [footprint] [latency] [containment] [scale]
                 e2e/bench crowded                     # scale, with everything in one namespace
                 e2e/bench other-claims                # a key on claims that belong to no StatefulSet
                 e2e/bench commands                    # the commands, beside 1,000 StatefulSets
                 e2e/bench copy                        # the copy of a volume, beside rsync and cp
                 e2e/bench time-down                   # how long a replica is down for a move; as root
                 e2e/bench many-keys | large-values    # memory, beside bulky claims\
          """);
      System.exit(2);
    }
    System.setProperty("pvcsync.patience", "900");
    System.setProperty("pvcsync.cluster", "local");
    Script.run(
        cluster -> {
          Bench bench = new Bench(cluster);
          if (parts.contains("footprint")) {
            new Footprint(bench).run();
          }
          if (parts.contains("latency")) {
            new Latency(bench).run();
          }
          if (parts.contains("containment")) {
            new Containment(bench).hangingAdmission();
          }
          Optional.ofNullable(BULKY.get(parts.get(0)))
              .ifPresent(new Containment(bench)::bulkyClaims);
          if (parts.contains("scale") || parts.contains(CROWDED)) {
            new Scale(bench, parts.contains(CROWDED) ? 1000 : 10).run();
          }
          if (parts.contains(COMMANDS)) {
            new Scale(bench, 10).commands();
          }
          if (parts.contains(OTHER_CLAIMS)) {
            Fleet.ofOtherClaims(bench).run();
          }
          bench.results.print();
        });
  }

  /** Asks for an annotation in one request, by a PVCSync named after the StatefulSet. */
  static void ask(
      Sandbox box, String statefulSet, boolean create, List<String> templates, String value) {
    JsonObject pvcSync = Resource.PVC_SYNCS.manifest(Json.of("name", statefulSet));
    pvcSync.add(
        "spec",
        Json.of(
            "statefulSets",
            Json.of("names", List.of(statefulSet)),
            "volumeClaimTemplates",
            Maps.toMap(templates, unused -> Json.of("annotations", Map.of("a", value)))));
    if (create) {
      box.create(Resource.PVC_SYNCS, pvcSync);
    } else {
      box.patch(Resource.PVC_SYNCS, statefulSet, pvcSync.toString());
    }
  }

  /** Completes, with the time, when a watch shows another StatefulSet of this one's name. */
  CompletableFuture<Long> recreationOf(Meta old) {
    Watched each = new Watched(old.uid(), new CompletableFuture<>());
    watched.put(old.toString(), each);
    return each.seen;
  }

  /**
   * What a recreation cannot do without, as raw requests: an orphan delete, the patches, and a
   * create.
   */
  void floor(JsonObject live, JsonObject changed, Runnable patches) {
    ApiServer api = cluster.api();
    api.delete(Resource.STATEFUL_SETS, Meta.of(live), Json.of("propagationPolicy", "Orphan"));
    patches.run();
    while (true) {
      try {
        api.create(Resource.STATEFUL_SETS, Meta.of(live).namespace(), changed);
        return;
      } catch (ApiFailure e) {
        checkState(e.isConflict(), "%s", e);
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(5));
      }
    }
  }

  /** The time for which a PVCSync named {@code db}, which exists, has to wait for a recreation. */
  Duration timeRecreation(Sandbox box, String value) {
    CompletableFuture<Long> recreated = recreationOf(Meta.of(box.awaitReady("db")));
    long start = System.nanoTime();
    ask(box, "db", false, List.of("data"), value);
    Duration time = Duration.ofNanos(recreated.join() - start);
    box.awaitSynced("db");
    return time;
  }

  void inParallel(int count, IntConsumer action) {
    IntStream.range(0, count)
        .mapToObj(i -> CompletableFuture.runAsync(() -> action.accept(i), threads))
        .toList()
        .forEach(CompletableFuture::join);
  }

  /** Waits until the control plane and the controller together use next to no processor time. */
  void awaitIdle() {

    Duration window = Duration.ofMillis(300);
    Waiting.until(
        "the cluster to be idle",
        () -> {
          ProcessorTime before = ProcessorTime.soFar();
          Uninterruptibles.sleepUninterruptibly(window);
          return ProcessorTime.soFar().since(before).total().toMillis()
              < window.toMillis() * IDLE_CORES;
        });
  }

  void restartControllerManager(boolean throttled) {
    cluster.controlPlane().stopControllerManager();
    cluster.controlPlane().startControllerManager(throttled);
    Sandbox box = new Sandbox(cluster, Sandbox.uniqueName());
    box.deploy(new Workload("probe"));
    box.kubectl("delete", "statefulset/probe", "--cascade=orphan").run();
    awaitIdle();
  }

  /** The controller's requests, lease renewals aside. */
  Stream<AuditEntry> requestsSince(Instant start) {
    return cluster
        .audit()
        .all()
        .filter(entry -> entry.received().isAfter(start) && !entry.resource().equals("leases"));
  }
}
