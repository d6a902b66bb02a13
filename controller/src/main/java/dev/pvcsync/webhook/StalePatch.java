package dev.pvcsync.webhook;

import dev.pvcsync.change.Change;
import dev.pvcsync.change.Field;
import dev.pvcsync.change.LastApplied;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.change.RequestedChange;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.Template;
import dev.pvcsync.sync.rules.review.UpdateKind;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.RequestSource;
import dev.pvcsync.sync.views.RecordView;
import java.util.List;

/**
 * Helm 3 and {@code kubectl apply} leave out of their patch whatever the object that they read
 * already had. On the StatefulSet that takes its place, such a patch would lose a rollback.
 */
record StalePatch(
    Inventory inventory,
    LiveStatefulSet before,
    LiveStatefulSet after,
    UpdateKind kind,
    String manager) {
  /** Whether the update would say all that it means once the request that waits is carried out. */
  boolean canBeRepeated() {
    StatefulSetView live = before.view();
    RequestedChange pending = new RequestSource(live).requested(live);
    boolean changesTemplates =
        !Template.areSame(pending.appliedTo(live.templates()), live.templates());
    return kind != UpdateKind.MANIFEST_PATCH
        || (restates(live.values().fixedEditsTo(pending.values()))
            && (!changesTemplates || editsTemplates()));
  }

  /**
   * Whether the update may have been worked out from the StatefulSet that this one has replaced.
   */
  boolean mayBeOfThePredecessor() {
    StatefulSetView live = before.view();
    if (kind != UpdateKind.MANIFEST_PATCH
        || before.isHeld()
        || inventory.manifestSource(live).isEmpty()) {
      return false;
    }
    RecordView record =
        inventory
            .recordOf(live)
            .filter(
                found ->
                    found.inFlight()
                        && found.change().isPresent()
                        && !found.spec().statefulSetUID().equals(live.meta().uid()))
            .orElse(null);
    return (record != null
            && !restates(record.change().orElseThrow(), record.savedView().orElseThrow()))
        || (before.generation() == 1
            && LastApplied.isLacking(before.json(), after.json(), manager));
  }

  private boolean restates(Change change, StatefulSetView saved) {
    return restates(List.copyOf(change.values().only(field -> !field.isPostponed()).fields()))
        && (editsTemplates() || change.templates().keySet().equals(saved.templates().keySet()));
  }

  /** A selector is patched key by key, so no patch says all of it. */
  private boolean restates(List<Field> fields) {
    return !fields.contains(Field.SELECTOR)
        && before.view().values().fixedEditsTo(after.view().values()).containsAll(fields);
  }

  private boolean editsTemplates() {
    return !Template.areSame(before.view().templates(), after.view().templates());
  }
}
