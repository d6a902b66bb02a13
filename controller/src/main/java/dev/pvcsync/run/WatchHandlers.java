package dev.pvcsync.run;

import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.model.ClaimName;
import dev.pvcsync.model.ClaimView;
import dev.pvcsync.model.NamespaceView;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.ReservedVolume;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.StoredStandIns;
import dev.pvcsync.recreate.BudgetReconciler;
import dev.pvcsync.recreate.HoldSlots;
import dev.pvcsync.source.ClusterPvcSyncView;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import dev.pvcsync.work.WorkLoop;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns changes in the cluster into keys on the queue. It decides nothing else. */
final class WatchHandlers {
  private final Inventory inventory;
  private final WorkLoop<SourceId> loop;
  private final WorkLoop<SourceId> clusterLoop;
  private final WorkLoop<NamespacedName> holds;
  private final HoldSlots slots;
  private final BudgetReconciler budgets;

  WatchHandlers(
      Inventory inventory,
      WorkLoop<SourceId> loop,
      WorkLoop<SourceId> clusterLoop,
      WorkLoop<NamespacedName> holds,
      HoldSlots slots,
      BudgetReconciler budgets) {
    this.clusterLoop = clusterLoop;
    this.inventory = inventory;
    this.loop = loop;
    this.holds = holds;
    this.slots = slots;
    this.budgets = budgets;
  }

  void statefulSet(@Nullable StatefulSetView before, @Nullable StatefulSetView after) {
    if (before != null
        && before.ownedByDruid()
        && !before.held()
        && (after == null || !after.meta().uid().equals(before.meta().uid()))) {
      inventory.noteGone(before);
    }
    for (StatefulSetView view : both(before, after)) {
      String namespace = view.meta().namespace();
      wake(view);
      if (before == null || after == null) {
        // Its claims' names may have become ambiguous for another StatefulSet, or ceased to be.
        view.claimIndexValues().forEach(value -> wakeIndexed(namespace, value));
        // A Druid waits for a StatefulSet of this name, even if it turns out to be another's.
        inventory.druids().byIndex(namespace, view.name()).forEach(druid -> loop.add(druid.id()));
      }
    }
  }

  void claim(@Nullable ClaimView before, @Nullable ClaimView after) {
    ClaimView claim = both(before, after).get(0);
    claim.indexValues().forEach(value -> wakeIndexed(claim.meta().namespace(), value));
  }

  void volume(@Nullable ReservedVolume before, @Nullable ReservedVolume after) {
    for (ReservedVolume volume : both(before, after)) {
      ClaimName.parse(volume.claim().name())
          .ifPresent(name -> wakeIndexed(volume.claim().namespace(), name.indexValue()));
    }
  }

  void source(@Nullable Source before, @Nullable Source after) {
    // A write of the status, ours or the Druid operator's, is no news.
    if (before != null && after != null && before.hasSameSpec(after)) {
      return;
    }
    for (Source source : both(before, after)) {
      loop.addAfresh(source.id());
      inventory.recordsOf(source.id()).forEach(record -> holds.add(record.meta().key()));
      source.group(inventory.statefulSets()).members().forEach(this::wake);
    }
  }

  /** Returns whether it is news. */
  boolean clusterPvcSync(@Nullable ClusterPvcSyncView before, @Nullable ClusterPvcSyncView after) {
    if (before != null && after != null && before.hasSameSpec(after)) {
      return false;
    }
    inventory
        .statefulSets()
        .all()
        .forEach(view -> inventory.sourceOfClaims(view).ifPresent(source -> loop.add(source.id())));
    inventory
        .namespaces()
        .all()
        .forEach(
            namespace -> clusterLoop.addAfresh(SourceId.ofClusterKeys(namespace.meta().name())));
    return true;
  }

  void record(@Nullable RecordView before, @Nullable RecordView after) {
    if (before != null && before.holds() && (after == null || !after.holds())) {
      slots.wakeNext();
    }
    for (RecordView record : both(before, after)) {
      loop.add(record.source());
      budgets.recordChanged(record.meta());
      holds.add(record.meta().key());
      inventory
          .statefulSets()
          .get(record.meta().namespace(), record.meta().name())
          .ifPresent(this::wake);
      record.savedView().ifPresent(this::wake);
    }
  }

  /** Every namespace is watched, and most of their changes are no news. */
  void namespace(@Nullable NamespaceView before, @Nullable NamespaceView after) {
    Function<@Nullable NamespaceView, List<?>> settings =
        view -> view == null ? List.of() : List.of(view.labels(), view.disabled(), view.allowed());
    if (settings.apply(before).equals(settings.apply(after))) {
      return;
    }
    String name = both(before, after).get(0).meta().name();
    clusterLoop.add(SourceId.ofClusterKeys(name));
    for (StatefulSetView view : inventory.statefulSets().byIndex(name, StatefulSetView.ANY)) {
      loop.add(SourceId.ofStatefulSet(view.meta()));
      wake(view);
    }
  }

  private void wakeIndexed(String namespace, String indexValue) {
    inventory.statefulSets().byIndex(namespace, indexValue).forEach(this::wake);
  }

  private void wake(StatefulSetView view) {
    // First, so that no fault in finding its sources can leave it held.
    if (view.held()
        || StoredStandIns.hasPartition(view.values())
        || inventory.recordOf(view).isPresent()) {
      holds.add(view.meta().key());
    }
    inventory.sourcesOf(view).forEach(source -> loop.add(source.id()));
    if (inventory.clusterPvcSyncs().all().findAny().isPresent()) {
      clusterLoop.add(SourceId.ofClusterKeys(view.meta().namespace()));
    }
  }

  private static <T> List<T> both(@Nullable T before, @Nullable T after) {
    return Stream.concat(Stream.ofNullable(before), Stream.ofNullable(after)).toList();
  }
}
