package dev.pvcsync.sync.source;

import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.work.Obstacle;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The namespaces in which pvc-sync begins nothing, and only tells its own resources so. */
public final class Exclusions {
  private final Set<String> namespaces = ConcurrentHashMap.newKeySet();

  public void add(String namespace) {
    namespaces.add(namespace);
  }

  public boolean has(String namespace) {
    return namespaces.contains(namespace);
  }

  /** An edit that was accepted before the exclusion is still carried out. */
  public boolean has(StatefulSetView statefulSet) {
    return has(statefulSet.meta().namespace()) && statefulSet.request().isEmpty();
  }

  public Optional<Obstacle> obstacleIn(String namespace) {
    return has(namespace)
        ? Optional.of(
            new Obstacle(
                Reasons.EXCLUDED,
                "Namespace %s is excluded, so pvc-sync changes nothing there. Take it out of the chart value excludeNamespaces, or delete this resource."
                    .formatted(namespace),
                true))
        : Optional.empty();
  }
}
