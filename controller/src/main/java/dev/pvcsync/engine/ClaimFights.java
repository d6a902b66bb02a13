package dev.pvcsync.engine;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.cache.CacheBuilder;
import com.google.gson.JsonObject;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Backoff;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.Key;
import dev.pvcsync.model.Keys;
import dev.pvcsync.model.Manifests;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.Text;
import dev.pvcsync.plan.ClaimPatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Notices when someone keeps undoing the same patch of a claim, and makes it ever more seldom. */
public final class ClaimFights {
  private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(500), Duration.ofMinutes(5));

  /** A patch may be undone once or twice by accident. */
  private static final int ROUNDS_OF_A_FIGHT = 3;

  /**
   * @param goal a digest of what the patch asked for
   * @param rival who undid it, as the words to put before "keeps"
   */
  private record Fight(int goal, int rounds, Stopwatch since, String rival) {}

  private final ApiServer api;
  private final Ticker ticker;

  /** By the claim's UID. A patch that has lasted for twice the longest pause is forgotten. */
  private final Map<String, Fight> fights;

  public ClaimFights(ApiServer api, Ticker ticker) {
    this.api = api;
    this.ticker = ticker;
    this.fights =
        CacheBuilder.newBuilder()
            .ticker(ticker)
            .expireAfterWrite(BACKOFF.longest().multipliedBy(2))
            .<String, Fight>build()
            .asMap();
  }

  boolean isDue(ClaimPatch patch) {
    return over(patch)
        .map(fight -> fight.since.elapsed().compareTo(BACKOFF.after(fight.rounds - 1)) >= 0)
        .orElse(true);
  }

  void made(List<ClaimPatch> patches) {
    for (ClaimPatch patch : patches) {
      int rounds = over(patch).map(Fight::rounds).orElse(0) + 1;
      fights.put(uid(patch), new Fight(patch.goal(), rounds, Stopwatch.createStarted(ticker), ""));
    }
  }

  /** How an attempt ends in which some of these patches are made again, or held back. */
  Optional<Outcome> outcome(List<ClaimPatch> patches) {
    List<ClaimPatch> fought =
        patches.stream()
            .filter(
                patch -> over(patch).filter(fight -> fight.rounds >= ROUNDS_OF_A_FIGHT).isPresent())
            .toList();
    if (fought.isEmpty()) {
      return patches.stream().allMatch(this::isDue)
          ? Optional.empty()
          : Optional.of(new Outcome.LookAgain());
    }
    ClaimPatch first = fought.get(0);
    return Optional.of(
        Outcome.Stopped.untilRetry(
            Obstacle.conflict(
                "%s keeps undoing %s on claim %s. Stop it, or stop asking for that. Until then it is patched ever more seldom, down to once in five minutes."
                    .formatted(
                        rival(first),
                        Text.some(first.differences()),
                        Text.some(fought.stream().map(ClaimPatch::name).toList())))));
  }

  /** Kubernetes notes who set a key, but not who removed one. It is asked once in each round. */
  private String rival(ClaimPatch patch) {
    Fight fight = over(patch).orElseThrow();
    if (!fight.rival.isEmpty()) {
      return fight.rival;
    }
    Set<Key> keys = Keys.differing(patch.claim().content().keys(), patch.target().keys());
    List<JsonObject> managers = new ArrayList<>();
    api.listMetadata(
        Resource.CLAIMS,
        patch.claim().meta().namespace(),
        Filter.name(patch.name()),
        claim -> managers.addAll(Manifests.managers(claim)));
    String rival =
        managers.stream()
            .filter(entry -> !Manifests.isOurs(entry))
            .filter(
                entry ->
                    keys.stream()
                        .anyMatch(
                            key ->
                                Json.object(
                                        entry, "fieldsV1", "f:metadata", "f:" + key.kind().field())
                                    .has("f:" + key.name())))
            .map(entry -> "Field manager " + Json.quote(Json.string(entry, "manager")))
            .findFirst()
            .orElse("Something");
    fights.put(uid(patch), new Fight(fight.goal, fight.rounds, fight.since, rival));
    return rival;
  }

  private Optional<Fight> over(ClaimPatch patch) {
    return Optional.ofNullable(fights.get(uid(patch))).filter(fight -> fight.goal == patch.goal());
  }

  private static String uid(ClaimPatch patch) {
    return patch.claim().meta().uid();
  }
}
