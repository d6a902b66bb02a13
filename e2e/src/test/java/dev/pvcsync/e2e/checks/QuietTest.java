package dev.pvcsync.e2e.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.e2e.cluster.AuditEntry;
import dev.pvcsync.kube.Backoff;
import dev.pvcsync.kube.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class QuietTest {
  @Test
  void aLoopThatBacksOffIsNeverQuietUntilItEnds() {
    Backoff backoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(30));
    List<AuditEntry> requests = new ArrayList<>();
    Instant now = Instant.EPOCH;
    for (int failures = 0; failures < 20; failures++) {
      requests.add(
          new AuditEntry(
              Json.of(
                  "verb",
                  "get",
                  "requestReceivedTimestamp",
                  now.toString(),
                  "stageTimestamp",
                  now.toString())));
      now = now.plus(backoff.after(failures));

      assertThat(Quiet.isReached(requests, now)).as("before retry %d", failures).isFalse();
    }

    assertThat(Quiet.isReached(requests, now.plusSeconds(2))).isTrue();
  }
}
