package dev.pvcsync.move.copy;

import static dev.pvcsync.move.copy.Volumes.Medium.DISK;
import static dev.pvcsync.move.copy.Volumes.Medium.TMPFS;
import static dev.pvcsync.move.copy.Volumes.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pvcsync.move.copy.CopyFailure.Reason;
import dev.pvcsync.move.copy.Report.Phase;
import dev.pvcsync.move.copy.linux.Directory;
import dev.pvcsync.move.copy.linux.Directory.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The volumes that a copy refuses, and the trees that the random ones do not cover. */
class CopyTest {
  private final Volumes volumes = new Volumes(TMPFS, TMPFS);

  CopyTest() throws Exception {}

  @AfterEach
  void remove() throws Exception {
    volumes.close();
  }

  @Test
  void thePhasesComeInOrderWithTheBytes() throws Exception {
    volumes.write("a", 1000);

    Report verdict = volumes.copy(() -> volumes.write("b", 24));

    assertThat(volumes.reports.stream().map(Report::phase).distinct())
        .containsExactly(Phase.COPYING, Phase.WAITING, Phase.FINISHING, Phase.VERIFIED);
    assertThat(verdict)
        .isEqualTo(new Report(Phase.VERIFIED, "claim", 1000, 1024, "pod", null, null, null));
  }

  @Test
  void aVolumeWithLeftoversIsNotTouched() throws Exception {
    volumes.write("a", 1);
    Path leftover = Files.writeString(volumes.fresh.resolve(".pvc-sync-copy-other"), "kept");

    Report verdict = volumes.copy(() -> {});

    assertThat(verdict.reason()).isEqualTo(Reason.DESTINATION_NOT_EMPTY);
    assertThat(verdict.message()).contains("/.pvc-sync-copy-other");
    assertThat(volumes.fresh.toFile().list()).containsExactly(leftover.toFile().getName());
  }

  @Test
  void aFinishedCopyIsNeverWrittenAgain() throws Exception {
    volumes.write("a", 1);
    volumes.assertCopied(volumes.copy(() -> {}));
    Path newer = Files.writeString(volumes.fresh.resolve("a"), "newer");

    assertThat(volumes.copy(() -> {}).reason()).isEqualTo(Reason.DESTINATION_NOT_EMPTY);
    assertThat(newer).hasContent("newer");
  }

  @Test
  void theOldVolumeAndAFolderOfItAreRefusedAndLeftAsTheyWere() throws Exception {
    volumes.write("a", 1);
    Path inner = Files.createDirectories(volumes.old.resolve("b/c"));

    for (Path destination : new Path[] {volumes.old, inner}) {
      assertThat(volumes.run(volumes.old, destination, 1 << 20, () -> "pod").reason())
          .isEqualTo(Reason.SAME_VOLUME);
    }
    assertThat(shell("cd \"$1\"; find . | sort", volumes.old).lines())
        .containsExactly(".", "./a", "./b", "./b/c");
  }

  @Test
  void aSecondCopyIsRefusedWhileTheFirstRuns() throws Exception {
    AtomicReference<Report> second = new AtomicReference<>();

    volumes.assertCopied(
        volumes.copy(() -> second.set(Copy.check(Volumes.ID, volumes.fresh, report -> {}))));

    assertThat(second.get().reason()).isEqualTo(Reason.DESTINATION_IN_USE);
  }

  @Test
  void aCheckedVolumeCanBeFilled() throws Exception {
    volumes.write("a", 1);

    assertThat(Copy.check(Volumes.ID, volumes.fresh, report -> {}).phase())
        .isEqualTo(Phase.CHECKED);
    volumes.assertCopied(volumes.copy(() -> {}));
  }

  @Test
  void dataMayFillNineTenthsAndHolesAndLinksCountOnce() throws Exception {
    Files.createLink(volumes.old.resolve("link"), volumes.write("b/large", 80 * 4096));
    volumes.write("a", 9 * 4096 + 1);
    shell("truncate -s 1M \"$1/hole\"", volumes.old);

    Report tooSmall = volumes.run(volumes.old, volumes.fresh, 99 * 4096, () -> "");

    assertThat(tooSmall.reason()).isEqualTo(Reason.DOES_NOT_FIT);
    assertThat(tooSmall.message()).containsPattern("nine tenths.* /(b/large|link)\\. Ask for more");
    assertThat(tooSmall.bytesCopied()).isZero();
    volumes.assertCopied(volumes.run(volumes.old, volumes.fresh, 100 * 4096, () -> "pod"));
  }

