package dev.pvcsync.report;

import dev.pvcsync.kube.cache.Expiring;
import dev.pvcsync.report.events.Events;
import dev.pvcsync.report.events.InvolvedObject;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Requeue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Sends an event for each obstacle once, and again when Kubernetes is about to forget it. By then a
 * wait is worth a Warning too.
 *
 * @param <K> names a resource that asks for something
 */
public final class Announcements<K> {
  /** Events expire after an hour, and on a Druid or a StatefulSet they are all that there is. */
  private static final Duration REPEAT_AFTER = Duration.ofMinutes(25);

  private static final int MOST_AT_ONCE = 20;

  private final Events events;
  private final InstantSource clock;

  /** What has been said of each source and still holds, for as long as its event lasts. */
  private final Map<K, Map<Obstacle, Instant>> said = Expiring.map(Duration.ofHours(1));

  public Announcements(Events events, InstantSource clock) {
    this.events = events;
    this.clock = clock;
  }

  /** Takes all that holds for a source, and returns when to be given it again. */
  public Requeue announce(K source, InvolvedObject subject, Stream<Obstacle> obstacles) {
    Instant now = clock.instant();
    Map<Obstacle, Instant> earlier = said.getOrDefault(source, Map.of());
    Map<Obstacle, Instant> holding = new HashMap<>();
    for (Obstacle obstacle :
        obstacles
            .filter(found -> found.isWarning() || found.isWait())
            .distinct()
            .limit(MOST_AT_ONCE)
            .toList()) {
      Instant last = earlier.getOrDefault(obstacle, Instant.MIN);
      boolean due = !last.plus(REPEAT_AFTER).isAfter(now);
      holding.put(obstacle, due ? now : last);
      if (due && (obstacle.isWarning() || earlier.containsKey(obstacle))) {
        events.warning(subject, obstacle.reason(), obstacle.message());
      } else if (due) {
        events.normal(subject, obstacle.reason(), obstacle.message());
      }
    }
    said.compute(source, (same, old) -> holding.isEmpty() ? null : holding);
    return holding.isEmpty() ? Requeue.NEVER : Requeue.REMIND;
  }

  void forget(K source) {
    said.remove(source);
  }

  /** Of how many of some sources something has been said that still holds. */
  int count(Predicate<K> which) {
    return (int) said.keySet().stream().filter(which).count();
  }
}
