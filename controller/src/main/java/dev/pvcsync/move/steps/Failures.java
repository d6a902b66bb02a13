package dev.pvcsync.move.steps;

import com.google.gson.JsonObject;
import dev.pvcsync.api.ReplicaMove.Failure;
import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Text;
import dev.pvcsync.move.protocol.Observation;
import dev.pvcsync.move.protocol.Storage;
import java.util.Optional;
import java.util.Set;

/** Words why an attempt is called off, while what shows that is still there. */
final class Failures {
  /** What the copy finds again, however often it is tried. */
  private static final Set<String> LASTING =
      Set.of(
          "DestinationNotEmpty",
          "SameVolume",
          "DoesNotFit",
          "CannotReproduce",
          "VerificationFailed");

  private Failures() {}

  static Failure of(ReplicaObjects objects, Observation seen) {
    Failure found = ofCopy(objects, seen).orElseGet(() -> ofCluster(objects, seen));
    boolean untouched = seen.record().orElseThrow().phase() == Phase.COPYING;
    return new Failure(Text.fit(found.message()), found.retriable() && untouched);
  }

  private static Optional<Failure> ofCopy(ReplicaObjects objects, Observation seen) {
    if (seen.copy() != Observation.Copy.FAILED) {
      return Optional.empty();
    }
    JsonObject pod = objects.copyPod().orElseThrow();
    for (ClaimObjects claim : objects.claims()) {
      JsonObject end = PodStates.termination(pod, claim);
      JsonObject verdict = PodStates.verdict(end);
      if (verdict.has("reason")) {
        return Optional.of(
            new Failure(
                "The copy of claim %s failed: %s"
                    .formatted(claim.name(), Text.plain(Json.string(verdict, "message"))),
                !LASTING.contains(Json.string(verdict, "reason"))));
      }
      if (Json.number(end, "exitCode") != 0) {
        return Optional.of(
            new Failure(
                "The copy of claim %s ended with exit status %d (%s)."
                    .formatted(
                        claim.name(), Json.number(end, "exitCode"), Json.string(end, "reason")),
                true));
      }
    }
    return Optional.of(
        new Failure(
            "Pod %s ended with no verdict on the copy. %s"
                .formatted(Meta.of(pod).name(), Json.string(pod, "status", "message"))
                .strip(),
            true));
  }

  private static Failure ofCluster(ReplicaObjects objects, Observation seen) {
    String pod = objects.request().podName();
    if (seen.claims().stream()
        .anyMatch(it -> it.newVolume().filter(Storage.Volume::occupied).isPresent())) {
      return new Failure(
          "The new volume for pod %s is not empty, or is the old one's storage. It is kept as it is. Use a class that gives each claim a volume of its own."
              .formatted(pod),
          false);
    }
    String cause;
    if (Observations.isOutgrown(objects)) {
      cause = "A claim of pod %s has grown during its copy.";
    } else if (seen.intent() == Observation.Intent.NONE) {
      cause = "The PVCMove, the StatefulSet or the record of the move of pod %s was deleted.";
    } else if (seen.overdue()) {
      cause =
          "Pod %s was down for longer than --move-max-down allows. Raise that, or move less data.";
    } else if (seen.pod()
        .filter(it -> it.recorded() && (it.held() || !it.terminating()))
        .isEmpty()) {
      cause = "Pod %s was deleted or replaced by someone else.";
    } else if (seen.otherUsers()) {
      cause = "Another pod has mounted a claim of pod %s.";
    } else if (seen.pod().filter(Observation.Pod::held).isPresent()
        && !seen.statefulSet().othersReady()) {
      cause =
          "Another replica went down, was added or was due for a rollout while pod %s was stopped.";
    } else {
      cause = "A claim or a volume in the move of pod %s was deleted or changed by someone else.";
    }
    return new Failure(cause.formatted(pod), true);
  }
}
