package dev.pvcsync.report;

import com.google.common.base.Utf8;
import dev.pvcsync.api.ClusterPvcSync;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Text;
import dev.pvcsync.sync.plan.OtherClaimsPlan;
import dev.pvcsync.sync.source.ClusterPvcSyncView;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.work.Obstacle;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/**
 * Where one ClusterPVCSync stands.
 *
 * @param parts by the name of the namespace
 */
public record ClusterSummary(ClusterPvcSyncView resource, Map<String, Part> parts) {
  /** With the length of a message, this keeps the status under 16 KiB. */
  public static final int MOST_LISTED = 20;

  private static final int LONGEST_MESSAGE_BYTES = 512;

  /** Its share of one namespace. */
  public record Part(
      int statefulSets,
      int otherClaims,
      int claims,
      int claimsInSync,
      int claimsOptedOut,
      Optional<Obstacle> obstacle) {
    private static Part of(Outcome outcome, boolean ofStatefulSet) {
      int total = outcome.claims().total();
      return new Part(
          ofStatefulSet && outcome.selected() ? 1 : 0,
          !ofStatefulSet && outcome.selected() ? total : 0,
          total,
          outcome.claims().inSync(),
          outcome.claims().optedOut(),
          outcome.obstacle());
    }

    private Part plus(Part other) {
      return new Part(
          statefulSets + other.statefulSets,
          otherClaims + other.otherClaims,
          claims + other.claims,
          claimsInSync + other.claimsInSync,
          claimsOptedOut + other.claimsOptedOut,
          Stream.concat(obstacle.stream(), other.obstacle.stream())
              .min(Obstacle.MOST_URGENT_FIRST.thenComparing(Obstacle::message)));
    }
  }

  public static ClusterSummary of(
      ClusterPvcSyncView resource, Inventory inventory, Results results) {
    Part unseen = new Part(0, 0, 0, 0, 0, Outcome.unseen(resource.version(), 0).obstacle());
    Map<String, Part> parts = new HashMap<>();
    Stream.concat(
            inventory.statefulSets().all().map(view -> view.meta().key()),
            inventory
                .namespaces()
                .all()
                .map(namespace -> OtherClaimsPlan.key(namespace.meta().name())))
        .filter(name -> inventory.namespaces().get("", name.namespace()).isPresent())
        .filter(name -> !inventory.exclusions().has(name.namespace()))
        .forEach(
            name ->
                parts.merge(
                    name.namespace(),
                    results
                        .of(name, resource.id(), resource.version())
                        .map(
                            outcome ->
                                Part.of(
                                    outcome, !name.equals(OtherClaimsPlan.key(name.namespace()))))
                        .orElse(unseen),
                    Part::plus));
    return new ClusterSummary(resource, parts);
  }

  /** The most urgent obstacle, with its namespace, or empty if all is in sync. */
  public Optional<Obstacle> obstacle() {
    if (resource.disabled()) {
      return Optional.of(
          Obstacle.disabled("This resource is disabled, so its keys stay as they are."));
    }
    // A namespace that is paused has nothing to do, and is only counted.
    return obstacles()
        .filter(found -> !found.is(Reasons.DISABLED))
        .findFirst()
        .map(first -> first.is(Reasons.SYNCING) ? Obstacle.syncing(counts()) : first);
  }

  /** One for each namespace that has one, the most urgent first. */
  public Stream<Obstacle> obstacles() {
    return byUrgency()
        .map(
            entry ->
                new Obstacle(
                    entry.getValue().reason(),
                    "In namespace %s: %s".formatted(entry.getKey(), entry.getValue().message()),
                    entry.getValue().stalled()));
  }

  private Stream<Map.Entry<String, Obstacle>> byUrgency() {
    Map<String, Obstacle> found = new TreeMap<>();
    parts.forEach((name, part) -> part.obstacle.ifPresent(obstacle -> found.put(name, obstacle)));
    return found.entrySet().stream().sorted(Map.Entry.comparingByValue(Obstacle.MOST_URGENT_FIRST));
  }

  /** Whether nothing is known to be out of sync, and some StatefulSets have had no pass. */
  boolean isOnlyUnseen() {
    return sum(Part::claimsInSync) == sum(Part::claims)
        && obstacle().filter(found -> found.is(Reasons.SYNCING)).isPresent();
  }

  public String counts() {
    int total = sum(Part::claims);
    int lacking = total - sum(Part::claimsInSync);
    int others = sum(Part::otherClaims);
    int optedOut = sum(Part::claimsOptedOut);
    String scope =
        "of %s in %s%s.%s"
            .formatted(
                Text.count(sum(Part::statefulSets), "StatefulSet"),
                Text.count(namespaces(), "namespace"),
                others == 0 ? "" : ", counting " + Text.count(others, "other claim"),
                optedOut == 0
                    ? ""
                    : " Opted out by %s: %s."
                        .formatted(Names.IGNORE_KEYS, Text.count(optedOut, "claim")));
    long paused = obstacles().filter(found -> found.is(Reasons.DISABLED)).count();
    String counts =
        obstacles().count() == paused
            ? "In sync: %s %s"
                .formatted(Text.count(total - (paused == 0 ? 0 : lacking), "claim"), scope)
            : "%d of %s are to change, %s".formatted(lacking, Text.count(total, "claim"), scope);
    return paused == 0
        ? counts
        : "%s Paused: %s.".formatted(counts, Text.count(paused, "namespace"));
  }

  /** With no transition times yet. */
  ClusterPvcSync.Status toStatus() {
    return new ClusterPvcSync.Status(
        resource.generation(),
        Conditions.of(
            obstacle()
                .map(found -> new Obstacle(found.reason(), fit(found.message()), found.stalled())),
            counts(),
            resource.generation()),
        sum(Part::claimsInSync) + "/" + sum(Part::claims),
        namespaces(),
        sum(Part::statefulSets),
        sum(Part::otherClaims),
        sum(Part::claimsOptedOut),
        byUrgency()
            .limit(MOST_LISTED)
            .map(
                entry ->
                    new ClusterPvcSync.NamespaceStatus(
                        entry.getKey(), entry.getValue().reason(), fit(entry.getValue().message())))
            .toList());
  }

  private static String fit(String message) {
    int most = LONGEST_MESSAGE_BYTES;
    while (Utf8.encodedLength(Json.tree(Text.fit(message, most)).toString())
        > LONGEST_MESSAGE_BYTES) {
      most -= most / 8;
    }
    return Text.fit(message, most);
  }

  private int namespaces() {
    return sum(part -> part.statefulSets + part.otherClaims > 0 ? 1 : 0);
  }

  private int sum(ToIntFunction<Part> field) {
    return parts.values().stream().mapToInt(field).sum();
  }
}
