package dev.pvcsync.e2e.differential;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.cli.plan.AppliedFiles;
import dev.pvcsync.cli.plan.ClusterSnapshot;
import dev.pvcsync.cli.plan.Preview;
import dev.pvcsync.cli.plan.Previewer;
import dev.pvcsync.cli.plan.SkippedChecks;
import dev.pvcsync.cli.plan.Subjects;
import dev.pvcsync.cli.plan.manifest.ManifestFile;
import dev.pvcsync.cli.plan.manifest.YamlDocument;
import dev.pvcsync.e2e.Script;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.MoveRights;
import dev.pvcsync.e2e.cluster.RelabelRight;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.work.WorkLoop;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.LongStream;

/** What {@code e2e/differential} runs: some sequences side by side, while pvc-sync is disturbed. */
public final class Differential {
  private static final int LANES = 6;

  /** One in so many sequences has a PVCMove that renames a template. */
  private static final int RENAMING = 5;

  private static final Duration BETWEEN_KILLS = Duration.ofSeconds(30);

  private final Cluster cluster;
  private final Disturbances disturbances;
  private final Map<String, Integer> counts = new ConcurrentSkipListMap<>();

  private Differential(Cluster cluster, Disturbances disturbances) {
    this.cluster = cluster;
    this.disturbances = disturbances;
  }

  public static void main(String[] args) {
    Integer total = Ints.tryParse(args.length > 0 ? args[0] : "500");
    Long first = Longs.tryParse(args.length > 1 ? args[1] : "1");
    if (total == null || first == null || first < 0) {
      System.err.println("Usage: e2e/differential [SEQUENCES [FIRST-SEED]]");
      System.exit(2);
      return;
    }
    System.setProperty("pvcsync.cluster", "local");
    Script.run(cluster -> run(cluster, first, total));
  }

  /**
   * Runs the sequences of some seeds in a row, and returns what it counted. Throws if one fails.
   */
  public static Map<String, Integer> run(Cluster cluster, long firstSeed, int total) {
    MoveRights moves = new MoveRights(cluster);
    RelabelRight right = new RelabelRight(cluster, true);
    try (moves;
        right;
        Disturbances disturbances = new Disturbances(cluster)) {
      Differential run = new Differential(cluster, disturbances);
      run.sequences(firstSeed, total);
      checkState(
          !run.counts.containsKey("sequences failed"),
          "Some sequences failed, and are printed above: %s",
          run.counts);
      return run.counts;
    }
  }

  private void sequences(long firstSeed, int total) {
    ExecutorService lanes = Executors.newFixedThreadPool(LANES, WorkLoop.daemons("lane"));
    LongStream.range(firstSeed, firstSeed + total)
        .forEach(seed -> lanes.execute(() -> sequence(seed)));
    lanes.shutdown();
    while (!Uninterruptibles.awaitTerminationUninterruptibly(lanes, BETWEEN_KILLS)) {
      System.out.println("    " + counts);
      count(disturbances.restart() ? "restarts of pvc-sync" : "restarts put off");
    }
    System.out.printf(
        "%s. Of the commands, %.1f%% came at a bad moment and then succeeded. Promise 9 refused"
            + " %.1f%% for a volume that they leave, and %.1f%% until older pods were gone.%n",
        counts,
        percent("refused, and retried"),
        percent("refused by promise 9"),
        percent("refused for older pods"));
  }

  private double percent(String what) {
    return 100.0 * counts.getOrDefault(what, 0) / counts.getOrDefault("commands", 1);
  }

  private void sequence(long seed) {
    try {
      if (seed % RENAMING == 0) {
        new RenameSequence(seed, this).run();
      } else {
        new Sequence(seed, this).run();
      }
      count("sequences passed");
    } catch (RuntimeException | AssertionError e) {
      System.out.println(e.getMessage());
      count("sequences failed");
    }
  }

  /** What {@code plan -f} refuses a manifest for. It runs in this process, which saves a second. */
  Optional<String> refusalByPlan(Sandbox box, String manifest) {
    ApiServer api = cluster.api().dryRun();
    ClusterSnapshot snapshot = new ClusterSnapshot(api, false);
    SkippedChecks skipped = new SkippedChecks();
    List<YamlDocument> documents = ManifestFile.read(cluster.file("db.yaml", manifest).toString());
    Subjects subjects =
        new AppliedFiles(api, snapshot, skipped).apply(documents, Optional.of(box.namespace()), "");
    Preview preview = new Previewer(api, snapshot.inventory(), skipped).preview(subjects);
    return Optional.of(preview.sources().get(0).message())
        .filter(unused -> preview.result() == Preview.Result.REFUSED);
  }

  void count(String what) {
    counts.merge(what, 1, Integer::sum);
  }

  Cluster cluster() {
    return cluster;
  }

  Disturbances disturbances() {
    return disturbances;
  }
}
