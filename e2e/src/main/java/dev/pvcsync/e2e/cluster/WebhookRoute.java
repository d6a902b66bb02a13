package dev.pvcsync.e2e.cluster;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Daemon;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.util.List;

/** Points the chart's webhook configuration at a loopback port, in place of its Service. */
public final class WebhookRoute implements AutoCloseable {
  public static final Meta CONFIGURATION = new Meta("", Cluster.RELEASE + "-webhook", "", "");

  private final Cluster cluster;
  private final int port = Daemon.freePort();
  private final List<JsonObject> original;
  private final Sandbox probe;

  public WebhookRoute(Cluster cluster) {
    this.cluster = cluster;
    this.original = webhooks();
    setClientConfig(
        "url", "https://" + cluster.controlPlane().reach(port) + ":" + port + "/mutate");
    this.probe = new Sandbox(cluster, Sandbox.uniqueName());
    probe.deploy(new Workload("probe").replicas(0).label(Names.ENABLED, "true"));
  }

  public int port() {
    return port;
  }

  public String flag() {
    return "--webhook-address=127.0.0.1:" + port;
  }

  public List<JsonObject> webhooks() {
    return Json.objects(
        cluster.api().find(Resource.WEBHOOKS, "", CONFIGURATION.name()).orElseThrow(), "webhooks");
  }

  public void setClientConfig(String field, String value) {
    List<JsonObject> webhooks = webhooks();
    for (JsonObject webhook : webhooks) {
      Json.object(webhook, "clientConfig").remove("service");
      Json.object(webhook, "clientConfig").addProperty(field, value);
    }
    cluster.api().patch(Resource.WEBHOOKS, CONFIGURATION, Json.of("webhooks", webhooks));
  }

  /** Whether the API server reaches the webhook: only then does it accept a template edit. */
  public boolean isAnswering() {
    return defers(cluster, probe, "probe");
  }

  /** Whether an edit of a StatefulSet's template would be accepted. */
  public static boolean defers(Cluster cluster, Sandbox box, String statefulSet) {
    JsonObject template = box.template(statefulSet);
    Json.ensure(template, "metadata", "annotations").addProperty("probe", "edit");
    try {
      cluster
          .api()
          .dryRun()
          .patch(
              Resource.STATEFUL_SETS,
              box.meta(statefulSet),
              Json.of("spec", Json.of("volumeClaimTemplates", List.of(template))));
      return true;
    } catch (ApiFailure e) {
      return false;
    }
  }

  public void awaitAnswering() {
    Waiting.until("the API server to reach the webhook", this::isAnswering);
  }

  @Override
  public void close() {
    cluster.api().patch(Resource.WEBHOOKS, CONFIGURATION, Json.of("webhooks", original));
  }
}
