package dev.pvcsync.e2e.resilience;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static dev.pvcsync.e2e.support.ClusterBase.assertEverywhere;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.faults.ProxiedCall;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.Resource;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Watches that expire, go silent or lag, and events that are refused. */
class WatchFaultIT extends ClusterBase {
  @AutoClose private final FaultProxy proxy = new FaultProxy(CLUSTER);

  @BeforeEach
  void deploy() {
    box.deploy(new Workload("db").deletingClaims().claimAnnotation("kept", "1"));
  }

  @Test
  void anExpiredWatchIsListedAgain() throws IOException {
    box.pvcSync("gone", "statefulSets: {names: [db]}");
    try (ControllerProcess controller = start()) {
      box.awaitSynced("gone");
      List<ProxiedCall> watches = openWatches();
      watches.forEach(watch -> watch.filterLines(line -> ""));
      box.delete(Resource.PVC_SYNCS, "gone");
      box.want("db", "annotations: {a: b}");

      for (ProxiedCall watch : watches) {
        watch.expire();
      }

      box.awaitSynced("db");
      assertEverywhere(box, "a", "b");
    }
  }

  @Test
  void aSilentWatchIsReplaced() {
    CountDownLatch end = new CountDownLatch(1);
    try (ControllerProcess controller = start("--watch-timeout=3s", "--request-timeout=3s");
        FaultProxy.Rule silence =
            proxy.on(
                call -> call.isWatch() && call.resource().equals("pvcsyncs"),
                1,
                call -> {
                  call.filterLines(
                      line -> {
                        Uninterruptibles.awaitUninterruptibly(end);
                        return "";
                      });
                  box.want("db", "annotations: {a: b}");
                  call.relay(call.forward());
                })) {
      box.awaitSynced("db");
      assertEverywhere(box, "a", "b");
    } finally {
      end.countDown();
    }
  }

  @Test
  void aCacheThatLagsCausesNoSecondRecreation() {
    CountDownLatch caughtUp = new CountDownLatch(1);
    try (ControllerProcess controller = start()) {
      lag(call -> !call.resource().equals("pvcsyncs"), caughtUp);

      box.want("db", "annotations: {a: b}");

      box.awaitSynced("db");
      caughtUp.countDown();
      assertQuiet();
      assertEverywhere(box, "a", "b");
      assertThat(recreations()).isOne();
      assertThat(box.changes())
          .filteredOn(change -> change.contains("persistentvolumeclaims"))
          .hasSize(2);
    }
  }

  @Test
  void nothingIsDeletedOnTheWordOfALaggingCache() {
    box.breakPod("db", "db-0");
    box.want("db", "annotations: {a: b}");
    CountDownLatch caughtUp = new CountDownLatch(1);
    try (ControllerProcess controller = start()) {
      box.await("db", Reasons.WAITING_FOR_READINESS);
      lag(call -> call.resource().equals("pvcsyncs"), caughtUp);

      box.patch(Resource.PVC_SYNCS, "db", "spec: {disablePVCAnnotationUpdate: true}");
      CLUSTER.standIns().crashLoop(box.namespace(), "db-0", false);

      box.await("db", Reasons.DISABLED);
      assertThat(box.changes()).isEmpty();
    } finally {
      caughtUp.countDown();
    }
  }

  @Test
  void aNamespacesPauseOutlastsTheRightToReadIt() throws IOException {
    box.kubectl("annotate", "namespace", box.namespace(), Names.DISABLED + "=true").run();
    Predicate<ProxiedCall> namespaces = call -> call.resource().equals("namespaces");
    try (ControllerProcess controller = start()) {
      List<ProxiedCall> watches = openWatches().stream().filter(namespaces).toList();
      FaultProxy.Rule forbidden = proxy.on(namespaces, Integer.MAX_VALUE, call -> call.fail(403));
      for (ProxiedCall watch : watches) {
        watch.expire();
      }
      Waiting.until("it to try twice", () -> forbidden.hits() > 1);
      box.want("db", "annotations: {a: b}");

      box.await("db", Reasons.DISABLED);
      assertThat(box.changes()).isEmpty();
    }
  }

  @Test
  void eventsThatAreForbiddenDoNotStopASync() {
    proxy.on(call -> call.resource().equals("events"), Integer.MAX_VALUE, call -> call.fail(403));
    try (ControllerProcess controller = start()) {
      box.want("db", "annotations: {a: b}");

      box.awaitSynced("db");
      assertEverywhere(box, "a", "b");
      assertQuiet();
      assertThat(controller.log()).containsOnlyOnce("Cannot send events").contains("StsRecreated");
    }
  }

  private void lag(Predicate<ProxiedCall> which, CountDownLatch until) {
    openWatches().stream()
        .filter(which)
        .forEach(
            watch ->
                watch.filterLines(
                    line -> {
                      Uninterruptibles.awaitUninterruptibly(until);
                      return line;
                    }));
  }

  private List<ProxiedCall> openWatches() {
    Supplier<List<ProxiedCall>> open =
        () ->
            proxy.calls().stream().filter(call -> call.isWatch() && call.status() == 200).toList();
    eventually(() -> assertThat(open.get()).hasSize(10));
    return open.get();
  }

  private ControllerProcess start(Object... flags) {
    return ControllerProcess.start(
        proxy.kubeconfig(),
        Stream.concat(Stream.of("--namespace", box.namespace(), "--druid=false"), Stream.of(flags))
            .toArray());
  }
}
