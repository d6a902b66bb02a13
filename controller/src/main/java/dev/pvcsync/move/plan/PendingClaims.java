package dev.pvcsync.move.plan;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Range;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.work.Obstacle;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Asks the API server whether an edit may rename templates: a missing pending claim would mean an
 * empty start.
 */
public record PendingClaims(ApiServer api, Meta statefulSet) {

  /**
   * Why a replica could start without its data.
   *
   * @param ordinals those that are to have a pod
   */
  public Optional<Obstacle> obstacleTo(Map<String, String> renames, Range<Long> ordinals) {
    if (renames.isEmpty()) {
      return Optional.empty();
    }
    Set<Long> locked = new HashSet<>();
    noteLocked(locked);
    ListMultimap<String, ClaimView> claims = ArrayListMultimap.create();
    Set<String> wanted =
        Stream.concat(renames.keySet().stream(), renames.values().stream())
            .map(template -> ClaimName.indexValue(template, statefulSet.name()))
            .collect(toSet());
    api.list(
        Resource.CLAIMS,
        statefulSet.namespace(),
        Filter.NONE,
        claim ->
            ClaimName.parse(Meta.of(claim).name())
                .map(ClaimName::indexValue)
                .filter(wanted::contains)
                .ifPresent(value -> claims.put(value, ClaimView.of(claim))));
    noteLocked(locked);
    return RenamedClaim.all(statefulSet.name(), renames, claims::get).stream()
        .filter(claim -> !locked.contains(claim.ordinal()) || !claim.hasOneVolume())
        .flatMap(claim -> claim.obstacle(ordinals.contains(claim.ordinal())).stream())
        .min(Obstacle.MOST_URGENT_FIRST);
  }

  /** A replica whose volume is being handed over gets no new pod until both its claims are back. */
  private void noteLocked(Set<Long> locked) {
    try {
      api.list(
          Resource.REPLICA_MOVES,
          statefulSet.namespace(),
          Filter.name(statefulSet.name()),
          record -> {
            if (!Json.objects(record, "spec", "renames").isEmpty()
                && !Json.string(record, "status", "podUID").isEmpty()) {
              locked.add(Json.number(record, "spec", "ordinal"));
            }
          });
    } catch (ApiFailure e) {
      if (!e.isNotFound()) {
        throw e;
      }
    }
  }
}
