package dev.pvcsync.e2e.node;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.move.Move;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.standins.Provisioner;
import dev.pvcsync.e2e.support.NodeBase;
import dev.pvcsync.kube.Resource;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/**
 * A rename whose rollout meets a dead pvc-sync, a deleted PVCMove and a replica that comes back.
 */
@Order(Integer.MAX_VALUE - 2)
class RenameOutageIT extends NodeBase {
  private static final List<String> PODS = List.of("db-0", "db-1", "db-2");

  @Override
  protected boolean movesVolumes() {
    return true;
  }

  @Test
  void noReplicaStartsEmptyAndEachEndsOnItsOwnData() {
    INVARIANTS.excuse(box.namespace(), "(pod|claim).* was deleted");
    Postgres db =
        postgres(
            "db", "replicas=3", "onDelete=true", "persistence.storageClass=" + Provisioner.OLD);
    PODS.forEach(pod -> db.psql(pod, "create table kept as select '%s'".formatted(pod)).run());
    optIn("db");
    Move move = Move.rename(box).create();
    move.await(Reasons.SYNCED);
    Map<String, String> volumes = move.volumes();
    db.upgrade("persistence.name=store").run();
    box.awaitEvent(Resource.STATEFUL_SETS, "db", "Normal StsRecreated");

    PVC_SYNC.stop();
    try {
      move.delete();
      box.scale("db", 2);
      box.kubectl("delete", "pods", "--all").run();
      Waiting.until("db-2 to go", () -> box.find(Resource.PODS, "db-2").isEmpty());
      box.scale("db", 3);
      eventually(
          () ->
              assertThat(box.list(Resource.PODS))
                  .hasSize(3)
                  .allMatch(
                      pod -> pod.toString().contains("unbound immediate PersistentVolumeClaims")));
      assertThat(move.volumes()).isEqualTo(volumes);
    } finally {
      PVC_SYNC.start();
    }

    PODS.forEach(
        pod ->
            eventually(
                () ->
                    assertThat(db.psql(pod, "table kept").attempt().out()).isEqualTo(pod + "\n")));
    move.awaitNothingLeft();
    assertThat(box.uids(Resource.CLAIMS)).hasSize(3);
    assertThat(move.volumes()).isEqualTo(Move.renamed(volumes));
    assertThat(move.reclaimPolicies(CLUSTER)).containsExactly("Delete");
  }
}
