package dev.pvcsync.move.steps;

import dev.pvcsync.api.PvcMove;
import dev.pvcsync.move.protocol.Observation.Intent;
import java.util.Map;

/**
 * What is asked of one replica. Once it has a record, that decides which claims move and where.
 *
 * @param templates those whose claims are to move, by name
 */
public record MoveRequest(
    String namespace,
    String pvcMove,
    String statefulSet,
    long ordinal,
    Map<String, PvcMove.Target> templates,
    Intent intent) {

  String podName() {
    return statefulSet + "-" + ordinal;
  }

  String claimName(String template) {
    return template + "-" + podName();
  }
}
