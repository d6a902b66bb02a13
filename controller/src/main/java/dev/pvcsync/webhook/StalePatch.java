package dev.pvcsync.webhook;

import dev.pvcsync.model.DeploymentTools;
import dev.pvcsync.model.Field;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.model.RequestedChange;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.RequestSource;
import java.util.List;

/**
 * Helm 3 and {@code kubectl apply} leave out of their patch whatever the object that they read
 * already had. On the StatefulSet that takes its place, such a patch would lose a rollback.
 */
record StalePatch(
    Inventory inventory, LiveStatefulSet before, LiveStatefulSet after, UpdateKind kind) {
  /** Whether the update would say all that it means once the request that waits is carried out. */
  boolean canBeRepeated() {
    StatefulSetView live = before.view();
    RequestedChange pending = new RequestSource(live).requested(live);
    boolean changesTemplates = !pending.appliedTo(live.templates()).equals(live.templates());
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
    List<Field> justChanged =
        inventory.recordOf(live).stream()
            .filter(
                record ->
                    record.inFlight() && !record.spec().statefulSetUID().equals(live.meta().uid()))
            .flatMap(record -> record.change().stream())
            .flatMap(
                change -> change.values().only(field -> !field.isPostponed()).fields().stream())
            .toList();
    return !restates(justChanged)
        || (before.generation() == 1
            && DeploymentTools.lacksLastApplied(before.json(), after.json()));
  }

  /** A selector is patched key by key, so no patch says all of it. */
  private boolean restates(List<Field> fields) {
    return !fields.contains(Field.SELECTOR)
        && before.view().values().fixedEditsTo(after.view().values()).containsAll(fields);
  }

  private boolean editsTemplates() {
    return !before.view().templates().equals(after.view().templates());
  }
}
