package dev.pvcsync.recreate.steps;

import static dev.pvcsync.recreate.steps.Stored.OLD;

import dev.pvcsync.explorer.Moves;
import dev.pvcsync.recreate.protocol.Observation.Collection;
import dev.pvcsync.recreate.steps.Stored.Ownership;
import dev.pvcsync.recreate.steps.Stored.StatefulSet;
import dev.pvcsync.recreate.steps.World.Promise;

/** The StatefulSet controller, the garbage collector, and the cache that they share. */
final class Kubernetes {
  /**
   * What the current pass may still do, going by the StatefulSet that it read. It lasts for any
   * time and may act again and again, so it also stands for a series of passes over a stale cache.
   * A status write ends that series, because it succeeds only once the cache has caught up.
   *
   * @param owns it read the old StatefulSet before its deletion, and hands that out as an owner
   * @param reports the generation that it will write to the status, or 0
   */
  record Pass(boolean owns, int reports) {}

  private Kubernetes() {}

  static void moves(Moves<World> moves) {
    if (moves.from.revisionCachedAsOwned && moves.from.revision != Ownership.OWNED) {
      moves.add("the cache catches up with the revision").revisionCachedAsOwned = false;
    }
    controller(moves);
    collector(moves);
  }

  private static void controller(Moves<World> moves) {
    World now = moves.from;
    if (now.pass.owns() && now.pod == Ownership.ORPHANED) {
      moves.add("a late pass gives the pod the old owner").pod = Ownership.OWNED;
    }
    if (now.labels != null && now.pass.owns() && now.pod == Ownership.DESTROYED && now.hasOld()) {
      moves.add("the webhook for pods is unreachable, and a pass replaces the pod").pod =
          Ownership.OWNED;
    }
    if (now.labels != null
        && now.pod == Ownership.ORPHANED
        && now.set != null
        && !now.hasOld()
        && !now.set.terminating()) {
      boolean matches = now.labels.changed() == now.set.changed();
      if (matches != now.labels.adopted()) {
        moves.add("the new StatefulSet", matches ? "adopts" : "releases", "the pod").labels =
            new Stored.PodLabels(now.labels.changed(), matches);
      }
    }
    if (now.labels != null) {
      rollOut(moves);
    }
    beginPass(moves.add("a pass ends with no status, and the next begins"));
    if (now.pass.reports() > 0 && now.set != null) {
      // Whichever StatefulSet bears the name gets it.
      World next =
          moves.add("a pass reports generation", now.pass.reports(), "and the next begins");
      next.store(now.set.observedAt(now.pass.reports()));
      beginPass(next);
    }
  }

  /**
   * A StatefulSet without the change has a stand-in volume, and so a pod template that the pod does
   * not match. A pass deletes the pod whenever pvc-sync does not answer, which is at any time. The
   * guard refuses that while the StatefulSet of that name has the stand-in, unless the pod is
   * another's.
   */
  private static void rollOut(Moves<World> moves) {
    World now = moves.from;
    boolean standIn = now.set != null && !now.set.changed();
    boolean byOld = now.pass.owns() && now.pod != Ownership.DESTROYED;
    boolean bySuccessor = standIn && now.labels.adopted() && !now.set.terminating();
    boolean refused = now.guardsRollouts && standIn && (now.hasOld() || now.pod != Ownership.OWNED);
    if ((byOld || bySuccessor) && !refused) {
      World next =
          moves.add("pvc-sync is down, and a pass deletes the pod to give it the stand-in");
      next.pod = Ownership.DESTROYED;
      next.breach(Promise.DATA, "A running pod was lost.");
    }
  }

  static void beginPass(World world) {
    StatefulSet set = world.set;
    if (set == null) {
      world.pass = new Pass(false, 0);
      return;
    }
    boolean fails =
        set.terminating() && world.revision == Ownership.ORPHANED && !world.revisionCachedAsOwned;
    boolean reports = !fails && set.observed() < set.generation();
    world.pass = new Pass(set.uid() == OLD && !set.terminating(), reports ? set.generation() : 0);
    if (set.uid() != OLD && world.revisionCachedAsOwned) {
      world.breach(Promise.REVISION, "The new StatefulSet saw its revision as another's.");
    }
  }

  /** Its graph has the revision. The pod may be too new for that, each time that it looks. */
  private static void collector(Moves<World> moves) {
    World now = moves.from;
    Collection asked = now.set == null ? Collection.NONE : now.set.collection();
    if (now.swept) {
      World next = moves.add("the collector removes the orphan finalizer, if it is there");
      next.swept = false;
      if (asked == Collection.ORPHAN) {
        next.store(now.set.deleted(Collection.NONE));
      }
    } else if (asked == Collection.ORPHAN) {
      sweep(moves.add("the collector orphans the revision and the pod")).pod = now.pod.orphaned();
      sweep(moves.add("the collector orphans the revision, and has not seen the pod"));
    }
    if (asked == Collection.FOREGROUND && !now.revisionCachedAsOwned) {
      moves.add("the collector ends the foreground delete").store(now.set.deleted(Collection.NONE));
    }
    if (!now.hasOld() || asked == Collection.FOREGROUND) {
      cascade(moves);
    }
  }

  private static World sweep(World world) {
    world.revision = world.revision.orphaned();
    world.swept = true;
    return world;
  }

  /** It deletes only what still names the owner in the API server. */
  private static void cascade(Moves<World> moves) {
    if (moves.from.pod == Ownership.OWNED) {
      World next = moves.add("the collector deletes the pod");
      next.pod = Ownership.DESTROYED;
      next.breach(Promise.DATA, "A pod or claim was lost.");
    }
    if (moves.from.revision == Ownership.OWNED) {
      World next = moves.add("the collector deletes the revision");
      next.revision = Ownership.DESTROYED;
      next.breach(Promise.DATA, "A revision was lost.");
    }
  }
}
