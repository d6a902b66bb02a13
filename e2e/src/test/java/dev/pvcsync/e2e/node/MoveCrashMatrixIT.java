package dev.pvcsync.e2e.node;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import dev.pvcsync.api.Names;
import dev.pvcsync.e2e.faults.ProxiedCall;
import dev.pvcsync.e2e.move.Trial;
import dev.pvcsync.e2e.move.Trials;
import dev.pvcsync.e2e.support.NodeBase;
import dev.pvcsync.kube.Resource;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Faults strike a move at each of its steps. pvc-sync runs in place of its Deployment. */
@Order(Integer.MAX_VALUE - 1)
class MoveCrashMatrixIT extends NodeBase {
  private static final int AT_ONCE = 14;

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

  /**
   * Each step gets two of the faults, or with the property {@code pvcsync.wholeMatrix} all five.
   */
  @Test
  void noReplicaStartsWithoutItsRows() {
    Iterator<Trial.Fault> faults = Iterators.cycle(Trial.Fault.USUAL);
    int each = Boolean.getBoolean("pvcsync.wholeMatrix") ? Trial.Fault.USUAL.size() : 2;
    List<Trial> all = new ArrayList<>();
    STEPS.forEach(
        (step, write) ->
            Iterators.limit(faults, each)
                .forEachRemaining(fault -> all.add(new Trial(NODE, step, write, fault))));

    for (List<Trial> some : Lists.partition(all, AT_ONCE)) {
      trials.run(some);
      assertThat(some).allSatisfy(Trial::check);
    }
  }
}
