package dev.pvcsync.move.steps;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.cache.Expiring;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs the copy from pvc-sync's own image, and follows it by its log. */
public final class ImageCopyPods implements CopyPods {
  private static final int LINES = 5;

  private final ApiServer api;
  private final String image;

  /** The last report that was read of each container, by its pod's UID and its name. */
  private final Map<List<String>, JsonObject> reports = Expiring.map(Duration.ofMinutes(10));

  private final Map<String, String> unreadable = Expiring.map(Duration.ofMinutes(1));

  public ImageCopyPods(ApiServer api, String image) {
    this.api = api;
    this.image = image;
  }

  /**
   * Only admission can tell whether root is allowed, since a level may be the cluster's default.
   */
  @Override
  public JsonObject manifest(ReplicaObjects objects, boolean checkOnly) {
    CopyPodManifest manifest = CopyPodManifest.of(objects, image, checkOnly);
    JsonObject trial = manifest.json(true);
    Manifests.ownedByRecord(objects, objects.copyPodName())
        .asMap()
        .forEach(Json.object(trial, "metadata")::add);
    try {
      api.dryRun().create(Resource.PODS, objects.request().namespace(), trial);
      return manifest.json(true);
    } catch (ApiFailure e) {
      if (!e.isRefusal()) {
        throw e;
      }
      return manifest.json(false);
    }
  }

  @Override
  public boolean isWaiting(JsonObject pod) {
    List<String> phases =
        Json.objects(pod, "status", "containerStatuses").stream()
            .map(
                status ->
                    Json.string(
                        report(
                            Meta.of(pod),
                            status,
                            Json.object(pod, "metadata", "annotations").has(Names.STOPPED_POD)),
                        "phase"))
            .toList();
    return phases.size() == Json.objects(pod, "spec", "containers").size()
        && phases.stream().allMatch("Waiting"::equals);
  }

  private JsonObject report(Meta pod, JsonObject status, boolean told) {
    if (!Json.object(status, "state").has("running")) {
      return new JsonObject();
    }
    List<String> key = List.of(pod.uid(), Json.string(status, "name"));
    JsonObject last = reports.getOrDefault(key, new JsonObject());
    // A copy waits until it is told of the stop, or ends.
    if (told || !Json.string(last, "phase").equals("Waiting")) {
      try {
        last =
            api.log(pod, key.get(1), LINES).stream()
                .flatMap(line -> Json.tryParse(line).stream())
                .reduce((earlier, later) -> later)
                .orElse(last);
        unreadable.remove(pod.uid());
      } catch (ApiFailure e) {
        // The way back must not depend on the kubelet.
        unreadable.put(pod.uid(), e.getMessage());
      }
    }
    reports.put(key, last);
    return last;
  }

  /** Why the log of a pod could not be read just now. */
  public Optional<String> whyUnreadable(JsonObject pod) {
    return Optional.ofNullable(unreadable.get(Meta.of(pod).uid()));
  }

  /** What the copy of a claim has written, as far as is known without a request. */
  public long bytesCopied(JsonObject pod, ClaimObjects claim) {
    JsonObject last =
        reports.getOrDefault(List.of(Meta.of(pod).uid(), claim.template()), new JsonObject());
    return Math.max(
        Json.number(last, "bytesCopied"),
        Json.number(PodStates.verdict(PodStates.termination(pod, claim)), "bytesCopied"));
  }
}
