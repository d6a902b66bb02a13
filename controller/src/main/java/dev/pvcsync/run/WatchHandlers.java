package dev.pvcsync.run;

import dev.pvcsync.change.SourceId;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.StoredStandIns;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.move.Moves;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.recreate.AddedVolumes;
import dev.pvcsync.recreate.HoldSlots;
import dev.pvcsync.recreate.Rollouts;
import dev.pvcsync.recreate.budgets.BudgetReconciler;
import dev.pvcsync.report.Reporter;
import dev.pvcsync.sync.plan.OtherClaimsPlan;
import dev.pvcsync.sync.source.ClusterPvcSyncView;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.Source;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.NamespaceView;
import dev.pvcsync.sync.views.RecordView;
import dev.pvcsync.sync.views.ReservedVolume;
import dev.pvcsync.tools.helm3.HelmPolls;
import dev.pvcsync.work.Requeue;
import dev.pvcsync.work.WorkLoop;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns changes in the cluster into keys on the queues. It decides nothing else. */
final class WatchHandlers {
  private final Inventory inventory;
  private final StatefulSetQueue queue;
  private final WorkLoop<NamespacedName> holds;
  private final HoldSlots slots;
  private final BudgetReconciler budgets;
  private final AddedVolumes addedVolumes;
  private final Rollouts rollouts;
  private final Moves moves;
  private final HelmPolls helm;
  private final Reporter reporter;

  /**
   * What one member does can open or close the gate for the others. They are woken in order of
   * name, once for many changes.
   */
  private final WorkLoop<SourceId> groups = new WorkLoop<>("groups", this::wakeMembers);

  WatchHandlers(
      Inventory inventory,
      StatefulSetQueue queue,
      WorkLoop<NamespacedName> holds,
      HoldSlots slots,
      BudgetReconciler budgets,
      AddedVolumes addedVolumes,
      Rollouts rollouts,
      Moves moves,
      HelmPolls helm,
      Reporter reporter) {
    this.inventory = inventory;
    this.queue = queue;
    this.holds = holds;
    this.slots = slots;
    this.budgets = budgets;
    this.addedVolumes = addedVolumes;
    this.rollouts = rollouts;
    this.moves = moves;
    this.helm = helm;
    this.reporter = reporter;
    groups.start(1);
  }

  void statefulSet(@Nullable StatefulSetView before, @Nullable StatefulSetView after) {
    if (before != null
        && before.ownedByDruid()
        && !before.held()
        && (after == null || !after.meta().uid().equals(before.meta().uid()))) {
      inventory.noteGone(before);
    }
    if (before != null && after != null && !before.request().equals(after.request())) {
      helm.requestChanged(after);
      queue.addAfresh(after.meta().key());
    }
    StatefulSetView changed = both(before, after).get(0);
    // The end of a recreation wakes them once.
    if ((before == null
            || after == null
            || !before.templates().keySet().equals(after.templates().keySet()))
        && inventory.recordOf(changed).filter(RecordView::inFlight).isEmpty()) {
      wakeOtherClaims(changed.meta().namespace());
    }
    for (StatefulSetView view : both(before, after)) {
      String namespace = view.meta().namespace();
      wakeWithGroups(view);
      addedVolumes.changed(view);
      rollouts.changed(view);
      moves.changed(view.meta().key());
      if (before == null || after == null) {
        queue.loop().add(view.meta().key());
        // Its claims' names may have become ambiguous for another StatefulSet, or ceased to be.
        view.claimIndexValues().forEach(value -> wakeOthers(view, value));
        // A Druid waits for a StatefulSet of this name, even if it turns out to be another's.
        inventory.druids().byIndex(namespace, view.name()).forEach(druid -> groups.add(druid.id()));
      }
    }
  }

  void claim(@Nullable ClaimView before, @Nullable ClaimView after) {
    ClaimView claim = both(before, after).get(0);
    both(before, after).forEach(moves::changed);
    if (!inventory.hasTemplateFor(claim.meta().key())) {
      wakeOtherClaims(claim.meta().namespace());
    }
    ClaimName.parse(claim.meta().name())
        .map(ClaimName::indexValue)
        .ifPresent(
            value ->
                inventory
                    .statefulSets()
                    .byIndex(claim.meta().namespace(), value)
                    .forEach(this::wake));
  }

