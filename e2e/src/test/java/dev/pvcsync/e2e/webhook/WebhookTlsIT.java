package dev.pvcsync.e2e.webhook;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.e2e.cluster.AuditEntry;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Daemon;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.webhook.tls.TlsIdentity;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * The webhook's certificates and its server. There is one webhook configuration, so one at a time.
 */
@Execution(ExecutionMode.SAME_THREAD)
@Tag("slow")
@Tag("second-cluster")
class WebhookTlsIT extends ClusterBase {
  private static final Meta SECRET =
      new Meta(Cluster.RELEASE, WebhookRoute.CONFIGURATION.name(), "", "");

  @AutoClose private final WebhookRoute route = new WebhookRoute(CLUSTER);

  @Test
  void aCertificateNearItsEndIsRotatedAndNoUpdateFails() throws Exception {
    // A second replica, which must come to serve the same certificate.
    int otherPort = Daemon.freePort();
    try (ControllerProcess one = start(route.flag());
        ControllerProcess other = start("--webhook-address=127.0.0.1:" + otherPort)) {
      route.awaitAnswering();
      Certificate first = served(route.port());
      TlsIdentity ending = identity(Duration.ofDays(30));

      CLUSTER
          .api()
          .patch(
              Resource.SECRETS,
              SECRET,
              Json.of(
                  "stringData",
                  Map.of("tls.crt", ending.certificatePem(), "tls.key", ending.keyPem())));

      Waiting.until(
          "both replicas to serve a new certificate",
          () -> {
            assertThat(route.isAnswering()).isTrue();
            return !served(route.port()).equals(first)
                && served(otherPort).equals(served(route.port()));
          });
      assertThat(((X509Certificate) served(route.port())).getNotAfter())
          .isAfter(Instant.now().plus(Duration.ofDays(300)));
      // A new client, so that the API server shakes hands with the new certificate.
      route.setClientConfig(
          "caBundle", Base64.getEncoder().encodeToString((bundle() + "\n").getBytes(UTF_8)));
      Waiting.steadily(() -> assertThat(route.isAnswering()).isTrue());
    }
    Waiting.until("Kubernetes' ordinary refusal, with pvc-sync down", () -> !route.isAnswering());
    box.deploy(new Workload("db").label(Names.ENABLED, "true"));
    box.patch(Resource.STATEFUL_SETS, "db", "spec: {replicas: 3}");
  }

  @Test
  void aMountedCertificateIsReloadedAndADamagedOneIgnored() throws Exception {
    List<TlsIdentity> identities =
        List.of(identity(Duration.ofDays(1)), identity(Duration.ofDays(2)));
    route.setClientConfig(
        "caBundle",
        Base64.getEncoder()
            .encodeToString(
                identities.stream()
                    .map(TlsIdentity::certificatePem)
                    .collect(joining())
                    .getBytes(UTF_8)));
    Path folder = CLUSTER.file("tls.crt", identities.get(0).certificatePem()).getParent();
    Repo.write(folder.resolve("tls.key"), identities.get(0).keyPem());
    try (ControllerProcess controller = start(route.flag(), "--webhook-cert-dir", folder)) {
      route.awaitAnswering();

      Repo.write(folder.resolve("tls.crt"), identities.get(1).certificatePem());
      controller.process().await("a complaint", () -> controller.log().contains("still serving"));
      assertThat(served(route.port())).isEqualTo(identities.get(0).chain().get(0));
      Repo.write(folder.resolve("tls.key"), identities.get(1).keyPem());

      eventually(
          () -> assertThat(served(route.port())).isEqualTo(identities.get(1).chain().get(0)));
      assertThat(route.isAnswering()).isTrue();
    }
  }

  @Test
  void badRequestsAreRefusedAndSlowClientsHoldUpNobody() throws Exception {
    try (ControllerProcess controller = start(route.flag())) {
      route.awaitAnswering();
      List<Socket> slow = new ArrayList<>();
      for (int i = 0; i < 20; i++) {
        slow.add(send("POST /mutate", 100, "{"));
      }

      assertThat(status(send("POST /mutate", 8, "not json"))).contains("400");
      assertThat(status(send("POST /mutate", 2, "{}"))).contains("400");
      assertThat(status(send("POST /mutate", 5000, "[".repeat(5000)))).contains("400");
      assertThat(status(send("POST /mutate", 1 << 30, ""))).contains("507");
      assertThat(status(send("GET /mutate", 0, ""))).contains("405");
      assertThat(route.isAnswering()).isTrue();
      assertThat(slow).as("each is cut off").allMatch(socket -> status(socket) == null);
    }
  }

