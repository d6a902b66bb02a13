package dev.pvcsync.model;

import com.google.gson.JsonObject;
import dev.pvcsync.kube.Json;
import java.util.List;

/** What outlives a recreation of a StatefulSet; see {@link Manifests#portable}. */
public record SavedStatefulSet(JsonObject json) {
  public List<JsonObject> owners() {
    return Json.objects(json, "metadata", "ownerReferences");
  }

  public List<JsonObject> managers() {
    return Manifests.managers(json);
  }
}
