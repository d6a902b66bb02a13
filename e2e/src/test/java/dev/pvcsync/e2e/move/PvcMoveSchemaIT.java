package dev.pvcsync.e2e.move;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonObject;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the API server itself accepts as a PVCMove. */
class PvcMoveSchemaIT extends ClusterBase {
  @BeforeAll
  static void defineTheKind() {
    CLUSTER.define(Repo.path("crds/pvcmoves.yaml"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {}                                                        | at least 1 properties
          {data: {}}                                                | set at least one of
          {data: {storage: 0.0Gi}}                                  | more than zero
          {data: {storage: 10GB}}                                   | should match
          {data: {accessModes: [ReadWriteOncePod, ReadWriteOnce]}}  | cannot be combined
          {data: {accessModes: [RWO]}}                              | Unsupported value
          """)
  void valuesThatNoClaimCouldHaveAreRefused(String templates, String cause) {
    assertThatThrownBy(() -> create(templates)).hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
rename: {data: Store}                                             | should match
rename: {data: store, logs: store}                                | cannot get the same name
rename: {data: logs, logs: wal}                                   | renamed too
rename: {data: store}, volumeClaimTemplates: {data: {storage: 1Gi}} | either rename or
suspend: false                                                    | either rename or
""")
  void aRenameThatCouldNotWorkIsRefused(String spec, String cause) {
    JsonObject move = Resource.PVC_MOVES.manifest(Json.of("name", "move"));
    move.add("spec", Sandbox.yaml("{statefulSet: db, " + spec + "}"));
    assertThatThrownBy(() -> box.create(Resource.PVC_MOVES, move)).hasMessageContaining(cause);
  }

  @Test
  void onlySuspendCanBeEdited() {
    create("{data: {storageClassName: gp3, storage: 0.5Gi}}");

    assertThat(Json.isTrue(edit("{suspend: true}"), "spec", "suspend")).isTrue();
    for (String spec :
        List.of(
            "{statefulSet: other}",
            "{volumeClaimTemplates: {data: {storage: 1Gi}}}",
            "{volumeClaimTemplates: {logs: {storage: 1Gi}}}")) {
      assertThatThrownBy(() -> edit(spec)).hasMessageContaining("only suspend can be edited");
    }
  }

  private void create(String templates) {
    JsonObject move = Resource.PVC_MOVES.manifest(Json.of("name", "move"));
    move.add("spec", Sandbox.yaml("{statefulSet: db, volumeClaimTemplates: " + templates + "}"));
    box.create(Resource.PVC_MOVES, move);
  }

  private JsonObject edit(String spec) {
    return box.patch(Resource.PVC_MOVES, "move", "spec: " + spec);
  }
}
