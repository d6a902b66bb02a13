package dev.pvcsync.e2e.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import com.sun.net.httpserver.HttpsServer;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.webhook.tls.ServingKeys;
import dev.pvcsync.webhook.tls.TlsIdentity;
import dev.pvcsync.work.HttpServers;
import dev.pvcsync.work.WorkLoop;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * An admission policy for one namespace, as a mutating webhook served from this JVM. Its name puts
 * it before pvc-sync's own.
 */
public final class Admission implements AutoCloseable {
  private static final AtomicInteger SERIAL = new AtomicInteger();

  private final Cluster cluster;
  private final HttpsServer server;
  private final Meta configuration;
  private final String namespace;
  private final AtomicInteger calls = new AtomicInteger();

  /** The policy maps an admission request to {@link #allow}, {@link #deny} or {@link #patch}. */
  public Admission(
      Cluster cluster, Sandbox box, Resource resource, UnaryOperator<JsonObject> policy) {
    this(cluster, box, List.of(resource.plural()), policy);
  }

  /** A policy for several resources, each given as in a webhook's rules. */
  public Admission(
      Cluster cluster, Sandbox box, List<String> resources, UnaryOperator<JsonObject> policy) {
    this.cluster = cluster;
    server =
        Repo.io(
            () ->
                HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
    int port = server.getAddress().getPort();
    String host = cluster.controlPlane().reach(port);
    TlsIdentity identity =
        TlsIdentity.selfSigned(Set.of(host), Instant.now().plus(Duration.ofDays(1)));
    ServingKeys keys = new ServingKeys();
    keys.serve(identity);
    server.setHttpsConfigurator(keys.configurator());
    server.setExecutor(Executors.newCachedThreadPool(WorkLoop.daemons("admission")));
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            JsonObject review =
                Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            JsonObject request = review.remove("request").getAsJsonObject();
            calls.incrementAndGet();
            // Secrets are matched only to find out when the policy is in force.
            boolean exempt =
                Json.string(request, "name").equals("probe")
                    || (Json.string(request, "resource", "resource").equals("secrets")
                        && !resources.contains("secrets"));
            review.add("response", exempt ? allow() : policy.apply(request));
            Json.object(review, "response").add("uid", request.get("uid"));
            HttpServers.reply(exchange, 200, "application/json", review.toString());
          }
        });
    server.start();
    configuration =
        Meta.of(
            cluster
                .api()
                .create(
                    Resource.WEBHOOKS,
                    "",
                    Json.of(
                        "metadata",
                        Json.of("name", "a-policy-" + SERIAL.incrementAndGet()),
                        "webhooks",
                        List.of(
                            Json.of(
                                "name",
                                "policy.example.com",
                                "admissionReviewVersions",
                                List.of("v1"),
                                "sideEffects",
                                "None",
                                "timeoutSeconds",
                                30,
                                "clientConfig",
                                Json.of(
                                    "url",
                                    "https://" + host + ":" + port,
                                    "caBundle",
                                    Base64.getEncoder()
                                        .encodeToString(identity.certificatePem().getBytes(UTF_8))),
                                "namespaceSelector",
                                Json.of(
                                    "matchLabels",
                                    Map.of("kubernetes.io/metadata.name", box.namespace())),
                                "rules",
                                List.of(
                                    Json.of(
                                        "apiGroups",
                                        List.of("*"),
                                        "apiVersions",
                                        List.of("*"),
                                        "resources",
                                        Stream.concat(resources.stream(), Stream.of("secrets"))
                                            .toList(),
                                        "operations",
                                        List.of("CREATE", "UPDATE", "DELETE"))))))));
    this.namespace = box.namespace();
    Waiting.until("the policy to take effect", this::isInEffect);
  }

  public static JsonObject allow() {
    return Json.of("allowed", true);
  }

  public static JsonObject deny(String message) {
    return fail(403, message);
  }

  public static JsonObject fail(int code, String message) {
    return Json.of("allowed", false, "status", Json.of("code", code, "message", message));
  }

  /** Sets the value at a JSON pointer. */
  public static JsonObject patch(String path, Object value) {
    String patch =
        Json.tree(List.of(Json.of("op", "add", "path", path, "value", value))).toString();
    return Json.of(
        "allowed",
        true,
        "patchType",
        "JSONPatch",
        "patch",
        Base64.getEncoder().encodeToString(patch.getBytes(UTF_8)));
  }

  /** Whether a request is of the given operation, and no dry run. */
  public static boolean isReal(JsonObject request, String operation) {
    return Json.string(request, "operation").equals(operation) && !Json.isTrue(request, "dryRun");
  }

  public static boolean isOrphanDelete(JsonObject request) {
    return isReal(request, "DELETE")
        && Json.string(request, "options", "propagationPolicy").equals("Orphan");
  }

  private boolean isInEffect() {
    int before = calls.get();
    cluster
        .api()
        .dryRun()
        .create(Resource.SECRETS, namespace, Json.of("metadata", Json.of("name", "probe")));
    return calls.get() > before;
  }

  @Override
  public void close() {
    cluster.api().delete(Resource.WEBHOOKS, configuration, new JsonObject());
    Waiting.until("the policy to end", () -> !isInEffect());
    server.stop(0);
  }
}
