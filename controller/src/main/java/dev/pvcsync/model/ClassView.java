package dev.pvcsync.model;

import com.google.gson.JsonObject;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.View;

/** A StorageClass, or a VolumeAttributesClass, of which only the name matters. */
public record ClassView(Meta meta, boolean allowsExpansion) implements View {
  public static ClassView of(JsonObject json) {
    return new ClassView(Meta.of(json), Json.isTrue(json, "allowVolumeExpansion"));
  }
}
