package dev.pvcsync.move;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.kube.cache.View;
import dev.pvcsync.objects.RawObjects;
import java.util.List;

/**
 * A record of a move, or a pod or a claim that has the label of one. Its index value is the name of
 * its StatefulSet.
 *
 * @param held it has a finalizer of ours that lasts no longer than a record
 */
record Marked(Meta meta, String statefulSet, boolean held) implements View {
  static Store<Marked> labelled(Resource resource) {
    return new Store<>(
        new Store.Query<>(
            resource,
            Filter.labels(Names.MOVE),
            json -> of(json, Json.string(json, "metadata", "labels", Names.MOVE)),
            false));
  }

  static Store<Marked> records() {
    return new Store<>(
        new Store.Query<>(
            Resource.REPLICA_MOVES, Filter.NONE, json -> of(json, Meta.of(json).name()), false));
  }

  private static Marked of(JsonObject json, String statefulSet) {
    return new Marked(
        Meta.of(json),
        statefulSet,
        RawObjects.finalizers(json).contains(Names.MOVE)
            && !Json.object(json, "metadata", "annotations").has(Names.PAIRED_WITH));
  }

  @Override
  public List<String> indexValues() {
    return List.of(statefulSet);
  }
}
