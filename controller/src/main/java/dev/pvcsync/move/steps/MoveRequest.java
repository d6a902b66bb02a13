package dev.pvcsync.move.steps;

import dev.pvcsync.api.PvcMove;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.move.protocol.Observation.Intent;
import java.util.Map;
import java.util.Set;

/**
 * What is asked of one replica. Once it has a record, that decides which claims move and where.
 *
 * @param templates those whose claims are to move, by name
 * @param claimUids those claims as they were judged. No other claim gets a record, so none moves
 *     twice.
 */
public record MoveRequest(
    Meta pvcMove,
    String statefulSet,
    long ordinal,
    Map<String, PvcMove.Target> templates,
    Set<String> claimUids,
    Intent intent) {

  String namespace() {
    return pvcMove.namespace();
  }

  public String podName() {
    return statefulSet + "-" + ordinal;
  }

  String claimName(String template) {
    return template + "-" + podName();
  }
}
