package dev.pvcsync.report;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import com.google.common.collect.Streams;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.PvcSync.Condition;
import dev.pvcsync.api.PvcSync.StatefulSetStatus;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.api.Strategy;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.Text;
import dev.pvcsync.sync.plan.ClaimPlanner;
import dev.pvcsync.sync.plan.PendingVolumeChange;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.Source;
import dev.pvcsync.work.Obstacle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a manifest or a PVCSync stands: the outcomes of its StatefulSets, added up.
 *
 * @param members the most urgent first
 * @param missing names of StatefulSets that should exist and do not
 * @param delays of recreations that it began, perhaps of StatefulSets that it no longer selects
 * @param unseen how many members have no outcome yet
 */
public record SourceSummary(
    Source source,
    Optional<Obstacle> exclusion,
    List<Member> members,
    List<String> missing,
    List<Obstacle> delays,
    int unseen) {
  /** Keeps the status within the size of one object, however many StatefulSets are selected. */
  private static final int MOST_LISTED = 200;

  private static final Obstacle DISABLED =
      Obstacle.disabled("Syncing is disabled on this resource, so nothing is touched.");

  /** One StatefulSet. */
  public record Member(String name, Outcome outcome) {
    private StatefulSetStatus toStatus() {
      Outcome.Claims claims = outcome.claims();
      return new StatefulSetStatus(
          name,
          outcome.strategy().strategy(),
          Strings.emptyToNull(Text.fit(outcome.strategy().why())),
          claims.inSync(),
          claims.total(),
          claims.resizing(),
          claims.modifying(),
          outcome.reason(),
          Strings.emptyToNull(
              Text.fit(
                  Stream.concat(
                          outcome.obstacle().stream().map(Obstacle::message),
                          outcome.remarks().stream())
                      .collect(joining(" ")))));
    }
  }

  public static SourceSummary of(Source source, Inventory inventory, Results results) {
    Source.Group group = inventory.groupOf(source);
    List<Obstacle> delays = results.delaysOf(source.id()).stream().map(Delay::obstacle).toList();
    List<Member> members = new ArrayList<>();
    int unseen = 0;
    for (StatefulSetView view : group.members()) {
      Optional<Outcome> seen = results.of(view.meta().key(), source.id(), source.version());
      unseen += seen.isEmpty() ? 1 : 0;
      Outcome outcome =
          seen.orElseGet(
              () ->
                  Outcome.unseen(
                      source.version(), new ClaimPlanner(inventory).claimsOf(view).size()));
      members.add(
          new Member(
              view.name(),
              source.disabled() && outcome.obstacle().filter(delays::contains).isEmpty()
                  ? outcome.with(DISABLED)
                  : outcome));
    }
    members.sort(
        Comparator.comparing(
            member -> member.outcome.obstacle(),
            Comparators.emptiesLast(Obstacle.MOST_URGENT_FIRST)));
    return new SourceSummary(
        source,
        inventory
            .exclusions()
            .obstacleIn(source.id().namespace())
            .filter(unused -> source.selectsByHand()),
        members,
        group.missing(),
        delays,
        unseen);
  }

  /** The most urgent obstacle, or empty if all is in sync. */
  public Optional<Obstacle> obstacle() {
    return ofMembers()
        .filter(Obstacle::isWarning)
        .findFirst()
        .or(this::ofSource)
        .or(() -> ofMissing().map(found -> Obstacle.waiting(found.message())))
        .or(() -> ofMembers().findFirst());
  }

  /** All that is worth an event, volumes aside. */
  Stream<Obstacle> obstacles() {
    Stream<Obstacle> caveats =
        outcomes().flatMap(outcome -> outcome.caveat().stream()).map(Obstacle::blocked);
    return Streams.concat(ofSource().stream(), ofMissing().stream(), ofMembers(), caveats);
  }

  /** The status of a PVCSync, with no transition times yet. */
  public PvcSync.Status toStatus() {
    Optional<Obstacle> obstacle = obstacle();
    int total = outcomes().mapToInt(outcome -> outcome.claims().total()).sum();
    int inSync = outcomes().mapToInt(outcome -> outcome.claims().inSync()).sum();
    String synced =
        "In sync: %s, %s."
            .formatted(Text.count(members.size(), "StatefulSet"), Text.count(total, "claim"));
    String remark =
        outcomes()
            .flatMap(outcome -> outcome.remarks().stream())
            .findFirst()
            .map(" "::concat)
            .orElse("");
    List<Condition> conditions =
        new ArrayList<>(Conditions.of(obstacle, synced + remark, source.generation()));
    conditions.add(
        volumes()
            .toCondition(
                source.generation(), obstacle.map(Obstacle::reason).orElse(Reasons.SYNCED)));
    return new PvcSync.Status(
        source.generation(),
        conditions,
        inSync + "/" + total,
        members.stream().limit(MOST_LISTED).map(Member::toStatus).toList(),
        strategy(),
        null);
  }

  VolumeProgress volumes() {
    return new VolumeProgress(
        outcomes()
            .flatMap(outcome -> outcome.claims().volumeChanges().stream())
            .sorted(Comparator.comparing(PendingVolumeChange::cause))
            .toList(),
        !members.isEmpty()
            && missing.isEmpty()
            && outcomes().allMatch(outcome -> outcome.claims().known()));
  }

  private Optional<Obstacle> ofSource() {
    if (source.disabled()) {
      return Optional.of(DISABLED);
    }
    if (exclusion.isPresent()) {
      return exclusion;
    }
    // A Druid whose nodes are all Deployments is no mistake.
    if (!members.isEmpty() || !source.selectsByHand()) {
      return Optional.empty();
    }
    String cause =
        missing.isEmpty()
            ? "The selector matches no StatefulSet"
            : "There is no StatefulSet named " + Text.some(missing);
    return Optional.of(
        Obstacle.noStatefulSets(
            cause
                + " in this namespace. Only StatefulSets have claim templates; Deployments and"
                + " DaemonSets do not. Correct spec.statefulSets, or create the StatefulSet."));
  }

  /** A StatefulSet that a PVCSync names and that does not exist is most often a typing mistake. */
  private Optional<Obstacle> ofMissing() {
    return missing.isEmpty() || ofSource().isPresent() || !source.selectsByHand()
        ? Optional.empty()
        : Optional.of(
            Obstacle.noStatefulSets(
                "There is no StatefulSet named %s, and nothing is recreated until there is. Create it, or take it out of spec.statefulSets.names."
                    .formatted(Text.some(missing))));
  }

  private Stream<Obstacle> ofMembers() {
    return Stream.concat(
        outcomes().flatMap(outcome -> outcome.obstacle().stream()), delays.stream());
  }

  private Stream<Outcome> outcomes() {
    return members.stream().map(Member::outcome);
  }

  private @Nullable String strategy() {
    Set<Strategy> all = outcomes().map(outcome -> outcome.strategy().strategy()).collect(toSet());
    return all.size() > 1 ? "Mixed" : all.stream().findFirst().map(Strategy::toString).orElse(null);
  }
}
