package dev.pvcsync.move.model;

/** What can be true of one object of the model. */
enum Fact {
  // These are stored in the object, so a change of one gives it a new version.
  EXISTS,
  TERMINATING,
  /** It has pvc-sync's finalizer. */
  HELD,
  /** The record has the UID of a pod. */
  NAMES_POD,
  PLACEHOLDER,
  /** The pod has no owner, so the StatefulSet controller takes the replica for missing. */
  ORPHAN,
  SCHEDULED,
  RUNNING,
  /** The pod's containers have ended. */
  ENDED,
  /** The pod goes as soon as it has no finalizer. */
  GRACE_OVER,
  PHASE_FAILED,
  /** The copy's pod mounts only the temporary claims. */
  CHECK_ONLY,
  /** The copy's pod has the annotation that starts the last pass. */
  SIGNALLED,
  /** The claim has pvc-sync's annotation. */
  OURS,
  ON_OLD,
  ON_NEW,
  /** The claim has an empty volume that was provisioned for it. */
  ON_OTHER,
  /** The claim or the volume has this phase. */
  BOUND,
  /** The claim has the finalizer of the pvc-protection controller. */
  PROTECTED,
  OWNED_BY_POD,
  AVAILABLE,
  RELEASED,
  /** The volume's claimRef has the name of the replica's claim. */
  FOR_REPLICA,
  FOR_TEMPORARY,
  FOR_KEPT,
  /** The volume's claimRef has a UID. */
  HAS_UID,
  RETAIN,
  /** The pod mounts the second name of a rename, or the template or the record has that. */
  RENAMED,
  /** The claim has the annotation of a rename. */
  PAIRED,

  // These relate the object to others, or cannot be read from it.
  /** The record has the UID of this pod or claim. */
  RECORDED,
  /** The pod was running when pvc-sync evicted it. */
  EVICTED,
  /** The copy's annotation names the pod that has the replica's name now. */
  FOR_THIS_POD,
  /** The copy's log says that its first pass has ended. */
  WAITING,
  LAST_PASS,
  /** The pod that owns the claim is gone. */
  OWNER_GONE,
  /** The claim whose UID the volume has is gone. */
  UID_GONE,
  /** The record notes that the volume's policy was Delete. */
  NOTED_DELETE,
  /** Some version of the volume was Released with the policy Delete. */
  DELETABLE,
  /** The volume has all that the replica has written. */
  CURRENT,
  /** The last pass is making the volume current, and the replica has not run since it began. */
  FILLING,
  /** A copy has finished on the volume, which no later copy will write to. */
  FINISHED,
  /** The volume has to survive. On a claim, that concerns the other volume that it has. */
  NEEDED,

  // These concern the StatefulSet and what is around it.
  IN_RANGE,
  /** The StatefulSet controller has not observed the latest scaling. */
  UNOBSERVED,
  PASS_MAY_SEE_IN_RANGE,
  PASS_MAY_SEE_SCALED_DOWN,
  MOVE_DELETED,
  SUSPENDED,
  NAMESPACE_TERMINATING,
  OVERDUE,
  RECREATION_RECORDED,
  RECREATING,
  NEIGHBOUR_DOWN,
  /** The user has made the edit that a rename is for. */
  EDITED,
  /** pvc-sync has evicted a running pod of the replica. */
  RESTARTED,
  /** The user scaled up again while the pod was held, before pvc-sync began to release it. */
  SCALED_UP_IN_TIME,
  /** Someone has removed pvc-sync's finalizer from the pod, during a swap. */
  POD_FINALIZER_REMOVED,
  /** Someone has removed pvc-sync's finalizer from a claim. */
  CLAIM_FINALIZER_REMOVED,

  // These concern an object as a slow read has seen it.
  /** The read has got to this object, though the object may not exist. */
  READ,
  WRITTEN_SINCE,
  GONE_SINCE;

  static final long STORED = RECORDED.bit() - 1;

  long bit() {
    return 1L << ordinal();
  }

  static long bits(Fact... facts) {
    long bits = 0;
    for (Fact fact : facts) {
      bits |= fact.bit();
    }
    return bits;
  }
}
