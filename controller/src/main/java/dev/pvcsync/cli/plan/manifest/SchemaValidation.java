package dev.pvcsync.cli.plan.manifest;

import com.google.common.base.Ascii;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.pvcsync.api.ClusterPvcSync;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcMove;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.ReplicaMove;
import dev.pvcsync.api.StatefulSetRecreation;
import dev.pvcsync.kube.BundledYaml;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.Size;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Checks a document as the API server would, since {@code plan} must work before the CRDs are
 * installed. The schema is the CRD's own, and so are the places and messages of its rules.
 */
final class SchemaValidation {
  static final JsonObject PVC_SYNC = BundledYaml.schemaOf(Resource.PVC_SYNCS);
  static final JsonObject CLUSTER_PVC_SYNC = BundledYaml.schemaOf(Resource.CLUSTER_PVC_SYNCS);
  static final JsonObject PVC_MOVE = BundledYaml.schemaOf(Resource.PVC_MOVES);
  private static final JsonObject PARTS = BundledYaml.load("file-schemas.yaml");

  private final YamlDocument document;

  private SchemaValidation(YamlDocument document) {
    this.document = document;
  }

  /**
   * What a document is meant to be, even if it is misspelt, or empty if {@code plan} passes over
   * it. A missing kind or apiVersion rules nothing out, since a merge key may yet supply it.
   */
  static Optional<Resource> intendedKind(String kind, String apiVersion) {
    if (kind.equals(Resource.STATEFUL_SETS.kind())) {
      // Other groups have a kind named StatefulSet too.
      return Optional.of(Resource.STATEFUL_SETS)
          .filter(apps -> apiVersion.isEmpty() || apiVersion.equals(apps.apiVersion()));
    }
    if (kind.equals(Resource.DRUIDS.kind())) {
      return Optional.of(Resource.DRUIDS);
    }
    if (Ascii.equalsIgnoreCase(kind, ClusterPvcSync.KIND)) {
      return Optional.of(Resource.CLUSTER_PVC_SYNCS);
    }
    if (Ascii.equalsIgnoreCase(kind, PvcMove.KIND)) {
      return Optional.of(Resource.PVC_MOVES);
    }
    return kind.isEmpty()
            || Ascii.equalsIgnoreCase(kind, PvcSync.KIND)
            || (apiVersion.startsWith(Names.GROUP)
                && !List.of(StatefulSetRecreation.KIND, ReplicaMove.KIND).contains(kind))
        ? Optional.of(Resource.PVC_SYNCS)
        : Optional.empty();
  }

  /**
   * The document if {@code plan} reads its kind, and otherwise empty. Throws if it is not valid.
   */
  static Optional<YamlDocument> check(YamlDocument document) {
    JsonObject json = document.json();
    Optional<Resource> intended =
        intendedKind(Json.string(json, "kind"), Json.string(json, "apiVersion"));
    intended.ifPresent(resource -> new SchemaValidation(document).resource(json, resource));
    return intended.map(unused -> document);
  }

  private void resource(JsonObject json, Resource resource) {
    String kind = Json.string(json, "kind");
    require(
        kind.equals(resource.kind())
            && Json.string(json, "apiVersion").equals(resource.apiVersion()),
        json,
        kind.isEmpty()
            ? "this is not a Kubernetes object. Each document needs apiVersion and kind."
            : "expected apiVersion %s and kind %s. Correct the spelling."
                .formatted(resource.apiVersion(), resource.kind()));
    check("metadata", Json.object(json, "metadata"), Json.object(PARTS, "metadata"));
    if (resource.equals(Resource.STATEFUL_SETS)) {
      statefulSet(json);
    } else if (resource.equals(Resource.DRUIDS)) {
      druid(json);
    } else {
      json.remove("status");
      check(
          "",
          json,
          resource.equals(Resource.PVC_SYNCS)
              ? PVC_SYNC
              : resource.equals(Resource.PVC_MOVES) ? PVC_MOVE : CLUSTER_PVC_SYNC);
    }
  }

  private void statefulSet(JsonObject json) {
    require(
        Json.at(json, "spec", "template").isJsonObject(),
        json,
        "spec.template is missing, so this is no whole StatefulSet. If it is a patch, render it"
            + " first.");
    claimTemplates("spec", Json.object(json, "spec"));
    for (JsonObject template : Json.objects(json, "spec", "volumeClaimTemplates")) {
      JsonElement storage = Json.at(template, "spec", "resources", "requests", "storage");
      require(
          Size.of(Json.string(storage)).isUsable(),
          storage.isJsonNull() ? template : storage,
          "spec.resources.requests.storage of this template is no size. Write one such as 20Gi.");
    }
  }

