package dev.pvcsync.e2e.cluster;

import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.nio.file.Path;

/**
 * Gives the chart's ServiceAccount the rights and the guard of {@code moveVolumes}, until it is
 * closed. The administrator may write records meanwhile. It has to be opened first and closed last,
 * since Helm takes back other changes of the release.
 */
public final class MoveRights implements AutoCloseable {
  /** Has a controller use the rights, with the image that the guard expects. */
  public static final String FLAG =
      "--move-image=pvc-sync:"
          + Json.string(Sandbox.yaml(Repo.read(Path.of(Repo.chart(), "Chart.yaml"))), "appVersion");

  private static final String RECORD =
      """
      apiVersion: pvcsync.dev/v1alpha1
      kind: ReplicaMove
      metadata: {name: probe}
      spec:
        {pvcMove: a, pvcMoveUID: a, namespaceUID: a, ordinal: 0, copyPod: a,
         claims: {a: {uid: a, oldVolume: a, temporaryClaim: a, keptClaim: a, target: {storage: 1Gi}}}}
      status: {phase: Copying}
      """;

  private final Cluster cluster;

  public MoveRights(Cluster cluster) {
    this.cluster = cluster;
    set(true);
    Waiting.until(
        "the guard to change",
        () ->
            !cluster
                .kubectl("create", "--dry-run=server", "-n", "default", "-f", "-")
                .input(RECORD)
                .attempt()
                .err()
                .contains("Only pvc-sync"));
  }

  private void set(boolean on) {
    cluster
        .helm(
            "upgrade",
            Cluster.RELEASE,
            Repo.chart(),
            "--namespace",
            Cluster.RELEASE,
            "--reuse-values",
            "--set",
            "moveVolumes=" + on,
            "--set-json",
            "guard.exemptUsers=" + (on ? "[\"admin\"]" : "[]"))
        .run();
  }

  @Override
  public void close() {
    // The chart keeps the rights while there is a record or a rename.
    cluster.kubectl("delete", "pvcmoves", "--all", "--all-namespaces", "--wait=false").run();
    cluster
        .api()
        .list(
            Resource.REPLICA_MOVES,
            "",
            Filter.NONE,
            record -> {
              cluster
                  .api()
                  .patch(
                      Resource.REPLICA_MOVES,
                      Meta.of(record),
                      Json.of("metadata", Json.of("finalizers", null)));
              cluster
                  .kubectl(
                      "delete",
                      "replicamove",
                      Meta.of(record).name(),
                      "-n",
                      Meta.of(record).namespace(),
                      "--ignore-not-found")
                  .run();
            });
    set(false);
  }
}
