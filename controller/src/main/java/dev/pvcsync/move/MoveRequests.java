package dev.pvcsync.move;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import com.google.gson.JsonObject;
import dev.pvcsync.api.PvcMove;
import dev.pvcsync.api.ReplicaMove;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.move.plan.MovePlan;
import dev.pvcsync.move.protocol.Observation.Intent;
import dev.pvcsync.move.steps.MoveRequest;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.work.Obstacle;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses the replica of a StatefulSet for which the next step is taken. */
record MoveRequests(NamespacedName statefulSet) {
  /**
   * The record decides which claims move. Its PVCMove may be gone, or another may have its name.
   */
  MoveRequest ofRecord(JsonObject record, Optional<PvcMoveView> move, Optional<Obstacle> obstacle) {
    ReplicaMove.Spec spec = Json.bind(Json.object(record, "spec"), ReplicaMove.Spec.class);
    Map<String, PvcMove.Target> targets =
        Map.copyOf(
            Maps.transformValues(
                requireNonNullElse(spec.claims(), Map.of()), ReplicaMove.Claim::target));
    boolean wanted = move.filter(it -> it.meta().uid().equals(spec.pvcMoveUID())).isPresent();
    return request(
        new Meta(statefulSet.namespace(), spec.pvcMove(), spec.pvcMoveUID(), ""),
        spec.ordinal(),
        targets,
        Set.of(),
        !wanted ? Intent.NONE : obstacle.isPresent() ? Intent.SUSPEND : Intent.MOVE);
  }

  /** For a finalizer that a late request has left, with no record. */
  Optional<MoveRequest> ofLeftovers(List<Marked> pods, List<Marked> claims) {
    return Stream.concat(pods.stream(), claims.stream())
        .filter(Marked::held)
        .flatMap(it -> ClaimName.parse(it.meta().name()).stream())
        .findFirst()
        .map(
            name -> {
              String suffix = "-" + statefulSet.name() + "-" + name.ordinal();
              Map<String, PvcMove.Target> templates = new HashMap<>();
              claims.stream()
                  .filter(Marked::held)
                  .map(claim -> claim.meta().name())
                  .filter(claim -> claim.endsWith(suffix))
                  .forEach(
                      claim ->
                          templates.put(
                              claim.substring(0, claim.length() - suffix.length()),
                              new PvcMove.Target(null, null, null)));
              return request(
                  new Meta(statefulSet.namespace(), "", "", ""),
                  name.ordinal(),
                  templates,
                  Set.of(),
                  Intent.NONE);
            });
  }

  /** For the replica with the highest ordinal that has claims to move. */
  MoveRequest ofPlan(PvcMoveView move, MovePlan plan) {
    long ordinal = plan.replicas().firstKey();
    Map<String, ClaimView> claims = requireNonNull(plan.replicas().get(ordinal));
    return request(
        move.meta(),
        ordinal,
        Maps.filterKeys(move.targets(), claims::containsKey),
        claims.values().stream().map(claim -> claim.meta().uid()).collect(Collectors.toSet()),
        Intent.MOVE);
  }

  private MoveRequest request(
      Meta pvcMove,
      long ordinal,
      Map<String, PvcMove.Target> templates,
      Set<String> claimUids,
      Intent intent) {
    return new MoveRequest(pvcMove, statefulSet.name(), ordinal, templates, claimUids, intent);
  }
}
