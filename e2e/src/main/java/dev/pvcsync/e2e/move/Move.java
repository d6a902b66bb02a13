package dev.pvcsync.e2e.move;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.RawObjects;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** The PVCMove {@code move}, for the template {@code data} of StatefulSet {@code db}. */
public record Move(Sandbox box, String target) {
  public static final String NAME = "move";

  public JsonObject manifest() {
    JsonObject manifest = Resource.PVC_MOVES.manifest(Json.of("name", NAME));
    manifest.add(
        "spec",
        Sandbox.yaml("{statefulSet: db, volumeClaimTemplates: {data: {%s}}}".formatted(target)));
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
