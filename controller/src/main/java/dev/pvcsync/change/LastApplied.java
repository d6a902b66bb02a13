package dev.pvcsync.change;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.objects.ManagedFields;
import dev.pvcsync.tools.KubectlApply;
import java.util.Map;
import java.util.Optional;

/** Compares the fixed fields of a StatefulSet with what {@code kubectl apply} last asked for. */
public final class LastApplied {
  private LastApplied() {}

  /** Whether a PVCSync has changed the templates since {@code kubectl apply} last set them. */
  public static boolean isManifestOutdated(JsonObject statefulSet) {
    JsonObject annotations = Json.object(statefulSet, "metadata", "annotations");
    if (!annotations.has(Names.MANAGED_KEYS)) {
      return false;
    }
    // A server-side apply leaves no copy of the manifest, only its time.
    for (JsonObject entry : ManagedFields.of(statefulSet)) {
      if (Json.string(entry, "manager").equals("kubectl")
          && ManagedFields.appliesTemplates(entry)) {
        String created = Json.string(statefulSet, "metadata", "creationTimestamp");
        return Json.string(entry, "time").compareTo(created) <= 0;
      }
    }
    return templates(statefulSet)
        .filter(applied -> !applied.equals(Template.allIn(statefulSet)))
        .isPresent();
  }

  /**
   * Whether an update is a client-side {@code kubectl apply}. If its manifest is the same as the
   * last, only its field manager shows that.
   */
  public static boolean isClientSideApply(JsonObject before, JsonObject after, String manager) {
    Optional<JsonObject> manifest = KubectlApply.lastManifest(after);
    return (manager.equals(KubectlApply.CLIENT_SIDE_MANAGER)
            || !manifest.equals(KubectlApply.lastManifest(before)))
        && manifest.map(Template::allIn).equals(Optional.of(Template.allIn(after)));
  }

  /**
   * Whether a client-side apply leaves a StatefulSet without fixed values that its manifest has.
   */
  public static boolean isLacking(JsonObject before, JsonObject after, String manager) {
    JsonObject spec =
        Json.object(KubectlApply.lastManifest(after).orElseGet(JsonObject::new), "spec");
    return isClientSideApply(before, after, manager)
        && Field.in(Field.Place.STATEFUL_SET).stream()
            .filter(field -> !field.isPostponed())
            .anyMatch(
                field ->
                    !KubectlApply.isPartOf(
                        Json.at(spec, field.toString()), Json.at(after, "spec", field.toString())));
  }

  /** The templates of the last client-side {@code kubectl apply}, if there was one. */
  private static Optional<Map<String, Template>> templates(JsonObject statefulSet) {
    return KubectlApply.lastManifest(statefulSet)
        .map(Template::allIn)
        .filter(templates -> !templates.isEmpty());
  }
}
