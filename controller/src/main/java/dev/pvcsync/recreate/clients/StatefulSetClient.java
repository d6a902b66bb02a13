package dev.pvcsync.recreate.clients;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.Field;
import dev.pvcsync.change.FieldValues;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.change.SavedStatefulSet;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.StoredStandIns;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.objects.ManagedFields;
import dev.pvcsync.tools.OwnManagers;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every write that pvc-sync makes to a StatefulSet. Each names the UID it is meant for, so none can
 * reach the StatefulSet that replaces it.
 */
public record StatefulSetClient(ApiServer api, Store<StatefulSetView> store) {
  // Kubernetes' controllers take a request per pod, and reading sooner would only add to the load.
  private static final Duration SHORTEST_WAIT = Duration.ofMillis(500);
  private static final Duration WAIT_PER_POD = Duration.ofMillis(20);
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(20);

  public static JsonObject deleting(String propagation, JsonObject preconditions) {
    return Json.of("propagationPolicy", propagation, "preconditions", preconditions);
  }

  /** The StatefulSet of an object's name, from the API server. */
  public Optional<LiveStatefulSet> read(Meta of) {
    return store.refresh(api, of).map(LiveStatefulSet::new);
  }

  /** The StatefulSet controller writes this field again, after any pass that it has in hand. */
  public LiveStatefulSet resetStatus(Meta live) {
    return seen(api.patchStatus(Resource.STATEFUL_SETS, live, Json.of("observedGeneration", 0)));
  }

  /** The merge patch that adds the hold to exactly this version. */
  public static JsonObject placing(LiveStatefulSet live) {
    return holdPatch(
        live,
        Stream.concat(live.finalizers().stream(), Stream.of(Names.HOLD)),
        Long.toString(live.generation() + 1));
  }

  public LiveStatefulSet place(LiveStatefulSet live) {
    return seen(api.patch(Resource.STATEFUL_SETS, live.meta(), placing(live)));
  }

  public LiveStatefulSet fence(LiveStatefulSet live) {
    return annotate(live.meta(), Names.WITHDRAWN, live.meta().resourceVersion());
  }

  /** Drops the hold from exactly this version, and returns what is left. */
  public Optional<LiveStatefulSet> release(LiveStatefulSet live) {
    Stream<String> others = live.finalizers().stream().filter(name -> !name.equals(Names.HOLD));
    LiveStatefulSet answer =
        seen(api.patch(Resource.STATEFUL_SETS, live.meta(), holdPatch(live, others, null)));

    return live.isTerminating() && live.finalizers().size() == 1
        ? Optional.empty()
        : Optional.of(answer);
  }

  private static JsonObject holdPatch(
      LiveStatefulSet live, Stream<String> finalizers, @Nullable String barrier) {
    JsonObject patch = metadataPatch(live.meta(), "finalizers", Json.tree(finalizers.toList()));
    Json.object(patch, "metadata")
        .add("annotations", Json.of(Names.BARRIER, barrier, Names.WITHDRAWN, null));
    return patch;
  }

  /** The first delete: only of the very version that was judged ready and then held. */
  public Optional<LiveStatefulSet> delete(LiveStatefulSet held) {
    return delete(held, deleting("Background", held.meta().precondition()));
  }

  /** A later delete, which only changes what the garbage collector is asked to do. */
  public Optional<LiveStatefulSet> deleteAgain(LiveStatefulSet held, String propagation) {
    return delete(held, deleting(propagation, Json.of("uid", held.meta().uid())));
  }

  private Optional<LiveStatefulSet> delete(LiveStatefulSet held, JsonObject options) {

    // A delete that removes the object at once answers with a Status.
    return Optional.of(api.delete(Resource.STATEFUL_SETS, held.meta(), options))
        .filter(answer -> Json.string(answer, "kind").equals(Resource.STATEFUL_SETS.kind()))
        .map(this::seen);
  }

  /** Creates a StatefulSet, and at once gives its fields back to the managers of the saved one. */
  public LiveStatefulSet create(JsonObject body, SavedStatefulSet saved) {
    LiveStatefulSet created = create(body);
    try {
      // The webhook, where there is one, has seen to that.
      return ManagedFields.of(created.json()).stream().anyMatch(OwnManagers::isOurs)
          ? restoreManagers(created, saved)
          : created;
    } catch (ApiFailure e) {
      // A later step finds that they are still to be restored.
      return created;
    }
  }

