package dev.pvcsync.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.FakeApi;
import dev.pvcsync.Samples;
import dev.pvcsync.Threads;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.report.events.Events;
import dev.pvcsync.sync.source.Inventory;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SourceReporterTest {
  private final AtomicInteger readings = new AtomicInteger();
  private volatile Instant now = Instant.EPOCH;

  @Test
  void aMissingStatefulSetIsReportedOnlyOnceItHasHadASecondToAppear() {
    FakeApi cluster = new FakeApi();
    Inventory inventory = new Inventory();
    InstantSource clock =
        () -> {
          readings.incrementAndGet();
          return now;
        };
    SourceReporter reporter =
        new SourceReporter(
            inventory,
            new Results(),
            new Events(cluster.api(), clock),
            new StatusWriter(cluster.api(), clock));
    reporter.start();

    reporter.wake(inventory.pvcSyncs().put(Samples.pvcSync("db", "", "{}")).id());
    Threads.await("a second look", () -> readings.get() > 1);
    Threads.await("its end", () -> readings.get() > 2 || !cluster.statuses.isEmpty());
    assertThat(cluster.statuses).isEmpty();

    now = now.plusSeconds(1);
    Threads.await("the status", () -> !cluster.statuses.isEmpty());
    assertThat(cluster.statuses.get(0).toString()).contains(Reasons.NO_STATEFUL_SETS);
  }
}
