package dev.pvcsync.sync;

import static dev.pvcsync.Samples.claim;
import static dev.pvcsync.Samples.pvcSync;
import static dev.pvcsync.Samples.statefulSet;
import static dev.pvcsync.Samples.yaml;
import static dev.pvcsync.Threads.runUntilWaiting;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Futures;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.plan.Plan;
import dev.pvcsync.plan.Planner;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class ClusterKeysPriorityTest {
  private static final Optional<Obstacle> RAN = Optional.of(Obstacle.syncing("It ran."));

  private final Inventory inventory = new Inventory();
  private final ClusterKeysPriority priority =
      new ClusterKeysPriority(inventory, Duration.ofHours(1));
  private Source source;
  private Plan plan;

  @BeforeEach
  void planALabel() {
    inventory.namespaces().put(yaml("metadata: {name: ns}"));
    inventory
        .clusterPvcSyncs()
        .put(
            yaml(
                """
                metadata: {name: all, uid: all, creationTimestamp: '2026-01-01T00:00:00Z'}
                spec: {namespaceSelector: {}, volumeClaimTemplates: {'*': {labels: {a: b}}}}
                """));
    StatefulSetView db = inventory.statefulSets().put(statefulSet("", "{}"));
    inventory.claims().put(claim("data-db-0", "{}"));
    source = inventory.clusterKeys("ns").orElseThrow();
    plan = new Planner(inventory).plan(source, db);
    assertThat(plan.claims().patches()).hasSize(1);
  }

  @Test
  void aPlanIsDroppedIfItsClaimWasWrittenMeanwhile() {
    assertThat(priority.run(source, plan, () -> RAN)).isEqualTo(RAN);

    labelTheClaim();

    assertThat(priority.run(source, plan, () -> RAN)).contains(Obstacle.LOOK_AGAIN);
  }

  @Test
  void aPlanIsDroppedIfItsClaimWasWrittenWhileItGaveWay() {
    StatefulSetView other =
        inventory.statefulSets().put(statefulSet("", "metadata: {name: other, uid: other}"));
    Source own =
        inventory
            .pvcSyncs()
            .put(pvcSync("other", "annotations: {c: d}", "spec: {statefulSets: {names: [other]}}"));
    AtomicReference<Future<Optional<Obstacle>>> result = new AtomicReference<>();

    priority.run(
        own,
        new Planner(inventory).plan(own, other),
        () -> {
          result.set(runUntilWaiting(() -> priority.run(source, plan, () -> RAN)));
          labelTheClaim();
          return RAN;
        });

    assertThat(Futures.getUnchecked(result.get())).contains(Obstacle.LOOK_AGAIN);
  }

  private void labelTheClaim() {
    inventory
        .claims()
        .recordResponse(claim("data-db-0", "metadata: {resourceVersion: '2', labels: {a: b}}"));
  }
}
