package dev.pvcsync.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Strategy;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.support.NodeBase;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** One disruption budget covers three StatefulSets, and the node is being drained. */
class SharedBudgetIT extends NodeBase {
  private static final Resource BUDGETS =
      new Resource("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets");

  private volatile boolean draining = true;

  @Test
  void theChangeIsMadeAndTheDrainGetsOnlyOnePod() {
    Postgres db = postgres("db", "podLabels.tier=data");
    Stream.of("orders", "users")
        .forEach(name -> postgres(name, "podLabels.tier=data", "replicas=1"));
    box.create(
        BUDGETS,
        Sandbox.yaml(
            "{metadata: {name: data}, spec: {maxUnavailable: 1, selector: {matchLabels: {tier:"
                + " data}}}}"));
    CLUSTER.kubectl("cordon", "node").run();
    INVARIANTS.excuse(box.namespace(), "pod users-0 was deleted");
    Waiting.until("the one eviction that the budget allows", () -> evict("users-0"));

    try (DatabaseClient client = new DatabaseClient(db)) {
      CompletableFuture<List<String>> drain = CompletableFuture.supplyAsync(this::drain);
      box.want("db", Strategy.RECREATE, "annotations: {a: b}");

      Waiting.until(
          "the new template",
          () -> drain.isDone() || box.templateAnnotations("db").containsKey("a"));
      assertThat(drain).as("the drain, which ends when it evicts a pod").isNotDone();
      awaitAnnotated("db", "b");
      box.awaitSynced("db");
      draining = false;
      assertThat(drain.join()).as("further evictions").isEmpty();
      assertUnharmed(client);
    }
  }

  @AfterEach
  void endTheDrain() {
    draining = false;
    CLUSTER.kubectl("uncordon", "node").run();
  }

  /**
   * Tries far more often than {@code kubectl drain} does, and returns the first pods that it gets.
   */
  private List<String> drain() {
    List<String> evicted = List.of();
    while (draining && evicted.isEmpty()) {
      evicted = Stream.of("orders-0", "db-0", "db-1").filter(this::evict).toList();
    }
    return evicted;
  }

  private boolean evict(String pod) {
    try {
      box.create(
          new Resource("v1", "Eviction", "pods/" + pod + "/eviction"),
          Json.of("apiVersion", "policy/v1", "kind", "Eviction", "metadata", Json.of("name", pod)));
      return true;
    } catch (ApiFailure e) {
      if (e.code() != 429) {
        throw e;
      }
      return false;
    }
  }
}
