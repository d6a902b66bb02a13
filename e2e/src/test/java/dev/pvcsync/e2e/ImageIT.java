package dev.pvcsync.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.K3sControlPlane;
import dev.pvcsync.e2e.cluster.Kubeconfigs;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Daemon;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.Json;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Base64;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Builds the image from a copy of the sources, and runs it as the chart's Deployment would. */
@Tag("slow")
class ImageIT extends ClusterBase {
  private static final String ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

  private final Path work =
      Repo.io(() -> Files.createTempDirectory(Repo.path("e2e/target"), "image-"));

  @Test
  void theImageRunsAndSyncs() {
    box.deploy(new Workload("db"));
    if (CLUSTER.controlPlane() instanceof K3sControlPlane k3s) {
      onK3s(k3s);
    } else {
      underBubblewrap();
    }
    assertThat(Repo.read(work.resolve("sources/controller/target/pvc-sync.cdx.json")))
        .contains("CycloneDX", "pkg:maven/io.kubernetes/client-java@")
        .doesNotContain("junit");
  }

  @AfterEach
  void cleanUp() {
    Command.of("rm", "-rf", work).run();
  }

  private void onK3s(K3sControlPlane k3s) {
    k3s.importImage(build());
    Command upgrade =
        CLUSTER.helm(
            "upgrade",
            Cluster.RELEASE,
            Repo.chart(),
            "--namespace",
            Cluster.RELEASE,
            "--force-conflicts",
            "--wait",
            "--set",
            "image.tag=test,image.pullPolicy=Never");
    try {
      upgrade.run();
      assertSyncs("1");
    } finally {
      upgrade.with("--set", "replicas=0").run();
      Waiting.until(
          "its pods to go",
          () ->
              CLUSTER
                  .kubectl("get", "pods", "--namespace", Cluster.RELEASE, "-o", "name")
                  .run()
                  .isBlank());
    }
  }

  private void underBubblewrap() {
    assumeTrue(
        System.getProperty("os.name").equals("Linux"),
        "without Docker, an image runs only on Linux");
    Path root = work.resolve("root");
    JsonObject image = unpack(build("-Dimage.base=tar://" + localBase()), root);
    int port = Daemon.freePort();
    JsonObject container =
        Json.objects(
                ChartIT.podSpec(
                    ChartIT.render(
                        "helm",
                        "{bindAddress: 127.0.0.1, httpPort: %d, webhook: {port: %d}, extraEnv: [{name: PVC_SYNC_LOG_LEVEL, value: DEBUG}]}"
                            .formatted(port, Daemon.freePort()))),
                "containers")
            .get(0);
    Path account = work.resolve("account");
    Repo.write(account.resolve("namespace"), Cluster.RELEASE);
    Repo.write(
        account.resolve("ca.crt"),
        new String(
            Base64.getDecoder()
                .decode(Json.string(CLUSTER.endpoint(), "certificate-authority-data")),
            UTF_8));
    Path firstToken = issueToken(account, "first");

    assertThat(Json.string(image, "User")).isEqualTo("65532:65532");
    try (Daemon daemon = new Daemon("image", asAKubeletWould(image, container, root, account))) {
      daemon.await(
          "its readiness probe",
          () ->
              ControllerProcess.get(
                      port, Json.string(container, "readinessProbe", "httpGet", "path"))
                  .filter(response -> response.statusCode() == 200)
                  .isPresent());
      assertSyncs("1");

      issueToken(account, "second");
      CLUSTER.kubectl("delete", "secret/first", "--namespace", Cluster.RELEASE).run();
      Waiting.until(
          "the first token to be refused",
          () ->
              CLUSTER.kubectl("--kubeconfig", firstToken, "get", "pvcsyncs").attempt().status()
                  != 0);
      assertSyncs("2");
      assertThat(daemon.log().lines().map(line -> Json.string(Json.parse(line), "log.level")))
          .contains("DEBUG")
          .doesNotContain("ERROR");
    }
  }

