package dev.pvcsync.e2e.node;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Strategy;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.faults.Admission;
import dev.pvcsync.e2e.fixtures.Manual;
import dev.pvcsync.e2e.move.Move;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.support.NodeBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Someone on call finds five troubles with one {@code status -A}, and follows each next step. */
@Order(Integer.MAX_VALUE - 4)
class TroublesIT extends NodeBase {
  private final Manual terminal = new Manual(CLUSTER, box, "docs/command.md", CLUSTER.newFolder());

  /** {@code mend} is what its line leaves to a person, before the command that it ends with. */
  private record Trouble(Sandbox where, String line, Runnable mend) {}

  @Override
  protected boolean movesVolumes() {
    return true;
  }

  @Test
  void eachIsNamedAndItsNextStepEndsIt() {
    List<Trouble> troubles =
        List.of(stuckRollout(), misspeltTemplate(), fullQuota(), suspendedRename(), stalledHold());

    AtomicReference<String> status = new AtomicReference<>();
    eventually(
        () -> {
          status.set(status());
          troubles.forEach(
              trouble -> assertThat(lineOf(trouble, status.get())).containsPattern(trouble.line));
        });

    Repo.write(Repo.newLog("status"), status.get());
    for (Trouble trouble : troubles) {
      trouble.mend.run();
      String command = lineOf(trouble, status.get()).replaceFirst(".* Next: .*run: ", "");
      // wait ends at a refusal, and the controller takes a moment to see that its cause has gone.
      eventually(
          () ->
              assertThat(terminal.shell(command + " && echo done || true").both())
                  .contains("done\n"));
    }
    eventually(
        () ->
            assertThat(status())
                .doesNotContain(
                    troubles.stream().map(trouble -> trouble.where.namespace()).toList()));
  }

  private Trouble stuckRollout() {
    INVARIANTS.excuse(box.namespace(), "pod db-0 was deleted");
    Postgres db = postgres("db", "replicas=1");
    box.kubectl("annotate", "statefulset/db", Names.ALLOW + "=addTemplate").run();
    optIn("db");
    db.upgrade("logs=true", "image=postgres:absent").run();
    return new Trouble(
        box,
        "RolloutStuck since .* pod db-0 .* ErrImageNeverPull",
        () -> db.upgrade("image=postgres:test").run());
  }

  private Trouble misspeltTemplate() {
    Sandbox where = withDatabase();
    where.pvcSync(
        "db", "{statefulSets: {names: [db]}, volumeClaimTemplates: {date: {labels: {a: b}}}}");
    return new Trouble(
        where, "InvalidSpec since .* Correct the name", () -> where.want("db", "labels: {a: b}"));
  }

  private Trouble fullQuota() {
    Sandbox where = withDatabase();
    where.quota("requests.storage", "1Gi");
    where.want("db", "storage: 2Gi");
    return new Trouble(
        where,
        "Blocked since .*ResourceQuota limit",
        () -> where.kubectl("delete", "quota", "limit").run());
  }

  private Trouble suspendedRename() {
    Sandbox where = withDatabase();
    JsonObject move = Move.rename(where).manifest();
    Json.object(move, "spec").addProperty("suspend", true);
    where.create(Resource.PVC_MOVES, move);
    INVARIANTS.excuse(where.namespace(), "claim .* was deleted");
    return new Trouble(
        where,
        "Disabled since .* suspended",
        () -> where.patch(Resource.PVC_MOVES, Move.NAME, "spec: {suspend: false}"));
  }

  private Trouble stalledHold() {
    Sandbox where = withDatabase();
    Admission policy =
        new Admission(
            CLUSTER,
            where,
            Resource.STATEFUL_SETS,
            request ->
                Admission.isOrphanDelete(request)
                    ? Admission.deny("no orphans at night")
                    : Admission.allow());
    where.want("db", Strategy.RECREATE, "annotations: {a: b}");
    return new Trouble(where, "SyncFailed since .*no orphans at night", policy::close);
  }

  private Sandbox withDatabase() {
    return new Postgres(CLUSTER, newBox(), "db", "helm").install("replicas=1").box();
  }

  private String status() {
    return Jvm.pvcSync()
        .with("status", "-A", "--kubeconfig", CLUSTER.kubeconfig())
        .attempt()
        .both();
  }

  private static String lineOf(Trouble trouble, String status) {
    return status
        .lines()
        .filter(line -> line.startsWith(trouble.where.namespace()))
        .findFirst()
        .orElse(status);
  }
}