  private LiveStatefulSet create(JsonObject body) {
    try {
      return seen(api.create(Resource.STATEFUL_SETS, Meta.of(body).namespace(), body));
    } catch (ApiFailure e) {
      // The right to hold up an owner's deletion may have been withdrawn since the preflight.
      if (!e.isUnpermitted() || OwnerReferences.unblocking(body).equals(body)) {
        throw e;
      }
      return create(OwnerReferences.unblocking(body));
    }
  }

  /** Sets an annotation, or with null removes it, unless the StatefulSet has changed. */
  public LiveStatefulSet annotate(Meta meta, String key, @Nullable String value) {
    return patchMetadata(meta, "annotations", Json.of(key, value));
  }

  /** Sets a label that only reports, or with null removes it. */
  public void label(Meta meta, String key, @Nullable String value) {
    seen(
        api.withWriteOption("fieldManager", Names.REPORTING_MANAGER)
            .patch(
                Resource.STATEFUL_SETS, meta, metadataPatch(meta, "labels", Json.of(key, value))));
  }

  /** Lets a rollout that was held back go on. */
  public void releaseRollout(Meta meta, FieldValues live) {
    JsonObject patch = Json.of("metadata", meta.precondition());
    Field.UPDATE_STRATEGY.addTo(patch, StoredStandIns.withoutPartition(live, FieldValues.NONE));
    seen(api.patch(Resource.STATEFUL_SETS, meta, patch));
  }

  public LiveStatefulSet setOwners(LiveStatefulSet live, List<JsonObject> owners) {
    return patchMetadata(live.meta(), "ownerReferences", Json.tree(owners));
  }

  /**
   * Gives the fields back to the managers that had them. Whoever creates an object owns all of it,
   * and the next server-side apply, such as Helm 4's, would fail with conflicts.
   */
  public LiveStatefulSet restoreManagers(LiveStatefulSet live, SavedStatefulSet saved) {
    Map<List<String>, JsonObject> managers = new LinkedHashMap<>();
    for (JsonObject entry :
        Iterables.concat(saved.managersFor(live.json()), ManagedFields.of(live.json()))) {
      if (!OwnManagers.isOurs(entry)) {
        managers.put(
            Stream.of("manager", "operation", "subresource")
                .map(field -> Json.string(entry, field))
                .toList(),
            entry);
      }
    }
    // An empty list would be ignored. One empty entry is how the field is cleared.
    return patchMetadata(
        live.meta(),
        "managedFields",
        Json.tree(managers.isEmpty() ? List.of(new JsonObject()) : List.copyOf(managers.values())));
  }

  /**
   * Waits a moment for the watch to show that a StatefulSet meets a condition, or is gone. Returns
   * a later version of it, if the watch has one whole. A read that was sent at once and answered
   * late could have returned just that.
   */
  public Optional<LiveStatefulSet> await(LiveStatefulSet live, Predicate<StatefulSetView> done) {
    Meta meta = live.meta();
    Duration wait = SHORTEST_WAIT.plus(WAIT_PER_POD.multipliedBy(live.replicas()));
    Predicate<StatefulSetView> open =
        view -> view.meta().uid().equals(meta.uid()) && !done.test(view);
    store.await(meta, found -> found.filter(open).isEmpty(), Comparators.min(wait, LONGEST_WAIT));
    return store
        .watched(meta)
        .map(LiveStatefulSet::new)
        .filter(found -> found.meta().uid().equals(meta.uid()) && found.meta().isNewerThan(meta));
  }

  private LiveStatefulSet patchMetadata(Meta meta, String field, JsonElement value) {
    return seen(api.patch(Resource.STATEFUL_SETS, meta, metadataPatch(meta, field, value)));
  }

  private static JsonObject metadataPatch(Meta meta, String field, JsonElement value) {
    JsonObject metadata = meta.precondition();
    metadata.add(field, value);
    return Json.of("metadata", metadata);
  }

  private LiveStatefulSet seen(JsonObject answer) {
    store.recordResponse(answer);
    return new LiveStatefulSet(answer);
  }
}
