package dev.pvcsync.e2e.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;

/** Files of the checkout, and small file operations with unchecked errors. */
public final class Repo {
  private Repo() {}

  public static Path path(String relative) {
    return Path.of(System.getProperty("pvcsync.root", ".."))
        .resolve(relative)
        .toAbsolutePath()
        .normalize();
  }

  public static Path jar() {
    return path("controller/target/pvc-sync.jar");
  }

  public static String chart() {
    return path("controller/deploy/chart").toString();
  }

  /** A new file for a process's output. Logs outlive the cluster, for reading after a failure. */
  public static Path newLog(String name) {
    return io(
        () ->
            Files.createTempFile(
                Files.createDirectories(path("e2e/target/logs")), name + "-", ".log"));
  }

  public static String read(Path file) {
    return io(() -> new String(Files.readAllBytes(file), UTF_8));
  }

  public static Path write(Path file, String text) {
    return io(
        () ->
            Files.writeString(
                Files.createDirectories(requireNonNull(file.getParent()))
                    .resolve(file.getFileName()),
                text));
  }

  public static <T> T io(Callable<T> operation) {
    try {
      return operation.call();
    } catch (Exception e) {
      Throwables.throwIfUnchecked(e);
      throw new IllegalStateException(e);
    }
  }
}
