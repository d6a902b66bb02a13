package dev.pvcsync.e2e.node;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.cluster.Observed;
import dev.pvcsync.e2e.fixtures.Manual;
import dev.pvcsync.e2e.move.Move;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.standins.Provisioner;
import dev.pvcsync.e2e.support.NodeBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.RawObjects;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/**
 * PostgreSQL moves to another class and a smaller size, under the chart's own Deployment and guard.
 */
@Order(Integer.MAX_VALUE - 2)
class MoveIT extends NodeBase {
  private static final String[] OLD = {
    "persistence.storageClass=" + Provisioner.OLD, "persistence.size=400Mi"
  };

  @Override
  protected boolean movesVolumes() {
    return true;
  }

  @BeforeEach
  void excuseTheMove() {
    INVARIANTS.excuse(box.namespace(), "(pod|claim) .* was deleted");
  }

  @Test
  void threeReplicasThatTakeWritesRestartOnceEachAndOneAtATime() {
    Postgres db = postgres("db", OLD[0], OLD[1], "replicas=3");
    Map<String, String> volumes = new Move(box, "").volumes();
    Set<String> down = new HashSet<>();
    AtomicInteger mostDown = new AtomicInteger();
    Observed.watch(
        CLUSTER.api(),
        Resource.PODS,
        (before, after) -> {
          if (after != null
              && after.meta().namespace().equals(box.namespace())
              && after.meta().name().matches("db-\\d")) {
            down.remove(after.meta().name());
            if (RawObjects.isTerminating(after.json())
                || !RawObjects.hasCondition(after.json(), "Ready")) {
              down.add(after.meta().name());
            }
            mostDown.accumulateAndGet(down.size(), Math::max);
          }
        });
    try (DatabaseClient client = new DatabaseClient(db)) {
      Move move = shrink(db, "200Mi");
      assertThat(command("plan", "-f", "-").input(move.manifest()).attempt().out())
          .contains("3 claims", "3 restarts");
      box.kubectl("create", "pdb", "db", "--selector=app=db", "--max-unavailable=0").run();
      move.create();
      eventually(
          () -> assertThat(move.ready().toString()).contains("Waiting for a disruption budget"));
      assertThat(mostDown).hasValue(0);
      box.patch(Resource.BUDGETS, "db", "spec: {maxUnavailable: 1}");
      assertThat(command("wait", "pvcmove/move", "--timeout=10m").run()).contains("Moved 3 claims");

      assertThat(client.report().rowsLost()).isZero();
      assertThat(INVARIANTS.deletedPods(box.namespace()))
          .filteredOn(pod -> !pod.contains("-copy-"))
          .containsExactly("db-2", "db-1", "db-0");
      assertThat(mostDown).hasValue(1);

      assertMoved(move, volumes);
      assertThat(move.claims()).allMatch(claim -> Json.number(claim, "bytesCopied") > 1 << 20);
    }
    JsonObject before = box.statefulSet("db");
    assertThat(db.upgrade().attempt().both()).doesNotContain("Warning", "Error");
    assertThat(box.uid("db")).isEqualTo(Meta.of(before).uid());
    assertThat(box.statefulSet("db").get("spec")).isEqualTo(before.get("spec"));
  }

  @Test
  void soDoesARestrictedOneWithAReplicaThatIsScaledDown() {
    box.kubectl(
            "label", "namespace", box.namespace(), "pod-security.kubernetes.io/enforce=restricted")
        .run();
    Postgres db = postgres("db", OLD[0], OLD[1], "restricted=true");
    Map<String, String> volumes = new Move(box, "").volumes();
    db.psql("db-1", "create table kept as select 42").run();
    db.upgrade("replicas=1").run();
    Waiting.until("db-1 to go", () -> box.find(Resource.PODS, "db-1").isEmpty());
    try (DatabaseClient client = new DatabaseClient(db)) {
      Move move = shrink(db, "200Mi").create();
      command("wait", "pvcmove/move", "--timeout=10m").run();

      assertThat(client.report().rowsLost()).isZero();
      assertMoved(move, volumes);
    }
    db.upgrade("replicas=2").run();
    eventually(() -> assertThat(db.psql("db-1", "table kept").attempt().out()).isEqualTo("42\n"));

    db.psql("db-0", "create table later as select 1").run();
    new Manual(CLUSTER, box, "docs/move.md", CLUSTER.newFolder()).run("go back"::equals);
    eventually(
        () ->
            assertThat(db.psql("db-0", "table later").attempt().err()).contains("does not exist"));
    assertThat(new Move(box, "").volumes()).containsEntry("data-db-0", volumes.get("data-db-0"));
  }

  @Test
  void dataThatDoesNotFitFailsBeforeAnyRestartAndLeavesNothing() {
    Postgres db = postgres("db", OLD[0], OLD[1], "replicas=1");
    Map<String, String> claims = box.uids(Resource.CLAIMS);
    try (DatabaseClient client = new DatabaseClient(db)) {
      Move move = shrink(db, "10Mi").create();

      assertThat(move.await(Reasons.MOVE_FAILED)).contains("data-db-0", "keeps its old volumes");
      move.delete();
      move.awaitNothingLeft();
      assertUnharmed(client);
    }
    assertThat(box.uids(Resource.CLAIMS)).isEqualTo(claims);
  }

  private Move shrink(Postgres db, String size) {
    box.kubectl("annotate", "namespace", box.namespace(), Names.ALLOW + "=newClaims").run();
    optIn("db");
    db.upgrade("persistence.storageClass=" + Provisioner.NEW, "persistence.size=" + size).run();
    return new Move(box, "storageClassName: %s, storage: %s".formatted(Provisioner.NEW, size));
  }

  private void assertMoved(Move move, Map<String, String> volumesBefore) {
    move.awaitNothingLeft();
    assertThat(move.claims())
        .hasSameSizeAs(volumesBefore.keySet())
        .allSatisfy(
            status -> {
              String name = Json.string(status, "name");
              JsonObject claim = box.get(Resource.CLAIMS, name);
              JsonObject kept = box.get(Resource.CLAIMS, Json.string(status, "keptClaim"));
              assertThat(Json.string(claim, "spec", "storageClassName")).isEqualTo(Provisioner.NEW);
              assertThat(Provisioner.folderOf(claim).toFile().getTotalSpace())
                  .isEqualTo(200L << 20);
              assertThat(Json.string(kept, "spec", "volumeName"))
                  .isEqualTo(volumesBefore.get(name));
              assertThat(Provisioner.folderOf(kept).resolve("postgres/PG_VERSION")).exists();
            });
  }

  private Command command(Object... arguments) {
    return Jvm.pvcSync()
        .with(arguments)
        .with("--kubeconfig", CLUSTER.kubeconfig(), "-n", box.namespace());
  }
}
