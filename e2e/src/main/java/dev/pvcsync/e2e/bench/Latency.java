package dev.pvcsync.e2e.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.e2e.Script;
import dev.pvcsync.e2e.cluster.AuditEntry;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.model.Manifests;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How long one recreation takes beside the baselines, and what it costs in requests. */
final class Latency {
  private final Bench bench;
  private final Results results;

  private record Row(Contender controller, Contender runbook, Contender floor) {
    double against(Contender baseline) {
      return controller.times.median() / baseline.times.median();
    }
  }

  Latency(Bench bench) {
    this.bench = bench;
    this.results = bench.results;
  }

  void run() {
    try (ControllerProcess controller =
        ControllerProcess.start(bench.cluster.controllerKubeconfig())) {
      Row small = measure(3, 15);
      results.target("  controller / runbook", small.against(small.runbook), 0.5);
      Row medium = measure(100, 7);
      results.target("  controller / floor", medium.against(medium.floor), 1.5);
      results.target("  controller / runbook", medium.against(medium.runbook), 1);
      Row large = measure(1000, 9);
      results.target("  controller / floor", large.against(large.floor), 1.25);
      results.target("  controller / runbook", large.against(large.runbook), 1);
      smallBesideLarge(small.controller, large.controller);

      bench.restartControllerManager(true);
      Stream.of(medium.controller, medium.runbook, medium.floor)
          .forEach(contender -> contender.times.clear());
      rounds(medium, 3, "100 claims, controller manager at its default rate");
      bench.restartControllerManager(false);
      atRest(controller);
    }
  }

  private Row measure(int claims, int rounds) {
    Script.step(claims + " claims, each with a pod");
    Row row =
        new Row(
            new Contender(bench, Contender.Method.CONTROLLER, claims),
            new Contender(bench, Contender.Method.RUNBOOK, claims),
            new Contender(bench, Contender.Method.FLOOR, claims));
    bench.awaitIdle();
    if (claims == 3) {
      results.figure("3 claims, first sync after start", row.controller.time().toMillis());
      row.controller.settle();
    }
    int skipped = row.controller.box.requests().size();
    rounds(row, rounds, claims + " claims");

    List<AuditEntry> requests =
        row.controller.box.requests().stream()
            .skip(skipped)
            .filter(entry -> !entry.resource().equals("events"))
            .toList();
    results.target(
        "  requests per recreation beyond one per claim, mean",
        requests.size() / (double) rounds - claims,
        25);
    Samples absent = new Samples();
    List<AuditEntry> writes =
        requests.stream()
            .filter(
                entry ->
                    entry.isWrite() && entry.succeeded() && entry.resource().equals("statefulsets"))
            .toList();
    IntStream.range(1, writes.size())
        .filter(i -> writes.get(i).verb().equals("create"))
        .forEach(
            i ->
                absent.add(
                    Duration.between(writes.get(i - 1).answered(), writes.get(i).answered())));
    results.figure("  absent; one create request", absent + "; " + row.floor.creates);
    results.target("  absent / create", absent.median() / row.floor.creates.median(), 3);
    return row;
  }

  private void rounds(Row row, int rounds, String title) {
    List<Contender> order = new ArrayList<>(List.of(row.controller, row.runbook, row.floor));
    for (int round = 0; round < rounds; round++) {
      for (Contender contender : order) {
        contender.times.add(contender.time());
        contender.settle();
      }
      Collections.rotate(order, 1);
      System.out.print(".");
    }
    System.out.println();
    results.figure(
        title + ": controller; runbook; floor",
        row.controller.times + "; " + row.runbook.times + "; " + row.floor.times);
  }

  private void smallBesideLarge(Contender small, Contender large) {
    CompletableFuture<Duration> running = CompletableFuture.supplyAsync(large::time);
    Waiting.until(
        "the large one's hold", () -> Manifests.isTerminating(large.box.statefulSet("db")));
    Duration time = small.time();
    results.figure(
        "3 claims during a sync of 1000",
        time.toMillis() + (running.isDone() ? ", after it: MISSED" : ", before it ended: met"));
    running.join();
    large.settle();
  }

  private void atRest(ControllerProcess controller) {
    Instant start = Instant.now();
    Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(35));
    checkState(controller.isReady());
    results.target(
        "Requests other than watches in 35 s at rest",
        (double) bench.requestsSince(start).filter(entry -> !entry.verb().equals("watch")).count(),
        0);
  }
}
