package dev.pvcsync.move.copy;

import static dev.pvcsync.move.copy.Volumes.Medium.DISK;
import static dev.pvcsync.move.copy.Volumes.Medium.TMPFS;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pvcsync.move.copy.CopyFailure.Reason;
import dev.pvcsync.move.copy.Volumes.Medium;
import dev.pvcsync.move.copy.Volumes.Step;
import dev.pvcsync.move.copy.linux.Directory;
import dev.pvcsync.move.copy.linux.RegularFile;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the last pass may skip, and what it must read. Reads are counted for the whole JVM. */
@Isolated
class LastPassTest {
  private static final int SIZE = 6 << 20;

  /** The page is dirty before the first pass, so only a flush makes the second write show. */
  @ParameterizedTest
  @EnumSource
  void aWriteThroughAMappingIsCopied(Medium medium) throws Exception {
    try (Volumes volumes = new Volumes(medium, TMPFS)) {
      MappedByteBuffer mapping = map(volumes.write("table", SIZE));
      mapping.putLong(0, 1);

      Report verdict = volumes.copy(() -> mapping.putLong(0, 2));

      volumes.assertCopied(verdict);
      assertThat(verdict.bytesCopied()).isEqualTo(SIZE + RegularFile.CHUNK);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anUnchangedFileIsSkippedOnlyWhereTheFileSystemVouches(Medium medium) throws Exception {
    try (Volumes volumes = new Volumes(medium, TMPFS)) {
      volumes.write("table", SIZE);
      AtomicLong before = new AtomicLong();

      Report verdict = volumes.copy(() -> before.set(io("rchar")));

      assertThat(io("rchar") - before.get() < SIZE)
          .isEqualTo(Files.getFileStore(volumes.old).type().equals("ext4"));
      volumes.assertCopied(verdict);
    }
  }

  @Test
  void aFileThatHadChangedJustBeforeTheFirstPassIsCompared() throws Exception {
    try (Volumes volumes = new Volumes(DISK, TMPFS)) {
      volumes.write("table", SIZE);
      AtomicLong before = new AtomicLong();
      Copy.Task task =
          new Copy.Task(
              volumes.old,
              volumes.fresh,
              Volumes.CAPACITY,
              volumes.stopAfter(() -> before.set(io("rchar"))),
              Duration.ofDays(1));

      Report verdict = Copy.run(Volumes.ID, task, volumes.reports::add);

      assertThat(io("rchar") - before.get()).isGreaterThanOrEqualTo(2L * SIZE);
      volumes.assertCopied(verdict);
    }
  }

  @Test
  void filesWhoseDirectoriesChangePlacesAreNotSkipped() throws Exception {
    try (Volumes volumes = new Volumes(DISK, DISK)) {
      volumes.write("a/file", 10);
      volumes.write("b/file", 10);
      Volumes.shell("cd \"$1\"; touch -r a/file b/file", volumes.old);

      volumes.assertCopied(
          volumes.copy(() -> Volumes.shell("cd \"$1\"; mv a c; mv b a; mv c b", volumes.old)));
    }
  }

  @Test
  void verifyingReadsTheDiskAndNotThePageCache() throws Exception {
    try (Volumes volumes = new Volumes(TMPFS, DISK)) {
      volumes.write("large", SIZE);
      volumes.write("small", SIZE / 2);
      long before = io("read_bytes");

      Report verdict = volumes.run(volumes.old, volumes.fresh, Volumes.CAPACITY, () -> Volumes.POD);

      assertThat(io("read_bytes") - before).isGreaterThanOrEqualTo(SIZE + SIZE / 2);
      volumes.assertCopied(verdict);
    }
  }

  /** On tmpfs a write through a mapping leaves no trace, as a fault of the storage does. */
  @Test
  void aVolumeThatGivesBackOtherBytesFails() throws Exception {
    try (Volumes volumes = new Volumes(TMPFS, TMPFS)) {
      volumes.write("table", 100);
      Step damage =
          () -> {
            MappedByteBuffer mapping = map(volumes.fresh.resolve("table"));
            mapping.put(99, (byte) ~mapping.get(99));
          };

      assertThatThrownBy(() -> lastPass(volumes, damage))
          .hasFieldOrPropertyWithValue("reason", Reason.VERIFICATION_FAILED)
          .hasMessageContaining("does not give back what was written to /table");
    }
  }

  @Test
  void aWriteAfterTheStopFailsTheCopy() throws Exception {
    try (Volumes volumes = new Volumes(TMPFS, TMPFS)) {
      volumes.write("log", 1);

      assertThatThrownBy(() -> lastPass(volumes, () -> volumes.write("log", 2)))
          .hasFieldOrPropertyWithValue("reason", Reason.SOURCE_CHANGED)
          .hasMessageContaining("/log");
    }
  }

  private static void lastPass(Volumes volumes, Step afterTheFirstRound) {
    try (Directory from = Directory.open(volumes.old);
        Directory to = Directory.open(volumes.fresh);
        Destination destination = Destination.take(to, Volumes.MARKER)) {
      Source source = new Source(from, Volumes.MARKER, Duration.ZERO);
      Ledger ledger = new Ledger(from.stat().device());
      AtomicLong rounds = new AtomicLong();
      new Passes(
              vouches -> {
                if (rounds.incrementAndGet() == 2) {
                  afterTheFirstRound.runUnchecked();
                }
                return new Round(source, destination, ledger, new LongAdder(), vouches);
              })
          .last();
    }
  }

  @Test
  void aStopForAnotherPodVoidsTheVerdict() throws Exception {
    try (Volumes volumes = new Volumes(TMPFS, TMPFS)) {
      Report verdict =
          volumes.run(
              volumes.old, volumes.fresh, 1 << 20, () -> volumes.reports.isEmpty() ? "one" : "two");

      assertThat(verdict.reason()).isEqualTo(Reason.STOP_WITHDRAWN);
      assertThat(volumes.fresh.resolve(Volumes.MARKER)).exists();
    }
  }

  private static MappedByteBuffer map(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
      return channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size());
    }
  }

  /** One of the kernel's counts of what this process has read. */
  private static long io(String field) throws IOException {
    return Files.readAllLines(Path.of("/proc/self/io")).stream()
        .filter(line -> line.startsWith(field + ":"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }
}
