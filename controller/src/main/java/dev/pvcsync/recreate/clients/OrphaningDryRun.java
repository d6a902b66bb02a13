package dev.pvcsync.recreate.clients;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.Text;
import dev.pvcsync.objects.RawObjects;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Tries on one dependent what the garbage collector will do to it: the patch that takes its owner
 * away. Admission may refuse that patch, or take it as the occasion to change more.
 *
 * @param forbidden where that patch is known to be forbidden to pvc-sync, which this adds to
 */
public record OrphaningDryRun(ApiServer api, Meta owner, Set<String> forbidden) {
  /** What admission would do other than let it pass, as a clause. Empty if the object is gone. */
  public Optional<String> objection(Dependent dependent) {
    List<JsonObject> found = new ArrayList<>();
    api.list(dependent.kind(), owner.namespace(), Filter.name(dependent.meta().name()), found::add);
    return found.stream().findFirst().flatMap(stored -> objection(dependent, stored));
  }

  /** The same, for one that has just been read. */
  public Optional<String> objection(Dependent dependent, JsonObject stored) {
    JsonObject orphan = stored.deepCopy();
    JsonElement others =
        Json.tree(
            Json.objects(stored, "metadata", "ownerReferences").stream()
                .filter(each -> !Json.string(each, "uid").equals(owner.uid()))
                .toList());
    Json.object(orphan, "metadata").add("ownerReferences", others);
    String place = owner.namespace() + "/" + dependent.kind().plural();
    try {
      if (!forbidden.contains(place)) {
        return objectionToPatch(dependent, orphan);
      }
    } catch (ApiFailure e) {
      if (!e.isOwnerChangeForbidden()) {
        throw e;
      }
      forbidden.add(place);
    }
    // Where owner references are enforced, that patch takes the right to delete the object. An
    // empty one meets the same policies, but for those against pods that have no owner.
    return objectionToPatch(dependent, stored)
        .or(
            () ->
                dependent.kind().equals(Resource.PODS)
                    ? objectionToBarePod(dependent, stored, orphan)
                    : Optional.empty());
  }

  private Optional<String> objectionToPatch(Dependent dependent, JsonObject sent) {
    Meta meta = Meta.of(sent);
    JsonObject metadata = meta.precondition();
    metadata.add("ownerReferences", Json.at(sent, "metadata", "ownerReferences"));
    try {
      JsonObject answer = dryRun().patch(dependent.kind(), meta, Json.of("metadata", metadata));
      List<String> altered = RawObjects.altered(sent, answer);
      return altered.isEmpty()
          ? Optional.empty()
          : Optional.of(
              "Admission would change %s of %s when it is updated"
                  .formatted(Text.some(altered), dependent));
    } catch (ApiFailure e) {
      if (!isByPolicy(e) || e.isOwnerChangeForbidden()) {
        throw e;
      }
      return Optional.of("A policy refuses updates of %s: %s".formatted(dependent, e.getMessage()));
    }
  }

  /**
   * A refusal that a copy with its owner gets too, as from a full quota, says nothing of owners.
   */
  private Optional<String> objectionToBarePod(Dependent pod, JsonObject stored, JsonObject orphan) {
    return refusalOfCopy(orphan)
        .filter(
            words -> !refusalOfCopy(OwnerReferences.unblocking(stored)).equals(Optional.of(words)))
        .map(words -> "A policy refuses %s without its owner: %s".formatted(pod, words));
  }

  /** Admission comes before storage, so "already exists" is a pass. */
  private Optional<String> refusalOfCopy(JsonObject pod) {
    JsonObject copy = pod.deepCopy();
    copy.remove("status");
    Json.object(copy, "spec").remove("ephemeralContainers");
    Json.object(copy, "metadata")
        .keySet()
        .retainAll(Set.of("name", "labels", "annotations", "ownerReferences"));
    try {
      dryRun().create(Resource.PODS, owner.namespace(), copy);
      return Optional.empty();
    } catch (ApiFailure e) {
      if (!isByPolicy(e) && !e.isConflict()) {
        throw e;
      }
      return Optional.of(e.getMessage()).filter(words -> !e.isConflict());
    }
  }

  /** The guard knows these dry runs by their field manager, and lets them show any change. */
  private ApiServer dryRun() {
    return api.dryRun().withWriteOption("fieldManager", Names.FIELD_MANAGER + "-orphaning");
  }

  private static boolean isByPolicy(ApiFailure failure) {
    return failure.isRefusal() && !failure.isUnpermitted();
  }
}
