package dev.pvcsync.sync.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.testing.FakeTicker;
import dev.pvcsync.Plans;
import dev.pvcsync.Samples;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.report.Result;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Requeue;
import org.junit.jupiter.api.Test;

class OverdueEditsTest {
  @Test
  void anEditThatPodsHaveWaitedForThirtySecondsHasStalled() {
    FakeTicker ticker = new FakeTicker();
    OverdueEdits rollouts = new OverdueEdits(ticker);
    Inventory inventory = new Inventory();
    StatefulSetView view =
        inventory
            .statefulSets()
            .put(
                Samples.merge(
                    Samples.requesting("{\".spec\": {\"serviceName\": \"other\"}}"),
                    Samples.yaml("metadata: {annotations: {pvcsync.dev/allow: all}}")));
    Result queued = Result.stopped(Plans.ofDb(inventory), Obstacle.queued("Waiting for a slot."));

    assertThat(rollouts.review(view, queued)).isEqualTo(queued.requeued(Requeue.RECHECK));

    ticker.advance(Obstacle.OVERDUE);

    Obstacle stalled = rollouts.review(view, queued).obstacles().findFirst().orElseThrow();
    assertThat(stalled.stalled()).isTrue();
    assertThat(stalled.message())
        .contains("are not replaced", "Waiting for a slot.", "apply the earlier manifest");
  }
}
