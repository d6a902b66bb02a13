package dev.pvcsync.model;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.View;

/** A namespace. */
public record NamespaceView(Meta meta, boolean disabled) implements View {
  public static final Filter ENABLED = Filter.labels(Names.ENABLED + "=true");

  public static NamespaceView of(JsonObject json) {
    return new NamespaceView(Meta.of(json), Manifests.isAnnotatedTrue(json, Names.DISABLED));
  }
}
