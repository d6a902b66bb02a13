package dev.pvcsync.change;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.ManagedFields;
import dev.pvcsync.tools.OwnManagers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** What outlives a recreation: all but the status, the server's own metadata, and the hold. */
public record SavedStatefulSet(JsonObject json) {
  private static final Set<String> OF_ONE_INCARNATION =
      Sets.union(
          Set.of("uid", "resourceVersion", "generation", "generateName", "selfLink", "finalizers"),
          Set.of("creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"));

  public static SavedStatefulSet of(JsonObject live) {
    JsonObject copy = live.deepCopy();
    copy.remove("status");
    JsonObject metadata = Json.ensure(copy, "metadata");
    metadata.keySet().removeAll(OF_ONE_INCARNATION);
    JsonObject annotations = Json.object(metadata, "annotations");
    if (annotations.keySet().removeAll(Set.of(Names.BARRIER, Names.WITHDRAWN))
        && annotations.isEmpty()) {
      metadata.remove("annotations");
    }
    List<JsonObject> managers = new ArrayList<>(ManagedFields.of(copy));
    managers.removeIf(
        entry -> OwnManagers.isOurs(entry) || Json.string(entry, "subresource").equals("status"));
    metadata.add("managedFields", Json.tree(managers));
    return new SavedStatefulSet(copy);
  }

  public List<JsonObject> owners() {
    return Json.objects(json, "metadata", "ownerReferences");
  }

  public List<JsonObject> managers() {
    return ManagedFields.of(json);
  }

  /**
   * Its field managers, for the StatefulSet that takes its place. An applier must not go on owning
   * a request that is fulfilled: on dropping its last annotation, it would take all unowned ones
   * along.
   */
  public List<JsonObject> managersFor(JsonObject successor) {
    List<JsonObject> managers = ManagedFields.of(json.deepCopy());
    List<String> request = List.of("f:metadata", "f:annotations", "f:" + Names.REQUESTED_TEMPLATES);
    if (!Json.object(successor, "metadata", "annotations").has(Names.REQUESTED_TEMPLATES)) {
      managers.forEach(entry -> disown(Json.object(entry, "fieldsV1"), request));
    }
    return managers;
  }

  /** An empty node would stand for the whole field, so those that are emptied go too. */
  private static boolean disown(JsonObject fields, List<String> path) {
    String head = path.get(0);
    JsonObject inner = Json.object(fields, head);
    boolean gone =
        path.size() == 1 || (disown(inner, path.subList(1, path.size())) && inner.isEmpty());
    return gone && fields.remove(head) != null;
  }

  /** The body that creates it as it was. Only {@code identity} says where. */
  public JsonObject unchanged(Meta identity) {
    JsonObject body = of(json).json;
    body.addProperty("apiVersion", Resource.STATEFUL_SETS.apiVersion());
    body.addProperty("kind", Resource.STATEFUL_SETS.kind());
    JsonObject metadata = Json.ensure(body, "metadata");
    metadata.addProperty("namespace", identity.namespace());
    metadata.addProperty("name", identity.name());
    metadata.remove("managedFields");
    return body;
  }

  /** The body that creates it with the change that a source asked for. */
  public JsonObject changed(Meta identity, SourceId source, Change change) {
    JsonObject body = unchanged(identity);
    if (StatefulSetView.of(body).makesPodsWait()) {
      Json.ensure(body, "metadata", "labels").addProperty(Names.ROLLOUT, Reasons.SYNCING);
    }
    Map<String, Template> old = Template.allIn(body);
    // Every template of a name, so that none is left to contradict the one that counts.
    for (JsonObject template : Template.listIn(body)) {
      String name = Json.string(template, "metadata", "name");
      Template target = change.templates().get(name);
      if (target != null && !target.equals(old.get(name))) {
        target.writeTo(template);
      }
    }
    if (!Iterables.elementsEqual(old.keySet(), change.templates().keySet())) {
      writeList(body, change);
    }
    FieldValues saved = FieldValues.read(Field.Place.STATEFUL_SET, body);
    change.values().only(field -> StoredStandIns.isUnedited(saved, field)).writeTo(body);
    noteSpecs(body, old, source.owner());
    if (!change.managedKeys().isEmpty()) {
      Json.ensure(body, "metadata", "annotations")
          .addProperty(Names.MANAGED_KEYS, change.managedKeys());
    }
    if (RequestedChange.isFulfilled(StatefulSetView.of(body))) {
      Json.object(body, "metadata", "annotations").remove(Names.REQUESTED_TEMPLATES);
      Json.object(body, "metadata", "labels").remove(Names.PENDING);
    }
    return body;
  }

  /** Removes, adds and orders templates. */
  private static void writeList(JsonObject body, Change change) {
    List<String> names = List.copyOf(change.templates().keySet());
    Function<JsonObject, Integer> position =
        template -> names.indexOf(Json.string(template, "metadata", "name"));
    Set<String> gained = Sets.difference(change.added().keySet(), Template.allIn(body).keySet());
    Stream<JsonObject> all =
        Stream.concat(
            Template.listIn(body).stream(),
            gained.stream().map(name -> requireNonNull(change.added().get(name)).deepCopy()));
    Json.object(body, "spec")
        .add(
            "volumeClaimTemplates",
            Json.tree(
                all.filter(template -> position.apply(template) >= 0)
                    .sorted(Comparator.comparing(position))
                    .toList()));
    if (!gained.isEmpty()) {
      StandInVolumes.update(body, Set.of());
      Json.ensure(body, "metadata", "labels").addProperty(Names.VOLUMES_PENDING, "true");
    }
    String earlier =
        RequestNotes.in(Json.string(body, "metadata", "annotations", Names.REQUESTED_TEMPLATES))
            .earlierMounts();
    Json.object(body, "metadata", "labels").remove(Names.EARLIER_MOUNTS);
    if (!gained.isEmpty() && !earlier.isEmpty()) {
      Json.ensure(body, "metadata", "labels").addProperty(Names.EARLIER_MOUNTS, earlier);
    }
  }

  private static void noteSpecs(JsonObject body, Map<String, Template> old, String owner) {
    String earlier = Json.string(body, "metadata", "annotations", Names.MANAGED_SPEC);
    JsonObject noted = Json.tryParse(earlier).orElseGet(JsonObject::new);
    for (Map.Entry<String, Template> entry : Template.allIn(body).entrySet()) {
      Template live = old.getOrDefault(entry.getKey(), entry.getValue());
      Template changed = entry.getValue();
      if (!changed.storage().equals(live.storage())
          || !changed.attributesClass().equals(live.attributesClass())) {
        noted.add(
            entry.getKey(),
            ManagedSpec.parse(earlier, entry.getKey()).after(owner, live, changed).toJson());
        Json.ensure(body, "metadata", "annotations")
            .addProperty(Names.MANAGED_SPEC, noted.toString());
      }
    }
  }
}
