package dev.pvcsync.e2e.cluster;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.api.Strategy;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.Template;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.standins.StandIns;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.sync.views.ClaimView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.Yaml;

/** A namespace of its own, and short ways to act and look in it. */
public final class Sandbox {
  private static final AtomicInteger SERIAL = new AtomicInteger();
  private static final Resource ACCOUNTS = new Resource("v1", "ServiceAccount", "serviceaccounts");

  private final Cluster cluster;
  private final ApiServer api;
  private final String namespace;

  public Sandbox(Cluster cluster, String namespace) {
    this.cluster = cluster;
    this.api = cluster.api();
    this.namespace = namespace;
    api.create(Resource.NAMESPACES, "", Json.of("metadata", Json.of("name", namespace)));
    Waiting.until(
        "the default ServiceAccount", () -> api.find(ACCOUNTS, namespace, "default").isPresent());
  }

  /** A name for a namespace that is no part of any other. */
  public static String uniqueName() {
    return "box-%04d-x".formatted(SERIAL.incrementAndGet());
  }

  /** Reads YAML, which in its flow style is the shortest way to write a patch. */
  public static JsonObject yaml(String text) {
    return Json.tree(new Yaml().<Object>load(text)).getAsJsonObject();
  }

  public String namespace() {
    return namespace;
  }

  public Command kubectl(Object... arguments) {
    return cluster.kubectl("--namespace", namespace).with(arguments);
  }

  public Meta meta(String name) {
    return new Meta(namespace, name, "", "");
  }

  public JsonObject create(Resource resource, JsonObject object) {
    return api.create(resource, namespace, object);
  }

  public Optional<JsonObject> find(Resource resource, String name) {
    return api.find(resource, namespace, name);
  }

  /** Fails as an assertion does, so that a wait goes on while the object is absent. */
  public JsonObject get(Resource resource, String name) {
    return find(resource, name).orElseThrow(() -> new Waiting.Absent(resource.kind(), name));
  }

  public List<JsonObject> list(Resource resource) {
    List<JsonObject> objects = new ArrayList<>();
    api.list(resource, namespace, Filter.NONE, objects::add);
    return objects;
  }

  /** A merge patch, in YAML or in JSON. Only JSON keeps its nulls. */
  public JsonObject patch(Resource resource, String name, String patch) {
    return api.patch(
        resource, meta(name), patch.startsWith("{\"") ? Json.parse(patch) : yaml(patch));
  }

  /** With the options that kubectl sends. */
  public void delete(Resource resource, String name) {
    api.delete(resource, meta(name), Json.of("propagationPolicy", "Background"));
  }

  public void deleteAll(Resource resource) {
    delete(resource, "");
  }

  /** Creates a StatefulSet, and waits until it is ready and its claims are bound. */
  public JsonObject deploy(Workload workload) {
    create(Resource.STATEFUL_SETS, workload.json());
    return awaitReady(workload.name());
  }

  public JsonObject awaitReady(String statefulSet) {
    Waiting.until(
        statefulSet + " to be ready",
        () ->
            find(Resource.STATEFUL_SETS, statefulSet)
                .filter(json -> StatefulSetView.of(json).whyNotReady().isEmpty())
                .isPresent());
    Waiting.until(
        "claims to be bound",
        () ->
            list(Resource.CLAIMS).stream()
                .map(ClaimView::of)
                .allMatch(claim -> claim.bound() || claim.storageClass().equals(StandIns.MANUAL)));
    return statefulSet(statefulSet);
  }

  /** Makes a pod crash, and waits until its StatefulSet says so. */
  public void breakPod(String statefulSet, String pod) {
    cluster.standIns().crashLoop(namespace, pod, true);
    Waiting.until(
        statefulSet + " to be unready",
        () -> StatefulSetView.of(statefulSet(statefulSet)).whyNotReady().isPresent());
  }

  /** Creates the ResourceQuota {@code limit}, and waits until it has counted what is in use. */
  public void quota(String resource, String hard) {
    create(
        Resource.QUOTAS,
        Json.of(
            "metadata", Json.of("name", "limit"), "spec", Json.of("hard", Map.of(resource, hard))));
    Waiting.until(
        "the quota",
        () -> Json.object(get(Resource.QUOTAS, "limit"), "status", "used").has(resource));
  }

  public void deleteNamespace() {
    api.delete(Resource.NAMESPACES, new Meta("", namespace, "", ""), new JsonObject());
  }

  public void awaitNamespaceGone() {
    Waiting.until(
        "the namespace to go", () -> api.find(Resource.NAMESPACES, "", namespace).isEmpty());
  }

  public void scale(String statefulSet, int replicas) {
    patch(Resource.STATEFUL_SETS, statefulSet, "spec: {replicas: " + replicas + "}");
  }

  public JsonObject statefulSet(String name) {
    return get(Resource.STATEFUL_SETS, name);
  }

  public String uid(String statefulSet) {
    return Meta.of(statefulSet(statefulSet)).uid();
  }

