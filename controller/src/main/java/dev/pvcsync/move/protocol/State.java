package dev.pvcsync.move.protocol;

import dev.pvcsync.move.protocol.Step.Await;
import dev.pvcsync.move.protocol.Step.Write;

/** Where the move of a replica stands, and the step that follows. {@link Protocol} tells which. */
public enum State {
  /** The replica's claims are to move, and it has no record. */
  DUE(Write.RECORD),
  /** A replica is not ready, a recreation is under way, or the move is suspended. */
  GATE_CLOSED(Await.GATE),
  /** Someone else's pod has one of the replica's claims mounted. */
  CLAIM_SHARED(Await.OTHER_USERS),
  /** A claim has no temporary claim yet. */
  NO_TEMPORARY_CLAIM(Write.CREATE_TEMPORARY_CLAIM),
  /** The temporary claims exist, and no pod fills them. */
  NO_COPY(Write.CREATE_COPY_POD),
  /** No second pod can mount a claim, so only the new volumes can be tried before the stop. */
  NO_CHECK(Write.CREATE_CHECK_POD),
  /** The copy's pod is at work. */
  COPYING(Await.COPY),
  /** The first pass has ended, and the swap has not been tried. */
  COPIED(new Step.TryTheSwap()),
  /** A dry run of the swap was refused, and the replica runs on. */
  SWAP_REFUSED(Await.USER),
  /** Nothing speaks against stopping the replica. */
  STOPPABLE(Write.MARK_STOPPING),
  /** The gate closed before the replica was stopped, and its pod has no finalizer of ours. */
  STOP_POSTPONED(Write.MARK_COPYING),
  /** The replica's pod is held and deleted, although the record says that the stop is postponed. */
  STOP_UNRECORDED(Write.MARK_STOPPING),

  /** No pod has the replica's name. */
  NAME_FREE(Write.CREATE_PLACEHOLDER),
  /** The pod of the replica's name lacks our finalizer. */
  POD_UNHELD(Write.HOLD_POD),
  /** The replica's pod has our finalizer, and has not been deleted. */
  POD_HELD(Write.EVICT),
  /** The replica's pod is deleted, and a container of it may still run. */
  POD_STOPPING(Await.KUBELET),
  /** The lock is taken by a pod that the record does not name. */
  POD_UNRECORDED(Write.RECORD_POD),
  /** The replica has stopped, and the copy has not been told. */
  STOPPED(Write.SIGNAL_STOP),
  /** The replica has stopped, and there is no copy to tell. */
  STOPPED_WITHOUT_COPY(Write.CREATE_LAST_PASS_POD),
  /** The new volumes have all that the stopped pod wrote. */
  VERIFIED(Write.MARK_SWAPPING),

  /** A volume would be deleted with its claim. */
  VOLUME_UNRETAINED(Write.RETAIN),
  /** A claim could go as soon as it is deleted, and an empty one take its name. */
  CLAIM_UNHELD(Write.HOLD_CLAIM),
  /** A claim has our finalizer, and both its volumes are retained. */
  CLAIM_HELD(Write.DELETE_CLAIM),
  /** Every claim was terminating, and after that the verified pod still had the name. */
  CLAIMS_DELETED(Write.MARK_COMMITTED),
  /** The copy's pod has no further use. */
  COPY_LEFT(Write.DELETE_COPY_POD),
  /** A temporary claim has no further use. */
  TEMPORARY_CLAIM_LEFT(Write.DELETE_TEMPORARY_CLAIM),
  /** A pod or a claim has been deleted, and its name is not free yet. */
  TERMINATING(Await.DISAPPEARANCE),
  /** The volume that the replica is to have does not wait for a claim of its name. */
  VOLUME_UNRESERVED(Write.RESERVE_FOR_REPLICA),
  /** The binder has yet to act on a volume or a claim. */
  BINDING(Await.BINDER),
  /** A claim is terminating, and only the stopped pod uses it. */
  CLAIM_UNUSED(Write.STRIP_CLAIM),
  /** No claim has the name that the replica mounts. */
  CLAIM_ABSENT(Write.CREATE_CLAIM),
  /** A claim that will not get the replica's volume has the name, and nothing has mounted it. */
  CLAIM_EMPTY(Write.DELETE_CLAIM),
  /** Someone else's claim has the name, and is bound to the replica's volume. */
  CLAIM_FOREIGN(Write.ADOPT_CLAIM),
  /** The lock was lost, and a claim that is in the way may hold what a pod has written since. */
  CLAIM_TAKEN(Await.USER),
  /** Someone has deleted the new volume or given it away, so the replica stays stopped. */
  VOLUME_LOST(Await.USER),
  /** Each claim is bound to its new volume. */
  SWAPPED(Write.MARK_SWAPPED),

