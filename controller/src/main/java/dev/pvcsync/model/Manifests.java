package dev.pvcsync.model;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.Maps;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Edits of a StatefulSet's raw JSON, which keep every field that they do not name. */
public final class Manifests {
  private static final Set<String> OF_ONE_INCARNATION =
      Set.of(
          "uid",
          "resourceVersion",
          "generation",
          "creationTimestamp",
          "deletionTimestamp",
          "deletionGracePeriodSeconds",
          "finalizers",
          "generateName",
          "selfLink");

  private Manifests() {}

  /** What outlives a recreation: all but the status, the server's own metadata, and the hold. */
  public static JsonObject portable(JsonObject live) {
    JsonObject copy = live.deepCopy();
    copy.remove("status");
    JsonObject metadata = Json.ensure(copy, "metadata");
    metadata.keySet().removeAll(OF_ONE_INCARNATION);
    JsonObject annotations = Json.object(metadata, "annotations");
    if (annotations.keySet().removeAll(Set.of(Names.BARRIER, Names.WITHDRAWN))
        && annotations.isEmpty()) {
      metadata.remove("annotations");
    }
    metadata.add(
        "managedFields",
        Json.tree(
            managers(copy).stream()
                .filter(
                    entry -> !isOurs(entry) && !Json.string(entry, "subresource").equals("status"))
                .toList()));
    return copy;
  }

  /** The body that creates a saved StatefulSet as it was. Only {@code identity} says where. */
  public static JsonObject unchanged(JsonObject saved, Meta identity) {
    JsonObject body = portable(saved);
    body.addProperty("apiVersion", Resource.STATEFUL_SETS.apiVersion());
    body.addProperty("kind", Resource.STATEFUL_SETS.kind());
    JsonObject metadata = Json.ensure(body, "metadata");
    metadata.addProperty("namespace", identity.namespace());
    metadata.addProperty("name", identity.name());
    metadata.remove("managedFields");
    return body;
  }

  /** The body that creates a saved StatefulSet with a change made. */
  public static JsonObject changed(JsonObject saved, Meta identity, Change change) {
    JsonObject body = unchanged(saved, identity);
    Map<String, Template> old = Template.allIn(body);
    // Every template of a name, so that none is left to contradict the one that counts.
    for (JsonObject template : Template.listIn(body)) {
      String name = Json.string(template, "metadata", "name");
      Template target = change.templates().get(name);
      if (target != null && !target.equals(old.get(name))) {
        target.writeTo(template);
      }
    }
    if (!change.managedKeys().isEmpty()) {
      Json.ensure(body, "metadata", "annotations")
          .addProperty(Names.MANAGED_KEYS, change.managedKeys());
    }
    if (isFulfilled(
        Json.string(body, "metadata", "annotations", Names.REQUESTED_TEMPLATES),
        change.templates())) {
      Json.object(body, "metadata", "annotations").remove(Names.REQUESTED_TEMPLATES);
    }
    return body;
  }

  /** Whether the templates carry exactly what a requested-templates annotation asks. */
  public static boolean isFulfilled(String request, Map<String, Template> templates) {
    return !request.isEmpty()
        && Keys.parseByTemplate(request)
            .filter(
                asked ->
                    Maps.transformValues(templates, Template::keys)
                        .entrySet()
                        .containsAll(asked.entrySet()))
            .isPresent();
  }

  public static List<JsonObject> managers(JsonObject object) {
    return Json.objects(object, "metadata", "managedFields");
  }

  /** Whether an entry of {@code managedFields} is pvc-sync's. */
  public static boolean isOurs(JsonObject manager) {
    return Json.string(manager, "manager").equals(Names.FIELD_MANAGER);
  }

  public static List<String> finalizers(JsonObject object) {
    return Json.strings(object, "metadata", "finalizers");
  }

  public static boolean isTerminating(JsonObject object) {
    return !Json.string(object, "metadata", "deletionTimestamp").isEmpty();
  }

  /** Whether the StatefulSet controller has finished a pass over this generation. */
  public static boolean isObserved(JsonObject statefulSet) {
    return Json.number(statefulSet, "status", "observedGeneration")
        >= Json.number(statefulSet, "metadata", "generation");
  }

  /** When the server created the object. One that is not applied yet is the youngest of all. */
  public static Instant created(JsonObject object) {
    String time = Json.string(object, "metadata", "creationTimestamp");
    return time.isEmpty() ? Instant.MAX : Instant.parse(time);
  }

  public static boolean isAnnotatedTrue(JsonObject object, String annotation) {
    return Json.isTrue(object, "metadata", "annotations", annotation);
  }

  /** The owner reference that is marked as the controller, or an empty object. */
  public static JsonObject controller(JsonObject object) {
    return Json.objects(object, "metadata", "ownerReferences").stream()
        .filter(owner -> Json.isTrue(owner, "controller"))
        .findFirst()
        .orElseGet(JsonObject::new);
  }

  public static boolean isOwnedBy(JsonObject object, String uid) {
    return ownerUids(object).contains(uid);
  }

  static List<String> ownerUids(JsonObject object) {
    return Json.objects(object, "metadata", "ownerReferences").stream()
        .map(owner -> Json.string(owner, "uid"))
        .collect(toImmutableList());
  }

  public static int replicas(JsonObject statefulSet) {
    return (int) Json.number(statefulSet, "spec", "replicas");
  }

  /** Whether a StatefulSet owns its claims, so that they are deleted with it. */
  public static boolean deletesClaims(JsonObject statefulSet) {
    return Json.string(statefulSet, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted")
        .equals("Delete");
  }
}
