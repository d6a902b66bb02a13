package dev.pvcsync.sync.rules.data;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.common.collect.Sets;
import com.google.gson.JsonObject;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.change.RequestNotes;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.mounts.LeftMount;
import dev.pvcsync.change.mounts.Mount;
import dev.pvcsync.change.mounts.VolumeSource;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.move.plan.PendingClaims;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.objects.PodVolumes;
import dev.pvcsync.sync.rules.review.Refusal;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Remedy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Finds the templates of an edit whose volumes a PVCMove carries to other names, and makes sure
 * that it can.
 */
record RenameCheck(ApiServer api, StatefulSetView statefulSet) {

  /** For a recreation, by what its edit was accepted with. The PVCMove may be gone by now. */
  static Optional<Obstacle> ofRequest(ApiServer api, StatefulSetView view) {
    return new PendingClaims(api, view.meta())
        .obstacleTo(RequestNotes.in(view.request()).renamed(), view.ordinals());
  }

  /**
   * The template that takes over from each of those that go, in either direction of a rename.
   * Throws a {@link Refusal} if that is not ready.
   *
   * @param ordinals those that are to have a pod
   */
  Map<String, String> carried(Set<String> going, Set<String> after, Range<Long> ordinals) {
    Map<String, String> carried = new TreeMap<>();
    for (PvcMoveView move :
        going.isEmpty() || after.isEmpty() ? List.<PvcMoveView>of() : renames()) {
      Map<String, String> its = new TreeMap<>(move.renames());
      move.renames().forEach((from, to) -> its.put(to, from));
      // A template that the StatefulSet has beside the one that goes has volumes of its own.
      its.entrySet()
          .removeIf(
              pair ->
                  !going.contains(pair.getKey())
                      || !after.contains(pair.getValue())
                      || carried.containsKey(pair.getKey())
                      || carried.containsValue(pair.getValue())
                      || statefulSet
                          .templates()
                          .keySet()
                          .containsAll(Set.of(pair.getKey(), pair.getValue())));
      // What the live StatefulSet has renamed already needs nothing of this edit.
      Map<String, String> now = Maps.filterKeys(its, statefulSet.templates()::containsKey);
      if (!now.isEmpty()) {
        requireReady(move, now, ordinals);
      }
      carried.putAll(its);
    }
    return carried;
  }

  private List<PvcMoveView> renames() {
    List<PvcMoveView> moves = new ArrayList<>();
    try {
      api.list(
          Resource.PVC_MOVES,
          statefulSet.meta().namespace(),
          Filter.NONE,
          json -> moves.add(PvcMoveView.of(json)));
    } catch (ApiFailure e) {
      if (!e.isNotFound()) {
        throw e;
      }
    }
    return moves.stream()
        .filter(
            move ->
                move.isRename()
                    && !move.terminating()
                    && move.spec().statefulSet().equals(statefulSet.name()))
        .sorted(PvcMoveView.OLDEST_FIRST)
        .toList();
  }

  private void requireReady(PvcMoveView move, Map<String, String> renames, Range<Long> ordinals) {
    Optional<String> cause =
        move.isSuspended()
            ? Optional.of("It is suspended.")
            : new PendingClaims(api, statefulSet.meta())
                .obstacleTo(renames, ordinals)
                .map(
                    found ->
                        move.ready()
                            .filter(unused -> move.isStalled())
                            .map(PvcSync.Condition::message)
                            .orElse(found.message()))
                .or(() -> otherUser(renames));
    if (cause.isPresent()) {
      throw new Refusal(
          "PVCMove %s is not ready for this edit. %s".formatted(move.meta().name(), cause.get()),
          Remedy.of(
              "Retry once it is: kubectl -n %s wait --for=condition=Ready pvcmove/%s"
                  .formatted(move.meta().namespace(), move.meta().name())));
    }
  }

  /** Such a pod would keep the volume under its old name, and the replica waiting. */
  private Optional<String> otherUser(Map<String, String> renames) {
    Set<String> stems =
        renames.keySet().stream()
            .map(template -> template + "-" + statefulSet.name())
            .collect(toSet());
    List<String> found = new ArrayList<>();
    api.list(
        Resource.PODS,
        statefulSet.meta().namespace(),
        Filter.NONE,
        pod -> {
          String name = Meta.of(pod).name();
          if (ClaimName.parse(name).filter(it -> it.stem().equals(statefulSet.name())).isEmpty()
              && !Set.of("Succeeded", "Failed").contains(Json.string(pod, "status", "phase"))) {
            new PodVolumes(Json.object(pod, "spec"))
                .claims().values().stream()
                    .filter(
                        claim ->
                            ClaimName.parse(claim)
                                .filter(it -> stems.contains(it.stem()))
                                .isPresent())
                    .forEach(
                        claim ->
                            found.add(
                                "Pod %s mounts claim %s by its name, so stop that pod first."
                                    .formatted(name, claim)));
          }
        });
    return found.stream().findFirst();
  }

  /**
   * The command that has the data follow, if some templates seem to come in the place of some that
   * go.
   */
  Optional<String> suggestion(Collection<LeftMount> left, Set<String> going, Set<String> after) {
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
        "If it renames a template, have the data follow: run echo '%s' | kubectl apply -f - and repeat the edit once that PVCMove is Ready."
            .formatted(move));
  }
}
