package dev.pvcsync.e2e.move;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Maps;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.node.Build;
import dev.pvcsync.e2e.node.Node;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Waiting;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs trials side by side, under a pvc-sync that runs behind the proxy in place of its Deployment.
 */
public final class Trials implements AutoCloseable {
  private final FaultProxy proxy;
  private final String image = "pvc-sync:" + Build.current().tag();
  private ControllerProcess controller;

  /** The chart must be installed with {@code moveVolumes}, and scaled to zero. */
  public Trials(Node node) {
    proxy = new FaultProxy(node.cluster());
    controller = start();
  }

  /** Returns once each has met its fault, and is Ready. */
  public void run(List<Trial> trials) {
    trials.forEach(Trial::deploy);
    Map<Trial, FaultProxy.Rule> traps = Maps.toMap(trials, trial -> trial.begin(proxy));
    List<FaultProxy.Rule> kills =
        List.copyOf(
            Maps.filterKeys(traps, trial -> trial.fault() == Trial.Fault.KILL_PVC_SYNC).values());
    if (!kills.isEmpty()) {
      kills.forEach(FaultProxy.Rule::awaitHit);
      controller.close();
      kills.forEach(FaultProxy.Rule::close);
      controller = start();
    }
    Set<Trial> open = new HashSet<>(trials);
    while (!open.isEmpty()) {
      Waiting.eventually(
          () -> {
            if (!open.removeIf(Trial::retryUnlessReady)) {
              throw new AssertionError(
                  "None has ended: " + open.stream().map(Trial::state).toList());
            }
          });
    }
    traps.forEach(
        (trial, trap) -> {
          checkState(trap.hits() > 0, "%s never met its fault", trial);
          trap.close();
        });
  }

  private ControllerProcess start() {
    return ControllerProcess.start(proxy.kubeconfig(), "--workers=16", "--move-image=" + image);
  }

  @Override
  public void close() {
    controller.close();
    proxy.close();
  }
}
