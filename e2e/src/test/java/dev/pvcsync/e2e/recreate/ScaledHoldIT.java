package dev.pvcsync.e2e.recreate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.support.RaceBase;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A scale after the orphaning leaves the next pvc-sync no barrier to go by. */
@Tag("slow")
class ScaledHoldIT extends RaceBase {
  @Test
  void theNextProcessSaysThatItWaitsByTimeAndThenFinishes() {
    String old = Meta.of(box.deploy(new Workload("db").replicas(2).deletingClaims())).uid();
    try (FaultProxy proxy = new FaultProxy(CLUSTER);
        ControllerProcess killed = controllerBehind(proxy)) {
      pausedAt(proxy.hang(steps::release));
      box.scale("db", 3);
    }

    try (ControllerProcess next =
        ControllerProcess.start(CLUSTER.controllerKubeconfig(), "--namespace", box.namespace())) {
      assertThat(box.await("db", Reasons.SYNC_FAILED)).contains("a quiet period", "ends by itself");

      assertNothingIsLeftTo(old);
      box.awaitReady("db");
      assertThat(box.uids(Resource.PODS)).containsOnlyKeys("db-0", "db-1", "db-2");
    }
  }
}
