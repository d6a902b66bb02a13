package dev.pvcsync.move.steps;

import com.google.common.collect.Range;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.move.protocol.Observation.Copy;
import dev.pvcsync.move.protocol.Observation.Pod;
import dev.pvcsync.objects.PodVolumes;
import dev.pvcsync.objects.RawObjects;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Tells the protocol what the pods of a namespace mean for one replica's move. */
final class PodStates {
  private PodStates() {}

  static Optional<Pod> replica(ReplicaObjects objects) {
    return objects.pod().map(pod -> replica(pod, objects.recordedPod()));
  }

  static Pod replica(JsonObject pod, String recordedUid) {
    return new Pod(
        Json.objects(pod, "spec", "schedulingGates").stream()
            .anyMatch(gate -> Json.string(gate, "name").equals(Names.MOVE)),
        Meta.of(pod).uid().equals(recordedUid),
        RawObjects.finalizers(pod).contains(Names.MOVE),
        RawObjects.isTerminating(pod),
        RawObjects.hasCondition(pod, "Ready"),
        haveContainersEnded(pod));
  }

  /**
   * The phase alone may be the pod garbage collector's, and the statuses alone may be those of a
   * container that is about to be restarted.
   */
  static boolean haveContainersEnded(JsonObject pod) {
    if (Json.string(pod, "spec", "nodeName").isEmpty()) {
      return true;
    }
    return Set.of("Succeeded", "Failed").contains(Json.string(pod, "status", "phase"))
        && !Json.objects(pod, "status", "containerStatuses").isEmpty()
        && Stream.of("containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses")
            .flatMap(kind -> Json.objects(pod, "status", kind).stream())
            .noneMatch(status -> Json.object(status, "state").has("running"));
  }

  static boolean areOthersReady(ReplicaObjects objects, JsonObject statefulSet) {
    MoveRequest request = objects.request();
    boolean rolls = !Json.string(statefulSet, "spec", "updateStrategy", "type").equals("OnDelete");
    String revision = Json.string(statefulSet, "status", "updateRevision");
    Range<Long> ordinals = RawObjects.ordinals(statefulSet, RawObjects.replicas(statefulSet));
    return LongStream.range(ordinals.lowerEndpoint(), ordinals.upperEndpoint())
        .filter(ordinal -> ordinal != request.ordinal())
        .mapToObj(
            it -> objects.pods().getOrDefault(request.statefulSet() + "-" + it, new JsonObject()))
        .allMatch(
            pod ->
                RawObjects.hasCondition(pod, "Ready")
                    && !RawObjects.isTerminating(pod)
                    && (!rolls
                        || Json.string(pod, "metadata", "labels", "controller-revision-hash")
                            .equals(revision)));
  }

  static boolean hasOtherUsers(ReplicaObjects objects) {
    return hasOtherUsers(
        objects,
        objects.claims().stream().flatMap(ClaimObjects::mountable).collect(Collectors.toSet()));
  }

  static boolean hasOtherUsers(ReplicaObjects objects, Set<String> claims) {
    List<String> known = List.of(objects.request().podName(), objects.copyPodName());
    return objects.pods().values().stream()
        .filter(pod -> !known.contains(Meta.of(pod).name()) && !haveContainersEnded(pod))
        .flatMap(pod -> new PodVolumes(Json.object(pod, "spec")).claims().values().stream())
        .anyMatch(claims::contains);
  }

  static Copy copy(ReplicaObjects objects, CopyPods copyPods) {
    if (objects.copyPod().isEmpty()) {
      return Copy.ABSENT;
    }
    JsonObject pod = objects.copyPod().get();
    if (RawObjects.isTerminating(pod)) {
      return Copy.TERMINATING;
    }
    String stopped = Json.string(pod, "metadata", "annotations", Names.STOPPED_POD);
    if (Json.string(pod, "status", "phase").equals("Failed")
        || !(stopped.isEmpty() || stopped.equals(objects.recordedPod()))) {
      return Copy.FAILED;
    }
    int ended = 0;
    for (ClaimObjects claim : objects.claims()) {
      JsonObject end = termination(pod, claim);
      if (!end.isEmpty() && !isSuccess(end, claim, stopped)) {
        return Copy.FAILED;
      }
      ended += end.isEmpty() ? 0 : 1;
    }
    if (ended == objects.claims().size()) {
      return stopped.isEmpty() ? Copy.CHECKED : Copy.VERIFIED;
    }
    if (!stopped.isEmpty()) {
      return Copy.FINISHING;
    }
    return copyPods.isWaiting(pod) ? Copy.WAITING : Copy.COPYING;
  }

  /** Whether the copy has refused a claim's new volume for what was on it before the move. */
  static boolean foundOccupied(ReplicaObjects objects, ClaimObjects claim) {
    JsonObject pod = objects.copyPod().orElseGet(JsonObject::new);
    String reason = Json.string(verdict(termination(pod, claim)), "reason");
    // After the stop, the copy also refuses a volume that an earlier pod of ours has filled.
    boolean beforeTheStop = !Json.object(pod, "metadata", "annotations").has(Names.STOPPED_POD);
    return reason.equals("SameVolume") || (reason.equals("DestinationNotEmpty") && beforeTheStop);
  }

  /** Once the temporary claim is gone, no verdict counts. */
  private static boolean isSuccess(JsonObject termination, ClaimObjects claim, String stopped) {
    JsonObject verdict = verdict(termination);
    return Json.string(termination, "exitCode").equals("0")
        && Json.string(verdict, "phase").equals(stopped.isEmpty() ? "Checked" : "Verified")
        && Json.string(verdict, "stoppedPod").equals(stopped)
        && claim
            .temporary()
            .filter(it -> Meta.of(it).uid().equals(Json.string(verdict, "id")))
            .isPresent();
  }

  static JsonObject termination(JsonObject pod, ClaimObjects claim) {
    return Json.objects(pod, "status", "containerStatuses").stream()
        .filter(status -> Json.string(status, "name").equals(claim.template()))
        .map(status -> Json.object(status, "state", "terminated"))
        .findFirst()
        .orElseGet(JsonObject::new);
  }

  static JsonObject verdict(JsonObject termination) {
    return Json.tryParse(Json.string(termination, "message")).orElseGet(JsonObject::new);
  }
}
