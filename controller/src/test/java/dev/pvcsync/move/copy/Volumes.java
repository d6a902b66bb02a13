package dev.pvcsync.move.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.move.copy.Report.Phase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** An old and a new volume for one test, and rsync to judge them. */
final class Volumes implements AutoCloseable {
  static final String ID = "claim";
  static final String MARKER = ".pvc-sync-copy-" + ID;
  static final String POD = "pod";
  static final long CAPACITY = 1 << 30;

  /** Two ticks of the coarsest clock that a kernel stamps files with. */
  private static final Duration SETTLING = Duration.ofMillis(20);

  enum Medium {
    DISK(System.getProperty("pvcsync.disk", "target")),
    TMPFS("/dev/shm");

    private final Path folder;

    Medium(String folder) {
      this.folder = Path.of(folder).toAbsolutePath();
    }
  }

  interface Step {
    void run() throws Exception;

    default void runUnchecked() {
      try {
        run();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  final Path old;
  final Path fresh;
  final List<Report> reports = new CopyOnWriteArrayList<>();

  Volumes(Medium from, Medium to) throws IOException {
    old = Files.createDirectory(Files.createTempDirectory(from.folder, "copy").resolve("old"));
    fresh = Files.createDirectory(Files.createTempDirectory(to.folder, "copy").resolve("new"));
  }

  /** Writes random bytes to a file of the old volume. */
  Path write(String name, int size) throws IOException {
    byte[] bytes = new byte[size];
    new Random(name.hashCode()).nextBytes(bytes);
    Files.createDirectories(old.resolve(name).getParent());
    return Files.write(old.resolve(name), bytes);
  }

  /** Runs both passes, with a step between them. */
  Report copy(Step beforeTheStop) {
    Instant settled = Instant.now().plus(SETTLING.multipliedBy(2));
    while (Instant.now().isBefore(settled)) {
      Uninterruptibles.sleepUninterruptibly(SETTLING);
    }
    return run(old, fresh, CAPACITY, stopAfter(beforeTheStop));
  }

  Supplier<String> stopAfter(Step step) {
    return () -> {
      Phase phase = reports.isEmpty() ? Phase.COPYING : reports.get(reports.size() - 1).phase();
      if (phase == Phase.WAITING) {
        step.runUnchecked();
      }
      return phase == Phase.COPYING ? "" : POD;
    };
  }

  Report run(Path from, Path to, long capacity, Supplier<String> stoppedPod) {
    reports.clear();
    return Copy.run(ID, new Copy.Task(from, to, capacity, stoppedPod, SETTLING), reports::add);
  }

  void assertCopied(Report verdict) throws Exception {
    assertThat(verdict.phase()).as("%s", verdict).isEqualTo(Phase.VERIFIED);
    assertThat(verdict.stoppedPod()).isEqualTo(POD);
    assertThat(differences()).isEmpty();
  }

  /** rsync runs both ways, since it does not report a hard link that only its destination has. */
  String differences() throws Exception {
    return shell(
        """
        compare() { rsync -aHAXcni --delete --modify-window=-1 --exclude=/lost+found "$1/" "$2/"; }
        compare "$1" "$2" & compare "$2" "$1" && wait $!
        """,
        old,
        fresh);
  }

  static String shell(String script, Object... arguments) throws Exception {
    Process process =
        new ProcessBuilder(
                Stream.concat(Stream.of("bash", "-ec", script, "bash"), Stream.of(arguments))
                    .map(String::valueOf)
                    .toList())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), ISO_8859_1);
    assertThat(process.waitFor()).as("%s%n%s", script, output).isZero();
    return output;
  }

  @Override
  public void close() throws Exception {
    shell("chmod -R u+rwX \"$@\"; rm -r \"$@\"", old.getParent(), fresh.getParent());
  }
}
