package dev.pvcsync.move.model;

import static dev.pvcsync.move.model.Fact.CLAIM_FINALIZER_REMOVED;
import static dev.pvcsync.move.model.Fact.ENDED;
import static dev.pvcsync.move.model.Fact.EXISTS;
import static dev.pvcsync.move.model.Fact.GRACE_OVER;
import static dev.pvcsync.move.model.Fact.HELD;
import static dev.pvcsync.move.model.Fact.IN_RANGE;
import static dev.pvcsync.move.model.Fact.MOVE_DELETED;
import static dev.pvcsync.move.model.Fact.NAMESPACE_TERMINATING;
import static dev.pvcsync.move.model.Fact.NEEDED;
import static dev.pvcsync.move.model.Fact.NEIGHBOUR_DOWN;
import static dev.pvcsync.move.model.Fact.ON_NEW;
import static dev.pvcsync.move.model.Fact.ON_OLD;
import static dev.pvcsync.move.model.Fact.ORPHAN;
import static dev.pvcsync.move.model.Fact.OVERDUE;
import static dev.pvcsync.move.model.Fact.PASS_MAY_SEE_IN_RANGE;
import static dev.pvcsync.move.model.Fact.PASS_MAY_SEE_SCALED_DOWN;
import static dev.pvcsync.move.model.Fact.PHASE_FAILED;
import static dev.pvcsync.move.model.Fact.PLACEHOLDER;
import static dev.pvcsync.move.model.Fact.POD_FINALIZER_REMOVED;
import static dev.pvcsync.move.model.Fact.RECORDED;
import static dev.pvcsync.move.model.Fact.RECREATION_RECORDED;
import static dev.pvcsync.move.model.Fact.RETAIN;
import static dev.pvcsync.move.model.Fact.RUNNING;
import static dev.pvcsync.move.model.Fact.SCALED_UP_IN_TIME;
import static dev.pvcsync.move.model.Fact.SCHEDULED;
import static dev.pvcsync.move.model.Fact.SUSPENDED;
import static dev.pvcsync.move.model.Fact.TERMINATING;
import static dev.pvcsync.move.model.Fact.UNOBSERVED;
import static dev.pvcsync.move.model.Name.CONTEXT;
import static dev.pvcsync.move.model.Name.COPY_POD;
import static dev.pvcsync.move.model.Name.POD;

import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.explorer.Moves;
import dev.pvcsync.move.model.Setup.Trait;
import dev.pvcsync.move.model.World.Promise;
import dev.pvcsync.move.protocol.Step.Write;

/** What a user or bad luck may do meanwhile, and which promises that costs. */
final class User {
  private User() {}

  /** A suspension ends at some time, and that is no further fault. */
  static void moves(Moves<World> moves) {
    if (moves.from.setup.has(Trait.RENAME)) {
      Renames.moves(moves);
    }
    if (moves.from.is(CONTEXT, SUSPENDED)) {
      moves.add("the user resumes the PVCMove").clear(CONTEXT, SUSPENDED);
    }
  }

  static void faults(Moves<World> moves) {
    World now = moves.from;
    if (now.is(CONTEXT, NAMESPACE_TERMINATING)) {
      return;
    }
    deleteNamespace(moves.add("the user deletes the namespace"));
    scale(moves);
    if (!now.isAny(CONTEXT, MOVE_DELETED, SUSPENDED)) {
      moves.add("the user suspends the PVCMove").set(CONTEXT, SUSPENDED);
    }
    moves.add("the user deletes the PVCMove").set(CONTEXT, MOVE_DELETED);
    if (now.setup.has(Trait.RENAME)) {
      Renames.faults(moves);
      if (now.is(POD, EXISTS)) {
        pod(moves);
      }
      return;
    }
    moves.add("a recreation writes its record").set(CONTEXT, RECREATION_RECORDED);
    upset(moves, "another replica goes down").set(CONTEXT, NEIGHBOUR_DOWN);
    if (now.phase != null && now.is(POD, HELD) && now.isAny(POD, TERMINATING, PLACEHOLDER)) {
      upset(moves, "the deadline passes").set(CONTEXT, OVERDUE);
    }
    if (now.is(POD, EXISTS)) {
      pod(moves);
    }
    if (now.isLive(COPY_POD)) {
      upset(moves, "the user deletes the copy pod").delete(COPY_POD);
      if (!now.is(COPY_POD, ENDED)) {
        upset(moves, "the copy is killed, or fails").set(COPY_POD, SCHEDULED, ENDED, PHASE_FAILED);
      }
    }
    now.setup.mounted.forEach(claim -> claims(moves, claim));
  }

