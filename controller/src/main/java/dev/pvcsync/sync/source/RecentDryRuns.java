package dev.pvcsync.sync.source;

import dev.pvcsync.kube.cache.Expiring;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/**
 * What this process has lately learned from dry runs, for the webhook or the controller, and need
 * not ask again. Forgetting it costs only requests.
 *
 * @param forbiddenOwnerChanges where it may not change owner references, as "namespace/plural"
 * @param passedChanges by the UID of its StatefulSet, a digest of the change that has passed the
 *     rules. While that waits it is not checked again, and before it is made it always is.
 */
public record RecentDryRuns(Set<String> forbiddenOwnerChanges, Map<String, Integer> passedChanges) {
  RecentDryRuns() {
    this(Expiring.set(Duration.ofMinutes(1)), Expiring.map(Duration.ofMinutes(10)));
  }
}
