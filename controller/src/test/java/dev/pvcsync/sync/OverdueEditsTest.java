package dev.pvcsync.sync;

import static dev.pvcsync.Samples.statefulSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.plan.Planner;
import dev.pvcsync.report.SourceSummary;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.RequestSource;
import dev.pvcsync.source.Source;
import dev.pvcsync.work.Requeue;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class OverdueEditsTest {
  @Test
  void anEditThatPodsHaveWaitedForThirtySecondsHasStalled() {
    AtomicLong nanos = new AtomicLong();
    OverdueEdits rollouts =
        new OverdueEdits(
            new Ticker() {
              @Override
              public long read() {
                return nanos.get();
              }
            });
    Inventory inventory = new Inventory();
    Source source =
        new RequestSource(
            inventory
                .statefulSets()
                .put(
                    statefulSet(
                        "",
                        """
                        metadata:
                          annotations:
                            pvcsync.dev/allow: all
                            pvcsync.dev/requested-templates: '{".spec": {"serviceName": "other"}}'
                        """)));
    SourceSummary queued =
        SourceSummary.of(
            new Planner(inventory).plan(source),
            Map.of("db", Obstacle.queued("Waiting for a slot.")));

    assertThat(rollouts.review(queued)).isEqualTo(queued);
    assertThat(rollouts.requeue(source.id())).isEqualTo(Requeue.RECHECK);
    nanos.set(Obstacle.OVERDUE.toNanos());

    Obstacle stalled = rollouts.review(queued).obstacle().orElseThrow();
    assertThat(stalled.stalled()).isTrue();
    assertThat(stalled.message())
        .contains("are not replaced", "Waiting for a slot.", "apply the earlier manifest");
  }
}
