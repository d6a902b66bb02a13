package dev.pvcsync.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.Appliers;
import dev.pvcsync.model.Key;
import dev.pvcsync.model.Keys;
import dev.pvcsync.model.Manifests;
import dev.pvcsync.model.Size;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import dev.pvcsync.plan.KeyRules;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Answers one admission request, from the request alone. Where an update changes only the
 * annotations and labels of claim templates, it puts the live templates back and notes the wish for
 * the controller. Which StatefulSets have opted in is for the webhook configuration to say.
 */
final class Deferral {
  private static final Set<String> HELM = Set.of("helm", "helm-controller");

  private final Predicate<String> watched;

  Deferral(Predicate<String> watchedNamespaces) {
    this.watched = watchedNamespaces;
  }

  /** The {@code response} of an AdmissionReview, without its UID. */
  JsonObject review(JsonObject request) {
    JsonObject before = Json.object(request, "oldObject");
    JsonObject after = Json.object(request, "object");
    String manager = Json.string(request, "options", "fieldManager");
    if (!concerns(request, after)
        || manager.equals(Names.FIELD_MANAGER)
        || !withoutKeys(before).equals(withoutKeys(after))) {
      return allow();
    }
    StatefulSetView live = StatefulSetView.of(before);
    Map<String, Map<Key, String>> asked = keys(Template.allIn(after));
    if (!asked.equals(keys(live.templates()))) {
      if (optsOut(before, after)) {
        return allow();
      }
      return fault(live, asked)
          .map(Deferral::deny)
          .orElseGet(
              () ->
                  note(
                      before,
                      after,
                      Keys.formatByTemplate(asked),
                      "pvc-sync will change volumeClaimTemplates and claims once the StatefulSet is"
                          + " ready, with no pod restarted"));
    }
    if (live.request().isEmpty() || !isWholeManifest(before, after, manager)) {
      return allow();
    }
    // A held StatefulSet is about to get the earlier request, so going back is a request of its
    // own.
    return note(
        before,
        after,
        live.held() ? Keys.formatByTemplate(asked) : "",
        "pvc-sync dropped the pending change to volumeClaimTemplates, which this update takes"
            + " back");
  }

  private boolean concerns(JsonObject request, JsonObject statefulSet) {
    return Json.string(request, "operation").equals("UPDATE")
        && Json.string(request, "resource", "resource").equals(Resource.STATEFUL_SETS.plural())
        && Json.string(request, "subResource").isEmpty()
        && watched.test(Json.string(request, "namespace"))
        && !Manifests.isAnnotatedTrue(statefulSet, Names.DISABLED)
        && !Json.string(Manifests.controller(statefulSet), "kind").equals(Resource.DRUIDS.kind());
  }

  /** A selector also matches the old object, but nothing would act on this update's request. */
  private static boolean optsOut(JsonObject before, JsonObject after) {
    String was = Json.string(before, "metadata", "labels", Names.ENABLED);
    String is = Json.string(after, "metadata", "labels", Names.ENABLED);
    return is.equals("false") || (was.equals("true") && !is.equals("true"));
  }

  private static Optional<String> fault(StatefulSetView live, Map<String, Map<Key, String>> asked) {
    return asked.entrySet().stream()
        .flatMap(
            entry ->
                KeyRules.checkManifest(
                    entry.getKey(), live, new Template(entry.getValue(), Size.NONE, ""))
                    .map(fault -> "Template " + entry.getKey() + ": " + fault)
                    .stream())
        .findFirst();
  }

  /**
   * Whether the templates in this update come from a manifest, rather than being the live ones left
   * as they were. Only then does an update that shows no change in them take a request back.
   */
  private static boolean isWholeManifest(JsonObject before, JsonObject after, String manager) {
    Optional<Map<String, Map<Key, String>>> lastApplied =
        Appliers.lastApplied(after).map(Deferral::keys);
    boolean clientSide =
        !lastApplied.equals(Appliers.lastApplied(before).map(Deferral::keys))
            && lastApplied.equals(Optional.of(keys(Template.allIn(after))));
    List<JsonObject> own =
        Manifests.managers(after).stream()
            .filter(entry -> Json.string(entry, "manager").equals(manager))
            .toList();
    boolean patchedInstead =
        own.stream()
            .anyMatch(
                entry ->
                    Json.string(entry, "operation").equals("Update")
                        && !Manifests.managers(before).contains(entry));
    return clientSide
        || HELM.contains(manager)
        || (own.stream().anyMatch(Appliers::appliesTemplates) && !patchedInstead);
  }

  private static List<JsonObject> withoutKeys(JsonObject statefulSet) {
    return Template.listIn(statefulSet).stream()
        .map(
            original -> {
              JsonObject template = original.deepCopy();
              Keys.write(Map.of(), Json.ensure(template, "metadata"));
              Json.ensure(template, "spec", "resources", "requests")
                  .addProperty("storage", Template.read(original).storage().bytes());
              return template;
            })
        .toList();
  }

  private static Map<String, Map<Key, String>> keys(Map<String, Template> templates) {
    return Maps.transformValues(templates, Template::keys);
  }

  /** Lets the update through with the live templates, and with the given request or none. */
  private static JsonObject note(
      JsonObject before, JsonObject after, String request, String warning) {
    JsonObject annotations = Json.object(after, "metadata", "annotations").deepCopy();
    if (request.isEmpty()) {
      annotations.remove(Names.REQUESTED_TEMPLATES);
    } else {
      annotations.addProperty(Names.REQUESTED_TEMPLATES, request);
    }
    JsonElement patch =
        Json.tree(
            List.of(
                Json.of(
                    "op",
                    "add",
                    "path",
                    "/spec/volumeClaimTemplates",
                    "value",
                    Template.listIn(before)),
                Json.of("op", "add", "path", "/metadata/annotations", "value", annotations)));
    return Json.of(
        "allowed",
        true,
        "patchType",
        "JSONPatch",
        "patch",
        Base64.getEncoder().encodeToString(patch.toString().getBytes(UTF_8)),
        "warnings",
        List.of(warning));
  }

  private static JsonObject allow() {
    return Json.of("allowed", true);
  }

  private static JsonObject deny(String reason) {
    return Json.of("allowed", false, "status", Json.of("code", 403, "message", reason));
  }
}
