package dev.pvcsync.tools;

import com.google.common.collect.Sets;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.objects.ManagedFields;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** What we know of {@code kubectl apply}, and of the copy of the manifest that it leaves. */
public final class KubectlApply {
  public static final String CLIENT_SIDE_MANAGER = "kubectl-client-side-apply";

  private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

  private KubectlApply() {}

  /**
   * Gives a live object a manifest's labels or annotations, as an apply would: it takes away those
   * that an earlier one set.
   */
  public static void applyKeys(String field, JsonObject manifest, JsonObject live) {
    Set<String> earlier = new HashSet<>();
    lastManifest(live)
        .ifPresent(last -> earlier.addAll(Json.object(last, "metadata", field).keySet()));
    JsonObject keys = Json.ensure(live, "metadata", field);
    for (JsonObject entry : ManagedFields.of(live)) {
      JsonObject owned = Json.object(entry, "fieldsV1", "f:metadata", "f:" + field);
      earlier.addAll(
          Sets.filter(
              keys.keySet(),
              key -> ManagedFields.appliesTemplates(entry) && owned.has("f:" + key)));
    }
    earlier.remove(Names.REQUESTED_TEMPLATES);
    keys.keySet().removeAll(earlier);
    Json.object(manifest, "metadata", field).asMap().forEach(keys::add);
  }

  /**
   * Whether a manifest says nothing but what a live object has, beside the API server's defaults.
   */
  public static boolean isPartOf(JsonElement manifest, JsonElement live) {
    if (manifest instanceof JsonObject fields) {
      return fields.keySet().stream()
          .allMatch(field -> isPartOf(fields.get(field), Json.at(live, field)));
    }
    if (manifest instanceof JsonArray items
        && live instanceof JsonArray others
        && items.size() == others.size()) {
      return IntStream.range(0, items.size()).allMatch(i -> isPartOf(items.get(i), others.get(i)));
    }
    return manifest.isJsonNull()
        || manifest.equals(live)
        || (live.isJsonNull() && Set.of("\"\"", "[]").contains(manifest.toString()));
  }

  /** The manifest of the last client-side apply, if there was one. */
  public static Optional<JsonObject> lastManifest(JsonObject object) {
    return Json.tryParse(Json.string(object, "metadata", "annotations", LAST_APPLIED));
  }

  public static String manifestAdvice(String statefulSet) {
    return "StatefulSet %s came from kubectl apply: make the same edit in its manifest, or the next apply is refused."
        .formatted(statefulSet);
  }
}
