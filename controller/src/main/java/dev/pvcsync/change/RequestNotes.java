package dev.pvcsync.change;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What only the webhook could know of an edit, since it saw the StatefulSet as it was. The request
 * carries it. Each text but the names of templates is a digest, or "".
 *
 * @param acceptedMounts the mounts that replicas were allowed to go to
 * @param mayRemove the edit had consent, or was a rollback, and so needs no word to remove a
 *     template
 * @param earlierMounts the mounts before a template was added
 * @param earlierManifest the StatefulSet before the edit, if a patch could not show a rollback
 *     otherwise
 * @param renamed the template that gets the volumes of each one that goes
 * @param mayAdd each template that comes gets such volumes, and so needs no word
 */
public record RequestNotes(
    String acceptedMounts,
    boolean mayRemove,
    String earlierMounts,
    String earlierManifest,
    Map<String, String> renamed,
    boolean mayAdd) {
  public static final RequestNotes NONE = new RequestNotes("", false, "", "");

  public RequestNotes(
      String acceptedMounts, boolean mayRemove, String earlierMounts, String earlierManifest) {
    this(acceptedMounts, mayRemove, earlierMounts, earlierManifest, Map.of(), false);
  }

  /** No template can have this name. */
  static final String KEY = ".notes";

  /** Reads a request, which anyone may have edited. What is damaged notes nothing. */
  public static RequestNotes in(String request) {
    JsonObject notes =
        request.contains(KEY)
            ? Json.object(Json.tryParse(request).orElseGet(JsonObject::new), KEY)
            : new JsonObject();
    return new RequestNotes(
        digest(notes, "acceptedMounts"),
        Json.isTrue(notes, "mayRemove"),
        digest(notes, "earlierMounts"),
        digest(notes, "earlierManifest"),
        Json.stringMap(notes, "renamed"),
        Json.isTrue(notes, "mayAdd"));
  }

  private static String digest(JsonObject notes, String field) {
    String text = Json.string(notes, field);
    return text.matches("[0-9a-f]{16}") ? text : "";
  }

  /** A digest of all that a manifest sets in a StatefulSet, as the API server has it. */
  public static String manifestOf(JsonObject statefulSet) {
    JsonObject spec = Json.object(statefulSet, "spec");
    return Digest.of(
        Maps.filterKeys(spec.asMap(), field -> !field.equals("volumeClaimTemplates")).toString(),
        usersKeys(statefulSet, "labels").toString(),
        usersKeys(statefulSet, "annotations").toString());
  }

  private static Map<String, String> usersKeys(JsonObject statefulSet, String field) {
    return Maps.filterKeys(
        Json.stringMap(statefulSet, "metadata", field), key -> !key.startsWith(Names.GROUP + "/"));
  }

  /** Those of the request's effects that take a word. */
  public Set<Effect> toAllow(Set<Effect> effects) {
    return Sets.filter(
        effects,
        effect ->
            !(mayRemove && effect == Effect.REMOVE_TEMPLATE)
                && !(mayAdd && effect == Effect.ADD_TEMPLATE));
  }

  public RequestNotes withEarlierManifest(JsonObject statefulSet) {
    return new RequestNotes(
        acceptedMounts, mayRemove, earlierMounts, manifestOf(statefulSet), renamed, mayAdd);
  }

  /** The annotation that asks for a change, with these notes. */
  public String addedTo(RequestedChange change) {
    JsonObject notes =
        Json.of(
            "acceptedMounts",
            acceptedMounts,
            "mayRemove",
            mayRemove,
            "earlierMounts",
            earlierMounts,
            "earlierManifest",
            earlierManifest,
            "mayAdd",
            mayAdd);
    notes
        .asMap()
        .values()
        .removeIf(value -> value.getAsString().isEmpty() || value.getAsString().equals("false"));
    if (!renamed.isEmpty()) {
      notes.add("renamed", Json.tree(new TreeMap<>(renamed)));
    }
    return change.format(notes.isEmpty() ? new JsonObject() : Json.of(KEY, notes));
  }
}
