package dev.pvcsync.tools;

import com.google.common.collect.ImmutableMap;
import com.google.gson.JsonObject;
import dev.pvcsync.kube.Json;
import dev.pvcsync.objects.Key;
import dev.pvcsync.objects.ManagedFields;
import dev.pvcsync.objects.RawObjects;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Recognises, from a StatefulSet's metadata, the tools that apply its manifest. */
public final class DeploymentTools {

  private static final Map<String, String> TOOL_BY_KEY =
      ImmutableMap.of(
          Helm.RELEASE, "Helm",
          ArgoCd.TRACKING_ID, "Argo CD",
          Flux.KUSTOMIZATION, "Flux");
  private static final Map<String, String> TOOL_BY_MANAGER =
      ImmutableMap.of(
          "helm",
          "Helm",
          ArgoCd.MANAGER,
          "Argo CD",
          ArgoCd.FORMER_MANAGER,
          "Argo CD",
          "kustomize-controller",
          "Flux",
          Flux.HELM_CONTROLLER,
          "Flux",
          "HashiCorp",
          "Terraform",
          "pulumi-kubernetes",
          "Pulumi",
          "pulumi-resource-kubernetes",
          "Pulumi");

  private DeploymentTools() {}

  /** Who keeps applying the templates, and would fail once they differ, with the sign of it. */
  public static Optional<String> templateManager(JsonObject statefulSet) {
    JsonObject metadata = Json.object(statefulSet, "metadata");
    JsonObject owner = RawObjects.controller(statefulSet);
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
    for (JsonObject entry : ManagedFields.of(statefulSet)) {
      String manager = Json.string(entry, "manager");
      if (TOOL_BY_MANAGER.containsKey(manager)) {
        signs.add("%s (field manager %s)".formatted(TOOL_BY_MANAGER.get(manager), manager));
      } else if (ManagedFields.appliesTemplates(entry) && !manager.equals("kubectl")) {
        // Whoever applies with kubectl is a person, who is told to edit the manifest.
        signs.add("a server-side applier (field manager %s)".formatted(Json.quote(manager)));
      }
    }
    return signs.stream().findFirst();
  }

  /** Those keys of a claim that a tool will apply again, each with that tool's field manager. */
  public static Map<Key, String> declaredKeys(JsonObject claim, Set<Key> keys) {
    ImmutableMap.Builder<Key, String> declared = ImmutableMap.builder();
    for (JsonObject entry : ManagedFields.of(claim)) {
      if (deploys(entry, claim)) {
        keys.stream()
            .filter(key -> ManagedFields.manages(entry, key))
            .forEach(key -> declared.put(key, Json.string(entry, "manager")));
      }
    }
    return declared.buildKeepingLast();
  }

  /** The field manager of a tool that applies a claim's spec, or "". */
  public static String claimManager(JsonObject claim) {
    return ManagedFields.of(claim).stream()
        .filter(
            entry ->
                Json.object(entry, "fieldsV1", "f:spec").has("f:accessModes")
                    && deploys(entry, claim))
        .map(entry -> Json.string(entry, "manager"))
        .findFirst()
        .orElse("");
  }

  /** Helm's library goes by the name of any program, so whoever made a release's claim counts. */
  private static boolean deploys(JsonObject entry, JsonObject claim) {
    String manager = Json.string(entry, "manager");
    return Json.string(entry, "operation").equals("Apply")
        || TOOL_BY_MANAGER.containsKey(manager)
        || manager.equals(KubectlApply.CLIENT_SIDE_MANAGER)
        || (!Helm.release(claim).isEmpty()
            && Json.object(entry, "fieldsV1", "f:spec").has("f:accessModes"));
  }

  /**
   * Whether an update is the PUT of an object that was built anew. A patch keeps the status, and so
   * does a client that writes back what it has read.
   */
  public static boolean isBuiltAnew(JsonObject before, JsonObject after) {
    return !Json.string(before, "status", "updateRevision").isEmpty()
        && Json.string(after, "status", "updateRevision").isEmpty();
  }

  /**
   * Whether a field of the spec came with the selector, and so goes if a manifest leaves it out.
   */
  public static boolean isSetByManifest(JsonObject statefulSet, String field) {
    return ManagedFields.of(statefulSet).stream()
        .filter(ManagedFields::ownsFixedFields)
        .anyMatch(entry -> Json.object(entry, "fieldsV1", "f:spec").has("f:" + field));
  }
}
