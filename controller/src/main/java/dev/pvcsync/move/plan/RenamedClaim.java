package dev.pvcsync.move.plan;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.work.Obstacle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** What one replica has under the two names of a rename. At least one of the claims exists. */
public record RenamedClaim(
    String statefulSet,
    long ordinal,
    String from,
    String to,
    Optional<ClaimView> old,
    Optional<ClaimView> renamed) {

  /**
   * From the highest ordinal down.
   *
   * @param claims gives the claims that have an index value
   */
  public static List<RenamedClaim> all(
      String statefulSet, Map<String, String> renames, Function<String, List<ClaimView>> claims) {
    Function<String, Map<Long, ClaimView>> byOrdinal =
        template ->
            Maps.uniqueIndex(
                claims.apply(ClaimName.indexValue(template, statefulSet)),
                claim -> (long) ClaimName.parse(claim.meta().name()).orElseThrow().ordinal());
    List<RenamedClaim> all = new ArrayList<>();
    new TreeMap<>(renames)
        .forEach(
            (from, to) -> {
              Map<Long, ClaimView> old = byOrdinal.apply(from);
              Map<Long, ClaimView> renamed = byOrdinal.apply(to);
              Sets.union(old.keySet(), renamed.keySet())
                  .forEach(
                      ordinal ->
                          all.add(
                              new RenamedClaim(
                                  statefulSet,
                                  ordinal,
                                  from,
                                  to,
                                  Optional.ofNullable(old.get(ordinal)),
                                  Optional.ofNullable(renamed.get(ordinal)))));
            });
    all.sort(Comparator.comparing(RenamedClaim::ordinal).reversed());
    return all;
  }

  public String pod() {
    return statefulSet + "-" + ordinal;
  }

  public String nameFor(String template) {
    return template + "-" + pod();
  }

  public Stream<ClaimView> both() {
    return Stream.concat(old.stream(), renamed.stream());
  }

  /** The claim that has the volume. */
  public Optional<ClaimView> bound() {
    return both().filter(ClaimView::bound).findFirst();
  }

  /** Whether that is the one of the new name. */
  public boolean isRenamed() {
    return renamed.isPresent() && renamed.equals(bound());
  }

  /** The template whose claim lacks the volume. */
  public String spareTemplate() {
    return isRenamed() ? from : to;
  }

  /** Whether one claim has the volume, and the other is ours and waits for it. */
  public boolean isPaired() {
    return bound().isPresent()
        && hasOneVolume()
        && both().anyMatch(ClaimView::isPendingOfARename)
        && both().noneMatch(ClaimView::terminating);
  }

  public boolean hasOneVolume() {
    return both().map(ClaimView::volumeName).distinct().count() == 1;
  }

  /**
   * Why a pod could start without its data if its template got the other name.
   *
   * @param wanted whether the replica is to have a pod. If not, a claim that was never bound has
   *     nothing to lose.
   */
  public Optional<Obstacle> obstacle(boolean wanted) {
    if (isPaired()
        || (!wanted && both().noneMatch(it -> it.wasEverBound() || it.isPendingOfARename()))) {
      return Optional.empty();
    }
    if (both().count() == 2 && !hasOneVolume() && both().noneMatch(ClaimView::isPendingOfARename)) {
      return Optional.of(
          Obstacle.blocked(
              "Claims %s and %s both exist, and pvc-sync has made neither. Delete the one whose data you do not need."
                  .formatted(nameFor(from), nameFor(to))));
    }
    return Optional.of(
        both()
            .filter(ClaimView::terminating)
            .findFirst()
            .map(
                claim ->
                    Obstacle.waiting("Claim %s is being deleted.".formatted(claim.meta().name())))
            .or(
                () ->
                    bound()
                        .map(
                            claim ->
                                Obstacle.syncing(
                                    "Claim %s does not wait for the volume of claim %s yet."
                                        .formatted(nameFor(spareTemplate()), claim.meta().name()))))
            .orElseGet(
                () ->
                    Obstacle.waiting(
                        "Claim %s is not bound yet."
                            .formatted(both().findFirst().orElseThrow().meta().name()))));
  }
}
