package dev.pvcsync.e2e.move;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.sync.views.ClaimView;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The PVCMove {@code move}, for the template {@code data} of StatefulSet {@code db}. {@code asked}
 * is the YAML of what its spec has for that.
 */
public record Move(Sandbox box, String field, String asked) {
  public static final String NAME = "move";

  public Move(Sandbox box, String target) {
    this(box, "volumeClaimTemplates", "{data: {%s}}".formatted(target));
  }

  /** The one that renames it to {@code store}. */
  public static Move rename(Sandbox box) {
    return new Move(box, "rename", "{data: store}");
  }

  /** The volume of each bound claim, by the claim's name. */
  public Map<String, String> volumes() {
    return box.list(Resource.CLAIMS).stream()
        .map(ClaimView::of)
        .filter(ClaimView::bound)
        .collect(Collectors.toMap(claim -> claim.meta().name(), ClaimView::volumeName));
  }

  /** The reclaim policies of those volumes. */
  public Set<String> reclaimPolicies(Cluster cluster) {
    return volumes().values().stream()
        .map(
            name ->
                Json.string(
                    cluster.api().find(Resource.VOLUMES, "", name).orElseThrow(),
                    "spec",
                    "persistentVolumeReclaimPolicy"))
        .collect(Collectors.toSet());
  }

  /** The same volumes, under the claim names of the template {@code store}. */
  public static Map<String, String> renamed(Map<String, String> volumes) {
    return volumes.entrySet().stream()
        .collect(
            Collectors.toMap(
                entry -> entry.getKey().replace("data-", "store-"), Map.Entry::getValue));
  }

  public JsonObject manifest() {
    JsonObject manifest = Resource.PVC_MOVES.manifest(Json.of("name", NAME));
    manifest.add("spec", Sandbox.yaml("{statefulSet: db, %s: %s}".formatted(field, asked)));
    return manifest;
  }

  public Move create() {
    box.create(Resource.PVC_MOVES, manifest());
    return this;
  }

  public void delete() {
    box.delete(Resource.PVC_MOVES, NAME);
  }

  /** Empty if there is none, or it has no status yet. */
  public JsonObject ready() {
    return Sandbox.condition(
        box.find(Resource.PVC_MOVES, NAME).orElseGet(JsonObject::new), PvcSync.Condition.READY);
  }

  /** Waits for Ready to have a reason, and returns its message. */
  public String await(String reason) {
    AtomicReference<JsonObject> last = new AtomicReference<>();
    Waiting.eventually(
        () -> {
          last.set(ready());
          if (!Json.string(requireNonNull(last.get()), "reason").equals(reason)) {
            throw new AssertionError(
                "The PVCMove in %s is not %s: %s".formatted(box.namespace(), reason, last));
          }
        });
    return Json.string(requireNonNull(last.get()), "message");
  }

  public List<JsonObject> claims() {
    return Json.objects(box.get(Resource.PVC_MOVES, NAME), "status", "claims");
  }

  /** Waits until no record, finalizer, pod or claim of a move is left, but for the kept claims. */
  public void awaitNothingLeft() {
    Waiting.eventually(
        () -> {
          List<String> left =
              Stream.of(Resource.REPLICA_MOVES, Resource.PODS, Resource.CLAIMS)
                  .flatMap(kind -> box.list(kind).stream())
                  .filter(
                      it ->
                          Json.object(it, "metadata", "labels").has(Names.MOVE)
                              || Json.string(it, "status", "phase").equals("Lost")
                              || RawObjects.finalizers(it).contains(Names.MOVE))
                  .map(it -> Meta.of(it).name())
                  .filter(name -> !name.contains("-old-"))
                  .toList();
          if (!left.isEmpty()) {
            throw new AssertionError("Left in %s: %s".formatted(box.namespace(), left));
          }
        });
  }
}