  private static Command asAKubeletWould(
      JsonObject image, JsonObject container, Path root, Path account) {
    URI server = URI.create(Json.string(CLUSTER.endpoint(), "server"));

    Command command =
        Command.of(
            Tools.find("bwrap"),
            "--die-with-parent",
            "--unshare-user",
            "--uid",
            65532,
            "--gid",
            65532,
            "--ro-bind",
            root,
            "/",
            "--ro-bind",
            "/proc",
            "/proc",
            "--dev",
            "/dev",
            "--ro-bind",
            account,
            ACCOUNT,
            "--clearenv",
            "--setenv",
            "KUBERNETES_SERVICE_HOST",
            server.getHost(),
            "--setenv",
            "KUBERNETES_SERVICE_PORT",
            server.getPort());
    for (String variable : Json.strings(image, "Env")) {
      command = command.with("--setenv").with((Object[]) variable.split("=", 2));
    }
    for (JsonObject variable : Json.objects(container, "env")) {
      command =
          command.with("--setenv", Json.string(variable, "name"), Json.string(variable, "value"));
    }
    return command
        .with(Json.strings(image, "Entrypoint").toArray())
        .with(Json.strings(container, "args").toArray());
  }

  private void assertSyncs(String value) {
    box.want("db", "annotations: {a: '" + value + "'}");
    box.awaitSynced("db");
    assertEverywhere(box, "a", value);
  }

  /**
   * Mounts a token that is valid for as long as a Secret exists, and returns a kubeconfig of it.
   */
  private static Path issueToken(Path account, String secret) {
    Command create = CLUSTER.kubectl("create", "--namespace", Cluster.RELEASE);
    create.with("secret", "generic", secret).run();
    String token =
        create
            .with(
                "token",
                Cluster.RELEASE,
                "--bound-object-kind=Secret",
                "--bound-object-name",
                secret)
            .run();
    Repo.io(
        () ->
            Files.move(
                Repo.write(account.resolve("next"), token),
                account.resolve("token"),
                StandardCopyOption.ATOMIC_MOVE));
    return CLUSTER.file(
        "kubeconfig", Kubeconfigs.of(CLUSTER.endpoint(), token.strip(), Cluster.RELEASE));
  }

  private Path build(Object... flags) {
    shell(
        "mkdir sources; tar -C \"$1\" --exclude=target -cf - pom.xml .mvn api controller crds"
            + " e2e/pom.xml | tar -C sources -xf -",
        Repo.path("."));
    Command.of(
            "mvn",
            "--batch-mode",
            "--quiet",
            "--file",
            work.resolve("sources/pom.xml"),
            "-pl",
            "controller",
            "-am",
            "-P!checks",
            "-Dmaven.test.skip",
            "-Dimage=pvc-sync:test",
            "-Dimage.goal=buildTar",
            "package")
        .with(flags)
        .run();
    return work.resolve("sources/controller/target/jib-image.tar");
  }

  /** An image tarball of a Java runtime and the libraries that it links to, and nothing else. */
  private Path localBase() {
    shell(
        """
        "$1" --add-modules java.se,jdk.httpserver,jdk.crypto.ec,jdk.unsupported --output base/opt/java
        ldd base/opt/java/bin/java base/opt/java/lib/server/libjvm.so base/opt/java/lib/lib{java,net,nio,zip}.so |
          grep -oE '[[:space:]]/[^ ]+' | grep -v /base/opt/ | sort -u | xargs cp --parents --dereference -t base
        mkdir -p base/proc base/dev base/tmp "base$2"
        tar -C base -cf layer.tar .
        printf '{"architecture":"amd64","os":"linux","config":{"Env":["PATH=/opt/java/bin"]},"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' "$(sha256sum layer.tar | cut -c-64)" > config.json
        echo '[{"Config":"config.json","Layers":["layer.tar"]}]' > manifest.json
        tar -cf base.tar manifest.json config.json layer.tar
        """,
        Tools.jdk("jlink"), ACCOUNT);
    return work.resolve("base.tar");
  }

  /** Unpacks an image's layers, and returns its configuration. */
  private JsonObject unpack(Path tarball, Path root) {
    shell("mkdir image \"$2\"; tar -C image -xf \"$1\"", tarball, root);
    JsonElement manifest =
        JsonParser.parseString(Repo.read(work.resolve("image/manifest.json")))
            .getAsJsonArray()
            .get(0);
    Json.strings(manifest, "Layers")
        .forEach(layer -> shell("tar -C \"$2\" -xf \"image/$1\"", layer, root));
    return Json.object(
        Json.parse(Repo.read(work.resolve("image").resolve(Json.string(manifest, "Config")))),
        "config");
  }

  private void shell(String script, Object... arguments) {
    Command.of("bash", "-euo", "pipefail", "-c", "cd \"$0\"; " + script, work)
        .with(arguments)
        .run();
  }
}
