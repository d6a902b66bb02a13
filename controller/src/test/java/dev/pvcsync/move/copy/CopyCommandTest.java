package dev.pvcsync.move.copy;

import static dev.pvcsync.move.copy.Volumes.Medium.DISK;
import static dev.pvcsync.move.copy.Volumes.Medium.TMPFS;
import static dev.pvcsync.move.copy.Volumes.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.move.copy.CopyFailure.Reason;
import dev.pvcsync.move.copy.Report.Phase;
import dev.pvcsync.move.copy.linux.Directory;
import dev.pvcsync.move.copy.linux.OpenFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The copy as a pod runs it. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CopyCommandTest {
  private static final String PLAIN = "exec \"$@\"";
  private static final String NEEDS_ROOT = "Only root can mount, and give files to another user";

  /** The capability lets the other user read the class path, and write nothing. */
  private static final String AS_ANOTHER_USER =
      """
      chown 999:999 "$NEW" "$NEW/.."
      exec setpriv --reuid=999 --regid=999 --clear-groups \
        --inh-caps=+dac_read_search --ambient-caps=+dac_read_search "$@"
      """;

  private final Volumes volumes = new Volumes(DISK, TMPFS);

  CopyCommandTest() throws Exception {}

  @AfterEach
  void remove() throws Exception {
    volumes.close();
  }

  @Test
  void aKilledCopyGivesNoVerdictAndTheNextOneFinishes() throws Exception {
    RandomTree tree = new RandomTree(volumes.old, 1);
    tree.change(200);
    try (CopyProcess killed = new CopyProcess(volumes, PLAIN)) {
      killed.await("Copying");
      while (volumes.fresh.toFile().list().length < 2 && killed.process.isAlive()) {
        Thread.yield();
      }
    }
    assertThat(volumes.fresh.resolveSibling("verdict")).isEmptyFile();
    tree.change(30);

    try (CopyProcess copy = new CopyProcess(volumes, PLAIN)) {
      assertThat(copy.await("Waiting"))
          .matches(
              "\\{\"phase\":\"Waiting\",\"id\":\"claim\",\"bytesTotal\":\\d+,\"bytesCopied\":\\d+}");
      tree.change(30);
      copy.stopReplica();

      volumes.assertCopied(copy.verdict());
    }
  }

  @Test
  void aScratchFolderThatCannotBeWrittenIsNamed() throws Exception {
    try (CopyProcess copy = new CopyProcess(volumes, PLAIN, "--scratch=" + volumes.write("a", 1))) {
      assertThat(copy.await("pvc-sync: ")).contains("native library", "--scratch must be");
      assertThat(copy.process.waitFor()).isEqualTo(2);
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "user.name", matches = "root", disabledReason = NEEDS_ROOT)
  void aUserOtherThanRootUpdatesReadOnlyFiles() throws Exception {
    volumes.write("a/file", 10);
    volumes.write("a/gone/file", 10);
    shell("cd \"$1\"; chmod -R a-w .; chown -R 999:999 .", volumes.old);

    try (CopyProcess copy = new CopyProcess(volumes, AS_ANOTHER_USER)) {
      copy.await("Waiting");
      shell("cd \"$1\"; echo more >> a/file; rm -r a/gone; ln a/file a/link", volumes.old);
      Files.setAttribute(volumes.old.resolve("a/file"), "user:note", new byte[] {1});
      copy.stopReplica();

      volumes.assertCopied(copy.verdict());
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "user.name", matches = "root", disabledReason = NEEDS_ROOT)
  void aFileOfAnotherOwnerFailsTheFirstPassOfAUserOtherThanRoot() throws Exception {
    volumes.write("foreign", 10);

    try (CopyProcess copy = new CopyProcess(volumes, AS_ANOTHER_USER)) {
      Report verdict = copy.verdict();

      assertThat(verdict.reason()).isEqualTo(Reason.CANNOT_REPRODUCE);
      assertThat(verdict.message()).contains("owner 0:0 to /foreign on the new volume", "as root");
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "user.name", matches = "root", disabledReason = NEEDS_ROOT)
  void theRootKeepsItsOwnerAndSoItsMode() throws Exception {
    shell("chown 999:999 \"$1\"; chmod 700 \"$1\"; chmod 777 \"$2\"", volumes.old, volumes.fresh);

    assertThat(volumes.copy(() -> {}).phase()).isEqualTo(Phase.VERIFIED);
    assertThat(shell("stat -c '%u %a' \"$1\"", volumes.fresh)).isEqualTo("0 777\n");
  }

  @Test
  @EnabledIfSystemProperty(named = "user.name", matches = "root", disabledReason = NEEDS_ROOT)
  void aVolumeThatRunsOutOfInodesFailsTheFirstPass() throws Exception {
    shell("cd \"$1\"; touch f{1..20}", volumes.old);

    try (CopyProcess copy = new CopyProcess(volumes, mounting("-t tmpfs -o nr_inodes=10"))) {
      Report verdict = copy.verdict();

      assertThat(verdict.reason()).isEqualTo(Reason.DOES_NOT_FIT);
      assertThat(verdict.message()).containsPattern("create /f\\d+ on the new volume");
    }
  }

  /** ramfs also has no direct reads, and does not say how large it is. */
  @Test
  @EnabledIfSystemProperty(named = "user.name", matches = "root", disabledReason = NEEDS_ROOT)
  void aVolumeWithoutExtendedAttributesFailsTheFirstPass() throws Exception {
    Files.setAttribute(volumes.write("a/file", 10), "user:note", new byte[] {1});

    try (CopyProcess copy = new CopyProcess(volumes, mounting("-t ramfs"))) {
      Report verdict = copy.verdict();

      assertThat(verdict.reason()).isEqualTo(Reason.CANNOT_REPRODUCE);
      assertThat(verdict.message()).contains("attribute user.note of /a/file", "storage class");
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "user.name", matches = "root", disabledReason = NEEDS_ROOT)
  void aFileThatMovesNeedsNoRoomForTwo() throws Exception {
    volumes.write("a/small", 1);
    Path file = volumes.write("z/y/x/w/large", 600 << 10);

    try (CopyProcess copy = new CopyProcess(volumes, mounting("-t tmpfs -o size=1m"))) {
      copy.await("Waiting");
      Files.move(file, volumes.old.resolve("a/large"));
      copy.stopReplica();

      assertThat(copy.verdict().phase()).isEqualTo(Phase.VERIFIED);
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "user.name", matches = "root", disabledReason = NEEDS_ROOT)
  void aCapabilityIsCopiedAndALabelOfSelinuxIsNot() throws Exception {
    String capability = "\1\0\0\2\0\4" + "\0".repeat(14);
    volumes.write("program", 1);
    try (Directory from = Directory.open(volumes.old);
        Directory to = Directory.open(volumes.fresh);
        OpenFile original = from.openForAttributes("program")) {
      original.setOwner(999, 999);
      original.setAttribute("security.capability", capability);
      original.setAttribute("security.selinux", "system_u:object_r:container_file_t:s0:c1,c2\0");

      assertThat(volumes.copy(() -> {}).phase()).isEqualTo(Phase.VERIFIED);

      try (OpenFile copy = to.openForAttributes("program")) {
        assertThat(copy.attributes())
            .containsEntry("security.capability", capability)
            .doesNotContainValue(original.attributes().get("security.selinux"));
      }
    }
  }

  private static String mounting(String options) {
    return "exec unshare --mount sh -ec 'mount %s none \"$NEW\"; exec \"$@\"' sh \"$@\""
        .formatted(options);
  }
}
