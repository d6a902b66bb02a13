package dev.pvcsync.run;

import dev.pvcsync.engine.Slots;
import dev.pvcsync.kube.Name;
import dev.pvcsync.model.ClaimView;
import dev.pvcsync.model.NamespaceView;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import dev.pvcsync.work.WorkLoop;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns changes in the cluster into keys on the queue. It decides nothing else. */
final class Triggers {
  private final Inventory inventory;
  private final WorkLoop<SourceId> loop;
  private final WorkLoop<Name> holds;
  private final Slots slots;

  Triggers(Inventory inventory, WorkLoop<SourceId> loop, WorkLoop<Name> holds, Slots slots) {
    this.inventory = inventory;
    this.loop = loop;
    this.holds = holds;
    this.slots = slots;
  }

  void statefulSet(@Nullable StatefulSetView before, @Nullable StatefulSetView after) {
    if (before != null
        && before.ownedByDruid()
        && !before.held()
        && (after == null || !after.meta().uid().equals(before.meta().uid()))) {
      inventory.noteGone(before);
    }
    both(before, after)
        .forEach(
            view -> {
              wake(view);
              if (before == null || after == null) {
                // Its claims' names may have become ambiguous for another StatefulSet, or ceased to
                // be.
                view.claimTags().forEach(tag -> wakeTagged(view.meta().namespace(), tag));
                // A Druid waits for a StatefulSet of this name, even if it turns out to be
                // another's.
                inventory
                    .druids()
                    .tagged(view.meta().namespace(), view.name())
                    .forEach(druid -> loop.add(druid.id()));
              }
            });
  }

  void claim(@Nullable ClaimView before, @Nullable ClaimView after) {
    both(before, after)
        .limit(1)
        .forEach(claim -> claim.tags().forEach(tag -> wakeTagged(claim.meta().namespace(), tag)));
  }

  void source(@Nullable Source before, @Nullable Source after) {
    // A write of the status, ours or the Druid operator's, is no news.
    if (before != null && after != null && before.isSameWish(after)) {
      return;
    }
    both(before, after)
        .forEach(
            source -> {
              loop.addAfresh(source.id());
              inventory.recordsOf(source.id()).forEach(record -> holds.add(record.meta().key()));
              source.group(inventory.statefulSets()).members().forEach(this::wake);
            });
  }

  void record(@Nullable RecordView before, @Nullable RecordView after) {
    if (before != null && before.holds() && (after == null || !after.holds())) {
      slots.wakeNext();
    }
    both(before, after)
        .forEach(
            record -> {
              loop.add(record.source());
              holds.add(record.meta().key());
              Stream.concat(
                      inventory
                          .statefulSets()
                          .get(record.meta().namespace(), record.meta().name())
                          .stream(),
                      record.savedView().stream())
                  .forEach(this::wake);
            });
  }

  void namespace(@Nullable NamespaceView before, @Nullable NamespaceView after) {
    both(before, after)
        .limit(1)
        .flatMap(
            namespace ->
                inventory
                    .statefulSets()
                    .tagged(namespace.meta().name(), StatefulSetView.ANY)
                    .stream())
        .forEach(
            view -> {
              loop.add(SourceId.ofStatefulSet(view.meta()));
              wake(view);
            });
  }

  /** Every namespace is watched for this, and most of their changes are no news. */
  void pause(@Nullable NamespaceView before, @Nullable NamespaceView after) {
    if ((before != null && before.disabled()) != (after != null && after.disabled())) {
      namespace(before, after);
    }
  }

  private void wakeTagged(String namespace, String tag) {
    inventory.statefulSets().tagged(namespace, tag).forEach(this::wake);
  }

  private void wake(StatefulSetView view) {
    inventory.sourcesOf(view).forEach(source -> loop.add(source.id()));
    if (view.held() || inventory.recordOf(view).isPresent()) {
      holds.add(view.meta().key());
    }
  }

  private static <T> Stream<T> both(@Nullable T before, @Nullable T after) {
    return Stream.concat(Stream.ofNullable(before), Stream.ofNullable(after));
  }
}
