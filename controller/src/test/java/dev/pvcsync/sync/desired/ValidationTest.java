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
}