  /** A claim has our finalizer, and is not to be deleted. */
  CLAIM_SPARED(Write.RELEASE_CLAIM),
  /** A pass that has not seen a scale-up may still make the pod the owner of a claim. */
  SCALE_UNOBSERVED(Await.STATEFUL_SET_CONTROLLER),
  /** A claim would be deleted with the pod, although its replica is wanted. */
  CLAIM_OWNED_BY_POD(Write.DISOWN_CLAIM),
  /** The placeholder has no further use. */
  PLACEHOLDER_LEFT(Write.DELETE_PLACEHOLDER),
  /** The pod's finalizer has no further use. */
  RELEASABLE(Write.RELEASE_POD),
  /** An old volume does not wait for its kept claim. */
  OLD_VOLUME_UNRESERVED(Write.RESERVE_FOR_KEPT_CLAIM),
  /** An old volume has no kept claim. */
  NO_KEPT_CLAIM(Write.CREATE_KEPT_CLAIM),
  /** A volume is bound to a live claim, and still has our reclaim policy. */
  VOLUME_BOUND(Write.RESTORE_POLICY),
  /** The replica is not ready on its new volumes yet. */
  STARTING(Await.KUBELET),
  /** Only the record is left of a move that succeeded. */
  MOVED(Write.CLOSE),

  /** The copy is not to be used, and a claim may have been deleted. */
  COPY_VOID(Write.MARK_REVERTING),
  /** The attempt is not going ahead, and each claim is on its old volume. */
  CALLED_OFF(Write.MARK_ABANDONED),
  /** Deleting a temporary claim would delete data that no copy wrote. */
  VOLUME_OCCUPIED(Write.RETAIN),
  /** Only the record is left of an attempt that was called off. */
  BACKED_OUT(Write.CLOSE),
  /** The move cannot or must not go on, so each claim and volume stays as it is. */
  GIVEN_UP(Write.CLOSE),
  /** A volume or a pending claim of a rename needs a change that is safe only under the lock. */
  RENAME_DUE(Write.RECORD_RENAME),
  /** The name that has no volume has no claim either, so Kubernetes could make an empty one. */
  NO_PENDING_CLAIM(Write.CREATE_PENDING_CLAIM),
  /** A claim would go as soon as someone deleted it, and the replica's data depends on it. */
  CLAIM_UNPAIRED(Write.PAIR_CLAIM),
  /**
   * The claim that is to get the volume lacks the labels and annotations of the one that has it.
   */
  KEYS_UNCARRIED(Write.CARRY_KEYS),
  /** A claim has lost the volume for good, or is pending and has no further use. */
  CLAIM_SPENT(Write.DELETE_CLAIM),
  /** One claim of each pair has the volume, and the other is pending. */
  HANDED_OVER(Write.MARK_RENAMED),
  /** Only the record is left of a handover. */
  RENAMED(Write.CLOSE),

  /** The replica has no record, and nothing is asked of it. */
  OVER(new Step.End());

  @SuppressWarnings("ImmutableEnumChecker") // Every step is an enum constant or an empty record.
  private final Step step;

  State(Step step) {
    this.step = step;
  }

  public Step step() {
    return step;
  }
}
