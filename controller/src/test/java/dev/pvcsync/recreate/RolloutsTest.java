package dev.pvcsync.recreate;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.testing.FakeTicker;
import com.google.gson.JsonObject;
import dev.pvcsync.FakeApi;
import dev.pvcsync.Samples;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.report.events.Events;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.work.Requeue;
import java.time.Duration;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RolloutsTest {
  private static final NamespacedName DB = new NamespacedName("ns", "db");
  private static final String LABEL = "PATCH statefulsets/db";

  private final FakeApi cluster = new FakeApi();
  private final Inventory inventory = new Inventory();
  private final FakeTicker ticker = new FakeTicker();
  private final Rollouts rollouts =
      new Rollouts(
          cluster.api(), inventory, new Events(cluster.api(), InstantSource.system()), ticker);

  @Test
  void aPodThatIsSlowToStartIsStuckOnlyAfterTenMinutesOfItsOwn() {
    roll(1);
    waitFor("first", "{}");
    ticker.advance(Duration.ofMinutes(9));
    waitFor("second", "{}");
    ticker.advance(Duration.ofMinutes(9));
    rollouts.reconcile(DB);
    assertThat(cluster.writes()).isEmpty();

    ticker.advance(Duration.ofMinutes(1));
    rollouts.reconcile(DB);

    assertThat(cluster.writes()).containsExactly(LABEL);
    assertThat(rollouts.stuck()).isOne();
  }

  @Test
  void aContainerThatCrashesIsStuckAtOnceAndAlsoBetweenItsStarts() {
    roll(1);

    waitFor(
        "pod",
        "{initContainerStatuses: [{name: setup, state: {waiting: {reason: CrashLoopBackOff}}}]}");
    waitFor("pod", "{initContainerStatuses: [{name: setup, state: {running: {}}}]}");

    assertThat(cluster.writes()).containsExactly(LABEL);
    assertThat(rollouts.stuck()).isOne();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "state: {waiting: {reason: ErrImagePull}}",
        "restartCount: 2, state: {terminated: {exitCode: 1}}"
      })
  void soIsOneThatIsFirstSeenBetweenItsBackOffs(String status) {
    roll(1);

    waitFor("pod", "{containerStatuses: [{name: main, %s}]}".formatted(status));

    assertThat(rollouts.stuck()).isOne();
  }

  @Test
  void theLabelGoesOnceAllAreReady() {
    roll(2);

    assertThat(rollouts.reconcile(DB)).isEqualTo(Requeue.NEVER);
    assertThat(cluster.writes()).containsExactly(LABEL);
  }

  private void roll(int ready) {
    JsonObject statefulSet =
        Samples.statefulSet(
            "",
            "{metadata: {labels: {pvcsync.dev/rollout: Syncing}}, status: {readyReplicas: %d}}"
                .formatted(ready));
    inventory.statefulSets().put(cluster.has(Resource.STATEFUL_SETS, statefulSet));
    cluster.alters(LABEL, Samples.yaml("metadata: {resourceVersion: '2'}"));
  }

  private void waitFor(String uid, String status) {
    cluster.has(
        Resource.PODS,
        Samples.yaml(
            "{metadata: {namespace: ns, name: db-1, uid: %s, labels: {app: db}}, status: %s}"
                .formatted(uid, status)));
    rollouts.reconcile(DB);
  }
}
