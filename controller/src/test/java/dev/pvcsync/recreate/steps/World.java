package dev.pvcsync.recreate.steps;

import static dev.pvcsync.recreate.steps.Stored.OLD;

import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.explorer.ModelState;
import dev.pvcsync.recreate.protocol.Observation.Collection;
import dev.pvcsync.recreate.steps.Kubernetes.Pass;
import dev.pvcsync.recreate.steps.Stored.Ownership;
import dev.pvcsync.recreate.steps.Stored.StatefulSet;
import dev.pvcsync.recreate.steps.Stored.StoredRecord;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One state of the model. A move changes a {@link #copy}.
 *
 * <p>Versions are not counted. A write marks everything that was read before it as stale, which is
 * all that a precondition can tell, and lets states recur.
 */
final class World implements ModelState<World>, Cloneable {
  /** What the user may expect. Each lapses only where {@link User} or this class says so. */
  enum Promise {
    DATA,
    EDITS,
    REVISION,
    EXISTS,
    STAYS_DELETED,
    ADOPTION,
    BUDGET
  }

  @Nullable StatefulSet set;
  @Nullable StoredRecord record;
  int lastUid = OLD;

  /** Stands for any pod or claim. */
  Ownership pod = Ownership.OWNED;

  /** The pod as a changed selector sees it, or null where the change keeps the selector. */
  Stored.@Nullable PodLabels labels;

  /** The guard has its policy for rollouts. That matters where the change adds a template. */
  boolean guardsRollouts = true;

  Ownership revision = Ownership.OWNED;
  boolean revisionCachedAsOwned = true;
  Pass pass = new Pass(true, 0);

  /** The collector has orphaned what it saw, and has yet to remove its finalizer. */
  boolean swept;

  /** A disruption budget that the pod shares with others, or null where there is none. */
  Stored.@Nullable Budget budget;

  Controllers.@Nullable Process first;
  Controllers.@Nullable Process second;
  @Nullable SentRequest delayed;

  int edits;
  boolean deletedByUser;
  private int promises = ~0;
  @Nullable String broken;

  /** Writes the StatefulSet, which goes once it is deleted and has no finalizer. */
  void store(StatefulSet next) {
    if (next.equals(set)) {
      return;
    }
    set = next.terminating() && !next.hasFinalizer() ? null : next;
    swept &= set != null;
    touchSet();
  }

  void touchSet() {
    outdate(false);
  }

  void store(@Nullable StoredRecord next) {
    if (!Objects.equals(next, record)) {
      record = next;
      outdate(true);
    }
  }

  private void outdate(boolean ofRecord) {
    first = first == null ? null : first.outdated(ofRecord);
    second = second == null ? null : second.outdated(ofRecord);
    delayed = delayed != null && delayed.namesVersionOf(ofRecord) ? null : delayed;
  }

  void create(int withEdits, boolean changed) {
    store(StatefulSet.created(++lastUid, withEdits, changed));
  }

  void delete(Collection collection) {
    if (set.collection() == Collection.FOREGROUND && collection != Collection.FOREGROUND) {
      // A second delete cuts the flush short.
      waive(Promise.REVISION);
    }
    store(set.deleted(collection));
  }

  boolean hasOld() {
    return set != null && set.uid() == OLD;
  }

  boolean recordSays(Phase phase) {
    return record != null && record.phase() == phase;
  }

  boolean recordInFlight() {
    return record != null && !recordSays(Phase.FINISHED) && !recordSays(Phase.FAILED);
  }

  boolean promises(Promise promise) {
    return (promises & bit(promise)) != 0;
  }

  void waive(Promise... lapsed) {
    for (Promise promise : lapsed) {
      promises &= ~bit(promise);
    }
  }

  void breach(Promise promise, String how) {
    if (promises(promise)) {
      broken = how;
    }
  }

  private static int bit(Promise promise) {
    return 1 << promise.ordinal();
  }

  /**
   * Nothing is under way, and there is a new StatefulSet with its pod unless the user did away with
   * it.
   */
  @Override
  public boolean isGoodEnd() {
    if (first != null || second != null || delayed != null || recordInFlight()) {
      return false;
    }
    if (budget != null && budget != Stored.Budget.OPEN) {
      return false;
    }
    if (labels != null
        && !labels.adopted()
        && pod != Ownership.DESTROYED
        && promises(Promise.ADOPTION)) {
      return false;
    }
    return set == null ? !promises(Promise.EXISTS) : !hasOld() && !set.terminating();
  }

  @Override
  public void simplify() {
    first = first == null ? null : first.pastCertainConflict();
    second = second == null ? null : second.pastCertainConflict();

    if (!hasOld() && !promises(Promise.DATA)) {
      pod = Ownership.DESTROYED;
      revision = Ownership.DESTROYED;
      pass = new Pass(false, pass.reports());
    }
    if (labels != null && (pod == Ownership.DESTROYED || set == null)) {
      labels = new Stored.PodLabels(labels.changed() && pod != Ownership.DESTROYED, false);
    }
    revisionCachedAsOwned &= hasOld() || promises(Promise.REVISION);
  }

  @Override
  public @Nullable String broken() {
    return broken;
  }

  @Override
  public String heading() {
    return "A and B are pvc-sync. From " + set + ":";
  }

  @Override
  public World copy() {
    try {
      return (World) clone();
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  private Object[] parts() {
    return new Object[] {
      first,
      second,
      set,
      record,
      lastUid,
      pod,
      labels,
      guardsRollouts,
      revision,
      revisionCachedAsOwned,
      pass,
      swept,
      budget,
      delayed,
      edits,
      deletedByUser,
      promises,
      broken
    };
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof World world && Arrays.equals(parts(), world.parts());
  }

  @Override
  public int hashCode() {
    // The usual multiplier of 31 makes most of these small numbers collide.
    int hash = 0;
    for (Object part : parts()) {
      hash = hash * 0x9E3779B1 + Objects.hashCode(part);
    }
    return hash;
  }
}
