package dev.pvcsync.move.protocol;

import dev.pvcsync.api.ReplicaMove.Phase;
import java.util.List;
import java.util.Optional;

/**
 * What a process has read about one replica, from the API server and never from a cache.
 *
 * <p>The reads are no snapshot, so their order matters. The record comes first. Then come the
 * PVCMove, the namespace, the StatefulSet and its recreation's record, then the volumes, then the
 * claims, and then one list of the namespace's pods. If the record has changed by then, all of it
 * is read again.
 *
 * @param overdue our finalizer has kept the replica down for longer than a move may, by the
 *     monotonic clock of this process
 * @param claims one entry for each claim that moves, and with no record also for each other claim
 *     of the replica that has our finalizer
 * @param pod whichever pod has the replica's name
 * @param otherUsers some pod other than that one and the copy's names one of the claims or
 *     temporary claims, has a node and has not ended
 */
public record Observation(
    Optional<MoveRecord> record,
    Intent intent,
    boolean namespaceTerminating,
    StatefulSet statefulSet,
    List<Storage> claims,
    Optional<Pod> pod,
    Copy copy,
    boolean otherUsers,
    boolean overdue,
    DryRun dryRun) {

  /**
   * The record of one attempt to move this replica.
   *
   * @param namesPod it has the UID of a pod, which for a scaled-down replica comes with the lock
   * @param restored it comes from a backup, since the namespace's UID is not the one that it notes
   */
  public record MoveRecord(Phase phase, boolean namesPod, boolean restored) {}

  /** What is asked of this replica. */
  public enum Intent {
    /** It has a record, or its claims are the next to move and no rule refuses that. */
    MOVE,
    /** The PVCMove is suspended, pvc-sync is paused there, or the template lacks the values. */
    SUSPEND,
    /** Nothing is asked, or the PVCMove, the record or the StatefulSet has been deleted. */
    NONE
  }

  /**
   * The replica's StatefulSet.
   *
   * @param inRange it exists, has not been deleted, and asks for this ordinal
   * @param observed its {@code observedGeneration} has reached its generation
   * @param othersReady the listed pods show every other replica ready, and no rollout is unfinished
   * @param recreating it has the record of an unfinished recreation
   */
  public record StatefulSet(
      boolean inRange, boolean observed, boolean othersReady, boolean recreating) {}

  /**
   * The pod that has the replica's name.
   *
   * @param placeholder it is a pod of ours, which is never scheduled and mounts nothing
   * @param recorded the record has its UID
   * @param held it has our finalizer
   * @param containersEnded it has no node, or the statuses of all its containers say that they have
   *     ended or will never start. Its phase does not show that, since the pod garbage collector
   *     sets {@code Failed} while containers run.
   */
  public record Pod(
      boolean placeholder,
      boolean recorded,
      boolean held,
      boolean terminating,
      boolean ready,
      boolean containersEnded) {}

  /** The copy's pod, which has a container for each claim and is as far as the slowest of them. */
  public enum Copy {
    ABSENT,
    /** It has yet to start, or to end its first pass or its check. */
    COPYING,
    /** The first pass is verified, and the data fits. */
    WAITING,
    /** It has only tried the new volumes, and found them empty and writable. */
    CHECKED,
    /** Its annotation says that the pod which the record names has stopped. */
    FINISHING,
    /**
     * Each container has exited with a verdict for that pod's UID and for its temporary claim's.
     */
    VERIFIED,
    /** A container has ended in any other way, or the annotation names another pod. */
    FAILED,
    TERMINATING
  }

  /** The answers to {@link Step.TryTheSwap}, which count for this observation only. */
  public enum DryRun {
    UNTRIED,
    PASSED,
    REFUSED
  }
}