  /** The UIDs of all objects of a kind, by name. */
  public Map<String, String> uids(Resource resource) {
    return list(resource).stream()
        .map(Meta::of)
        .collect(Collectors.toMap(Meta::name, Meta::uid, (first, second) -> first, TreeMap::new));
  }

  public Map<String, String> annotations(String claim) {
    return Json.stringMap(get(Resource.CLAIMS, claim), "metadata", "annotations");
  }

  /** The first claim template of a StatefulSet. */
  public JsonObject template(String statefulSet) {
    return Template.listIn(statefulSet(statefulSet)).get(0);
  }

  public Map<String, String> templateAnnotations(String statefulSet) {
    return Json.stringMap(template(statefulSet), "metadata", "annotations");
  }

  /** Creates a PVCSync, or replaces its spec. */
  public void pvcSync(String name, JsonObject spec) {
    Waiting.until(
        "PVCSync " + name + " to be written",
        () -> {
          Optional<JsonObject> existing = find(Resource.PVC_SYNCS, name);
          JsonObject object =
              existing.orElseGet(() -> Resource.PVC_SYNCS.manifest(Json.of("name", name)));
          object.add("spec", spec);
          try {
            return !(existing.isPresent()
                    ? api.replace(Resource.PVC_SYNCS, object)
                    : create(Resource.PVC_SYNCS, object))
                .isEmpty();
          } catch (ApiFailure e) {
            if (!e.isConflict()) {
              throw e;
            }
            return false;
          }
        });
  }

  public void pvcSync(String name, String specYaml) {
    pvcSync(name, yaml(specYaml));
  }

  /** Lays an overlay over the template {@code data}, by a PVCSync named after the StatefulSet. */
  public void want(String statefulSet, String overlayYaml) {
    want(statefulSet, Strategy.AUTO, overlayYaml);
  }

  public void want(String statefulSet, Strategy strategy, String overlayYaml) {
    pvcSync(
        statefulSet,
        "{strategy: %s, statefulSets: {names: [%s]}, volumeClaimTemplates: {data: {%s}}}"
            .formatted(strategy, statefulSet, overlayYaml));
  }

  /** Waits for Ready to have a reason at the current generation, and returns its message. */
  public String await(String pvcSync, String reason) {
    return await(pvcSync, reason, "");
  }

  /** The same, until the message contains a text as well. */
  public String await(String pvcSync, String reason, String text) {
    AtomicReference<String> message = new AtomicReference<>("");
    Waiting.eventually(
        () -> {
          JsonObject object = get(Resource.PVC_SYNCS, pvcSync);
          JsonObject ready = condition(object, PvcSync.Condition.READY);
          if (!Json.string(ready, "reason").equals(reason)
              || !Json.string(ready, "message").contains(text)
              || Json.number(ready, "observedGeneration")
                  != Json.number(object, "metadata", "generation")) {
            throw new AssertionError(
                "PVCSync %s/%s is not %s with '%s': %s"
                    .formatted(namespace, pvcSync, reason, text, ready));
          }
          message.set(Json.string(ready, "message"));
        });
    return requireNonNull(message.get());
  }

  public String awaitSynced(String pvcSync) {
    return await(pvcSync, Reasons.SYNCED);
  }

  public static JsonObject condition(JsonObject pvcSync, String type) {
    return Json.objects(pvcSync, "status", "conditions").stream()
        .filter(condition -> Json.string(condition, "type").equals(type))
        .findFirst()
        .orElseGet(JsonObject::new);
  }

  /** The first entry of a PVCSync's {@code status.statefulSets}. */
  public JsonObject memberStatus(String pvcSync) {
    return Json.objects(get(Resource.PVC_SYNCS, pvcSync), "status", "statefulSets").stream()
        .findFirst()
        .orElseGet(JsonObject::new);
  }

  /** pvc-sync's events on an object, oldest first, each as "Type Reason: message". */
  public List<String> events(Resource resource, String name) {
    return list(Resource.EVENTS).stream()
        .filter(
            event ->
                Json.string(event, "source", "component").equals(Names.FIELD_MANAGER)
                    && Json.string(event, "involvedObject", "kind").equals(resource.kind())
                    && Json.string(event, "involvedObject", "name").equals(name))
        .map(
            event ->
                Json.string(event, "type")
                    + " "
                    + Json.string(event, "reason")
                    + ": "
                    + Json.string(event, "message"))
        .toList();
  }

  /** Waits for an event that starts with "Type Reason", and returns it. */
  public String awaitEvent(Resource resource, String name, String start) {
    Waiting.until(
        start + " on " + name + " in " + namespace,
        () -> events(resource, name).stream().anyMatch(event -> event.startsWith(start)));
    return events(resource, name).stream()
        .filter(event -> event.startsWith(start))
        .findFirst()
        .orElseThrow();
  }

  /** The controller's requests in this namespace, from the audit log. */
  public List<AuditEntry> requests() {
    return cluster.audit().in(namespace).toList();
  }

  /** Those of {@link #requests} that changed, or tried to change, more than a report. */
  public List<String> changes() {
    return requests().stream().filter(AuditEntry::isChange).map(AuditEntry::toString).toList();
  }
}
