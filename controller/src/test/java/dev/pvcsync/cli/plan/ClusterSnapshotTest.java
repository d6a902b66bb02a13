package dev.pvcsync.cli.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.FakeApi;
import dev.pvcsync.Plans;
import dev.pvcsync.Samples;
import dev.pvcsync.kube.Resource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterSnapshotTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"labels: {a: b} | 0 | true", "storage: 2Gi | 1 | false"})
  void volumesAreListedOnlyForAChangeThatCouldMissOne(
      String overlay, int lists, boolean recreates) {
    FakeApi cluster = new FakeApi();
    cluster.has(Resource.STATEFUL_SETS, Samples.statefulSet("", "{}"));
    cluster.has(Resource.PVC_SYNCS, Samples.pvcSync("db", overlay, "{}"));
    cluster.has(
        Resource.VOLUMES,
        Samples.yaml(
            "{metadata: {name: restored}, spec: {capacity: {storage: 1Gi}, claimRef: {namespace:"
                + " ns, name: data-db-2}}}"));
    ClusterSnapshot snapshot = new ClusterSnapshot(cluster.api(), false);
    snapshot.load("ns");

    assertThat(Plans.ofDb(snapshot.inventory()).recreation().isPresent()).isEqualTo(recreates);
    assertThat(Plans.ofDb(snapshot.inventory()).recreation().isPresent()).isEqualTo(recreates);
    assertThat(cluster.requests).filteredOn("GET persistentvolumes"::equals).hasSize(lists);
  }
}
