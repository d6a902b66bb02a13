package dev.pvcsync.e2e.resilience;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.support.MatrixBase;
import dev.pvcsync.e2e.support.Write;
import dev.pvcsync.kube.Resource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each write fails in each way that a network or an API server can make it. */
@Tag("slow")
@Tag("second-cluster")
class FaultMatrixIT extends MatrixBase {
  @AutoClose static FaultProxy proxy;
  @AutoClose static ControllerProcess controller;

  @BeforeAll
  static void start() {
    // First, since this controller would take over the sync that the writes are read from.
    writes();
    proxy = new FaultProxy(CLUSTER);
    controller = ControllerProcess.start(proxy.kubeconfig(), "--workers=8", "--request-timeout=3s");
  }

  @ParameterizedTest
  @MethodSource("writes")
  void answerLost(Write write) {
    survive(proxy.on(write.in(box), 1, call -> call.forward().close()));
  }

  @ParameterizedTest
  @MethodSource("writes")
  void serverError(Write write) {
    survive(proxy.on(write.in(box), 1, call -> call.fail(500)));
  }

  @ParameterizedTest
  @MethodSource("writes")
  void throttled(Write write) {
    survive(proxy.on(write.in(box), 1, call -> call.fail(429)));

    // Events are sent in the background, Warnings first, so none comes after the last of a sync.
    box.awaitEvent(Resource.PVC_SYNCS, "db", "Normal " + Reasons.RECREATED);
    assertThat(box.events(Resource.PVC_SYNCS, "db")).noneMatch(event -> event.contains("(429)"));
  }

  @ParameterizedTest
  @MethodSource("writes")
  void hangs(Write write) {
    survive(proxy.hang(write.in(box)));
  }

  private void survive(FaultProxy.Rule fault) {
    try (fault) {
      prepare(box);
      change(box);
      fault.awaitHit();
      assertComplete(box);
    }
  }
}
