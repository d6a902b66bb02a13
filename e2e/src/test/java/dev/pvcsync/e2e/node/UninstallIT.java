package dev.pvcsync.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Names;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.faults.Admission;
import dev.pvcsync.e2e.fixtures.Manual;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.support.NodeBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.sync.views.RecordView;
import org.junit.jupiter.api.Test;

/** {@code helm uninstall} of pvc-sync itself. */
class UninstallIT extends NodeBase {
  @Test
  void itFailsWhileAnEditWaitsAndThenLeavesNothingInAnyonesWay() {
    Postgres db = postgres("db", "replicas=1");
    optIn("db");
    try (DatabaseClient client = new DatabaseClient(db)) {
      try (Admission halt =
          new Admission(
              CLUSTER,
              box,
              Resource.RECORDS,
              request ->
                  Admission.isReal(request, "CREATE")
                      ? Admission.deny("not yet")
                      : Admission.allow())) {
        db.upgrade("replicas=1", "persistence.annotations.a=b").run();

        Command.Result refused = PVC_SYNC.uninstall();

        assertThat(refused.status()).isNotZero();
        assertThat(refused.both())
            .contains("StatefulSet %s/db has an edit that waits".formatted(box.namespace()));
        assertThat(PVC_SYNC.leader()).isPresent();
        Command helm = CLUSTER.helm("--namespace", Cluster.RELEASE);
        long revision =
            Json.number(
                Json.parse(helm.with("status", Cluster.RELEASE, "-o=json").run()), "version");
        helm.with("rollback", Cluster.RELEASE, revision).run();
      }

      Command.Result done = PVC_SYNC.uninstall();

      assertThat(done.status()).as(done.both()).isZero();
      awaitAnnotated("db", "b");
      assertUnharmed(client);
    }
    assertThat(
            CLUSTER
                .kubectl(
                    "get",
                    "mutatingwebhookconfigurations,validatingadmissionpolicies,validatingadmissionpolicybindings,clusterroles,roles,jobs",
                    "-A",
                    "--selector=!pvcsync.dev/keep",
                    "-o=name")
                .run())
        .doesNotContain("pvc-sync");
    assertThat(PVC_SYNC.kubectl("get", "leases", "-o=name").run()).isEmpty();
    assertThat(box.list(Resource.RECORDS))
        .noneMatch(record -> RecordView.cached(record).inFlight());
    db.upgrade("replicas=1", "persistence.annotations.a=b").run();
    box.kubectl("annotate", "statefulset/db", Names.ALLOW + "=all").run();
    new Manual(CLUSTER, box, "docs/install.md", CLUSTER.newFolder()).run("forget"::equals);
    assertThat(
            box.kubectl("get", "namespace/" + box.namespace(), "statefulset/db", "-o=json").run())
        .doesNotContain(Names.ENABLED, Names.ALLOW);
  }
}
