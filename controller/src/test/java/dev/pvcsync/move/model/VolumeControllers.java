package dev.pvcsync.move.model;

import static dev.pvcsync.move.model.Fact.AVAILABLE;
import static dev.pvcsync.move.model.Fact.BOUND;
import static dev.pvcsync.move.model.Fact.CHECK_ONLY;
import static dev.pvcsync.move.model.Fact.DELETABLE;
import static dev.pvcsync.move.model.Fact.EXISTS;
import static dev.pvcsync.move.model.Fact.FOR_TEMPORARY;
import static dev.pvcsync.move.model.Fact.HAS_UID;
import static dev.pvcsync.move.model.Fact.NEEDED;
import static dev.pvcsync.move.model.Fact.ON_NEW;
import static dev.pvcsync.move.model.Fact.ON_OLD;
import static dev.pvcsync.move.model.Fact.ON_OTHER;
import static dev.pvcsync.move.model.Fact.PROTECTED;
import static dev.pvcsync.move.model.Fact.RELEASED;
import static dev.pvcsync.move.model.Fact.SCHEDULED;
import static dev.pvcsync.move.model.Fact.TERMINATING;
import static dev.pvcsync.move.model.Fact.UID_GONE;
import static dev.pvcsync.move.model.Name.COPY_POD;
import static dev.pvcsync.move.model.Name.POD;

import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.explorer.Moves;
import dev.pvcsync.move.model.Setup.Trait;
import dev.pvcsync.move.protocol.Side;

/**
 * The binder, the provisioner and the pvc-protection controller. Each write is a move of its own.
 */
final class VolumeControllers {
  private VolumeControllers() {}

  static void moves(Moves<World> moves) {
    World now = moves.from;
    for (Name claim : now.setup.claims) {
      if (!now.is(claim, EXISTS)) {
        continue;
      }
      if (now.is(claim, TERMINATING) && now.is(claim, PROTECTED) && !isUsed(now, claim)) {
        moves.add("pvc-protection lets go of", claim).clear(claim, PROTECTED);
      }
      for (Side side : Side.values()) {
        bind(moves, claim, side);
      }
      if (!now.isAny(claim, ON_OLD, ON_NEW, ON_OTHER)) {
        provision(moves, claim);
      }
    }
    for (Name volume : now.setup.volumes) {
      if (now.is(volume, EXISTS)) {
        reclaim(moves, volume);
      }
    }
  }

  /** Any pod that has a node counts, even one that has ended. */
  private static boolean isUsed(World now, Name claim) {
    if (now.setup.has(Trait.RENAME)) {
      return now.is(POD, SCHEDULED) && now.claimsOf(POD).contains(claim);
    }
    return switch (claim.kind()) {
      case CLAIM ->
          now.is(POD, SCHEDULED) || (now.is(COPY_POD, SCHEDULED) && !now.is(COPY_POD, CHECK_ONLY));
      case TEMPORARY_CLAIM -> now.is(COPY_POD, SCHEDULED);
      default -> false;
    };
  }

  /** The binder writes the volume's claimRef, then its phase, and then the claim. */
  private static void bind(Moves<World> moves, Name claim, Side side) {
    World now = moves.from;
    Name volume = Name.volume(claim.template(), side);
    if (now.is(claim, BOUND) || !isOffered(now, claim, side)) {
      return;
    }
    if (!now.is(volume, HAS_UID)) {
      moves.add("the binder gives", volume, "the UID of", claim).set(volume, HAS_UID);
    } else if (!now.is(volume, BOUND)) {
      setPhase(moves, volume, BOUND);
    } else {
      moves.add("the binder binds", claim, "to", volume).set(claim, Name.on(side), BOUND);
    }
  }

  /** A claim that names no volume gets a reserved one only if that is large enough. */
  private static boolean isOffered(World now, Name claim, Side side) {
    Name volume = Name.volume(claim.template(), side);
    boolean fits =
        !now.isAny(claim, ON_OLD, ON_NEW, ON_OTHER) && !now.setup.has(Trait.LARGER_TEMPLATE);
    return now.is(volume, claim.claimRef())
        && !now.is(volume, UID_GONE)
        && (now.is(claim, Name.on(side)) || fits);
  }

  /**
   * The binder's cache may lack a reservation until the binder itself has written to that volume. A
   * temporary claim waits for its first consumer, and its volume takes the place of an earlier one.
   */
  private static void provision(Moves<World> moves, Name claim) {
    World now = moves.from;
    Name fresh = Name.volume(claim.template(), Side.NEW);
    if (claim.kind() == Name.Kind.TEMPORARY_CLAIM) {
      if (now.isLive(COPY_POD) && now.phase == Phase.COPYING && !now.is(fresh, NEEDED)) {
        World next = moves.add("the provisioner makes", fresh);
        next.replace(fresh, EXISTS, BOUND, FOR_TEMPORARY, HAS_UID);
        next.set(claim, ON_NEW, BOUND);
      }
      return;
    }
    for (Side side : Side.values()) {
      Name volume = Name.volume(claim.template(), side);
      if (isOffered(now, claim, side) && now.isAny(volume, AVAILABLE, HAS_UID)) {
        return;
      }
    }
    moves.add("the provisioner makes an empty volume for", claim).set(claim, ON_OTHER, BOUND);
  }

  /**
   * The provisioner deletes a volume that its cache shows as Released with the policy Delete. It
   * looks at neither claimRef nor the claim, and reads nothing afresh.
   */
  private static void reclaim(Moves<World> moves, Name volume) {
    World now = moves.from;
    if (!now.is(volume, HAS_UID) && !now.is(volume, AVAILABLE)) {
      setPhase(moves, volume, AVAILABLE);
    }
    if (now.is(volume, UID_GONE) && !now.is(volume, RELEASED)) {
      setPhase(moves, volume, RELEASED);
    }
    if (now.is(volume, DELETABLE)) {
      World next = moves.add("the provisioner deletes", volume);
      next.replace(volume, now.is(volume, NEEDED) ? new Fact[] {NEEDED} : new Fact[0]);
    }
  }

  private static void setPhase(Moves<World> moves, Name volume, Fact phase) {
    World next = moves.add("the binder marks", volume, "as", phase);
    next.clear(volume, AVAILABLE, BOUND, RELEASED);
    next.set(volume, phase);
  }
}
