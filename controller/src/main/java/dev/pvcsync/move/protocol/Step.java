package dev.pvcsync.move.protocol;

import dev.pvcsync.api.ReplicaMove.Phase;

/** What the protocol asks of its executor, which observes again after each step. */
public sealed interface Step {
  /**
   * One request. Every patch, delete and eviction names the UID and the {@code resourceVersion}
   * that were observed, and is never sent again with newer ones. That is what voids a request that
   * comes late. A create can carry no precondition but that its name is free. No answer is an input
   * of the protocol, so a lost answer and a crash need no handling of their own.
   */
  enum Write implements Step {
    /**
     * Create the record as {@link Phase#COPYING}, with a finalizer and one name for each
     * StatefulSet. It has the UIDs of the pod and of the claims, the names of their volumes, and
     * names for the temporary claims, the kept claims and the copy's pod that no other record has.
     */
    RECORD,
    /** Write the phase to the observed version of the record. */
    MARK_COPYING,
    /** Write the phase to the observed version of the record. */
    MARK_STOPPING,
    /**
     * Write the phase to the observed version of the record, with the new volumes' names, the
     * reclaim policies of all volumes, and what is needed to create each claim again.
     */
    MARK_SWAPPING,
    /** Write the phase to the observed version of the record. */
    MARK_COMMITTED,
    /** Write the phase to the observed version of the record. */
    MARK_SWAPPED,
    /** Write the phase to the observed version of the record. */
    MARK_REVERTING,
    /** Write the phase, and the cause, to the observed version of the record. */
    MARK_ABANDONED,
    /** Write the observed pod's UID to the observed version of the record. */
    RECORD_POD,
    /**
     * Remove the finalizer from the observed version of the record, or if the record is not yet
     * terminating, delete that version.
     */
    CLOSE,

    /** Add our finalizer to the observed version of the pod, with a label by which to find it. */
    HOLD_POD,
    /** Create an Eviction whose delete options name the observed UID and version of the pod. */
    EVICT,
    /**
     * Create a pod of the replica's name with our finalizer and a scheduling gate, and with no
     * owner, no volume and no label of the StatefulSet's selector.
     */
    CREATE_PLACEHOLDER,
    /** Delete the observed version of the placeholder. */
    DELETE_PLACEHOLDER,
    /** Remove our finalizer and its label from the observed version of the pod. */
    RELEASE_POD,

    /** Create the copy's pod, owned by the record, for a first pass. */
    CREATE_COPY_POD,
    /**
     * Create the copy's pod, owned by the record, to try the temporary claims and mount no other.
     */
    CREATE_CHECK_POD,
    /** Create the copy's pod, owned by the record, with the annotation of {@link #SIGNAL_STOP}. */
    CREATE_LAST_PASS_POD,
    /** Annotate the observed version of the copy's pod with the UID of the pod in the record. */
    SIGNAL_STOP,
    /** Delete the observed version of the copy's pod. */
    DELETE_COPY_POD,

    /** Create the temporary claim, with the wanted values and the record as its owner. */
    CREATE_TEMPORARY_CLAIM,
    /** Delete the observed version of the temporary claim. */
    DELETE_TEMPORARY_CLAIM,
    /** Add our finalizer to the observed version of the replica's claim. */
    HOLD_CLAIM,
    /**
     * Remove our finalizer, and the keys that go with it, from the observed version of the
     * replica's claim.
     */
    RELEASE_CLAIM,
    /** Delete the observed version of the replica's claim. */
    DELETE_CLAIM,
    /**
     * Remove our finalizer and {@code kubernetes.io/pvc-protection} from the observed version of
     * the replica's claim.
     */
    STRIP_CLAIM,
    /**
     * Create the replica's claim, with the subject's volume as its {@code volumeName}, no owner,
     * and our annotation. It gets the original's labels and annotations, but for those of
     * Kubernetes, of a driver and of a deployment tool.
     */
    CREATE_CLAIM,
    /** Give the observed version of the replica's claim the keys of {@link #CREATE_CLAIM}. */
    ADOPT_CLAIM,
    /** Remove the pod from the owners of the observed version of the replica's claim. */
    DISOWN_CLAIM,
    /** Create the kept claim, with the old volume as its {@code volumeName} and no owner. */
    CREATE_KEPT_CLAIM,

    /** Set the reclaim policy of the observed version of the volume to {@code Retain}. */
    RETAIN,
    /** Give the observed version of the volume the reclaim policy that the record notes. */
    RESTORE_POLICY,
    /**
     * Set {@code claimRef} of the observed version of the volume to the replica's claim, no UID.
     */
    RESERVE_FOR_REPLICA,
    /** Set {@code claimRef} of the observed version of the volume to the kept claim, no UID. */
    RESERVE_FOR_KEPT_CLAIM,

    /**
     * Create the record as {@link Phase#RENAMING}, with each volume's name and reclaim policy, and
     * with the name that the pod or else the template has for it. It names no pod.
     */
    RECORD_RENAME,
    /** Write the phase to the observed version of the record. */
    MARK_RENAMED,
    /**
     * Create the claim with the volume as its {@code volumeName}, and with the finalizer and the
     * keys of {@link #PAIR_CLAIM}. It stays pending while another claim has the volume.
     */
    CREATE_PENDING_CLAIM,
    /**
     * Give the observed version of the claim our finalizer, its label and the name of the other
     * template.
     */
    PAIR_CLAIM,
    /** Give the observed version of the claim the keys that the other claim passes on. */
    CARRY_KEYS
  }

  /** Let someone else act. */
  enum Await implements Step {
    COPY,
    /** The replica, the other replicas, the end of a recreation or the end of a suspension. */
    GATE,
    KUBELET,
    BINDER,
    STATEFUL_SET_CONTROLLER,
    DISAPPEARANCE,
    OTHER_USERS,
    /** Nothing will change by itself, so the move is reported as blocked or stalled. */
    USER
  }

  /**
   * Try each write of the swap, of its way back and of the kept claim as a dry run, and add the
   * answers to this observation. A claim with a finalizer that the swap would not remove counts as
   * a refusal.
   */
  record TryTheSwap() implements Step {}

  /** There is nothing to do for this replica. */
  record End() implements Step {}
}
