package dev.pvcsync.recreate.steps;

import com.google.common.base.Suppliers;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.recreate.clients.Dependent;
import dev.pvcsync.recreate.clients.StatefulSetClient;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.work.Requeue;
import dev.pvcsync.work.WorkLoop;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Wakes the StatefulSet controller when a pod that was terminating during a recreation is gone. It
 * adopts no such pod, and so overlooks its end. Until then each create of the replacement fails,
 * and its back-off grows. That back-off is what remains if pvc-sync restarts meanwhile.
 */
final class TerminatingOrphans {
  private final ApiServer api;
  private final StatefulSetClient statefulSets;

  private final Supplier<WorkLoop<NamespacedName>> loop = Suppliers.memoize(this::start);

  TerminatingOrphans(ApiServer api, Inventory inventory) {
    this.api = api;
    this.statefulSets = new StatefulSetClient(api, inventory.statefulSets());
  }

  void lookAfter(StatefulSetView created) {
    if (mayHaveAny(created)) {
      loop.get().addAfresh(created.meta().key());
    }
  }

  private boolean mayHaveAny(StatefulSetView statefulSet) {
    try {
      return Dependent.list(api, Resource.PODS, statefulSet).stream()
          .anyMatch(
              pod -> pod.isReplicaOf(statefulSet.name()) && pod.orphan() && pod.terminating());
    } catch (ApiFailure e) {
      return true;
    }
  }

  private WorkLoop<NamespacedName> start() {
    WorkLoop<NamespacedName> started = new WorkLoop<>("terminating-orphans", this::check);
    started.start(1);
    return started;
  }

  private Requeue check(NamespacedName name) {
    try {
      Optional<LiveStatefulSet> live =
          statefulSets
              .read(new Meta(name.namespace(), name.name(), "", ""))
              .filter(found -> !found.isHeld());
      if (live.filter(found -> mayHaveAny(found.view())).isPresent()) {
        return Requeue.BACK_OFF;
      }
      live.map(LiveStatefulSet::meta).ifPresent(statefulSets::resetStatus);
      return Requeue.NEVER;
    } catch (ApiFailure e) {
      return Requeue.BACK_OFF;
    }
  }
}
