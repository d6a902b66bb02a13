package dev.pvcsync.recreate;

import com.google.gson.JsonObject;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.recreate.clients.Dependent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The pod for which the rollout of a StatefulSet waits.
 *
 * @param state what it is doing, as words to follow its name
 * @param failing its state is one that seldom ends by itself
 */
public record UnreadyPod(Meta meta, String state, boolean failing) {
  private static final Set<String> FAILING =
      Set.of(
          "CrashLoopBackOff",
          "ErrImagePull",
          "ImagePullBackOff",
          "CreateContainerError",
          "RunContainerError",
          "InvalidImageName",
          "ErrImageNeverPull",
          "CreateContainerConfigError");

  /** One that is failing if there is any, and otherwise the one with the highest ordinal. */
  public static Optional<UnreadyPod> of(ApiServer api, StatefulSetView statefulSet) {
    List<UnreadyPod> unready = new ArrayList<>();
    api.list(
        Resource.PODS,
        statefulSet.meta().namespace(),
        Filter.labels(statefulSet.selector().toString()),
        pod -> {
          if (Dependent.of(Resource.PODS, pod, statefulSet).isReplicaOf(statefulSet.name())
              && (RawObjects.isTerminating(pod) || !RawObjects.hasCondition(pod, "Ready"))) {
            unready.add(of(pod));
          }
        });
    return unready.stream()
        .max(
            Comparator.comparing(UnreadyPod::failing)
                .thenComparing(
                    pod -> ClaimName.parse(pod.meta.name()).map(ClaimName::ordinal).orElse(0)));
  }

  static UnreadyPod of(JsonObject pod) {
    Meta meta = Meta.of(pod);
    if (RawObjects.isTerminating(pod)) {
      return new UnreadyPod(meta, "is terminating", false);
    }
    for (String kind : List.of("initContainerStatuses", "containerStatuses")) {
      for (JsonObject status : Json.objects(pod, "status", kind)) {
        // Between its back-offs, a container that keeps crashing has terminated.
        String reason =
            Json.number(status, "state", "terminated", "exitCode") != 0
                    && Json.number(status, "restartCount") > 1
                ? "CrashLoopBackOff"
                : Json.string(status, "state", "waiting", "reason");
        if (FAILING.contains(reason)) {
          return new UnreadyPod(
              meta,
              "has container %s in %s".formatted(Json.quote(Json.string(status, "name")), reason),
              true);
        }
      }
    }
    return new UnreadyPod(
        meta,
        Json.objects(pod, "status", "conditions").stream()
            .filter(condition -> Json.string(condition, "reason").equals("Unschedulable"))
            .map(
                condition ->
                    "cannot be scheduled (%s)".formatted(Json.string(condition, "message")))
            .findFirst()
            .orElse("is not ready"),
        false);
  }

  /** What the rollout waits for, as a sentence. */
  public static String cause(StatefulSetView statefulSet, Optional<UnreadyPod> pod) {
    return "The rollout of StatefulSet %s waits: %s."
        .formatted(
            statefulSet.name(),
            pod.map(it -> "pod %s %s".formatted(it.meta.name(), it.state))
                .or(statefulSet::whyNotReady)
                .orElse("it is about to end"));
  }

  /**
   * Kubernetes does not always replace a pod that is not ready, whatever its template has become.
   */
  public static String remedy(StatefulSetView statefulSet, Optional<UnreadyPod> pod) {
    String in = "kubectl -n " + statefulSet.meta().namespace();
    return pod.map(
            it ->
                "Correct the release or roll it back, and if the pod then stays as it is, run: %s delete pod %s"
                    .formatted(in, it.meta.name()))
        .orElse(
            "Find the cause with: %s describe statefulset %s".formatted(in, statefulSet.name()));
  }
}
