package dev.pvcsync.move.steps;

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
 * Has the binder look at a pending claim again. If its cache was behind the first time, it would
 * wait for its next resync, which takes up to 15 seconds while the replica is down.
 */
final class BinderWakeups {
  private static final String TOUCHED = Names.GROUP + "/touched";

  private final ApiServer api;

  /** By UID. Each write wakes the move too. */
  private final Set<String> lately = Expiring.set(Duration.ofSeconds(1));

  BinderWakeups(ApiServer api) {
    this.api = api;
  }

  /** Any change of the claim will do, so the annotation is removed at once. */
  void wake(ClaimObjects objects) {
    Stream.concat(objects.claim().stream(), objects.kept().stream())
        .filter(
            claim ->
                Json.string(claim, "status", "phase").equals("Pending")
                    && lately.add(Meta.of(claim).uid()))
        .map(Meta::of)
        .forEach(
            claim -> {
              annotate(claim, "true");
              annotate(claim, null);
            });
  }

  private void annotate(Meta claim, @Nullable String value) {
    api.patch(
        Resource.CLAIMS,
        claim,
        Json.of("metadata", Json.of("uid", claim.uid(), "annotations", Json.of(TOUCHED, value))));
  }
}
