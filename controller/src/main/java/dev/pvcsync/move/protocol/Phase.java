package dev.pvcsync.move.protocol;

/** How far the record says that one attempt to move one replica has got. */
public enum Phase {
  /** The new volumes are being filled, and the replica is untouched. */
  COPYING,
  /** The replica may be stopped, and the copy is then finished. */
  STOPPING,
  /** The copy is verified for the pod that the record names, and the claims may be deleted. */
  SWAPPING,
  /**
   * That pod still had the replica's name when every claim had been deleted. So nothing can write
   * to the old volumes again, and the copy stays valid whatever becomes of the lock.
   */
  COMMITTED,
  /** The claims are bound to the new volumes. */
  SWAPPED,
  /** The copy is void, and each claim that was deleted has to come back on its old volume. */
  REVERTING,
  /** The claims are on their old volumes, and no request that was sent can delete one. */
  ABANDONED
}
