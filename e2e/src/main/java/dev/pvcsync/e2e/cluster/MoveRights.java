package dev.pvcsync.e2e.cluster;

import dev.pvcsync.e2e.process.Repo;

/**
 * Gives the chart's ServiceAccount the rights and the guard of {@code moveVolumes}, until it is
 * closed.
 */
public final class MoveRights implements AutoCloseable {
  private final Cluster cluster;

  public MoveRights(Cluster cluster) {
    this.cluster = cluster;
    set(true);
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
            "moveVolumes=" + on)
        .run();
  }

  @Override
  public void close() {
    set(false);
  }
}
