package dev.pvcsync.e2e.process;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** A program in the background. It does not outlive this JVM, even if the JVM is killed. */
public final class Daemon implements AutoCloseable {
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(20_000 + new Random().nextInt(8_000));

  private final Process process;

  private final Path log;
  private final CompletableFuture<Void> ended;
  private long peakKib;

  public Daemon(String name, Command command) {
    this.log = Repo.newLog(name);
    this.process =
        Repo.io(
            () -> command.builder().redirectErrorStream(true).redirectOutput(log.toFile()).start());
    Process watchdog = onExitOfThisJvm("kill -9 \"$0\"", process.pid());
    this.ended = process.onExit().thenRun(watchdog::destroyForcibly);
  }

  /** Runs a shell command once the pipe from this JVM closes, which no signal can prevent. */
  public static Process onExitOfThisJvm(String script, Object argument) {
    return Repo.io(
        () ->
            Command.of("sh", "-c", "trap '' INT HUP TERM; read -r _; " + script, argument)
                .builder()
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start());
  }

  /** A free loopback port, below the range that outgoing connections take theirs from. */
  public static int freePort() {
    while (true) {
      try (ServerSocket socket =
          new ServerSocket(NEXT_PORT.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException e) {
        checkState(NEXT_PORT.get() < 32_000, "no free port: %s", e);
      }
    }
  }

  /** Waits for a condition, and fails at once, with the log, if the program ends first. */
  public void await(String what, Callable<Boolean> condition) {
    Waiting.until(
        what,
        () -> {
          checkState(
              process.isAlive(),
              "ended while waiting for %s:\n%s",
              what,
              process.isAlive() ? "" : log());
          return condition.call();
        });
  }

  public String log() {
    return Repo.read(log);
  }

  public long pid() {
    return process.pid();
  }

  /** The most resident memory that it has had, in KiB, as last seen while it ran. */
  public long peakKib() {
    procStatus("VmHWM").ifPresent(peak -> peakKib = peak);
    return peakKib;
  }

  /**
   * A figure from its status file, such as VmRSS in KiB or Threads, unless it has ended. Linux
   * only.
   */
  public OptionalLong procStatus(String field) {
    try {
      return Files.readAllLines(Path.of("/proc/" + pid() + "/status")).stream()
          .filter(line -> line.startsWith(field + ":"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
          .findFirst();
    } catch (IOException ended) {
      return OptionalLong.empty();
    }
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Sends SIGTERM. */
  public void terminate() {
    process.destroy();
  }

  public int awaitExit() {
    Waiting.until("the process to end", () -> !process.isAlive());
    return process.exitValue();
  }

  /** Sends SIGKILL, and waits for it to take. */
  @Override
  public void close() {
    process.destroyForcibly();
    ended.join();
  }
}