  /** Adds a fault after which the attempt may be called off, so that another restart follows. */
  private static World upset(Moves<World> moves, Object... words) {
    World next = moves.add(words);
    next.waive(Promise.ONE_RESTART);
    return next;
  }

  private static void pod(Moves<World> moves) {
    World now = moves.from;
    upset(moves, "the user deletes the pod").delete(POD);
    upset(moves, "the user deletes the pod by force").set(POD, TERMINATING, GRACE_OVER);
    if (now.is(POD, RUNNING)) {
      upset(moves, "the pod garbage collector ends the pod")
          .set(POD, PHASE_FAILED, TERMINATING, GRACE_OVER);
    }
    if (!now.is(POD, PLACEHOLDER)) {
      moves.add("the user orphans the pod, and installs the StatefulSet again").set(POD, ORPHAN);
    }
    if (now.is(POD, HELD)) {
      World next = upset(moves, "the user removes the pod's finalizer");
      next.clear(POD, HELD);
      next.clear(CONTEXT, SCALED_UP_IN_TIME);
      if (now.phase == Phase.RENAMING) {
        // Without the lock, a rollback can meet a name that has no claim.
        next.waive(Promise.OWN_DATA);
      }
      if (Promises.isSwapping(now)) {
        next.set(CONTEXT, POD_FINALIZER_REMOVED);
        waiveIfUnprotected(next);
        boolean nameMayBeFree =
            now.isInFlight(Write.STRIP_CLAIM)
                || now.setup.mounted.stream().anyMatch(claim -> !now.is(claim, RECORDED));
        if (nameMayBeFree && now.setup.has(Trait.LARGER_TEMPLATE)) {
          next.waive(Promise.OWN_DATA);
        }
      }
    }
  }

  private static void claims(Moves<World> moves, Name claim) {
    World now = moves.from;
    if (now.isLive(claim)) {
      giveUp(moves.add("the user deletes", claim), claim);
    }
    if (now.is(claim, HELD)) {
      World next = moves.add("the user removes the finalizer of", claim);
      next.clear(claim, HELD);
      next.set(CONTEXT, CLAIM_FINALIZER_REMOVED);
      waiveIfUnprotected(next);
    }
    Name temporary = Name.temporary(claim.template());
    if (now.isLive(temporary)) {
      World next = upset(moves, "the user deletes", temporary);
      next.delete(temporary);
      next.waive(Promise.TIDY);
    }
  }

  /** Either of the two finalizers keeps the replica off an empty volume. */
  private static void waiveIfUnprotected(World world) {
    if (world.is(CONTEXT, POD_FINALIZER_REMOVED) && world.is(CONTEXT, CLAIM_FINALIZER_REMOVED)) {
      world.waive(Promise.OWN_DATA);
    }
  }

  private static void scale(Moves<World> moves) {
    World now = moves.from;
    boolean down = now.is(CONTEXT, IN_RANGE);
    World next = upset(moves, "the user scales", down ? "down" : "up");
    if (now.is(CONTEXT, UNOBSERVED)) {
      next.set(CONTEXT, PASS_MAY_SEE_IN_RANGE, PASS_MAY_SEE_SCALED_DOWN);
    }
    next.set(CONTEXT, UNOBSERVED);
    if (down) {
      next.clear(CONTEXT, IN_RANGE, SCALED_UP_IN_TIME);
      return;
    }
    next.set(CONTEXT, IN_RANGE);
    if (now.setup.has(Trait.WHEN_SCALED_DELETE)
        && now.is(POD, HELD)
        && now.is(POD, TERMINATING)
        && !now.is(POD, PLACEHOLDER)
        && !now.isInFlight(Write.RELEASE_POD)
        && !now.isReading()) {
      next.set(CONTEXT, SCALED_UP_IN_TIME);
    }
  }

  /** Deletes a claim of the replica on the user's behalf, who no longer needs its volume. */
  static void giveUp(World world, Name claim) {
    if (world.isAny(claim, ON_OLD, ON_NEW)) {
      world.clear(Promises.volumeOf(world, claim), NEEDED);
    }
    world.clear(claim, NEEDED);
    world.waive(Promise.OWN_DATA, Promise.ONE_RESTART);
    world.delete(claim);
  }

  /** The volumes go with their claims, but for those that a swap has retained. */
  private static void deleteNamespace(World world) {
    world.set(CONTEXT, NAMESPACE_TERMINATING);
    world.setup.claims.forEach(claim -> world.clear(claim, NEEDED));
    for (Name volume : world.setup.volumes) {
      if (!Promises.isSwapping(world) || !world.is(volume, RETAIN)) {
        world.clear(volume, NEEDED);
      }
    }
  }
}
