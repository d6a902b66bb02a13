package dev.pvcsync.move.steps;

import dev.pvcsync.api.ReplicaMove;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.move.protocol.Observation;
import dev.pvcsync.move.protocol.Protocol;
import dev.pvcsync.work.Obstacle;
import java.util.Optional;

/** Keeps a recreation from starting while a move has stopped a replica, or is about to. */
public record HeldReplicas(ApiServer api) {
  /** Asks the API server, which a recreation does once its own record is written. */
  public Optional<Obstacle> obstacleTo(Meta statefulSet) {
    return api.find(Resource.REPLICA_MOVES, statefulSet.namespace(), statefulSet.name())
        .flatMap(
            record -> {
              String name = statefulSet.name() + "-" + Json.number(record, "spec", "ordinal");
              Optional<Observation.Pod> pod =
                  api.find(Resource.PODS, statefulSet.namespace(), name)
                      .map(it -> PodStates.replica(it, Json.string(record, "status", "podUID")));
              return Optional.of(
                      Obstacle.waiting("Waiting for the move of pod %s to end.".formatted(name))
                          .retried())
                  .filter(
                      unused ->
                          Protocol.excludesRecreation(
                              Json.bind(
                                  Json.at(record, "status", "phase"), ReplicaMove.Phase.class),
                              pod));
            });
  }
}