  /** Checks only a Druid resource's claim templates, and leaves the rest to the operator's CRD. */
  private void druid(JsonObject json) {
    claimTemplates("spec", Json.object(json, "spec"));
    Json.object(json, "spec", "nodes")
        .asMap()
        .forEach((key, node) -> claimTemplates("spec.nodes." + key, node));
  }

  private void claimTemplates(String path, JsonElement holder) {
    JsonElement templates = Json.at(holder, "volumeClaimTemplates");
    if (!templates.isJsonNull()) {
      check(path + ".volumeClaimTemplates", templates, Json.object(PARTS, "claimTemplates"));
    }
  }

  private void check(String path, JsonElement value, JsonObject schema) {
    switch (Json.string(schema, "type")) {
      case "object" -> object(path, value, schema);
      case "array" -> array(path, value, schema);
      case "string" -> string(path, value, schema);
      case "boolean" ->
          require(
              value instanceof JsonPrimitive primitive && primitive.isBoolean(),
              value,
              path + " must be true or false, without quotes.");
      default -> {}
    }
    for (JsonObject rule : Json.objects(schema, "x-kubernetes-validations")) {
      require(
          CelRules.of(Json.string(rule, "rule")).test(value),
          value,
          path + ": " + Json.string(rule, "message") + ".");
    }
  }

  private void object(String path, JsonElement value, JsonObject schema) {
    require(value.isJsonObject(), value, path + " must be a mapping of keys to values.");
    Map<String, JsonElement> fields = value.getAsJsonObject().asMap();
    JsonObject known = Json.object(schema, "properties");
    JsonObject anyKey = Json.object(schema, "additionalProperties");
    fields.forEach(
        (name, field) -> {
          String inner =
              path.isEmpty()
                  ? name
                  : path + (anyKey.isEmpty() ? "." + name : "[" + Json.quote(name) + "]");
          require(
              known.isEmpty() || known.has(name),
              field,
              "unknown field %s. The fields there are: %s."
                  .formatted(Json.quote(inner), String.join(", ", known.keySet())));
          // The API server drops a null. Of a key that was meant to be
          // set, that would be a silent loss.
          if (!field.isJsonNull() || Json.string(anyKey, "type").equals("string")) {
            check(inner, field, known.has(name) ? Json.object(known, name) : anyKey);
          }
        });
    fields.values().removeIf(JsonElement::isJsonNull);
    Json.strings(schema, "required")
        .forEach(
            name ->
                require(
                    fields.containsKey(name),
                    value,
                    "%s is missing. Add it.".formatted(path.isEmpty() ? name : path + "." + name)));
    bounds(path, value, fields.size(), schema, "Properties");
  }

  private void array(String path, JsonElement value, JsonObject schema) {
    require(value.isJsonArray(), value, path + " must be a list, such as [a, b].");
    List<JsonElement> items = value.getAsJsonArray().asList();
    bounds(path, value, items.size(), schema, "Items");
    Set<JsonElement> seen = new HashSet<>();
    for (int i = 0; i < items.size(); i++) {
      check(path + "[" + i + "]", items.get(i), Json.object(schema, "items"));
      require(
          seen.add(items.get(i)) || !Json.string(schema, "x-kubernetes-list-type").equals("set"),
          items.get(i),
          path + " lists this twice. Remove one.");
    }
  }

  private void string(String path, JsonElement value, JsonObject schema) {
    if (!(value instanceof JsonPrimitive primitive && primitive.isString())) {
      throw document.error(
          value,
          path
              + " must be text, but "
              + (value.isJsonNull()
                  ? "has no value. For empty text write \"\"."
                  : "is read as a boolean, number or collection. Put it in quotes."));
    }
    String text = value.getAsString();
    bounds(path, value, text.codePointCount(0, text.length()), schema, "Length");
    List<String> choices = Json.strings(schema, "enum");
    require(
        choices.isEmpty() || choices.contains(text),
        value,
        "%s must be one of %s.".formatted(path, String.join(", ", choices)));
    require(
        !schema.has("pattern") || text.matches(Json.string(schema, "pattern")),
        value,
        "%s is not well-formed. It must match %s".formatted(path, Json.string(schema, "pattern")));
  }

  private void bounds(String path, JsonElement value, int size, JsonObject schema, String measure) {
    require(size >= Json.number(schema, "min" + measure), value, path + " must not be empty.");
    require(
        !schema.has("max" + measure) || size <= Json.number(schema, "max" + measure),
        value,
        "%s has a length of %d, and the limit is %d."
            .formatted(path, size, Json.number(schema, "max" + measure)));
  }

  private void require(boolean holds, JsonElement at, String otherwise) {
    if (!holds) {
      throw document.error(at, otherwise);
    }
  }
}
