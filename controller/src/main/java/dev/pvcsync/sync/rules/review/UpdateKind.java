package dev.pvcsync.sync.rules.review;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.LastApplied;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.Json;
import dev.pvcsync.objects.ManagedFields;
import dev.pvcsync.tools.DeploymentTools;
import dev.pvcsync.tools.Helm;
import java.util.List;
import java.util.stream.Stream;

/** How much an update says about the fields that it leaves as they are. */
public enum UpdateKind {
  /** Nothing: it changes some fields of the live object. */
  PARTIAL,
  /** It changes nothing of the live object, and so may be meant to undo an edit that waits. */
  EMPTY_PATCH,
  /**
   * It patches the live object towards a manifest. A key that is in neither this manifest nor the
   * last stays, even in the selector.
   */
  MANIFEST_PATCH,
  /** It has the selector exactly as a manifest does. */
  MANIFEST;

  /** The field manager of the dry run by which {@code plan} asks the webhook about a manifest. */
  public static final String PLAN_MANAGER = Names.FIELD_MANAGER + "-plan";

  public static UpdateKind of(JsonObject before, JsonObject after, String manager) {
    if (manager.equals(PLAN_MANAGER)
        || ManagedFields.isApply(before, after, manager)
        || DeploymentTools.isBuiltAnew(before, after)) {
      return MANIFEST;
    }
    if (LastApplied.isClientSideApply(before, after, manager)
        || Helm.isPatch(before, after, manager)) {
      return MANIFEST_PATCH;
    }
    // Some controllers write an object back unchanged in every pass. They must not fail for the
    // days that an edit may wait.
    boolean meant = manager.equals("kubectl-patch") || StatefulSetView.of(before).makesPodsWait();
    return meant && editable(before).equals(editable(after)) ? EMPTY_PATCH : PARTIAL;
  }

  private static List<JsonElement> editable(JsonObject statefulSet) {
    return Stream.concat(
            Stream.of(Json.at(statefulSet, "spec")),
            Stream.of("labels", "annotations", "finalizers", "ownerReferences")
                .map(field -> Json.at(statefulSet, "metadata", field)))
        .toList();
  }
}
