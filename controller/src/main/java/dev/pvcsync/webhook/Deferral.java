package dev.pvcsync.webhook;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.Appliers;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.model.Manifests;
import dev.pvcsync.model.Request;
import dev.pvcsync.model.Template;
import dev.pvcsync.source.Inventory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Answers an update of a StatefulSet, from the request and the caches alone. Where it changes only
 * what pvc-sync can change in claim templates, this puts the live templates back and notes the wish
 * for the controller. Which StatefulSets have opted in is for the webhook configuration to say.
 */
record Deferral(Inventory inventory) {
  private static final Set<String> HELM = Set.of("helm", "helm-controller");

  JsonObject review(JsonObject request) {
    JsonObject before = Json.object(request, "oldObject");
    JsonObject after = Json.object(request, "object");
    String manager = Json.string(request, "options", "fieldManager");
    if (manager.equals(Names.FIELD_MANAGER)) {
      return Answers.allow();
    }
    Edit edit = new Edit(before, after);
    boolean edited = !edit.asked().equals(edit.live());
    Optional<String> helpless = edit.beyondHelp().or(() -> inactive(before, after));
    if (helpless.isPresent()) {
      return edited || edit.beyondHelp().isPresent()
          ? Answers.allow(
              List.of(
                  "pvc-sync cannot make this change to volumeClaimTemplates: " + helpless.get()))
          : Answers.allow();
    }
    LiveStatefulSet live = new LiveStatefulSet(before);
    // A held StatefulSet is about to get the earlier request, so a newer one must say everything.
    String wish = Request.format(edit.asked(), edit.live(), live.isHeld());
    if (edited) {
      return edit.fault(inventory)
          .map(Answers::deny)
          .orElseGet(
              () ->
                  note(
                      edit,
                      wish,
                      "pvc-sync will change volumeClaimTemplates and claims once the StatefulSet is"
                          + " ready, with no pod restarted"));
    }
    if (live.annotation(Names.REQUESTED_TEMPLATES).isEmpty()
        || !isWholeManifest(before, after, manager)) {
      return Answers.allow();
    }
    return note(
        edit,
        live.isHeld() ? wish : "",
        "pvc-sync dropped the pending change to volumeClaimTemplates, which this update takes"
            + " back");
  }

  /** Why nothing would act on this update's request. A selector also matches the old object. */
  private static Optional<String> inactive(JsonObject before, JsonObject after) {
    String was = Json.string(before, "metadata", "labels", Names.ENABLED);
    String is = Json.string(after, "metadata", "labels", Names.ENABLED);
    if (is.equals("false") || (was.equals("true") && !is.equals("true"))) {
      return Optional.of("the same update opts out, by the label " + Names.ENABLED);
    }
    if (Manifests.isAnnotatedTrue(after, Names.DISABLED)) {
      return Optional.of("the StatefulSet has the annotation " + Names.DISABLED);
    }
    return Json.string(Manifests.controller(after), "kind").equals(Resource.DRUIDS.kind())
        ? Optional.of("they are kept by a Druid resource, so edit that")
        : Optional.empty();
  }

  /**
   * Whether the templates in this update come from a manifest, rather than being the live ones left
   * as they were. Only then does an update that shows no change in them take a request back.
   */
  private static boolean isWholeManifest(JsonObject before, JsonObject after, String manager) {
    Optional<Map<String, Template>> lastApplied = Appliers.lastApplied(after);
    boolean clientSide =
        !lastApplied.equals(Appliers.lastApplied(before))
            && lastApplied.equals(Optional.of(Template.allIn(after)));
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

  /** Lets the update through with the live templates, and with the given request or none. */
  private static JsonObject note(Edit edit, String request, String warning) {
    LiveStatefulSet live = new LiveStatefulSet(edit.before());
    JsonObject annotations = Json.object(edit.after(), "metadata", "annotations").deepCopy();
    Map<String, JsonElement> values = new TreeMap<>();
    values.put("/spec/volumeClaimTemplates", Json.tree(Template.listIn(edit.before())));
    values.put("/metadata/annotations", annotations);
    // An operator's full PUT drops what it does not know of, and only the hold prevents a cascade.
    if (live.isHeld() && !new LiveStatefulSet(edit.after()).isHeld()) {
      values.put("/metadata/finalizers", Json.tree(live.finalizers()));
    }
    Stream.of(Names.BARRIER, Names.WITHDRAWN, Names.MANAGED_SPEC)
        .filter(key -> !live.annotation(key).isEmpty())
        .forEach(key -> annotations.addProperty(key, live.annotation(key)));
    if (request.isEmpty()) {
      annotations.remove(Names.REQUESTED_TEMPLATES);
    } else {
      annotations.addProperty(Names.REQUESTED_TEMPLATES, request);
    }
    return Answers.mutate(values, Stream.concat(edit.consequences(), Stream.of(warning)).toList());
  }
}
