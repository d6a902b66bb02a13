package dev.pvcsync.e2e.bench;

import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Comparator.comparing;

import com.google.common.collect.ImmutableMap;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Daemon;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.move.copy.linux.Directory;
import dev.pvcsync.move.copy.linux.RegularFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Builds and changes the trees that the benchmark of the copy uses. */
final class CopyTrees {
  private static final int PGBENCH_SCALE = 50;
  private static final SplittableRandom RANDOM = new SplittableRandom(1);

  /** Each builds a tree in a folder that does not exist yet. */
  static final Map<String, Consumer<Path>> ALL =
      ImmutableMap.of(
          "8 files of 256 MiB",
          root -> files(root, 8, 256 << 20),
          "100,000 files of 4 KiB",
          root -> files(root, 100_000, 4096),
          "PostgreSQL after pgbench -i",
          CopyTrees::postgres);

  private CopyTrees() {}

  /** Files of random bytes, a thousand in each directory. */
  static Path files(Path root, int count, int size) {
    byte[] bytes = new byte[size];
    for (int i = 0; i < count; i++) {
      Path folder = root.resolve("d" + i / 1000);
      if (i % 1000 == 0) {
        Repo.io(() -> Files.createDirectories(folder));
      }
      Path file = folder.resolve("f" + i);
      RANDOM.nextBytes(bytes);
      Repo.io(() -> Files.write(file, bytes));
    }
    return root;
  }

  /** PostgreSQL's data directory after {@code pgbench -i}. */
  private static void postgres(Path root) {
    Path postgres = Tools.find("postgres");
    // PostgreSQL refuses to run as root.
    Command user =
        System.getProperty("user.name").equals("root")
            ? Command.of("unshare", "--user", "--map-user=1000", "--map-group=1000")
            : Command.of("env");
    Object[] address = {"-h", "127.0.0.1", "-p", Daemon.freePort()};
    user.with(postgres.resolveSibling("initdb"), "--username=postgres", "-D", root).run();
    try (Daemon server =
        new Daemon("postgres", user.with(postgres, "-D", root, "-k", "").with(address))) {
      Command ready = Command.of(postgres.resolveSibling("pg_isready")).with(address);
      server.await("PostgreSQL", () -> ready.attempt().status() == 0);
      Command.of(postgres.resolveSibling("pgbench"), "-i", "-s", PGBENCH_SCALE, "-U", "postgres")
          .with(address)
          .with("postgres")
          .run();
      server.terminate();
      server.awaitExit();
    }
  }

  /** Overwrites a page of every hundredth file by size, from the largest on. */
  static void change(Path root) {
    List<Path> files =
        regularFiles(root).stream()
            .sorted(comparing((Path file) -> -file.toFile().length()).thenComparing(file -> file))
            .toList();
    byte[] page = new byte[4096];
    for (int i = 0; i < files.size(); i += 100) {
      Path file = files.get(i);
      RANDOM.nextBytes(page);
      Repo.io(
          () -> {
            try (FileChannel channel = FileChannel.open(file, WRITE)) {
              return channel.write(ByteBuffer.wrap(page), channel.size() / 8192 * 4096);
            }
          });
    }
  }

  /** Drops a flushed tree from the page cache, and leaves the rest of the machine's alone. */
  static void evict(Path root) {
    for (Path file : regularFiles(root)) {
      try (Directory folder = Directory.open(file.resolveSibling("."));
          RegularFile open = folder.openToRead(String.valueOf(file.getFileName()))) {
        open.evict(0, Long.MAX_VALUE);
      }
    }
  }

  private static List<Path> regularFiles(Path root) {
    return Repo.io(
        () -> {
          try (Stream<Path> files =
              Files.find(root, Integer.MAX_VALUE, (file, stat) -> stat.isRegularFile())) {
            return files.toList();
          }
        });
  }
}
