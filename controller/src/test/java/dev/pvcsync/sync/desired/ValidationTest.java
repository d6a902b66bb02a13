package dev.pvcsync.sync.desired;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.Samples;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.PvcSyncSource;
import dev.pvcsync.work.Obstacle;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ValidationTest {
  @Test
  void aLoserIsRefusedThoughTheWinnerIsDeletedInMidPass() {
    Inventory inventory = new Inventory();
    StatefulSetView view = inventory.statefulSets().put(Samples.statefulSet("", "{}"));
    PvcSyncSource loser = inventory.pvcSyncs().put(Samples.pvcSync("db", "labels: {a: b}", "{}"));
    PvcSyncSource deleted = PvcSyncSource.of(Samples.pvcSync("gone", "", "{}"));

    Optional<Obstacle> refusal =
        new Validation(inventory).ofPvcSync(loser, view, Optional.empty(), Optional.of(deleted));

    assertThat(refusal.map(Obstacle::reason)).contains(Reasons.CONFLICT);
  }

  @Test
  void aWinnerIsJudgedThoughItsGroupStillKnowsOfAnOlderOne() {
    Inventory inventory = new Inventory();
    StatefulSetView view = inventory.statefulSets().put(Samples.statefulSet("", "{}"));
    inventory.pvcSyncs().put(Samples.pvcSync("a-deleted", "", "{}"));
    PvcSyncSource winner =
        inventory
            .pvcSyncs()
            .put(Samples.pvcSync("db", "annotations: {pv.kubernetes.io/bind-completed: b}", "{}"));

    Optional<Obstacle> refusal =
        new Validation(inventory).ofPvcSync(winner, view, Optional.empty(), Optional.of(winner));

    assertThat(refusal.map(Obstacle::reason)).contains(Reasons.INVALID_SPEC);
  }
}
