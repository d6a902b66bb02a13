package dev.pvcsync.protocol;

/**
 * What one process has found out for itself about one StatefulSet, in the order in which it does. A
 * crash takes it back to {@link #NOTHING}, which only makes it do more.
 */
public enum Knowledge {
  NOTHING,
  /** One of its writes before the delete went wrong. */
  CALLED_OFF,
  /** The gate and the preflight have passed. */
  JUDGED,
  CALLED,
  /** It may not call the roll. */
  UNCALLED,
  /** It wrote the record, and has seen nothing since but the answers to its own writes. */
  RECORDED,
  /** The same, and it placed the hold. */
  HOLDING,
  /** The first delete was its own, so it knows that the hold notes that delete's generation. */
  DELETED,
  /** The same, and the barrier did not come at once. */
  WAITED,
  /** It asked for the orphaning, and does not know whose the first delete was. */
  ORPHANED_IN_DOUBT,
  ORPHANED,
  /** Nothing names the old StatefulSet as its owner, and nothing will. */
  VERIFIED,
  PATCHED,
  CHANGE_REFUSED,
  RESTORED,
  NAMESPACE_GONE;

  boolean deletedItself() {
    return this == DELETED || this == WAITED || this == ORPHANED;
  }

  boolean isBefore(Knowledge other) {
    return compareTo(other) < 0;
  }
}
