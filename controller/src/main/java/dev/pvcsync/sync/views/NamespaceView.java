package dev.pvcsync.sync.views;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.Consent;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.cache.View;
import dev.pvcsync.objects.RawObjects;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A namespace. One with no UID has not been read yet. */
public record NamespaceView(
    Meta meta, Map<String, String> labels, boolean enabled, boolean disabled, List<String> allowed)
    implements View {

  public static NamespaceView of(JsonObject json) {
    return new NamespaceView(
        Meta.of(json),
        Map.copyOf(Json.stringMap(json, "metadata", "labels")),
        Json.isTrue(json, "metadata", "labels", Names.ENABLED),
        RawObjects.isAnnotatedTrue(json, Names.DISABLED),
        Consent.wordsOn(json));
  }

  /**
   * What stands in for a namespace until it has been read. It is paused, as the real one may be.
   */
  public static JsonObject unread(String name) {
    return Json.of(
        "metadata", Json.of("name", name, "annotations", Json.of(Names.DISABLED, "true")));
  }

  /** Why nothing in it may be changed, if nothing may. */
  public Optional<String> pause() {
    return disabled
        ? Optional.of(
            "Namespace %s %s the annotation %s."
                .formatted(
                    meta.name(),
                    isUnread() ? "has not been read yet, and may have" : "has",
                    Names.DISABLED))
        : Optional.empty();
  }

  public boolean isUnread() {
    return meta.uid().isEmpty();
  }
}
