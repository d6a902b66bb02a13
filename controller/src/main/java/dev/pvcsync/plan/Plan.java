package dev.pvcsync.plan;

import dev.pvcsync.api.Strategy;
import dev.pvcsync.model.Change;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.Request;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Text;
import dev.pvcsync.source.TemplateSource;
import java.util.List;
import java.util.Optional;

/**
 * What one source needs done to one StatefulSet and its claims.
 *
 * @param obstacle why none of it may be done now
 * @param recreation the change, if the templates need it
 * @param spentRecord the record of an earlier recreation that has nothing left to remember
 * @param caveat see {@link TemplateSource#caveat}
 */
public record Plan(
    StatefulSetView statefulSet,
    Role role,
    Optional<Obstacle> obstacle,
    Optional<Change> recreation,
    ClaimPlan claims,
    Optional<RecordView> spentRecord,
    Optional<String> caveat) {

  public String name() {
    return statefulSet.name();
  }

  public Action action() {
    if (obstacle.isPresent()) {
      return new Action.Leave(obstacle.get());
    }
    if (recreation.isPresent()) {
      return new Action.Recreate(recreation.get());
    }
    return claims.patches().isEmpty() ? new Action.Rest() : new Action.PatchClaims();
  }

  /** Whether the webhook's annotation asks for what the templates already are. */
  public boolean clearsRequest() {
    return role.strategy() == Strategy.RECREATE
        && role.templateSource().isPresent()
        && Request.isFulfilled(statefulSet.request(), statefulSet.templates());
  }

  /** Whether templates or claims are to be written. */
  public boolean hasWork() {
    return recreation.isPresent() || !claims.patches().isEmpty();
  }

  /** The patches that need not wait for readiness: a full disk may be why a pod is not ready. */
  public List<ClaimPatch> resizes() {
    return claims.patches().stream().filter(ClaimPatch::resizes).map(ClaimPatch::sizeOnly).toList();
  }

  /** Why this is not in sync, as far as planning can tell, or empty if it is. */
  public Optional<Obstacle> standing() {
    if (obstacle.isPresent()) {
      return obstacle;
    }
    if (hasWork()) {
      return Optional.of(Obstacle.syncing("StatefulSet %s is being synced.".formatted(name())));
    }
    if (!claims.skipped().isEmpty()) {
      return Optional.of(Obstacle.blocked(claims.skipped().get(0)));
    }
    return claims.unbound().isEmpty()
        ? Optional.empty()
        : Optional.of(
            Obstacle.syncing(
                "Waiting for %s to be bound before changing size or attributes class."
                    .formatted(Text.some(claims.unbound()))));
  }
}