  void volume(@Nullable ReservedVolume before, @Nullable ReservedVolume after) {
    for (ReservedVolume volume : both(before, after)) {
      ClaimName.parse(volume.claim().name())
          .ifPresent(
              name ->
                  inventory
                      .statefulSets()
                      .byIndex(volume.claim().namespace(), name.indexValue())
                      .forEach(this::wake));
    }
  }

  void source(@Nullable Source before, @Nullable Source after) {
    // A write of the status, ours or the Druid operator's, is no news.
    if (before != null && after != null && before.version().equals(after.version())) {
      return;
    }
    for (Source source : both(before, after)) {
      reporter.wake(source.id());
      inventory.recordsOf(source.id()).forEach(record -> holds.add(record.meta().key()));
      for (StatefulSetView member : inventory.groupOf(source).members()) {
        queue.addAfresh(member.meta().key());
        wakeWithGroups(member);
      }
    }
  }

  void clusterPvcSync(@Nullable ClusterPvcSyncView before, @Nullable ClusterPvcSyncView after) {
    if (before == null || after == null || !before.version().equals(after.version())) {
      inventory.statefulSets().all().forEach(view -> queue.loop().addAfresh(view.meta().key()));
      inventory
          .namespaces()
          .all()
          .forEach(
              namespace -> queue.loop().addAfresh(OtherClaimsPlan.key(namespace.meta().name())));
      reporter.wake(both(before, after).get(0).id());
    }
  }

  void record(@Nullable RecordView before, @Nullable RecordView after) {
    if (before != null && before.holds() && (after == null || !after.holds())) {
      slots.wakeNext();
    }
    if (before != null && before.inFlight() && (after == null || !after.inFlight())) {
      wakeOtherClaims(before.meta().namespace());
    }
    for (RecordView record : both(before, after)) {
      budgets.recordChanged(record.meta());
      holds.add(record.meta().key());
      queue.add(record.meta().key());
      groups.add(record.source());
      inventory.statefulSet(record.meta().key()).ifPresent(this::wakeWithGroups);
    }
  }

  /** Every namespace is watched, and most of their changes are no news. */
  void namespace(@Nullable NamespaceView before, @Nullable NamespaceView after) {
    Function<@Nullable NamespaceView, List<?>> settings =
        view -> view == null ? List.of() : List.of(view.labels(), view.disabled(), view.allowed());
    if (!settings.apply(before).equals(settings.apply(after))) {
      wakeOtherClaims(both(before, after).get(0).meta().name());
      inventory
          .statefulSets()
          .byIndex(both(before, after).get(0).meta().name(), StatefulSetView.ANY)
          .forEach(this::wake);
    }
  }

  private void wakeOtherClaims(String namespace) {
    queue.loop().add(OtherClaimsPlan.key(namespace));
  }

  private void wakeOthers(StatefulSetView view, String indexValue) {
    inventory.statefulSets().byIndex(view.meta().namespace(), indexValue).stream()
        .filter(other -> !other.name().equals(view.name()))
        .forEach(this::wake);
  }

  private void wake(StatefulSetView view) {
    wakeHold(view);
    moves.changed(view.meta().key());
    if (inventory.sourcesOf(view).isEmpty()) {
      queue.loop().add(view.meta().key());
    } else {
      queue.add(view.meta().key());
    }
  }

  private void wakeWithGroups(StatefulSetView view) {
    wakeHold(view);
    List<Source> sources = inventory.sourcesOf(view);
    sources.forEach(source -> groups.add(source.id()));
    if (sources.isEmpty()) {
      queue.loop().add(view.meta().key());
    }
  }

  /** First of all, so that no fault in finding its sources can leave a StatefulSet held. */
  private void wakeHold(StatefulSetView view) {
    if (view.held()
        || StoredStandIns.hasPartition(view.values())
        || inventory.recordOf(view).isPresent()) {
      holds.add(view.meta().key());
    }
  }

  private Requeue wakeMembers(SourceId id) {
    inventory
        .source(id)
        .ifPresent(
            source ->
                inventory
                    .groupOf(source)
                    .members()
                    .forEach(member -> queue.add(member.meta().key())));
    reporter.wake(id);
    return Requeue.NEVER;
  }

  private static <T> List<T> both(@Nullable T before, @Nullable T after) {
    return Stream.concat(Stream.ofNullable(before), Stream.ofNullable(after)).toList();
  }
}
