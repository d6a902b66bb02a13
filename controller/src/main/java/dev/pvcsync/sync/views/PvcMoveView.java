package dev.pvcsync.sync.views;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcMove;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.cache.View;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.work.Obstacle;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A PVCMove. Its index value is the name of its StatefulSet. */
public record PvcMoveView(
    Meta meta,
    long generation,
    Instant created,
    boolean disabled,
    boolean terminating,
    PvcMove.Spec spec,
    PvcMove.Status status)
    implements View {
  public static final Comparator<PvcMoveView> OLDEST_FIRST =
      Comparator.comparing(PvcMoveView::created).thenComparing(view -> view.meta.name());

  public static PvcMoveView of(JsonObject json) {
    return new PvcMoveView(
        Meta.of(json),
        Json.number(json, "metadata", "generation"),
        RawObjects.created(json),
        RawObjects.isAnnotatedTrue(json, Names.DISABLED),
        RawObjects.isTerminating(json),
        Json.bind(Json.object(json, "spec"), PvcMove.Spec.class),
        Json.bind(Json.object(json, "status"), PvcMove.Status.class));
  }

  public SourceId id() {
    return new SourceId(PvcMove.KIND, meta.namespace(), meta.name());
  }

  public NamespacedName statefulSet() {
    return new NamespacedName(meta.namespace(), spec.statefulSet());
  }

  public Optional<PvcSync.Condition> ready() {
    return condition(PvcSync.Condition.READY);
  }

  private Optional<PvcSync.Condition> condition(String type) {
    return Stream.ofNullable(status.conditions())
        .flatMap(List::stream)
        .filter(condition -> condition.type().equals(type))
        .findFirst();
  }

  public boolean isStalled() {
    return condition(PvcSync.Condition.STALLED)
        .filter(condition -> condition.status().equals("True"))
        .isPresent();
  }

  /** Why it is not ready, as its status says. */
  public Optional<Obstacle> reportedObstacle() {
    return ready()
        .filter(unused -> !isReady())
        .map(ready -> new Obstacle(ready.reason(), ready.message(), isStalled()));
  }

  public boolean isSuspended() {
    return disabled || Boolean.TRUE.equals(spec.suspend());
  }

  /** The values that claims are to get, by template. A rename has none. */
  public Map<String, PvcMove.Target> targets() {
    return requireNonNullElse(spec.volumeClaimTemplates(), Map.of());
  }

  /** The new names of templates, by their old ones. */
  public Map<String, String> renames() {
    return requireNonNullElse(spec.rename(), Map.of());
  }

  public boolean isRename() {
    return !renames().isEmpty();
  }

  public boolean isReady() {
    return ready().filter(condition -> condition.status().equals("True")).isPresent();
  }

  /** A move runs once, like a Job. A rename goes on for as long as it exists. */
  public boolean isComplete() {
    return isReady() && !isRename();
  }

  /** Whether it has been called off, and not been edited since. */
  public boolean hasFailed() {
    return ready()
        .filter(
            condition ->
                condition.reason().equals(Reasons.MOVE_FAILED)
                    && condition.observedGeneration() == generation)
        .isPresent();
  }

  public List<PvcMove.ClaimStatus> claims() {
    return requireNonNullElse(status.claims(), List.of());
  }

  @Override
  public List<String> indexValues() {
    return List.of(spec.statefulSet());
  }
}