  @Test
  void whatAFileSystemHasReallyUsedCountsUnlessItIsShared() {
    try (Directory root = Directory.open(volumes.old)) {
      FileSystem full = new FileSystem(0, 4096, 91, 9);
      Survey survey = Survey.of(new Source(root, Volumes.MARKER, Duration.ZERO), full);

      assertThatNoException().isThrownBy(() -> survey.checkUse(full, 50));
      assertThatThrownBy(() -> survey.checkUse(full, 100))
          .hasFieldOrPropertyWithValue("reason", Reason.DOES_NOT_FIT);
    }
  }

  /** A round asks about a file that it knows between examining it and opening it. */
  @Test
  void aFileThatVanishesUnderARoundIsLeftToTheNext() throws Exception {
    Path file = volumes.write("a", 0);
    try (Directory from = Directory.open(volumes.old);
        Directory to = Directory.open(volumes.fresh);
        Destination destination = Destination.take(to, Volumes.MARKER)) {
      Source source = new Source(from, Volumes.MARKER, Duration.ZERO);
      Ledger ledger = new Ledger(from.stat().device());
      new Round(source, destination, ledger, new LongAdder(), stat -> false).run();
      Round round =
          new Round(source, destination, ledger, new LongAdder(), stat -> file.toFile().delete());

      round.run();

      assertThat(round.difference()).isNotNull();
      assertThat(file).doesNotExist();
    }
    volumes.assertCopied(volumes.copy(() -> {}));
  }

  @Test
  void lostAndFoundIsLeftOutInTheRootOnly() throws Exception {
    volumes.write("lost+found/old", 1);
    volumes.write("a/lost+found/data", 1);
    Files.createDirectories(volumes.fresh.resolve("lost+found/new"));

    volumes.assertCopied(volumes.copy(() -> {}));

    assertThat(volumes.fresh.resolve("lost+found").toFile().list()).containsExactly("new");
  }

  /** rsync would read a terabyte of zeros, so the test reads the places with data itself. */
  @Test
  void holesStayHolesAndNewOnesAreMade() throws Exception {
    try (Volumes disks = new Volumes(DISK, DISK)) {
      Path file = disks.write("sparse", 1 << 20);
      shell("printf end | dd of=\"$1\" bs=1 seek=1T status=none; truncate -s +1G \"$1\"", file);

      Report verdict =
          disks.copy(() -> shell("fallocate --punch-hole -o 4K -l 1016K \"$1\"", file));

      assertThat(verdict.phase()).isEqualTo(Phase.VERIFIED);
      Path copy = disks.fresh.resolve("sparse");
      shell("cmp -n 2M \"$1\" \"$2\"; cmp -i 1T -n 1M \"$1\" \"$2\"", file, copy);
      assertThat(copy).hasSize(Files.size(file));
      assertThat(Long.parseLong(shell("stat -c %b \"$1\"", copy).strip()) * 512).isLessThan(65536);
    }
  }

  /** rsync cannot read such paths, so find describes both trees. */
  @Test
  void aTreeMayBeDeeperThanAnyPathCanName() throws Exception {
    dig("one", 1000);

    Report verdict = volumes.copy(() -> shell("cd \"$1\"; mv one two", volumes.old));

    assertThat(verdict.phase()).as("%s", verdict).isEqualTo(Phase.VERIFIED);
    String describe = "cd \"$1\"; find . -printf '%d %f %y %m %n %T@\\n' | sort";
    assertThat(shell(describe, volumes.fresh))
        .isEqualTo(shell(describe, volumes.old))
        .contains("1002 link f 600 2");
  }

  @Test
  void aLongPathThatIsNotTextIsShortenedInTheMessage() throws Exception {
    try (Directory root = Directory.open(volumes.fresh)) {
      root.createFile("\377\n".repeat(127));
    }

    assertThat(volumes.copy(() -> {}).path())
        .startsWith("/\\xff\\x0a")
        .contains("...")
        .hasSize(303);
  }

  private void dig(String top, int depth) {
    Directory at = Directory.open(volumes.old);
    for (int level = 0; level <= depth; level++) {
      try (Directory above = at) {
        String name = level == 0 ? top : "directory";
        above.createDirectory(name);
        at = above.openDirectory(name);
      }
    }
    try (Directory bottom = at;
        Directory root = Directory.open(volumes.old)) {
      bottom.createFile("file");
      bottom.createLink("link", root, bottom.location().resolve("file"));
    }
  }
}
