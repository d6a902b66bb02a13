package dev.pvcsync.e2e.node;

import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes rows to every replica of a database for as long as it is open, and counts any harm. */
public final class DatabaseClient implements AutoCloseable {

  /** What has happened since the client connected. A replaced pod counts as a restart too. */
  public record Report(
      int rowsWritten, int rowsLost, int connectionsDropped, int containersRestarted) {
    public boolean isHarmless() {
      return rowsLost == 0 && connectionsDropped == 0 && containersRestarted == 0;
    }
  }

  private final Postgres database;
  private final List<String> pods;
  private final List<RowWriter> writers;
  private final Set<String> firstContainers;

  /** Returns once each replica has taken a row. */
  public DatabaseClient(Postgres database) {
    this.database = database;
    this.pods = database.podNames();
    this.writers = pods.stream().map(database::dnsName).map(RowWriter::new).toList();
    writers.forEach(RowWriter::awaitRow);
    this.firstContainers = containers();
  }

  /** Waits until each replica takes another row, and then reads all rows back. */
  public Report report() {
    writers.forEach(RowWriter::awaitRow);
    int lost = writers.stream().mapToInt(RowWriter::rowsLost).sum();
    int dropped = writers.stream().mapToInt(RowWriter::connectionsDropped).sum();
    Set<String> now = containers();
    return new Report(
        writers.stream().mapToInt(RowWriter::rowsWritten).sum(),
        lost,
        dropped,
        (int) firstContainers.stream().filter(id -> !now.contains(id)).count());
  }

  /** The IDs of the pods' containers. */
  private Set<String> containers() {
    return pods.stream()
        .flatMap(
            pod ->
                Json.objects(database.box().get(Resource.PODS, pod), "status", "containerStatuses")
                    .stream())
        .map(status -> Json.string(status, "containerID"))
        .collect(Collectors.toSet());
  }

  @Override
  public void close() {
    writers.forEach(RowWriter::close);
  }
}
