package dev.pvcsync.move.model;

import static dev.pvcsync.move.model.Fact.BOUND;
import static dev.pvcsync.move.model.Fact.CURRENT;
import static dev.pvcsync.move.model.Fact.EVICTED;
import static dev.pvcsync.move.model.Fact.EXISTS;
import static dev.pvcsync.move.model.Fact.HELD;
import static dev.pvcsync.move.model.Fact.IN_RANGE;
import static dev.pvcsync.move.model.Fact.MOVE_DELETED;
import static dev.pvcsync.move.model.Fact.NAMESPACE_TERMINATING;
import static dev.pvcsync.move.model.Fact.NEEDED;
import static dev.pvcsync.move.model.Fact.NEIGHBOUR_DOWN;
import static dev.pvcsync.move.model.Fact.ON_NEW;
import static dev.pvcsync.move.model.Fact.ON_OLD;
import static dev.pvcsync.move.model.Fact.ON_OTHER;
import static dev.pvcsync.move.model.Fact.OURS;
import static dev.pvcsync.move.model.Fact.PLACEHOLDER;
import static dev.pvcsync.move.model.Fact.RECREATING;
import static dev.pvcsync.move.model.Fact.RETAIN;
import static dev.pvcsync.move.model.Fact.RUNNING;
import static dev.pvcsync.move.model.Name.CONTEXT;
import static dev.pvcsync.move.model.Name.COPY_POD;
import static dev.pvcsync.move.model.Name.POD;

import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.move.model.World.Promise;
import dev.pvcsync.move.protocol.Side;
import org.jspecify.annotations.Nullable;

/** What must hold in every state, and at the end of a run. */
final class Promises {
  private Promises() {}

  static @Nullable String brokenIn(World now) {
    for (Name volume : now.setup.volumes) {
      if (now.is(volume, NEEDED) && !now.is(volume, EXISTS)) {
        return "The provisioner deleted " + volume + ".";
      }
    }
    if (now.is(POD, RUNNING) && now.promises(Promise.OWN_DATA)) {
      for (Name claim : now.claimsOf(POD)) {
        if (now.is(claim, ON_OTHER)) {
          return "The replica runs on an empty volume.";
        }
        if (now.isAny(claim, ON_OLD, ON_NEW) && !now.is(volumeOf(now, claim), CURRENT)) {
          return "The claim of the running replica has a stale volume.";
        }
      }
    }
    boolean held = (now.is(POD, EVICTED) && now.is(POD, HELD)) || isSwapping(now);
    return held && now.is(CONTEXT, RECREATING) && !now.setup.has(Setup.Trait.RENAME)
        ? "A replica is held during a recreation."
        : null;
  }

  static boolean isSwapping(World now) {
    return now.phase == Phase.SWAPPING
        || now.phase == Phase.COMMITTED
        || now.phase == Phase.REVERTING;
  }

  /** The volume of a claim that names the old or the new one. */
  static Name volumeOf(World now, Name claim) {
    return Name.volume(claim.template(), now.is(claim, ON_OLD) ? Side.OLD : Side.NEW);
  }

  /** Nothing of pvc-sync's is left, the replicas run, and the claims have moved if they were to. */
  static boolean isGoodEnd(World now) {
    if (now.phase != null
        || now.sending != null
        || !now.late.isEmpty()
        || now.isAny(POD, HELD, PLACEHOLDER)
        || now.is(COPY_POD, EXISTS)
        || now.setup.mounted.stream()
            .anyMatch(it -> now.is(it, HELD) || now.is(Name.temporary(it.template()), EXISTS))) {
      return false;
    }
    if (now.is(CONTEXT, NAMESPACE_TERMINATING)) {
      return !now.is(POD, EXISTS) && now.setup.claims.stream().noneMatch(it -> now.is(it, EXISTS));
    }
    if (!now.promises(Promise.OWN_DATA)) {
      return true;
    }
    return !now.is(CONTEXT, NEIGHBOUR_DOWN)
        && now.is(CONTEXT, IN_RANGE) == (now.isLive(POD) && now.is(POD, RUNNING))
        && now.setup.mounted.stream().allMatch(claim -> isSettled(now, claim));
  }

  private static boolean isSettled(World now, Name claim) {
    if (!now.isLive(claim) || !now.is(claim, BOUND) || !now.is(volumeOf(now, claim), CURRENT)) {
      return false;
    }
    Name old = Name.volume(claim.template(), Side.OLD);
    Name fresh = Name.volume(claim.template(), Side.NEW);
    boolean moved = now.is(claim, ON_NEW);
    boolean tidy =
        !now.is(old, RETAIN)
            && !now.is(fresh, RETAIN)
            && moved == now.is(fresh, EXISTS)
            && moved == now.is(Name.kept(claim.template()), BOUND);
    return (moved ? now.is(claim, OURS) : now.is(CONTEXT, MOVE_DELETED))
        && (tidy || !now.promises(Promise.TIDY));
  }
}
