package dev.pvcsync.e2e.soak;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.e2e.Script;
import dev.pvcsync.e2e.checks.Invariants;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.RelabelRight;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Daemon;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.standins.DruidOperator;
import dev.pvcsync.work.WorkLoop;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * What {@code e2e/soak} runs. The first 30% of the rounds have their leader killed, the next 40%
 * run with the controller manager at its default rate, and over the rest one leader's memory is
 * watched. Throughout, some of Kubernetes' own writes are slow. The seed fixes each lane's choices,
 * though not how they interleave.
 */
public final class Soak {
  private static final int LANES_PER_SOURCE = 3;
  private static final Duration BETWEEN_KILLS = Duration.ofSeconds(8);
  private static final Pattern HEAP_USED = Pattern.compile("total \\d+K, used (\\d+)K");

  private record Sample(int rounds, long pid, long heapKib, long threads) {}

  private final int total;
  private final Cluster cluster;
  private final WebhookRoute route;
  private final List<ControllerProcess> replicas = new CopyOnWriteArrayList<>();
  private final SlowWrites slowWrites = new SlowWrites();
  private final AtomicInteger begun = new AtomicInteger();
  private final Map<SoakedStatefulSet.Race, Integer> races = new ConcurrentHashMap<>();

  private Soak(int total, Cluster cluster) {
    this.total = total;
    this.cluster = cluster;
    this.route = new WebhookRoute(cluster);
  }

  public static void main(String[] args) {
    Integer total = Ints.tryParse(args.length > 0 ? args[0] : "1000");
    Long seed =
        args.length > 1
            ? Longs.tryParse(args[1])
            : Long.valueOf(new Random().nextInt(Integer.MAX_VALUE));
    if (total == null || seed == null) {
      System.err.println("Usage: e2e/soak [RECREATIONS [SEED]]");
      System.exit(2);
      return;
    }
    System.setProperty("pvcsync.patience", "300");
    System.setProperty("pvcsync.cluster", "local");
    System.out.println("==> Soak of " + total + " recreations, seed " + seed);
    Script.run(cluster -> new Soak(total, cluster).run(new Random(seed)));
  }

  private void run(Random seeds) {
    RelabelRight right = new RelabelRight(cluster);
    cluster.kubectl("create", "-f", DruidOperator.CRD).run();
    cluster.kubectl("wait", "--for=condition=Established", "crd", "--all").run();
    Invariants invariants = new Invariants(cluster.api());
    replicas.addAll(List.of(start(0), start(1)));
    route.awaitAnswering();
    Stopwatch elapsed = Stopwatch.createStarted();
    List<SoakedStatefulSet> lanes =
        Collections.nCopies(LANES_PER_SOURCE, SoakedStatefulSet.Source.values()).stream()
            .flatMap(Stream::of)
            .map(
                source ->
                    new SoakedStatefulSet(
                        cluster, invariants, slowWrites, source, seeds.nextLong()))
            .toList();
    List<CompletableFuture<Void>> running =
        lanes.stream()
            .map(
                lane ->
                    CompletableFuture.runAsync(
                        () -> {
                          while (begun.incrementAndGet() <= total) {
                            ControllerProcess webhook = replicas.get(0);
                            races.merge(
                                lane.round(() -> !webhook.process().isAlive()), 1, Integer::sum);
                          }
                        },
                        task -> WorkLoop.daemons("lane").newThread(task).start()))
            .toList();

    int kills = 0;
    while (done() < total * 0.3) {
      supervise(running, BETWEEN_KILLS);
      awaitLeader().close();
      kills++;
    }
    restartControllerManager(true);
    runUntil(running, 0.7);
    restartControllerManager(false);
    List<Sample> samples =
        DoubleStream.of(0.73, 0.82, 0.91, 1)
            .mapToObj(
                share -> {
                  runUntil(running, share);
                  return sample();
                })
            .toList();
    lanes.forEach(SoakedStatefulSet::close);
    right.close();

    System.out.printf(
        "%d recreations in %d s, with nothing lost or stuck. Races: %s. Leaders killed: %d.%n",
        done(), elapsed.elapsed().toSeconds(), new TreeMap<>(races), kills);
    System.out.printf(
        "Slowed %d of Kubernetes' %d writes.%n", slowWrites.slowed(), slowWrites.seen());
    samples.forEach(
        sample ->
            System.out.printf(
                "  after %d: %d KiB of live heap, %d threads%n",
                sample.rounds, sample.heapKib, sample.threads));
    Sample first = samples.get(0);
    Sample last = samples.get(samples.size() - 1);
    checkState(first.pid == last.pid, "the leader changed, so the samples cannot be compared");
    checkState(
        last.heapKib <= first.heapKib * 1.1 && last.threads <= first.threads * 1.25,
        "heap or threads grew");
  }

  private int done() {
    return races.values().stream().mapToInt(Integer::intValue).sum();
  }

  private void runUntil(List<CompletableFuture<Void>> running, double share) {
    while (done() < total * share) {
      supervise(running, Duration.ofSeconds(5));
    }
  }

  /** Fails with a lane that has failed, and restarts replicas as a kubelet would. */
  private void supervise(List<CompletableFuture<Void>> running, Duration time) {
    for (int i = 0; i < replicas.size(); i++) {
      if (!replicas.get(i).process().isAlive()) {
        replicas.set(i, start(i));
      }
    }
    awaitLeader();
    Uninterruptibles.sleepUninterruptibly(time);
    running.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
    System.out.printf("    %d of %d%n", done(), total);
  }

  private ControllerProcess awaitLeader() {
    Supplier<Optional<ControllerProcess>> find =
        () ->
            replicas.stream()
                .filter(
                    replica -> replica.process().isAlive() && replica.metric("pvcsync_leader") == 1)
                .findFirst();
    Waiting.until("a leader", () -> find.get().isPresent());
    return find.get().orElseThrow();
  }

  private ControllerProcess start(int index) {
    return ControllerProcess.start(
        cluster.controllerKubeconfig(),
        "--leader-elect",
        "--lease-duration=6s",
        "--relabel-pods",
        index == 0 ? route.flag() : "--webhook-address=127.0.0.1:" + Daemon.freePort());
  }

  private void restartControllerManager(boolean throttled) {
    System.out.println(
        "==> Restarting the controller manager, "
            + (throttled ? "at its default rate" : "unthrottled"));
    cluster.controlPlane().stopControllerManager();
    cluster.controlPlane().startControllerManager(throttled);
  }

  private Sample sample() {
    ControllerProcess leader = awaitLeader();
    Command jcmd = Command.of(Tools.jdk("jcmd"), leader.process().pid());
    jcmd.with("GC.run").run();
    // After a full collection, all that is live is in the old generation, which is listed last.
    long heap =
        HEAP_USED
            .matcher(jcmd.with("GC.heap_info").run())
            .results()
            .mapToLong(match -> Long.parseLong(match.group(1)))
            .reduce((young, old) -> old)
            .orElseThrow();
    return new Sample(
        done(), leader.process().pid(), heap, leader.process().procStatus("Threads").orElseThrow());
  }
}
