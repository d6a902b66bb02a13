package dev.pvcsync.e2e.preflight;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.faults.ProxiedCall;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.support.ClusterBase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whichever right is missing, no check that guards data is left out. */
class MissingRightsIT extends ClusterBase {
  @AutoClose static final FaultProxy PROXY = new FaultProxy(CLUSTER);

  @AutoClose
  static final ControllerProcess CONTROLLER = ControllerProcess.start(PROXY.kubeconfig());

  @ParameterizedTest
  @CsvSource({
    "GET, replicasets",
    "GET, daemonsets",
    "GET, replicationcontrollers",
    "GET, jobs",
    "GET, poddisruptionbudgets",
    "PATCH, pods",
    "POST, pods",
    "PATCH, controllerrevisions",
    "PATCH, statefulsets/status"
  })
  void theChangeIsBlockedUntilTheRightIsGranted(String method, String resource) {
    box.deploy(new Workload("db"));
    try (FaultProxy.Rule forbidden =
        PROXY.on(
            call ->
                call.namespace().equals(box.namespace())
                    && call.method().equals(method)
                    && call.resource().equals(resource),
            Integer.MAX_VALUE,
            ProxiedCall::forbid)) {
      box.want("db", "annotations: {a: b}, storage: 2Gi");

      assertThat(assertRefused("db", Reasons.BLOCKED)).contains(resource, "Grant the permission");
    }
    assertFinished();
  }
}
