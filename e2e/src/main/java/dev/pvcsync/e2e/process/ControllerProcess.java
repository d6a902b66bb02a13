package dev.pvcsync.e2e.process;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Optional;

/** The packaged controller, in a process of its own and under the image's JVM flags. */
public final class ControllerProcess implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final int port = Daemon.freePort();
  private final Daemon daemon;

  /** Starts {@code run} with the given flags, and does not wait for it. */
  public ControllerProcess(Command launcher, Path kubeconfig, Object... flags) {
    daemon =
        new Daemon(
            "pvc-sync",
            launcher
                .with("run", "--kubeconfig", kubeconfig, "--http-address", "127.0.0.1:" + port)
                .with(flags));
  }

  /** Starts {@code run} with the given flags, and waits until it is ready. */
  public static ControllerProcess start(Path kubeconfig, Object... flags) {
    return new ControllerProcess(Jvm.pvcSync(), kubeconfig, flags).awaitReady();
  }

  public ControllerProcess awaitReady() {
    daemon.await("/readyz", this::isReady);
    return this;
  }

  public boolean isReady() {
    return get("/readyz").filter(response -> response.statusCode() == 200).isPresent();
  }

  public Daemon process() {
    return daemon;
  }

  public String log() {
    return daemon.log();
  }

  public Optional<HttpResponse<String>> get(String path) {
    return get(port, path);
  }

  /** The answer of a loopback port, or empty if nothing listens there. */
  public static Optional<HttpResponse<String>> get(int port, String path) {
    return Repo.io(
        () -> {
          try {
            return Optional.of(
                HTTP.send(
                    HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)).build(),
                    HttpResponse.BodyHandlers.ofString()));
          } catch (IOException e) {
            return Optional.empty();
          }
        });
  }

  /** The value of one series, given with its labels. */
  public double metric(String series) {
    return get("/metrics")
        .orElseThrow()
        .body()
        .lines()
        .filter(line -> line.startsWith(series + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
        .findFirst()
        .orElseThrow();
  }

  /** Kills it, with no chance to finish anything. */
  @Override
  public void close() {
    daemon.close();
  }
}
