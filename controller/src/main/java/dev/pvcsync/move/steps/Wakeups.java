package dev.pvcsync.move.steps;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.cache.Expiring;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Has Kubernetes look at an object again, where it has missed a change and would wait for its next
 * resync while the replica is down. Any change will do, so an annotation is added and removed.
 */
final class Wakeups {
  private static final String TOUCHED = Names.GROUP + "/touched";

  private final ApiServer api;

  /** By UID. Each write wakes the move too. */
  private final Set<String> lately = Expiring.set(Duration.ofSeconds(1));

  Wakeups(ApiServer api) {
    this.api = api;
  }

  /** The binder passes over a pending claim while its cache is behind, for up to 15 seconds. */
  void binder(ClaimObjects objects) {
    Stream.concat(objects.claim().stream(), objects.kept().stream())
        .filter(claim -> Json.string(claim, "status", "phase").equals("Pending"))
        .forEach(claim -> touch(Resource.CLAIMS, Meta.of(claim)));
  }

  /** The kubelet may take up to 90 seconds to show an annotation to a container. */
  void kubelet(JsonObject pod) {
    touch(Resource.PODS, Meta.of(pod));
  }

  private void touch(Resource resource, Meta meta) {
    if (lately.add(meta.uid())) {
      annotate(resource, meta, "true");
      annotate(resource, meta, null);
    }
  }

  private void annotate(Resource resource, Meta meta, @Nullable String value) {
    api.patch(
        resource,
        meta,
        Json.of("metadata", Json.of("uid", meta.uid(), "annotations", Json.of(TOUCHED, value))));
  }
}
