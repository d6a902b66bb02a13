package dev.pvcsync.recreate.steps;

import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.explorer.Moves;
import dev.pvcsync.recreate.protocol.Observation.Collection;
import dev.pvcsync.recreate.steps.Stored.StoredRecord;
import dev.pvcsync.recreate.steps.World.Promise;

/** What someone else may do meanwhile, and which promises that costs them. */
final class User {
  private User() {}

  static void moves(Moves<World> moves) {
    World now = moves.from;
    if (now.record != null) {
      deleteRecord(moves.add("the user deletes the record"));
    }
    if (now.labels != null && now.pod != Stored.Ownership.DESTROYED) {
      moves.add("the pod dies").pod = Stored.Ownership.DESTROYED;
    }
    if (now.set == null) {
      World next = moves.add("the user creates the StatefulSet");
      next.create(now.edits, false);
      return;
    }
    edit(moves.add("the user scales"), true);
    edit(moves.add("the user edits a label"), false);
    for (Collection how : Collection.values()) {
      if (now.set.hold() == null) {
        delete(moves.add("the user deletes, with the finalizer", how), how);
      } else {
        deleteHeld(moves.add("with no guard, the user deletes, with the finalizer", how), how);
      }
    }
    if (now.set.hold() != null) {
      World next = moves.add("with no guard, the user removes the hold");
      next.waive(Promise.values());
      next.store(now.set.with(null));
    }
  }

  private static void edit(World world, boolean inSpec) {
    world.store(world.set.edited(inSpec));
    world.edits = world.set.edits();
  }

  private static void deleteRecord(World world) {
    if (world.recordSays(Phase.HELD) && (world.set == null || Controllers.isReleasing(world))) {
      // It was the only copy, or is about to be.
      world.waive(Promise.EXISTS);
    }
    // It alone knew of the new selector. The request is still there, and a later recreation mends
    // the labels.
    world.waive(Promise.ADOPTION);
    // And the budget may be opened just before the hold is placed, or just after it is dropped.
    world.waive(Promise.BUDGET);
    world.store((StoredRecord) null);
  }

  private static void delete(World world, Collection how) {
    if (world.hasOld()) {
      // Even an orphan delete is unsafe with no hold, with or without pvc-sync.
      world.waive(Promise.DATA);
    }
    world.waive(Promise.EXISTS, Promise.EDITS, Promise.REVISION, Promise.ADOPTION, Promise.BUDGET);
    if (world.hasOld() || !(world.recordSays(Phase.HELD) || Controllers.isCreating(world))) {
      world.deletedByUser = true;
    }
    world.delete(how);
  }

  private static void deleteHeld(World world, Collection how) {
    if (how == Collection.FOREGROUND) {
      world.waive(Promise.DATA);
    }
    if (world.set.hold().barrier().isEmpty() && !world.set.terminating()) {
      // If the record is abandoned meanwhile, this delete takes its course.
      world.waive(Promise.DATA, Promise.EXISTS, Promise.REVISION, Promise.ADOPTION);
    }
    world.delete(how);
  }
}
