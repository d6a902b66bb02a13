package dev.pvcsync.change;

import com.google.common.base.Suppliers;
import com.google.common.collect.Range;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.objects.RawObjects;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One version of a StatefulSet, whole, as the API server returned it. */
public final class LiveStatefulSet {
  private final JsonObject json;
  private final Supplier<StatefulSetView> view;
  private final Supplier<SavedStatefulSet> saved;

  /** The JSON must not be changed afterwards. */
  public LiveStatefulSet(JsonObject json) {
    this.json = json;
    this.view = Suppliers.memoize(() -> StatefulSetView.of(json));
    this.saved = Suppliers.memoize(() -> SavedStatefulSet.of(json));
  }

  public JsonObject json() {
    return json;
  }

  public Meta meta() {
    return Meta.of(json);
  }

  public StatefulSetView view() {
    return view.get();
  }

  public long generation() {
    return Json.number(json, "metadata", "generation");
  }

  public long observedGeneration() {
    return Json.number(json, "status", "observedGeneration");
  }

  public int replicas() {
    return RawObjects.replicas(json);
  }

  /** The ordinals that are to have a pod, if there are that many. */
  public Range<Long> ordinals(int replicas) {
    return RawObjects.ordinals(json, replicas);
  }

  public boolean isTerminating() {
    return RawObjects.isTerminating(json);
  }

  public List<String> finalizers() {
    return RawObjects.finalizers(json);
  }

  public boolean isHeld() {
    return finalizers().contains(Names.HOLD);
  }

  /** Whether it owns its claims, so that they are deleted with it. */
  public boolean ownsClaims() {
    return RawObjects.deletesClaims(json);
  }

  /** An annotation, or "". */
  public String annotation(String key) {
    return Json.string(json, "metadata", "annotations", key);
  }

  public List<JsonObject> owners() {
    return Json.objects(json, "metadata", "ownerReferences");
  }

  /** Whether admission let the hold through, and took the update as no occasion to change more. */
  public boolean isCleanHoldOf(LiveStatefulSet before) {
    return isHeld() && hasSpecOf(before);
  }

  public boolean hasSpecOf(LiveStatefulSet other) {
    return Json.at(json, "spec").equals(Json.at(other.json, "spec"));
  }

  /** Whether planning and the gate would judge this version as they judged another. */
  public boolean isAlike(LiveStatefulSet other) {
    JsonObject copy = json.deepCopy();
    Json.object(copy, "metadata").addProperty("resourceVersion", other.meta().resourceVersion());
    return hasSpecOf(other) && StatefulSetView.of(copy).equals(other.view());
  }

  /** What an update can write of it, by JSON pointer. */
  public Map<String, JsonElement> editableParts() {
    return Map.of(
        "/spec", Json.object(json, "spec"),
        "/metadata/labels", Json.object(json, "metadata", "labels"),
        "/metadata/annotations", Json.object(json, "metadata", "annotations"));
  }

  public SavedStatefulSet save() {
    return saved.get();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LiveStatefulSet that && json.equals(that.json);
  }

  @Override
  public int hashCode() {
    return json.hashCode();
  }
}
