package dev.pvcsync.e2e.node;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.Resource;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Edits a claim template without pause, from two threads. Each edit succeeds only if the webhook
 * answers it. They are dry runs, so that no recreation can be the cause of a failure.
 */
final class TemplateEdits implements AutoCloseable {
  private final List<ApiFailure> failures = new CopyOnWriteArrayList<>();
  private final AtomicInteger accepted = new AtomicInteger();
  private final List<CompletableFuture<Void>> editors;
  private volatile boolean closed;

  /** The namespace must have opted in. */
  TemplateEdits(Cluster cluster, Sandbox box) {
    box.deploy(new Workload("edited").replicas(0));
    editors =
        Stream.of("first", "second")
            .map(
                name ->
                    CompletableFuture.runAsync(
                        () -> edit(cluster, box, name), task -> new Thread(task, name).start()))
            .toList();
    awaitAccepted();
  }

  /** The edits that have failed, once some more have been accepted. */
  List<ApiFailure> failures() {
    awaitAccepted();
    return List.copyOf(failures);
  }

  private void awaitAccepted() {
    int before = accepted.get();
    Waiting.until("edits to be accepted", () -> accepted.get() > before + 10);
  }

  private void edit(Cluster cluster, Sandbox box, String value) {
    Workload edited = new Workload("edited").replicas(0).claimAnnotation("a", value);
    while (!closed) {
      try {
        cluster.api().dryRun().patch(Resource.STATEFUL_SETS, box.meta("edited"), edited.json());
        accepted.incrementAndGet();
      } catch (ApiFailure e) {
        failures.add(e);
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
    }
  }

  @Override
  public void close() {
    closed = true;
    editors.forEach(CompletableFuture::join);
  }
}
