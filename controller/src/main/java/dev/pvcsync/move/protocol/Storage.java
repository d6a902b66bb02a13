package dev.pvcsync.move.protocol;

import java.util.Optional;

/**
 * One claim of the replica, with the other claims and the volumes that its move concerns.
 *
 * @param claim whichever claim has the name that the replica mounts
 * @param temporary the claim through which the copy fills the new volume
 * @param kept the claim that keeps the old volume afterwards
 * @param newVolume the one that the record names, or until it names one, the temporary claim's
 */
public record Storage(
    Optional<Claim> claim,
    Optional<Claim> temporary,
    Optional<Claim> kept,
    Optional<Volume> oldVolume,
    Optional<Volume> newVolume,
    boolean readWriteOncePod) {

  /**
   * A PersistentVolumeClaim.
   *
   * @param volumeName the volume that its spec names, if that is one of the two
   * @param fits its spec names no volume, and the binder would give it the one that is reserved for
   *     its name
   * @param bound its phase is {@code Bound}
   * @param held it has our finalizer
   * @param inUseProtection it has the finalizer {@code kubernetes.io/pvc-protection}
   * @param ownedByPod a pod of the replica's name is among its owners
   */
  public record Claim(
      Origin origin,
      Optional<Side> volumeName,
      boolean fits,
      boolean bound,
      boolean terminating,
      boolean held,
      boolean inUseProtection,
      boolean ownedByPod) {}

  /** Where a claim comes from. */
  public enum Origin {
    /** The record has its UID, as that of the claim to be moved. */
    ORIGINAL,
    /** It has the annotation that pvc-sync gives to the claims that it creates or adopts. */
    OURS,
    /** Someone else has created it, as the StatefulSet controller does when one is missing. */
    FOREIGN
  }

  /**
   * A PersistentVolume.
   *
   * @param claimRef which claim's name that field has
   * @param uid how the UID in that field compares with that of the claim which was read afterwards
   * @param retained its reclaim policy is {@code Retain}
   * @param policyChanged the record notes another reclaim policy for it
   * @param occupied it is the new volume, and has data that no copy wrote. Either its spec names
   *     the same storage as the old volume's, or a copy that began before the stop has found that
   *     out.
   */
  public record Volume(
      VolumePhase phase,
      ClaimRef claimRef,
      Uid uid,
      boolean retained,
      boolean policyChanged,
      boolean occupied) {}

  /** A volume's phase, which the binder writes some time after its {@code claimRef} has changed. */
  public enum VolumePhase {
    AVAILABLE,
    BOUND,
    /** It is {@code Released} or {@code Failed}. */
    RELEASED
  }

  /** The name in a volume's {@code claimRef}. */
  public enum ClaimRef {
    REPLICA,
    TEMPORARY,
    KEPT,
    /** Someone has cleared the field, or given the volume to another claim. */
    OTHER
  }

  /** The UID in a volume's {@code claimRef}. */
  public enum Uid {
    NONE,
    LIVE,
    GONE
  }

  /**
   * The volume, unless it is beyond our reach. The provisioner acts on its cache, so it may delete
   * a volume that has once been {@code Released} with {@code Delete}, whatever is written later.
   */
  Optional<Volume> usable(Side side) {
    return (side == Side.OLD ? oldVolume : newVolume)
        .filter(volume -> volume.claimRef != ClaimRef.OTHER)
        .filter(volume -> volume.retained || volume.phase != VolumePhase.RELEASED);
  }

  /** Whether the claim and the volume name each other, and the binder has said so of both. */
  boolean isBound(ClaimRef name, Side side) {
    Optional<Claim> named =
        name == ClaimRef.REPLICA ? claim : name == ClaimRef.KEPT ? kept : temporary;
    return named
            .filter(it -> it.bound && !it.terminating && it.volumeName.equals(Optional.of(side)))
            .isPresent()
        && usable(side)
            .filter(it -> it.claimRef == name && it.uid == Uid.LIVE)
            .filter(it -> it.phase == VolumePhase.BOUND)
            .isPresent();
  }

  /** Whether the claim to be moved is there, and nobody has deleted it. */
  boolean isIntact() {
    return claim.filter(it -> it.origin == Origin.ORIGINAL && !it.terminating).isPresent();
  }

  /** Whether the claim to be moved is deleted and still there, so that no pod can be scheduled. */
  boolean isTerminating() {
    return claim.filter(it -> it.origin == Origin.ORIGINAL && it.terminating).isPresent();
  }

  boolean isHeld() {
    return claim.filter(Claim::held).isPresent();
  }

  boolean lacksRetain(Side side) {
    return usable(side).filter(volume -> !volume.retained).isPresent();
  }

  boolean isOccupied() {
    return newVolume.filter(Volume::occupied).isPresent();
  }
}
