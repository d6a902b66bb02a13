package dev.pvcsync.sync.rules.data;

import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.gson.JsonObject;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.mounts.LeftMount;
import dev.pvcsync.change.mounts.Mount;
import dev.pvcsync.change.mounts.VolumeSource;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Words the PVCMove that would have the data follow an edit. */
final class RenameSuggestion {
  private RenameSuggestion() {}

  /** Empty unless some templates seem to come in the place of some that go. */
  static Optional<String> of(
      StatefulSetView statefulSet,
      Collection<LeftMount> left,
      Set<String> going,
      Set<String> after) {
    Set<String> coming = Sets.difference(after, statefulSet.templates().keySet());
    Set<String> leaving = Sets.intersection(going, statefulSet.templates().keySet());
    BiMap<String, String> renames = HashBiMap.create();
    for (LeftMount each : left) {
      VolumeSource from = each.mount().source();
      each.instead()
          .filter(it -> it.path().equals(each.mount().path()))
          .map(Mount::source)
          .filter(
              to ->
                  from.isTemplate()
                      && to.isTemplate()
                      && leaving.contains(from.name())
                      && coming.contains(to.name())
                      && !renames.containsValue(to.name()))
          .ifPresent(to -> renames.putIfAbsent(from.name(), to.name()));
    }
    if (renames.isEmpty() && leaving.size() == 1 && coming.size() == 1) {
      renames.put(Iterables.getOnlyElement(leaving), Iterables.getOnlyElement(coming));
    }
    if (renames.isEmpty()
        || !renames.values().stream().allMatch(name -> name.matches("[-a-z0-9]{1,63}"))) {
      return Optional.empty();
    }
    JsonObject move =
        Resource.PVC_MOVES.manifest(
            Json.of(
                "name",
                "%s-to-%s".formatted(statefulSet.name(), renames.values().iterator().next()),
                "namespace",
                statefulSet.meta().namespace()));
    move.add("spec", Json.of("statefulSet", statefulSet.name(), "rename", new TreeMap<>(renames)));
    return Optional.of(
        "If it renames a template, keep the data by running only (echo '%s' | kubectl apply -f -), and repeat the edit once that PVCMove is Ready."
            .formatted(move));
  }
}
