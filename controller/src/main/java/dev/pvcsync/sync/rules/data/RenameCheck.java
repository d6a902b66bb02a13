package dev.pvcsync.sync.rules.data;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.common.collect.Sets;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.change.RequestNotes;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.move.plan.PendingClaims;
import dev.pvcsync.move.plan.RenamePlan;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.objects.PodVolumes;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.sync.rules.review.Refusal;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.work.Background;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Remedy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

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
    if (!statefulSet.templates().keySet().containsAll(Sets.difference(going, carried.keySet()))) {
      underWay()
          .forEach(
              (from, to) -> {
                if (going.contains(from)
                    && !statefulSet.templates().containsKey(from)
                    && after.contains(to)) {
                  carried.putIfAbsent(from, to);
                }
              });
    }
    return carried;
  }

  /** The renames that older pods have yet to follow, which go on when their PVCMove is deleted. */
  private Map<String, String> underWay() {
    List<ClaimView> claims = new ArrayList<>();
    api.list(
        Resource.CLAIMS,
        statefulSet.meta().namespace(),
        Filter.labels(Names.MOVE + "=" + statefulSet.name()),
        json -> claims.add(ClaimView.of(json)));
    return RenamePlan.pairsOf(
        statefulSet.name(),
        claims.stream().filter(claim -> claim.bound() && claim.pairedWith().isPresent()).toList());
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
                            .orElse(found.message()));
    if (cause.isPresent()) {
      throw new Refusal(
          "PVCMove %s is not ready for this edit. %s".formatted(move.meta().name(), cause.get()),
          Remedy.of(
              "Retry once it is: kubectl -n %s wait --for=condition=Ready pvcmove/%s"
                  .formatted(move.meta().namespace(), move.meta().name())));
    }
    Set<String> stems =
        renames.keySet().stream()
            .map(template -> template + "-" + statefulSet.name())
            .collect(toSet());
    Predicate<String> leaves =
        claim -> ClaimName.parse(claim).filter(it -> stems.contains(it.stem())).isPresent();
    Refusal.throwIf(otherUser(leaves).or(() -> kept(leaves)));
  }

  /**
   * A claim that cannot be replaced, or a volume that cannot change hands, would stop the rollout.
   */
  private Optional<String> kept(Predicate<String> leaves) {
    Queue<String> found = new ConcurrentLinkedQueue<>();
    List<ClaimView> claims = new ArrayList<>();
    api.list(
        Resource.CLAIMS,
        statefulSet.meta().namespace(),
        Filter.NONE,
        claim -> {
          if (leaves.test(Meta.of(claim).name())) {
            claims.add(ClaimView.of(claim));
            RawObjects.finalizers(claim).stream()
                .filter(name -> !Set.of(Names.MOVE, "kubernetes.io/pvc-protection").contains(name))
                .forEach(
                    name ->
                        found.add(
                            "Claim %s has the finalizer %s, which would keep it from being replaced. Retry once that is gone."
                                .formatted(Meta.of(claim).name(), name)));
          }
        });
    OptionalRights.runIfPermitted(
        () ->
            Background.forEach(
                claims.stream().filter(ClaimView::bound).toList(),
                claim ->
                    api.list(
                        Resource.VOLUMES,
                        "",
                        Filter.name(claim.volumeName()),
                        volume -> {
                          if (RawObjects.isTerminating(volume)) {
                            found.add(
                                "The volume of claim %s has been deleted, and lasts only while that claim has it. Keep the template's name."
                                    .formatted(claim.meta().name()));
                          }
                        })));
    return found.stream().sorted().findFirst();
  }

  /** Such a pod would keep the volume under its old name, and the replica waiting. */
  private Optional<String> otherUser(Predicate<String> leaves) {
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
                    .filter(leaves)
                    .forEach(
                        claim ->
                            found.add(
                                "Pod %s mounts claim %s by its name, which the rename would take from it. Stop that pod, and retry."
                                    .formatted(name, claim)));
          }
        });
    return found.stream().findFirst();
  }
}
