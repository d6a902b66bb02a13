package dev.pvcsync.move.protocol;

import dev.pvcsync.move.protocol.Storage.Claim;
import dev.pvcsync.move.protocol.Storage.ClaimRef;
import dev.pvcsync.move.protocol.Storage.Origin;
import dev.pvcsync.move.protocol.Storage.Uid;
import dev.pvcsync.move.protocol.Storage.Volume;
import dev.pvcsync.move.protocol.Storage.VolumePhase;
import java.util.Optional;

/**
 * Hands a retained volume to a claim of another name or UID. It knows nothing of a copy.
 *
 * <p>The volume is reserved for the name before that is free. So if the lock is lost just then, a
 * claim that the StatefulSet controller makes gets the same volume, provided that it fits.
 */
final class Swap {
  private Swap() {}

  /** The next step towards the replica's claim being bound to that volume, unless it is. */
  static Optional<State> bind(Storage storage, Side side, boolean locked) {
    if (storage.usable(side).isEmpty()) {
      return Optional.of(State.VOLUME_LOST);
    }
    Volume volume = storage.usable(side).get();
    if (!isReserved(volume, ClaimRef.REPLICA)
        || (storage.isTerminating() && volume.uid() == Uid.LIVE)) {
      return Optional.of(State.VOLUME_UNRESERVED);
    }
    if (storage.claim().isEmpty()) {
      return Optional.of(State.CLAIM_ABSENT);
    }
    Claim claim = storage.claim().get();
    if (storage.isBound(ClaimRef.REPLICA, side)) {
      return claim.origin() == Origin.FOREIGN ? Optional.of(State.CLAIM_FOREIGN) : Optional.empty();
    }
    if (claim.terminating()) {
      return Optional.of(remove(claim, volume, locked));
    }
    if (claim.fits() || claim.volumeName().equals(Optional.of(side))) {
      return Optional.of(State.BINDING);
    }
    return Optional.of(locked || !claim.bound() ? State.CLAIM_EMPTY : State.CLAIM_TAKEN);
  }

  /** The stopped pod counts as a user of the claim, so Kubernetes would never let the claim go. */
  private static State remove(Claim claim, Volume volume, boolean locked) {
    if (!claim.held() && !claim.inUseProtection()) {
      return State.TERMINATING;
    }
    if (!locked) {
      return State.CLAIM_TAKEN;
    }
    // The phase shows that the binder's cache has the reservation.
    return volume.uid() == Uid.NONE && volume.phase() != VolumePhase.AVAILABLE
        ? State.BINDING
        : State.CLAIM_UNUSED;
  }

  /** The next step towards the old volume being bound to its kept claim, unless it is. */
  static Optional<State> keep(Storage storage) {
    if (storage.usable(Side.OLD).isEmpty() || storage.isBound(ClaimRef.KEPT, Side.OLD)) {
      return Optional.empty();
    }
    if (!isReserved(storage.usable(Side.OLD).get(), ClaimRef.KEPT)) {
      return Optional.of(State.OLD_VOLUME_UNRESERVED);
    }
    return Optional.of(storage.kept().isEmpty() ? State.NO_KEPT_CLAIM : State.BINDING);
  }

  /**
   * Gives each volume on one side its reclaim policy back, if it is bound to the named claim. The
   * provisioner goes by the phase alone, and would delete one that is still {@code Released}.
   */
  static Optional<Decision> restorePolicies(Observation seen, ClaimRef name, Side side) {
    return Decision.first(
        seen.claims(),
        side,
        storage ->
            storage.isBound(name, side)
                && storage
                    .usable(side)
                    .filter(it -> it.policyChanged() && it.retained())
                    .isPresent(),
        State.VOLUME_BOUND);
  }

  private static boolean isReserved(Volume volume, ClaimRef name) {
    return volume.claimRef() == name && volume.uid() != Uid.GONE;
  }
}
