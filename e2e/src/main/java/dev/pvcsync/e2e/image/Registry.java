package dev.pvcsync.e2e.image;

import static com.google.common.base.Preconditions.checkState;

import com.google.gson.JsonObject;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Daemon;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.kube.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A real container registry on loopback, with no TLS. */
public final class Registry implements AutoCloseable {
  private final int port = Daemon.freePort();
  private final Path folder;
  private final Daemon daemon;

  public Registry(Path folder) {
    this.folder = folder;
    Path configuration =
        Repo.write(
            folder.resolve("registry.yaml"),
            Json.of(
                    "version", "0.1",
                    "http", Json.of("addr", host()),
                    "storage",
                        Json.of(
                            "filesystem",
                            Json.of("rootdirectory", folder.resolve("blobs").toString())))
                .toString());
    daemon =
        new Daemon("registry", Command.of(Tools.find("docker-registry"), "serve", configuration));
    daemon.await("the registry", () -> ControllerProcess.get(port, "/v2/").isPresent());
  }

  public String host() {
    return "127.0.0.1:" + port;
  }

  /** Unpacks an image that is named by its digest, and returns its configuration. */
  JsonObject pull(String image, Path root) {
    Matcher name =
        Pattern.compile(Pattern.quote(host()) + "/(.+)@(sha256:[0-9a-f]+)").matcher(image);
    checkState(name.matches(), "%s is no digest in this registry", image);
    String blobs = name.group(1) + "/blobs/";
    JsonObject manifest =
        Json.parse(Repo.read(download(name.group(1) + "/manifests/" + name.group(2))));
    for (JsonObject layer : Json.objects(manifest, "layers")) {
      Command.of("tar", "-C", root, "-xzf", download(blobs + Json.string(layer, "digest"))).run();
    }
    return Json.object(
        Json.parse(Repo.read(download(blobs + Json.string(manifest, "config", "digest")))),
        "config");
  }

  private Path download(String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + host() + "/v2/" + path))
            .header("Accept", "application/vnd.docker.distribution.manifest.v2+json")
            .build();
    HttpResponse<Path> response =
        Repo.io(
            () ->
                HttpClient.newHttpClient()
                    .send(
                        request,
                        HttpResponse.BodyHandlers.ofFile(
                            Files.createTempFile(folder, "pulled-", ""))));
    checkState(response.statusCode() == 200, "%s", response);
    return response.body();
  }

  @Override
  public void close() {
    daemon.close();
  }
}
