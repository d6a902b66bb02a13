package dev.pvcsync.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import dev.pvcsync.api.Names;
import dev.pvcsync.e2e.faults.ProxiedCall;
import dev.pvcsync.e2e.move.Trial;
import dev.pvcsync.e2e.move.Trials;
import dev.pvcsync.e2e.support.NodeBase;
import dev.pvcsync.kube.Resource;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Each fault strikes a move at each of its steps. pvc-sync runs in place of its Deployment. */
@Order(Integer.MAX_VALUE - 1)
class MoveCrashMatrixIT extends NodeBase {
  /** A write of each step. */
  private static final Map<String, Predicate<ProxiedCall>> STEPS =
      ImmutableMap.of(
          "the copy", call -> call.isWrite("POST", Resource.PODS),
          "the stop", call -> call.resource().equals("pods/eviction"),
          "the last pass",
              call ->
                  call.isWrite("PATCH", Resource.PODS) && call.body().contains(Names.STOPPED_POD),
          "the delete of the claim", call -> call.isWrite("DELETE", Resource.CLAIMS),
          "the gap with no claim",
              call ->
                  call.isWrite("PATCH", Resource.CLAIMS)
                      && call.body().contains("\"finalizers\":[]"),
          "the start", call -> call.body().contains("\"phase\":\"Swapped\""),
          "the kept claim",
              call -> call.isWrite("POST", Resource.CLAIMS) && call.body().contains("-old-"));

  @AutoClose private Trials trials;

  @Override
  protected boolean movesVolumes() {
    return true;
  }

  @BeforeEach
  void replaceTheDeployment() {
    PVC_SYNC.stop();
    trials = new Trials(NODE);
  }

  @TestFactory
  @Execution(ExecutionMode.SAME_THREAD)
  Stream<DynamicTest> struck() {
    return Trial.Fault.USUAL.stream()
        .map(
            fault ->
                DynamicTest.dynamicTest(
                    fault.name(),
                    () -> {
                      List<Trial> row =
                          STEPS.entrySet().stream()
                              .map(step -> new Trial(NODE, step.getKey(), step.getValue(), fault))
                              .toList();
                      trials.run(row);
                      assertThat(row).allSatisfy(Trial::check);
                    }));
  }
}
