package dev.pvcsync.model;

import com.google.gson.JsonObject;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.View;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A ResourceQuota's limits on requested storage, by the name of the resource. */
public record QuotaView(Meta meta, Map<String, Limit> limits) implements View {
  /** The tag of every quota. */
  public static final String ANY = "any";

  private static final String ALL_CLASSES = "requests.storage";
  private static final int MOST_LIMITS = 64;

  /** How much may be requested, and how much is. */
  public record Limit(Size hard, Size used) {}

  public static QuotaView of(JsonObject json) {
    JsonObject spec = Json.object(json, "spec");
    Map<String, Limit> limits = new TreeMap<>();
    // A quota with scopes counts only some claims. The API server still applies it to each write.
    if (!spec.has("scopes") && !spec.has("scopeSelector")) {
      Json.object(spec, "hard").keySet().stream()
          .filter(resource -> resource.endsWith(ALL_CLASSES))
          .limit(MOST_LIMITS)
          .forEach(
              resource ->
                  limits.put(
                      resource,
                      new Limit(
                          Size.of(Json.string(spec, "hard", resource)),
                          Size.of(Json.string(json, "status", "used", resource)))));
    }
    return new QuotaView(Meta.of(json), limits);
  }

  /** The resources that a claim of a storage class counts against. */
  public static List<String> resourcesOf(String storageClass) {
    return List.of(ALL_CLASSES, storageClass + ".storageclass.storage.k8s.io/" + ALL_CLASSES);
  }

  @Override
  public List<String> tags() {
    return List.of(ANY);
  }
}
