package dev.pvcsync.move.protocol;

import dev.pvcsync.move.protocol.Storage.Claim;
import dev.pvcsync.move.protocol.Storage.ClaimRef;
import dev.pvcsync.move.protocol.Storage.Uid;
import dev.pvcsync.move.protocol.Storage.Volume;
import dev.pvcsync.move.protocol.Storage.VolumePhase;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * One of the two names that a rename gives a replica's volume, with whichever claim has it. To its
 * {@code storage} that volume is the old one, and the claim of the other name the kept one.
 *
 * @param index its place in {@link Observation#claims}
 * @param inTemplate the live StatefulSet has the template of this name
 * @param inPod the pod of the replica's name has this claim among its volumes
 * @param mountable that pod also has a node, so it may have written to the claim
 * @param shared another pod names this claim, has a node and has not ended
 * @param recorded the record gives the volume to this name
 * @param paired the claim has the annotation of a rename
 * @param everBound the binder has bound the claim, and so will never give it a volume again
 */
public record NamedClaim(
    int index,
    Storage storage,
    boolean inTemplate,
    boolean inPod,
    boolean mountable,
    boolean shared,
    boolean recorded,
    boolean paired,
    boolean everBound) {

  boolean exists() {
    return storage.claim().isPresent();
  }

  boolean is(Predicate<Claim> condition) {
    return storage.claim().filter(condition).isPresent();
  }

  boolean isTerminating() {
    return is(Claim::terminating);
  }

  /** Whether the volume has this name, and no other claim's UID. */
  boolean isReserved() {
    return volume().filter(it -> it.uid() != Uid.GONE).isPresent();
  }

  /** Whether the volume has this claim's UID, so that it is released if the claim goes. */
  boolean hasVolume() {
    return volume().filter(it -> it.uid() == Uid.LIVE).isPresent();
  }

  /** Whether the binder has also said so of both. The claim may be terminating. */
  boolean isBound() {
    return hasVolume()
        && is(Claim::bound)
        && volume().filter(it -> it.phase() == VolumePhase.BOUND).isPresent();
  }

  /** Whether it is ours, and will get the volume once that is reserved for it. */
  boolean isPending() {
    return paired && !everBound && namesVolume() && !isTerminating();
  }

  /** Whether someone else has made it, for another volume or for none. */
  boolean isForeign() {
    return exists() && !hasVolume() && (everBound ? !namesVolume() : !paired);
  }

  Optional<Decision> in(State state) {
    return Optional.of(new Decision(state, Optional.of(new Decision.Subject(index, Side.OLD))));
  }

  private boolean namesVolume() {
    return is(claim -> claim.volumeName().isPresent());
  }

  private Optional<Volume> volume() {
    return storage.usable(Side.OLD).filter(it -> it.claimRef() == ClaimRef.REPLICA);
  }
}
