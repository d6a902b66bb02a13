package dev.pvcsync.e2e.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.e2e.Script;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Daemon;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.move.copy.Copy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * The copy of a volume, beside rsync and cp. The source is in the page cache, and no copy is when
 * it is read back. Every time includes a flush, and pvc-sync's first pass includes starting its
 * JVM.
 */
final class CopyCost {
  private static final int RUNS = Integer.parseInt(Tools.setting("pvcsync.runs", "3"));

  private final Results results = new Results();
  private final Command rsync = Command.of(Tools.find("rsync"), "-aHAXS", "--delete");
  private final Path scratch;

  private CopyCost(Path scratch) {
    this.scratch = scratch;
  }

  /** The trees go in the folder {@code pvcsync.scratch}, which needs 12 GiB on a disk. */
  static void run() {
    Path parent = Path.of(Tools.setting("pvcsync.scratch", Repo.path("e2e/target").toString()));
    Path scratch = Repo.io(() -> Files.createTempDirectory(parent, "copy-"));
    try {
      new CopyCost(scratch).measure();
    } finally {
      remove(scratch);
    }
  }

  private void measure() {
    Script.step("Building the trees on " + Repo.io(() -> Files.getFileStore(scratch).type()));
    Map<String, Path> trees = new LinkedHashMap<>();
    CopyTrees.ALL.forEach(
        (title, build) -> {
          Path root = scratch.resolve("tree-" + trees.size());
          build.accept(root);
          trees.put(title, root);
        });
    // The last pass compares every file that had changed just before the first.
    Uninterruptibles.sleepUninterruptibly(Copy.SETTLING);
    trees.forEach(this::compare);
    trees.values().forEach(CopyCost::remove);

    Script.step("1,000,000 empty files");
    Path many = CopyTrees.files(scratch.resolve("many"), 1_000_000, 0);
    try (Running copy = new Running(many)) {
      copy.firstPass();
      copy.lastPass();
      results.figure("Peak resident memory at 1,000,000 files, MiB", copy.peakKib / 1024);
    }
    results.print();
  }

  private void compare(String title, Path tree) {
    Script.step(title);
    Samples first = new Samples();
    Samples firstByCp = new Samples();
    Samples firstPlain = new Samples();
    Samples firstChecked = new Samples();
    Samples last = new Samples();
    Samples lastPlain = new Samples();
    Samples lastChecked = new Samples();
    Samples memory = new Samples();
    Path byCp = scratch.resolve("cp");
    Path byRsync = scratch.resolve("rsync");
    for (int i = 0; i < RUNS; i++) {
      timeFlushed(readAll(tree));
      Duration copying = timeFlushed(Command.of("cp", "-a", tree, byCp));
      CopyTrees.evict(byCp);
      firstByCp.add(copying.plus(timeFlushed(readAll(byCp))));
      Duration plain = timeFlushed(rsync.with(tree + "/", byRsync));
      firstPlain.add(plain);
      CopyTrees.evict(byRsync);
      firstChecked.add(plain.plus(timeFlushed(rsync.with("-c", tree + "/", byRsync))));
      try (Running copy = new Running(tree)) {
        first.add(copy.firstPass());
        CopyTrees.change(tree);
        CopyTrees.evict(byCp);
        CopyTrees.evict(byRsync);
        flush();
        last.add(copy.lastPass());
        memory.add(copy.peakKib / 1024.0);
        lastChecked.add(timeFlushed(rsync.with("-c", tree + "/", byRsync)));
        lastPlain.add(timeFlushed(rsync.with(tree + "/", byCp)));
        String differences = rsync.with("-cni", tree + "/", copy.destination).run();
        checkState(differences.isEmpty(), "the copy differs:\n%s", differences);
      }
      remove(byCp);
      remove(byRsync);
    }
    results.figure(title + ": the first pass, verified", first);
    beside("rsync -aHAXS, sync and rsync -c", first, firstChecked);
    beside("cp -a, sync and reading it back", first, firstByCp);
    beside("rsync -aHAXS and sync", first, firstPlain);
    results.figure(title + ": the last pass, with 1% changed", last);
    beside("rsync -aHAXS -c --delete and sync", last, lastChecked);
    beside("the same without -c", last, lastPlain);
    results.figure(title + ": peak resident memory, MiB", memory);
  }

  private void beside(String baseline, Samples ours, Samples theirs) {
    results.figure("  " + baseline, theirs);
    results.ratio("  pvc-sync / that", ours, theirs);
  }

  private static Command readAll(Path tree) {
    return Command.of("sh", "-c", "find \"$0\" -type f -exec cat {} + > /dev/null", tree);
  }

  private Duration timeFlushed(Command command) {
    Stopwatch watch = Stopwatch.createStarted();
    command.run();
    flush();
    return watch.elapsed();
  }

  private void flush() {
    Command.of("sync", "--file-system", scratch).run();
  }

  private static void remove(Path tree) {
    Command.of("rm", "-rf", tree).run();
  }

  /** The packaged command, with the image's flags. */
  private final class Running implements AutoCloseable {
    private final Path pod = scratch.resolve("pod");
    private final Path destination = pod.resolve("new");
    private final Stopwatch watch = Stopwatch.createStarted();
    private final Daemon process;
    private long peakKib;

    Running(Path tree) {
      Repo.io(() -> Files.createDirectories(destination));
      process =
          new Daemon(
              "copy",
              Jvm.pvcSync()
                  .with("copy", "--id=bench", "--source", tree, "--destination", destination)
                  .with("--stop-file", pod.resolve("stop"), "--verdict-file", pod.resolve("end")));
    }

    Duration firstPass() {
      await(() -> process.log().contains("\"Waiting\""));
      checkState(process.isAlive(), "the copy has ended:\n%s", process.log());
      return watch.elapsed();
    }

    Duration lastPass() {
      watch.reset().start();
      Repo.write(pod.resolve("stop"), "pod");
      await(() -> false);
      Duration time = watch.elapsed();
      checkState(process.awaitExit() == 0, "the copy has failed:\n%s", process.log());
      return time;
    }

    /** Also returns when the process ends, and follows its memory until then. */
    private void await(BooleanSupplier condition) {
      while (process.isAlive() && !condition.getAsBoolean()) {
        peakKib = process.peakKib();
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
      }
    }

    @Override
    public void close() {
      process.close();
      remove(pod);
    }
  }
}
