package dev.pvcsync.protocol;

import static dev.pvcsync.protocol.Stored.NOBODY;

import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.protocol.Observation.Collection;
import dev.pvcsync.protocol.Observation.Hold;
import dev.pvcsync.protocol.Step.Write;
import dev.pvcsync.protocol.Stored.Recreation;
import dev.pvcsync.protocol.Stored.StatefulSet;
import dev.pvcsync.protocol.World.Promise;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;

/** A write of pvc-sync's, built from what it had read, and what the API server makes of it. */
record Request(Write write, View view) {

  /** Whether its precondition holds. */
  boolean fits(World world) {
    return switch (precondition()) {
      case NONE -> true;
      case NO_SET -> world.set == null;
      case SET_UID -> world.hasOld();
      case NO_RECORD -> world.record == null;
      case SET_VERSION, RECORD_VERSION -> !isVoid();
    };
  }

  /** Whether it names a version that is past, and so can never take effect. */
  boolean isVoid() {
    return switch (precondition()) {
      case SET_VERSION -> !view.setCurrent();
      case RECORD_VERSION -> !view.recordCurrent();
      default -> false;
    };
  }

  /** Its view, without a StatefulSet that it does not depend on and that the answer replaces. */
  View relevantView() {
    return precondition() == Precondition.SET_UID
        ? new View(null, true, view.record(), view.recordCurrent())
        : view;
  }

  /** For a request whose answer nobody will read, only the version that it names matters. */
  Request outdated(UnaryOperator<View> how) {
    Request next = new Request(write, how.apply(view));
    return next.isVoid() ? next : this;
  }

  boolean creates() {
    return write == Write.CREATE || write == Write.CREATE_UNCHANGED;
  }

  private enum Precondition {
    NONE,
    NO_SET,
    SET_UID,
    SET_VERSION,
    NO_RECORD,
    RECORD_VERSION
  }

  private Precondition precondition() {
    return switch (write) {
      case PATCH_CLAIMS -> Precondition.NONE;
      case CREATE, CREATE_UNCHANGED -> Precondition.NO_SET;
      case CALL_ROLL, ORPHAN, FLUSH -> Precondition.SET_UID;
      case HOLD, HOLD_WITHOUT_BARRIER, DELETE, DELETE_ORPHANING -> Precondition.SET_VERSION;
      case FENCE, RELEASE, RESTORE, DROP_ANCHOR -> Precondition.SET_VERSION;
      case RECORD, RECORD_AGAIN ->
          view.record() == null ? Precondition.NO_RECORD : Precondition.RECORD_VERSION;
      case MARK_HELD, MARK_CREATED, MARK_FAILED, MARK_ABANDONED -> Precondition.RECORD_VERSION;
      case SAVE, FINISH, CLOSE, DISCARD -> Precondition.RECORD_VERSION;
    };
  }

  /** Performs it, and returns the sender's view with the written object taken from the answer. */
  View land(World world) {
    if (precondition() == Precondition.NO_RECORD || precondition() == Precondition.RECORD_VERSION) {
      world.store(written(view.record(), view.set()));
      return new View(view.set(), view.setCurrent(), world.record, true);
    }
    StatefulSet set = world.set;
    switch (write) {
      case PATCH_CLAIMS -> {
        return view;
      }
      case CALL_ROLL -> world.store(set.observedAt(0));
      case HOLD -> world.store(set.with(new Hold(OptionalLong.of(set.generation() + 1), false)));
      case HOLD_WITHOUT_BARRIER -> world.store(set.with(new Hold(OptionalLong.empty(), false)));
      case FENCE -> world.store(set.with(new Hold(set.hold().barrier(), true)));
      case RELEASE -> world.store(set.with(null));
      case DELETE -> delete(world, Collection.NONE);
      case DELETE_ORPHANING, ORPHAN -> delete(world, Collection.ORPHAN);
      case FLUSH -> delete(world, Collection.FOREGROUND);
      case CREATE, CREATE_UNCHANGED -> create(world, view.record());
      case RESTORE, DROP_ANCHOR -> world.touchSet();
      default -> throw new AssertionError(write);
    }
    return new View(world.set, true, view.record(), view.recordCurrent());
  }

  private Recreation written(Recreation record, StatefulSet set) {
    return switch (write) {
      case RECORD -> new Recreation(Phase.RECORDED, set.edits(), true, NOBODY);
      case RECORD_AGAIN -> new Recreation(Phase.HELD, set.edits(), false, NOBODY);
      case SAVE -> new Recreation(record.phase(), set.edits(), record.changes(), NOBODY);
      case MARK_HELD -> record.in(Phase.HELD);
      case MARK_ABANDONED -> record.in(Phase.ABANDONED);
      case MARK_CREATED ->
          new Recreation(Phase.CREATED, record.edits(), record.changes(), set.uid());
      case MARK_FAILED -> record.in(Phase.FAILED);
      case FINISH, CLOSE, DISCARD -> null;
      default -> throw new AssertionError(write);
    };
  }

  private static void delete(World world, Collection how) {
    if (world.deletedByUser) {
      world.breach(Promise.STAYS_DELETED, "The user's delete was overridden.");
    }
    world.delete(how);
  }

  private void create(World world, Recreation record) {
    if (world.deletedByUser) {
      world.breach(Promise.STAYS_DELETED, "A deleted StatefulSet came back.");
    }
    if (record.edits() != world.edits) {
      world.breach(Promise.EDITS, "An edit was lost.");
    }
    world.create(record.edits(), write == Write.CREATE && record.changes());
  }
}
