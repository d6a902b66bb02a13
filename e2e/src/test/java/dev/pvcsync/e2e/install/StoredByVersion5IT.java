package dev.pvcsync.e2e.install;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.PvcMove;
import dev.pvcsync.api.ReplicaMove;
import dev.pvcsync.change.RequestNotes;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.e2e.cluster.MoveRights;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.move.plan.RenamePlan;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.PvcMoveView;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens, whole, what release 0.5.0 stored of moves and renames. */
@Tag("slow")
class StoredByVersion5IT extends ClusterBase {
  private static final StoredObjects STORED = new StoredObjects("0.5.0");

  @AutoClose static MoveRights rights;

  @BeforeAll
  static void allowRecords() {
    rights = new MoveRights(CLUSTER);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"copying", "stopping", "swapping", "committed", "swapped", "renaming", "renamed"})
  void aRecordIsKeptAndReadWhole(String phase) {
    JsonObject record = STORED.fixture("move-" + phase);

    StoredObjects.assertWhole(
        CLUSTER
            .api()
            .dryRun()
            .create(Resource.REPLICA_MOVES, box.namespace(), StoredObjects.unstored(record)),
        record);
    assertReadWhole(record, ReplicaMove.Spec.class, ReplicaMove.Status.class);
  }

  @ParameterizedTest
  @CsvSource({"under-way, false", "finished, true", "rename, false"})
  void soIsAPvcMove(String name, boolean complete) {
    JsonObject move = STORED.fixture("pvcmove-" + name);

    StoredObjects.createWhole(Resource.PVC_MOVES, box.namespace(), move);

    assertReadWhole(move, PvcMove.Spec.class, PvcMove.Status.class);
    assertThat(PvcMoveView.of(move).isComplete()).isEqualTo(complete);
  }

  @Test
  void aRequestAndItsClaimsStillShowTheirRename() {
    StatefulSetView view = StatefulSetView.of(STORED.fixture("request-rename"));
    ClaimView pending = ClaimView.of(STORED.fixture("claim-pending"));
    ClaimView paired = ClaimView.of(STORED.fixture("claim-paired"));

    assertThat(RequestNotes.in(view.request()).renamed()).isEqualTo(Map.of("data", "store"));
    assertThat(RenamePlan.pairsOf("db", List.of(paired, pending)))
        .isEqualTo(Map.of("data", "store"));
    assertThat(List.of(paired, pending))
        .map(ClaimView::isPendingOfARename)
        .containsExactly(false, true);
  }

  private static void assertReadWhole(JsonObject stored, Class<?> spec, Class<?> status) {
    StoredObjects.assertWhole(
        Json.of(
            "spec",
            Json.bind(Json.object(stored, "spec"), spec),
            "status",
            Json.bind(Json.object(stored, "status"), status)),
        stored);
  }
}
