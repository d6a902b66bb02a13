package dev.pvcsync.e2e.node;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.move.Move;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.standins.Provisioner;
import dev.pvcsync.e2e.support.NodeBase;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.RawObjects;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** PostgreSQL goes through an upgrade that renames its template. */
@Order(Integer.MAX_VALUE - 3)
class RenameIT extends NodeBase {
  private final Move move = Move.rename(box);

  @Override
  protected boolean movesVolumes() {
    return true;
  }

  @BeforeAll
  static void tagTheNextImage() {
    NODE.tagImage("postgres:test", "postgres:next");
  }

  @Test
  void eachPodRestartsOnceOnItsOwnVolumeWithEveryRow() {
    Postgres db = prepare("helm");
    Map<String, String> volumes = move.volumes();
    try (DatabaseClient client = new DatabaseClient(db)) {
      db.upgrade("persistence.name=store", "image=postgres:next").with("--wait").run();

      assertThat(box.list(Resource.PODS))
          .hasSize(2)
          .allMatch(
              pod ->
                  pod.toString().contains("postgres:next")
                      && RawObjects.hasCondition(pod, "Ready"));
      assertThat(client.report().rowsLost()).isZero();
    }
    assertThat(INVARIANTS.deletedPods(box.namespace())).containsExactly("db-1", "db-0");
    assertEndsWith(Move.renamed(volumes));
  }

  @ParameterizedTest
  @CsvSource({"helm3, --atomic", "helm, --rollback-on-failure"})
  void anImageThatNeverGetsReadyIsRolledBackOntoTheOldNames(String helm, String flag) {
    Postgres db = prepare(helm);
    Map<String, String> volumes = move.volumes();
    try (DatabaseClient client = new DatabaseClient(db)) {
      Command.Result result =
          db.upgrade("persistence.name=store", "image=postgres:absent")
              .with(flag, "--timeout=25s")
              .attempt();

      assertThat(result.status()).as(result.both()).isNotZero();
      assertThat(box.awaitEvent(Resource.STATEFUL_SETS, "db", "Normal ClaimMoved"))
          .contains("store-db-1 has the volume");
      eventually(() -> assertThat(move.volumes()).as(result.both()).isEqualTo(volumes));
      assertThat(client.report().rowsLost()).isZero();
    }
    assertThat(INVARIANTS.deletedPods(box.namespace())).containsExactly("db-1", "db-1");
    assertEndsWith(volumes);
  }

  private Postgres prepare(String helm) {
    INVARIANTS.excuse(box.namespace(), "(pod|claim).* was deleted");
    Postgres db =
        new Postgres(CLUSTER, box, "db", helm)
            .install("persistence.storageClass=" + Provisioner.OLD);
    optIn("db");
    move.create().await(Reasons.SYNCED);
    return db;
  }

  private void assertEndsWith(Map<String, String> volumes) {
    move.delete();
    move.awaitNothingLeft();
    assertThat(box.uids(Resource.CLAIMS)).containsOnlyKeys(volumes.keySet());
    assertThat(move.volumes()).isEqualTo(volumes);
    assertThat(move.reclaimPolicies(CLUSTER)).containsExactly("Delete");
  }
}
