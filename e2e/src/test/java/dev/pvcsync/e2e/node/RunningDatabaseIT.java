package dev.pvcsync.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Strategy;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.support.NodeBase;
import dev.pvcsync.kube.Resource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A database that is being written to notices nothing of a recreation. */
class RunningDatabaseIT extends NodeBase {
  @Test
  void aPvcSyncAnnotatesItsClaims() {
    Postgres db = postgres("db");
    try (DatabaseClient client = new DatabaseClient(db)) {
      box.want("db", Strategy.RECREATE, "annotations: {a: b}");

      awaitAnnotated("db", "b");
      box.awaitSynced("db");
      assertUnharmed(client);
      assertThat(db.psql("db-0", "select count(*) > 0 from numbered").with("--host=db-1.db").run())
          .as("one replica finds the other by its name")
          .isEqualTo("t\n");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"helm3", "helm"})
  void helmUpgradeAnnotatesItsClaims(String helm) {
    Postgres db = new Postgres(CLUSTER, box, "db", helm).install();
    optIn("db");
    try (DatabaseClient client = new DatabaseClient(db)) {
      db.upgrade("persistence.annotations.a=b").with("--wait").run();

      awaitAnnotated("db", "b");
      assertUnharmed(client);
    }
  }

  @Test
  void theClientCountsEachKindOfHarm() {
    Postgres db = postgres("db", "replicas=1");
    try (DatabaseClient client = new DatabaseClient(db)) {
      assertUnharmed(client);

      db.psql(
              "db-0",
              "select pg_terminate_backend(pid) from pg_stat_activity where query like 'insert%'")
          .run();
      assertHarm(client, 0, 1, 0);

      NODE.killContainers(box.get(Resource.PODS, "db-0"));
      assertHarm(client, 0, 2, 1);

      db.psql("db-0", "delete from numbered where number = 1").run();
      assertHarm(client, 1, 2, 1);
    }
  }

  private static void assertHarm(DatabaseClient client, int lost, int dropped, int restarted) {
    Waiting.eventually(
        () -> {
          DatabaseClient.Report report = client.report();
          assertThat(report)
              .isEqualTo(new DatabaseClient.Report(report.rowsWritten(), lost, dropped, restarted));
          assertThat(report.isHarmless()).isFalse();
        });
  }
}