  @Test
  void aClosedPortIsWarnedOfUntilItOpens() {
    String unreachable = "pvcsync_webhook_unreachable";
    Command events = CLUSTER.kubectl("get", "events", "--namespace", Cluster.RELEASE);
    long earlier = probesAnswered();

    try (ControllerProcess controller = start("--webhook-address=127.0.0.1:" + Daemon.freePort())) {
      eventually(
          () ->
              assertThat(events.run())
                  .containsPattern(
                      "Warning +WebhookUnreachable .*connection refused.*hostNetwork"));
      assertThat(controller.metric(unreachable)).isOne();

      // Another replica opens the port, with no change to the configuration.
      try (ControllerProcess other = start(route.flag())) {
        eventually(() -> assertThat(events.run()).containsPattern("Normal +WebhookReachable"));
        assertThat(controller.metric(unreachable)).isZero();
        assertThat(other.log()).doesNotContain("WebhookUnreachable");

        Waiting.until("both to have made sure", () -> probesAnswered() >= earlier + 4);
        route.setClientConfig(
            "url",
            "https://%s:%d/mutate"
                .formatted(CLUSTER.controlPlane().reach(route.port()), Daemon.freePort()));
        long failed = probes().count() - probesAnswered();
        Waiting.until(
            "a look at the new configuration",
            () -> probes().filter(probe -> !probe.succeeded()).count() > failed);
      }
    }
  }

  @Test
  void aConfigurationFromBeforeTheProbeGetsNoWarning() {
    List<JsonObject> older =
        route.webhooks().stream()
            .filter(webhook -> !Json.string(webhook, "name").startsWith("probe."))
            .toList();
    CLUSTER.api().patch(Resource.WEBHOOKS, WebhookRoute.CONFIGURATION, Json.of("webhooks", older));
    long earlier = probesAnswered();

    try (ControllerProcess controller = start(route.flag())) {
      Waiting.until("the dry runs to pass", () -> probesAnswered() >= earlier + 2);

      assertThat(controller.metric("pvcsync_webhook_unreachable")).isZero();
      assertThat(controller.log()).doesNotContain("WebhookUnreachable");
    }
  }

  private static Stream<AuditEntry> probes() {
    return CLUSTER
        .audit()
        .in(Cluster.RELEASE)
        .filter(entry -> entry.resource().equals("events") && !entry.isWrite());
  }

  private static long probesAnswered() {
    return probes().filter(AuditEntry::succeeded).count();
  }

  private Socket send(String request, int length, String body) throws Exception {
    Socket socket = connect(route.port());
    socket
        .getOutputStream()
        .write(
            (request
                    + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: "
                    + length
                    + "\r\n\r\n"
                    + body)
                .getBytes(UTF_8));
    return socket;
  }

  /** The status line, or null if the server hangs up without one. */
  private static String status(Socket socket) {
    try (socket) {
      return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
    } catch (IOException e) {
      return e instanceof SocketTimeoutException ? "no answer" : null;
    }
  }

  private Certificate served(int port) throws Exception {
    try (SSLSocket socket = connect(port)) {
      return socket.getSession().getPeerCertificates()[0];
    }
  }

  /** Connects with the trust that the API server has. */
  private SSLSocket connect(int port) throws Exception {
    KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
    trusted.load(null, null);
    for (Certificate certificate :
        CertificateFactory.getInstance("X.509")
            .generateCertificates(new ByteArrayInputStream(bundle().getBytes(UTF_8)))) {
      trusted.setCertificateEntry("ca" + trusted.size(), certificate);
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(trusted);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    SSLSocket socket =
        (SSLSocket) context.getSocketFactory().createSocket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(120_000);
    return socket;
  }

  private String bundle() {
    return new String(
        Base64.getDecoder()
            .decode(Json.string(route.webhooks().get(0), "clientConfig", "caBundle")),
        UTF_8);
  }

  private TlsIdentity identity(Duration lifetime) {
    return TlsIdentity.selfSigned(
        Set.of(CLUSTER.controlPlane().reach(route.port())), Instant.now().plus(lifetime));
  }

  private ControllerProcess start(Object... flags) {
    return ControllerProcess.start(CLUSTER.controllerKubeconfig(), flags);
  }
}
