package dev.pvcsync.model;

import com.google.common.collect.ImmutableMap;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Recognises, from a StatefulSet's metadata, the tools that apply its manifest. */
public final class Appliers {
  private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
  private static final Map<String, String> TOOL_BY_KEY =
      ImmutableMap.of(
          "meta.helm.sh/release-name",
          "Helm",
          "argocd.argoproj.io/tracking-id",
          "Argo CD",
          "kustomize.toolkit.fluxcd.io/name",
          "Flux");
  private static final Map<String, String> TOOL_BY_MANAGER =
      ImmutableMap.of(
          "helm",
          "Helm",
          "argocd-controller",
          "Argo CD",
          "argocd-application-controller",
          "Argo CD",
          "kustomize-controller",
          "Flux",
          "helm-controller",
          "Flux");

  private Appliers() {}

  /** Who keeps applying the templates, and would fail once they differ, with the sign of it. */
  static Optional<String> keeper(JsonObject statefulSet) {
    JsonObject metadata = Json.object(statefulSet, "metadata");
    JsonObject owner = Manifests.controller(statefulSet);
    List<String> signs = new ArrayList<>();
    if (!owner.isEmpty()) {
      signs.add(
          "%s %s (its controller)"
              .formatted(Json.string(owner, "kind"), Json.string(owner, "name")));
    }
    TOOL_BY_KEY.forEach(
        (key, tool) -> {
          if (Json.object(metadata, "annotations").has(key)
              || Json.object(metadata, "labels").has(key)) {
            signs.add("%s (%s)".formatted(tool, key));
          }
        });
    if (Json.string(metadata, "labels", "app.kubernetes.io/managed-by").equals("Helm")) {
      signs.add("Helm (app.kubernetes.io/managed-by)");
    }
    Manifests.managers(statefulSet).stream()
        .map(entry -> Json.string(entry, "manager"))
        .filter(TOOL_BY_MANAGER::containsKey)
        .forEach(
            manager ->
                signs.add(
                    "%s (field manager %s)".formatted(TOOL_BY_MANAGER.get(manager), manager)));
    return signs.stream().findFirst();
  }

  /** Whether a PVCSync has changed the templates since {@code kubectl apply} last set them. */
  public static boolean isManifestOutdated(JsonObject statefulSet) {
    JsonObject annotations = Json.object(statefulSet, "metadata", "annotations");
    if (!annotations.has(Names.MANAGED_KEYS)) {
      return false;
    }
    // A server-side apply leaves no copy of the manifest, only its time.
    Optional<JsonObject> serverSide =
        Manifests.managers(statefulSet).stream()
            .filter(
                entry -> Json.string(entry, "manager").equals("kubectl") && appliesTemplates(entry))
            .findFirst();
    if (serverSide.isPresent()) {
      return Json.string(serverSide.get(), "time")
              .compareTo(Json.string(statefulSet, "metadata", "creationTimestamp"))
          <= 0;
    }
    return lastApplied(statefulSet)
        .filter(applied -> !applied.equals(Template.allIn(statefulSet)))
        .isPresent();
  }

  /** The templates of the last client-side {@code kubectl apply}, if there was one. */
  public static Optional<Map<String, Template>> lastApplied(JsonObject statefulSet) {
    return lastAppliedManifest(statefulSet)
        .map(Template::allIn)
        .filter(templates -> !templates.isEmpty());
  }

  public static Optional<JsonObject> lastAppliedManifest(JsonObject object) {
    return Json.tryParse(Json.string(object, "metadata", "annotations", LAST_APPLIED));
  }

  /** The field manager that wrote the templates, or "unknown". */
  public static String writerOfTemplates(JsonObject statefulSet) {
    return Manifests.managers(statefulSet).stream()
        .filter(entry -> Json.object(entry, "fieldsV1", "f:spec").has("f:volumeClaimTemplates"))
        .map(entry -> Json.string(entry, "manager"))
        .findFirst()
        .orElse("unknown");
  }

  /** Whether an entry of {@code managedFields} is a server-side apply that has the templates. */
  public static boolean appliesTemplates(JsonObject manager) {
    return Json.string(manager, "operation").equals("Apply")
        && Json.object(manager, "fieldsV1", "f:spec").has("f:volumeClaimTemplates");
  }

  public static String manifestAdvice(String statefulSet) {
    return "StatefulSet %s came from kubectl apply: make the same edit in its manifest, or the next apply is refused."
        .formatted(statefulSet);
  }
}
