package dev.pvcsync.move.plan;

import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcMove;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.objects.ClassView;
import dev.pvcsync.objects.Key;
import dev.pvcsync.objects.Size;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.work.Obstacle;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What a PVCMove has left to do, by the caches.
 *
 * @param replicas the claims that have to move, by ordinal from the highest down and by template
 * @param obstacle why no further replica may be stopped
 * @param restarts how many of those replicas have a pod
 */
public record MovePlan(
    SortedMap<Long, Map<String, ClaimView>> replicas, Optional<Obstacle> obstacle, long restarts) {
  public static MovePlan of(Inventory inventory, PvcMoveView move) {
    SortedMap<Long, Map<String, ClaimView>> replicas = new TreeMap<>(Comparator.reverseOrder());
    Optional<StatefulSetView> statefulSet = inventory.statefulSet(move.statefulSet());
    // One that is grown again afterwards must not move twice.
    Set<String> moved =
        move.claims().stream()
            .filter(claim -> claim.step().equals(PvcMove.ClaimStatus.MOVED))
            .map(PvcMove.ClaimStatus::name)
            .collect(Collectors.toSet());
    if (statefulSet.isPresent()) {
      move.targets()
          .forEach(
              (template, target) -> {
                for (ClaimView claim :
                    inventory
                        .claims()
                        .byIndex(
                            move.meta().namespace(),
                            ClaimName.indexValue(template, move.spec().statefulSet()))) {
                  if (!moved.contains(claim.meta().name()) && hasToMove(inventory, claim, target)) {
                    long ordinal = ClaimName.parse(claim.meta().name()).orElseThrow().ordinal();
                    replicas
                        .computeIfAbsent(ordinal, unused -> new TreeMap<>())
                        .put(template, claim);
                  }
                }
              });
    }
    List<ClaimView> claims = claimsOf(replicas);
    return new MovePlan(
        replicas,
        new MoveRules(inventory, move).obstacle(statefulSet, claims),
        statefulSet
            .map(view -> replicas.keySet().stream().filter(view.ordinals()).count())
            .orElse(0L));
  }

  public List<ClaimView> claims() {
    return claimsOf(replicas);
  }

  private static List<ClaimView> claimsOf(Map<Long, Map<String, ClaimView>> replicas) {
    return replicas.values().stream().flatMap(claims -> claims.values().stream()).toList();
  }

  /** It goes by the request, since a driver may give any claim more than that. */
  private static boolean hasToMove(Inventory inventory, ClaimView claim, PvcMove.Target target) {
    if (claim.content().keys().containsKey(Key.annotation(Names.UNMOVED))
        || !MoveRules.differences(
                claim.content(),
                new PvcMove.Target(target.storageClassName(), null, target.accessModes()))
            .isEmpty()) {
      return true;
    }
    if (target.storage() == null) {
      return false;
    }
    Size wanted = Size.of(target.storage());
    boolean grows =
        inventory
            .storageClasses()
            .get("", claim.storageClass())
            .filter(ClassView::allowsExpansion)
            .isPresent();
    return claim.content().storage().exceeds(wanted)
        || (wanted.exceeds(claim.volume().capacity())
            && (!grows || claim.volume().resizeError().isPresent()));
  }
}
