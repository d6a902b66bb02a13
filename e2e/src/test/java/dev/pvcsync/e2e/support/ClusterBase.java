package dev.pvcsync.e2e.support;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.checks.Invariants;
import dev.pvcsync.e2e.checks.Quiet;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.standins.DruidOperator;
import dev.pvcsync.e2e.standins.PrometheusOperator;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestInfo;

/**
 * The base of every end-to-end test: one real cluster, a namespace for each test, and the
 * invariants checked after it.
 */
public abstract class ClusterBase {
  public static final Cluster CLUSTER = Cluster.withChart();
  public static final Invariants INVARIANTS = new Invariants(CLUSTER.api());

  static {
    // Early, since Kubernetes takes up to half a minute to learn of a new kind of owner.
    CLUSTER.kubectl("create", "-f", DruidOperator.CRD, "-f", PrometheusOperator.CRD).run();
    Jvm.shareClasses(CLUSTER.controllerKubeconfig(), CLUSTER.newFolder(), ClusterBase::syncOnce);
  }

  private static void syncOnce() {
    Sandbox sample = new Sandbox(CLUSTER, Sandbox.uniqueName());
    sample.deploy(new Workload("db").replicas(1));
    sample.want("db", "annotations: {a: b}, storage: 2Gi");
    sample.awaitSynced("db");
    sample.delete(Resource.PVC_SYNCS, "db");
  }

  private static final Queue<Sandbox> RETIRED = new ConcurrentLinkedQueue<>();

  private final List<Sandbox> boxes = new CopyOnWriteArrayList<>();
  public final Sandbox box = newBox();

  public final Sandbox newBox() {
    Sandbox another = new Sandbox(CLUSTER, Sandbox.uniqueName());
    boxes.add(another);
    return another;
  }

  /** Declares a loss that the test brings about itself. */
  public final void excuse(String regex) {
    INVARIANTS.excuse(box.namespace(), regex);
  }

  /**
   * Waits for a refusal in both the condition and a Warning, and checks that nothing was written.
   */
  public final String assertRefused(String pvcSync, String reason) {
    String message = box.await(pvcSync, reason);
    eventually(
        () ->
            assertThat(box.events(Resource.PVC_SYNCS, pvcSync))
                .contains("Warning " + reason + ": " + message));
    assertThat(box.changes()).isEmpty();
    return message;
  }

  /** Checks that the template and all the claims of {@code db} have an annotation. */
  public static void assertEverywhere(Sandbox box, String key, String value) {
    assertThat(box.templateAnnotations("db")).containsEntry(key, value);
    assertThat(box.list(Resource.CLAIMS))
        .isNotEmpty()
        .allSatisfy(
            claim ->
                assertThat(Json.stringMap(claim, "metadata", "annotations"))
                    .containsEntry(key, value));
  }

  /** Waits until the annotation a=b is everywhere, and {@code db} is ready again. */
  public final void assertFinished() {
    box.awaitSynced("db");
    box.awaitReady("db");
    eventually(() -> assertEverywhere(box, "a", "b"));
  }

  /** Checks that the controller sends no more requests about the namespace, events aside. */
  public final void assertQuiet() {
    Instant asked = Instant.now();
    Waiting.until(
        "the controller to come to rest in " + box.namespace(),
        () -> {
          Instant now = Instant.now();
          return now.isAfter(asked.plusSeconds(1))
              && Quiet.isReached(
                  box.requests().stream()
                      .filter(
                          entry ->
                              !entry.resource().equals("events") && !entry.verb().equals("watch"))
                      .toList(),
                  now);
        });
  }

  /**
   * Waits until a controller of all namespaces has seen StatefulSets and claims as they are now. A
   * watch keeps the order of writes, so it is enough that it has seen a later one of each.
   */
  public final void awaitCachesCurrent() {
    Sandbox later = newBox();
    later.deploy(new Workload("db").replicas(1));
    later.pvcSync("db", "statefulSets: {names: [db]}");
    later.await("db", Reasons.SYNCED, "1 claim");
  }

  public final Command plan(Object... flags) {
    return Jvm.pvcSync()
        .with("plan", "--kubeconfig", CLUSTER.controllerKubeconfig(), "-n", box.namespace())
        .with(flags);
  }

  /** A command of pvc-sync for the namespace, as an administrator. */
  public final Command asAdministrator(Object... arguments) {
    return Jvm.pvcSync()
        .with(arguments)
        .with("--kubeconfig", CLUSTER.kubeconfig(), "-n", box.namespace());
  }

  /** Gives the namespace's default ServiceAccount the role {@code view}. */
  public final void grantView() {
    box.kubectl(
            "create",
            "rolebinding",
            "view",
            "--clusterrole=view",
            "--serviceaccount=%s:default".formatted(box.namespace()))
        .run();
  }

  /** Checks how often the controller has succeeded in creating {@code db}. */
  public static void assertCreated(Sandbox box, int times) {
    assertThat(box.requests())
        .filteredOn(
            entry ->
                entry.isWrite()
                    && entry.toString().equals("create statefulsets db")
                    && entry.succeeded())
        .hasSize(times);
  }

  public final long recreations() {
    return box.changes().stream()
        .filter(change -> change.startsWith("create statefulsets"))
        .count();
  }

  @AfterEach
  public final void checkInvariantsAndRetire() {
    try {
      boxes.forEach(each -> INVARIANTS.check(each.namespace()));
    } finally {
      // Deleting a namespace is slow. Without its PVCSyncs it is no other test's concern.
      boxes.forEach(each -> each.deleteAll(Resource.PVC_SYNCS));
      RETIRED.addAll(boxes);
    }
  }

  /**
   * Each controller that starts later would read and plan them all. A class that leaves objects in
   * bulk is ordered last, and keeps them, since the answer to such a delete has them all.
   */
  @AfterAll
  public static void deleteStatefulSets(TestInfo test) {
    Order order = test.getTestClass().orElseThrow().getAnnotation(Order.class);
    if (order != null && order.value() == Integer.MAX_VALUE) {
      RETIRED.clear();
    }
    while (!RETIRED.isEmpty()) {
      Sandbox retired = RETIRED.remove();
      try {
        retired.deleteAll(Resource.RECORDS);
        retired.deleteAll(Resource.STATEFUL_SETS);
      } catch (ApiFailure e) {
        // The guard keeps some, such as one that is about to lose a template.
        if (!e.isRefusal()) {
          throw e;
        }
      }
    }
  }
}
