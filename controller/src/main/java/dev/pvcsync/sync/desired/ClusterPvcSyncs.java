package dev.pvcsync.sync.desired;

import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.sync.rules.values.KeyRules;
import dev.pvcsync.sync.source.ClusterPvcSyncView;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.NamespaceView;
import dev.pvcsync.work.Obstacle;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The ClusterPVCSyncs, as they apply to one StatefulSet.
 *
 * @param all oldest first; none while the namespace's labels are not known
 * @param affectsStatefulSet one selects it, or one that no longer does has keys on its claims
 */
public record ClusterPvcSyncs(
    StatefulSetView statefulSet,
    Map<String, String> namespaceLabels,
    List<ClusterPvcSyncView> all,
    List<ClusterPvcSyncView> selecting,
    boolean affectsStatefulSet) {
  public static ClusterPvcSyncs of(Inventory inventory, StatefulSetView statefulSet) {
    String namespace = statefulSet.meta().namespace();
    Optional<Map<String, String>> labels =
        inventory.namespaces().get("", namespace).map(NamespaceView::labels);
    List<ClusterPvcSyncView> all =
        labels.isPresent() ? inventory.clusterPvcSyncsFor(namespace) : List.of();
    List<ClusterPvcSyncView> selecting =
        all.stream().filter(each -> each.selects(labels.orElseThrow(), statefulSet)).toList();
    boolean affectsStatefulSet =
        !selecting.isEmpty()
            || (!all.isEmpty()
                && statefulSet
                    .claimIndexValues()
                    .flatMap(value -> inventory.claims().byIndex(namespace, value).stream())
                    .anyMatch(ClaimView::hasClusterKeys));
    return new ClusterPvcSyncs(
        statefulSet, labels.orElse(Map.of()), all, selecting, affectsStatefulSet);
  }

  /** Those that are not paused, by their names as owners. */
  public Set<String> acting() {
    return ClusterPvcSyncView.acting(all);
  }

  /** Why one of them does not get some of its keys. */
  Stream<Obstacle> obstaclesTo(ClusterPvcSyncView resource) {
    return statefulSet.templates().keySet().stream()
        .flatMap(
            template -> Stream.ofNullable(keysFor(template).obstacles().get(resource.owner())));
  }

  ClusterKeys keysFor(String template) {
    ClusterKeys keys = ClusterKeys.ofNone(all);
    for (ClusterPvcSyncView each : selecting) {
      each.overlay(namespaceLabels, template)
          .ifPresent(
              overlay ->
                  keys.add(
                      each.owner(),
                      overlay,
                      (key, value) -> KeyRules.check(key, value, statefulSet)));
    }
    return keys;
  }
}
