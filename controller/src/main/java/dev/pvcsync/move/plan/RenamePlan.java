package dev.pvcsync.move.plan;

import dev.pvcsync.change.RequestNotes;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.work.Obstacle;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What is to be renamed in a StatefulSet, by the caches.
 *
 * @param renames pairs of templates: those of a PVCMove, or those that a deleted one has begun
 * @param asked a PVCMove asks for them, and no rule refuses it
 * @param wanted that, or an edit that it has let through still waits, and needs a pending claim for
 *     each replica that comes meanwhile
 * @param refusal why the PVCMove does not begin
 * @param pause why nothing may be touched
 */
public record RenamePlan(
    Map<String, String> renames,
    boolean asked,
    boolean wanted,
    List<RenamedClaim> claims,
    Optional<Obstacle> refusal,
    Optional<String> pause) {

  /** {@code move} is a rename of that StatefulSet, if it has one. */
  public static RenamePlan of(
      Inventory inventory, NamespacedName statefulSet, Optional<PvcMoveView> move) {
    Optional<MoveRules> rules = move.map(it -> new MoveRules(inventory, it));
    Optional<Obstacle> refusal =
        rules.flatMap(it -> it.exclusion().or(it::rival).or(() -> new RenameRules(it).refusal()));
    boolean asked = move.isPresent() && refusal.isEmpty();
    Map<String, String> renames = asked ? move.get().renames() : begun(inventory, statefulSet);
    return new RenamePlan(
        renames,
        asked,
        asked || !requested(inventory, statefulSet).isEmpty(),
        RenamedClaim.all(
            statefulSet.name(),
            renames,
            value -> inventory.claims().byIndex(statefulSet.namespace(), value)),
        refusal,
        asked ? rules.orElseThrow().pause() : MoveRules.pauseOf(inventory, statefulSet));
  }

  /**
   * The pairs of templates that a waiting edit or the claims which a rename holds show, each in one
   * direction.
   */
  public static Map<String, String> begun(Inventory inventory, NamespacedName statefulSet) {
    Map<String, String> pairs =
        pairsOf(
            statefulSet.name(),
            inventory
                .claims()
                .byIndex(statefulSet.namespace(), ClaimView.renameIndexValue(statefulSet.name())));
    requested(inventory, statefulSet).forEach((from, to) -> add(pairs, from, to));
    return pairs;
  }

  private static Map<String, String> requested(Inventory inventory, NamespacedName statefulSet) {
    return inventory
        .statefulSet(statefulSet)
        .map(view -> RequestNotes.in(view.request()).renamed())
        .orElse(Map.of());
  }

  /** Anyone may have edited the annotations that name them. */
  private static void add(Map<String, String> pairs, String one, String other) {
    if (Stream.of(one, other).allMatch(name -> name.matches("[-a-z0-9]{1,63}"))
        && !one.equals(other)
        && !hasPair(pairs, one, other)) {
      pairs.putIfAbsent(one, other);
    }
  }

  /** From the template of each of some paired claims to the other one. */
  public static Map<String, String> pairsOf(String statefulSet, List<ClaimView> paired) {
    Map<String, String> pairs = new TreeMap<>();
    String suffix = "-" + statefulSet;
    for (ClaimView claim : paired) {
      String other = claim.pairedWith().orElseThrow();
      ClaimName.parse(claim.meta().name())
          .map(ClaimName::stem)
          .filter(stem -> stem.endsWith(suffix))
          .map(stem -> stem.substring(0, stem.length() - suffix.length()))
          .ifPresent(template -> add(pairs, template, other));
    }
    return pairs;
  }

  static boolean hasPair(Map<String, String> renames, String one, String other) {
    return other.equals(renames.get(one)) || one.equals(renames.get(other));
  }

  /**
   * Why an edit of the names would be denied.
   *
   * @param locked the ordinal whose volume is being handed over, or -1
   */
  public Optional<Obstacle> obstacle(Optional<StatefulSetView> statefulSet, long locked) {
    return refusal
        .or(() -> pause.map(Obstacle::disabled))
        .or(
            () ->
                claims.stream()
                    .filter(claim -> claim.ordinal() != locked)
                    .flatMap(
                        claim ->
                            claim
                                .obstacle(
                                    statefulSet
                                        .filter(view -> view.ordinals().contains(claim.ordinal()))
                                        .isPresent())
                                .stream())
                    .min(Obstacle.MOST_URGENT_FIRST));
  }
}
