package dev.pvcsync.engine;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.model.Manifests;
import dev.pvcsync.model.SavedStatefulSet;
import dev.pvcsync.protocol.Observation;
import dev.pvcsync.report.MissingRights;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Gives a new StatefulSet the owners of the old one, though they may have been deleted while it was
 * absent. That may have been an orphan delete, and an owner that is gone would get the pods deleted
 * after all. Owners can be of any kind, and pvc-sync may read few.
 *
 * <p>So the garbage collector is asked. Beside its owners the StatefulSet is given an anchor, its
 * namespace, with which the collector only strips the owners that are gone. It is also given a
 * probe, an owner that never existed: once that has been stripped, all have been looked for.
 */
final class Owners {
  /** No namespace can have this name. */
  private static final String PROBE = "probe." + Names.GROUP;

  private final ApiServer api;
  private final MissingRights missing;

  Owners(ApiServer api, MissingRights missing) {
    this.api = api;
    this.missing = missing;
  }

  /** The body of a create, with owners that cannot get it deleted. */
  JsonObject secured(JsonObject body) {
    List<JsonObject> owners = Json.objects(body, "metadata", "ownerReferences");
    if (owners.isEmpty()) {
      return body;
    }
    String namespace = Meta.of(body).namespace();
    JsonObject pruned =
        withOwners(body, owners.stream().filter(owner -> !isLeavingDruid(owner, namespace)));
    return uidOf(namespace).map(uid -> anchored(pruned, uid)).orElse(pruned);
  }

  /** The same body with the anchor and the probe, if it has owners and no anchor of its own. */
  static JsonObject anchored(JsonObject body, String namespaceUid) {
    List<JsonObject> owners = Json.objects(body, "metadata", "ownerReferences");
    return owners.isEmpty() || owners.stream().anyMatch(Owners::isNamespace)
        ? body
        : withOwners(
            body,
            Stream.concat(
                owners.stream(),
                Stream.of(
                    namespaceReference(Meta.of(body).namespace(), namespaceUid),
                    namespaceReference(PROBE, UUID.randomUUID().toString()))));
  }

  private static JsonObject withOwners(JsonObject body, Stream<JsonObject> owners) {
    JsonObject copy = body.deepCopy();
    Json.object(copy, "metadata").add("ownerReferences", Json.tree(owners.toList()));
    return copy;
  }

  /** The same body, for whoever may not hold up the deletion of its owners. */
  static JsonObject unblocking(JsonObject body) {
    JsonObject copy = body.deepCopy();
    Json.objects(copy, "metadata", "ownerReferences")
        .forEach(owner -> owner.remove("blockOwnerDeletion"));
    return copy;
  }

  static Observation.Owners standing(LiveStatefulSet live, SavedStatefulSet saved) {
    if (live.owners().stream().anyMatch(owner -> Json.string(owner, "name").equals(PROBE))) {
      return Observation.Owners.UNCHECKED;
    }
    return withoutAnchor(live, saved).equals(live.owners())
        ? Observation.Owners.SETTLED
        : Observation.Owners.CHECKED;
  }

  static List<JsonObject> withoutAnchor(LiveStatefulSet live, SavedStatefulSet saved) {
    return live.owners().stream()
        .filter(owner -> !isNamespace(owner) || saved.owners().contains(owner))
        .toList();
  }

  /** The collector counts an owner as present while it is orphaning its other dependents. */
  private boolean isLeavingDruid(JsonObject owner, String namespace) {
    try {
      return Json.string(owner, "kind").equals(Resource.DRUIDS.kind())
          && api.find(Resource.DRUIDS, namespace, Json.string(owner, "name"))
              .filter(druid -> Meta.of(druid).uid().equals(Json.string(owner, "uid")))
              .filter(druid -> !Manifests.finalizers(druid).contains("orphan"))
              .isEmpty();
    } catch (ApiFailure e) {
      if (!e.isForbidden()) {
        throw e;
      }
      return false;
    }
  }

  /** An install may list all namespaces, or get those that it is confined to. */
  private Optional<String> uidOf(String namespace) {
    List<JsonObject> found = new ArrayList<>();
    if (!ApiFailure.permitted(
            () -> api.listMetadata(Resource.NAMESPACES, "", Filter.name(namespace), found::add))
        && !ApiFailure.permitted(
            () -> api.find(Resource.NAMESPACES, "", namespace).ifPresent(found::add))) {
      missing.note(
          "get namespaces", "keep a StatefulSet whose owner is deleted while it is absent");
    }
    return found.stream().findFirst().map(object -> Meta.of(object).uid());
  }

  private static boolean isNamespace(JsonObject owner) {
    return Json.string(owner, "apiVersion").equals(Resource.NAMESPACES.apiVersion())
        && Json.string(owner, "kind").equals(Resource.NAMESPACES.kind());
  }

  private static JsonObject namespaceReference(String name, String uid) {
    return Json.of(
        "apiVersion",
        Resource.NAMESPACES.apiVersion(),
        "kind",
        Resource.NAMESPACES.kind(),
        "name",
        name,
        "uid",
        uid);
  }
}
