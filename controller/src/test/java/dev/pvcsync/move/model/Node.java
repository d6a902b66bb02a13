package dev.pvcsync.move.model;

import static dev.pvcsync.move.model.Fact.BOUND;
import static dev.pvcsync.move.model.Fact.CHECK_ONLY;
import static dev.pvcsync.move.model.Fact.CURRENT;
import static dev.pvcsync.move.model.Fact.ENDED;
import static dev.pvcsync.move.model.Fact.EXISTS;
import static dev.pvcsync.move.model.Fact.FILLING;
import static dev.pvcsync.move.model.Fact.FINISHED;
import static dev.pvcsync.move.model.Fact.GRACE_OVER;
import static dev.pvcsync.move.model.Fact.HAS_UID;
import static dev.pvcsync.move.model.Fact.LAST_PASS;
import static dev.pvcsync.move.model.Fact.NAMESPACE_TERMINATING;
import static dev.pvcsync.move.model.Fact.NEEDED;
import static dev.pvcsync.move.model.Fact.ON_OTHER;
import static dev.pvcsync.move.model.Fact.PHASE_FAILED;
import static dev.pvcsync.move.model.Fact.PLACEHOLDER;
import static dev.pvcsync.move.model.Fact.RUNNING;
import static dev.pvcsync.move.model.Fact.SCHEDULED;
import static dev.pvcsync.move.model.Fact.SIGNALLED;
import static dev.pvcsync.move.model.Fact.TERMINATING;
import static dev.pvcsync.move.model.Fact.UID_GONE;
import static dev.pvcsync.move.model.Fact.WAITING;
import static dev.pvcsync.move.model.Name.CONTEXT;
import static dev.pvcsync.move.model.Name.COPY_POD;
import static dev.pvcsync.move.model.Name.POD;

import dev.pvcsync.explorer.Moves;
import dev.pvcsync.move.model.Setup.Trait;
import dev.pvcsync.move.protocol.Side;
import dev.pvcsync.move.protocol.Step.Write;

/** The scheduler, the kubelet, and the two programs that they run: the replica and the copy. */
final class Node {
  private Node() {}

  static void moves(Moves<World> moves) {
    World now = moves.from;
    if (now.is(POD, EXISTS) && !now.isAny(POD, PLACEHOLDER, ENDED)) {
      replica(moves);
    }
    if (now.is(COPY_POD, EXISTS) && !now.is(COPY_POD, ENDED)) {
      copy(moves);
    }
  }

  private static void replica(Moves<World> moves) {
    World now = moves.from;
    if (!now.is(POD, SCHEDULED)) {
      boolean copyMounts = now.is(COPY_POD, SCHEDULED) && !now.isAny(COPY_POD, ENDED, CHECK_ONLY);
      if (now.isLive(POD)
          && now.claimsOf(POD).stream().allMatch(claim -> isSchedulable(now, claim))
          && !(copyMounts && now.setup.has(Trait.READ_WRITE_ONCE_POD))) {
        moves.add("the scheduler places the pod").set(POD, SCHEDULED);
      }
      return;
    }
    if (now.is(POD, TERMINATING)) {
      World next = moves.add("the kubelet stops the pod");
      next.clear(POD, RUNNING);
      next.set(POD, ENDED, GRACE_OVER);
    }
    // The kubelet may not have seen a delete, and some releases mount a terminating claim.
    if (!now.is(POD, RUNNING) && now.claimsOf(POD).stream().allMatch(it -> isMountable(now, it))) {
      start(moves.add("the kubelet starts the pod"));
    }
  }

  private static boolean isSchedulable(World now, Name claim) {
    return now.isLive(claim) && now.is(claim, BOUND);
  }

  private static boolean isMountable(World now, Name claim) {
    if (!now.is(claim, BOUND) || now.is(claim, ON_OTHER)) {
      return now.is(claim, BOUND);
    }
    Name volume = Promises.volumeOf(now, claim);
    return now.is(volume, claim.claimRef()) && now.is(volume, HAS_UID) && !now.is(volume, UID_GONE);
  }

  /** The replica writes at once, which leaves every volume that it has not mounted behind. */
  private static void start(World world) {
    world.set(POD, RUNNING);
    for (Name claim : world.claimsOf(POD)) {
      for (Side side : Side.values()) {
        if (!world.is(claim, Name.on(side))) {
          world.clear(Name.volume(claim.template(), side), CURRENT, FILLING);
        }
      }
      if (world.is(claim, ON_OTHER)
          && world.isLive(claim)
          && !world.isInFlight(Write.DELETE_CLAIM)
          && !world.is(CONTEXT, NAMESPACE_TERMINATING)) {
        world.set(claim, NEEDED);
      }
    }
  }

  private static void copy(Moves<World> moves) {
    World now = moves.from;
    if (now.is(COPY_POD, TERMINATING)) {
      moves.add("the kubelet stops the copy").set(COPY_POD, ENDED, GRACE_OVER);
    }
    if (!now.is(COPY_POD, SCHEDULED)) {
      startCopy(moves);
    } else if (now.is(COPY_POD, LAST_PASS)) {
      World next = moves.add("the copy gives its verdict");
      next.set(COPY_POD, ENDED);
      if (now.is(COPY_POD, TERMINATING)) {
        next.delete(COPY_POD);
      }
      for (Name claim : now.setup.mounted) {
        Name fresh = Name.volume(claim.template(), Side.NEW);
        next.clear(fresh, FILLING);
        next.set(
            fresh, now.is(fresh, FILLING) ? new Fact[] {FINISHED, CURRENT} : new Fact[] {FINISHED});
      }
    } else if (now.is(COPY_POD, SIGNALLED)) {
      World next = moves.add("the copy begins its last pass");
      next.set(COPY_POD, LAST_PASS);
      for (Name claim : now.setup.mounted) {
        if (!now.is(POD, RUNNING) && now.is(Name.volume(claim.template(), Side.OLD), CURRENT)) {
          next.set(Name.volume(claim.template(), Side.NEW), FILLING);
        }
      }
    }
  }

  /** A copy refuses a volume on which an earlier one has finished. */
  private static void startCopy(Moves<World> moves) {
    World now = moves.from;
    boolean checks = now.is(COPY_POD, CHECK_ONLY);
    boolean taken =
        now.setup.has(Trait.READ_WRITE_ONCE_POD) && now.is(POD, SCHEDULED) && !now.is(POD, ENDED);
    boolean finished = false;
    for (Name claim : now.setup.mounted) {
      if (!isSchedulable(now, Name.temporary(claim.template()))
          || (!checks && (taken || !isSchedulable(now, claim)))) {
        return;
      }
      finished |= now.is(Name.volume(claim.template(), Side.NEW), FINISHED);
    }
    if (finished) {
      moves.add("the copy finds its volume full").set(COPY_POD, SCHEDULED, ENDED, PHASE_FAILED);
    } else if (checks) {
      moves.add("the copy tries its volume").set(COPY_POD, SCHEDULED, ENDED);
    } else {
      moves.add("the copy makes its first pass").set(COPY_POD, SCHEDULED, WAITING);
    }
  }
}
