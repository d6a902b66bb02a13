package dev.pvcsync.move.protocol;

import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.move.protocol.Observation.Copy;
import dev.pvcsync.move.protocol.Observation.Intent;
import dev.pvcsync.move.protocol.Observation.Pod;
import dev.pvcsync.move.protocol.Storage.Claim;
import dev.pvcsync.move.protocol.Storage.ClaimRef;
import java.util.List;
import java.util.Optional;

/**
 * Moves the claims of one replica to other volumes, with one restart.
 *
 * <p>Two rules carry the weight. A copy is used only if the pod for which it was verified still had
 * the replica's name after every claim had been deleted, since no pod is scheduled on a terminating
 * claim. And a volume has the policy {@code Retain} from before its claim is deleted until the
 * binder has bound it to another.
 */
public final class Protocol {
  private Protocol() {}

  /** Where the move stands. Nothing else is remembered, so resuming is the same as going on. */
  public static Decision decide(Observation seen) {
    if (seen.record().isEmpty()) {
      // A request of an earlier attempt may have come late, and left a finalizer or a placeholder.
      return Lock.release(seen).orElseGet(() -> Decision.of(unrecorded(seen)));
    }
    // In a terminating namespace no claim can be created, and our finalizers would keep it for
    // ever.
    if (seen.namespaceTerminating() || seen.record().get().restored()) {
      return Lock.release(seen).orElse(Decision.of(State.GIVEN_UP));
    }
    return switch (seen.record().get().phase()) {
      case COPYING -> copying(seen);
      case STOPPING -> stopping(seen);
      case SWAPPING -> swapping(seen);
      case COMMITTED -> committed(seen);
      case SWAPPED -> swapped(seen);
      case REVERTING -> reverting(seen);
      case ABANDONED -> abandoned(seen);
      case RENAMING, RENAMED -> Decision.of(State.GATE_CLOSED);
    };
  }

  /**
   * Whether a recreation of the StatefulSet has to be called off before its hold. It writes its own
   * record first, and then reads the move's record and the pod, in that order. A move writes {@link
   * Phase#STOPPING} before it looks for a recreation, so at least one sees the other.
   */
  public static boolean excludesRecreation(Phase phase, Optional<Pod> pod) {
    return switch (phase) {
      case STOPPING, SWAPPING, COMMITTED, REVERTING -> true;
      case COPYING, SWAPPED, ABANDONED -> pod.filter(Pod::held).isPresent();
      // A rename stops no replica, and its rollback must not wait for it.
      case RENAMING, RENAMED -> false;
    };
  }

  private static State unrecorded(Observation seen) {
    if (seen.intent() == Intent.NONE || seen.namespaceTerminating()) {
      return State.OVER;
    }
    return gate(seen).orElse(State.DUE);
  }

  /** What a replica that is still up has to wait for, before it is copied or stopped. */
  private static Optional<State> gate(Observation seen) {
    boolean settled =
        seen.pod()
            .map(pod -> !pod.terminating() && (pod.ready() || pod.placeholder()))
            .orElse(!seen.statefulSet().inRange());
    if (!settled
        || seen.intent() != Intent.MOVE
        || !seen.statefulSet().othersReady()
        || seen.statefulSet().recreating()) {
      return Optional.of(State.GATE_CLOSED);
    }
    return seen.otherUsers() ? Optional.of(State.CLAIM_SHARED) : Optional.empty();
  }

  /**
   * Whether an attempt cannot go on before its swap. That includes a replica that has another pod,
   * which the copy's mount may keep from starting on its node.
   */
  private static boolean isSpoilt(Observation seen) {
    boolean samePod =
        seen.record().orElseThrow().namesPod()
            ? seen.pod()
                .filter(pod -> pod.recorded() && (pod.held() || !pod.terminating()))
                .isPresent()
            : seen.pod().map(Pod::placeholder).orElse(true);
    return !samePod
        || seen.intent() == Intent.NONE
        || seen.copy() == Copy.FAILED
        || seen.claims().stream().anyMatch(Protocol::isSpoilt);
  }

  private static boolean isSpoilt(Storage storage) {
    return !storage.isIntact()
        || storage.isOccupied()
        || storage.temporary().filter(Claim::terminating).isPresent();
  }

  private static boolean isReadyForTheStop(Copy copy) {
    return copy == Copy.WAITING || copy == Copy.CHECKED;
  }

  private static boolean hasNewVolumes(Observation seen) {
    return seen.claims().stream().allMatch(it -> it.isBound(ClaimRef.TEMPORARY, Side.NEW));
  }

  private static Decision copying(Observation seen) {
    if (isSpoilt(seen)) {
      return Decision.of(State.CALLED_OFF);
    }
    // A request to postpone the stop may have arrived after the eviction.
    if (seen.copy() != Copy.COPYING
        && seen.pod().filter(pod -> pod.recorded() && pod.terminating()).isPresent()) {
      return Decision.of(State.STOP_UNRECORDED);
    }
    return Lock.release(seen)
        .or(
            () ->
                Decision.first(
                    seen.claims(),
                    Side.NEW,
                    storage -> storage.temporary().isEmpty(),
                    State.NO_TEMPORARY_CLAIM))
        .orElseGet(() -> Decision.of(firstPass(seen)));
  }

  private static State firstPass(Observation seen) {
    if (seen.copy() == Copy.ABSENT) {
      boolean exclusive = seen.claims().stream().anyMatch(Storage::readWriteOncePod);
      return exclusive ? State.NO_CHECK : State.NO_COPY;
    }
    if (!isReadyForTheStop(seen.copy()) || !hasNewVolumes(seen)) {
      return State.COPYING;
    }
    return gate(seen)
        .orElse(
            switch (seen.dryRun()) {
              case UNTRIED -> State.COPIED;
              case REFUSED -> State.SWAP_REFUSED;
              case PASSED -> State.STOPPABLE;
            });
  }

  private static Decision stopping(Observation seen) {
    if (isSpoilt(seen) || !hasNewVolumes(seen)) {
      return Decision.of(State.CALLED_OFF);
    }
    if (seen.pod().filter(Lock::keepsReplicaDown).isEmpty()) {
      // Removing the finalizer changes the pod's version, which voids an eviction on its way.
      return gate(seen).isPresent() || !isReadyForTheStop(seen.copy())
          ? Lock.release(seen).orElse(Decision.of(State.STOP_POSTPONED))
          : Decision.of(Lock.take(seen).orElseThrow());
    }
    // Under OrderedReady, no other replica is replaced while this one is down.
    if (seen.overdue() || !seen.statefulSet().othersReady() || seen.otherUsers()) {
      return Decision.of(State.CALLED_OFF);
    }
    return Decision.of(
        seen.statefulSet().recreating()
            ? State.GATE_CLOSED
            : Lock.take(seen).orElse(lastPass(seen.copy())));
  }

  private static State lastPass(Copy copy) {
    return switch (copy) {
      case ABSENT -> State.STOPPED_WITHOUT_COPY;
      case WAITING -> State.STOPPED;
      case CHECKED -> State.COPY_LEFT;
      case COPYING, FINISHING -> State.COPYING;
      case TERMINATING -> State.TERMINATING;
      case VERIFIED -> State.VERIFIED;
      case FAILED -> State.CALLED_OFF;
    };
  }

  private static Decision swapping(Observation seen) {
    List<Storage> claims = seen.claims();
    if (!Lock.holds(seen)
        || seen.otherUsers()
        || !claims.stream().allMatch(Protocol::isSwappable)
        || (seen.overdue() && claims.stream().anyMatch(Storage::isIntact))) {
      return Decision.of(State.COPY_VOID);
    }
    return retain(claims, Side.OLD)
        .or(() -> retain(claims, Side.NEW))
        .or(
            () ->
                Decision.first(
                    claims, Side.OLD, it -> it.isIntact() && !it.isHeld(), State.CLAIM_UNHELD))
        .or(() -> Decision.first(claims, Side.OLD, Storage::isIntact, State.CLAIM_HELD))
        .orElse(Decision.of(State.CLAIMS_DELETED));
  }

  private static boolean isSwappable(Storage storage) {
    return (storage.isIntact() || storage.isTerminating())
        && storage.usable(Side.OLD).isPresent()
        && storage.usable(Side.NEW).isPresent();
  }

  private static Optional<Decision> retain(List<Storage> claims, Side side) {
    return Decision.first(claims, side, it -> it.lacksRetain(side), State.VOLUME_UNRETAINED);
  }

  private static Decision committed(Observation seen) {
    return retain(seen.claims(), Side.OLD)
        .or(() -> retain(seen.claims(), Side.NEW))
        .or(() -> relock(seen))
        .or(() -> deleteCopyPod(seen))
        .or(() -> deleteTemporaryClaims(seen))
        .or(
            () ->
                Decision.first(
                    seen.claims(), Side.NEW, it -> Swap.bind(it, Side.NEW, Lock.holds(seen))))
        .map(next -> giveUpIfAsked(seen, next))
        .orElse(Decision.of(State.SWAPPED));
  }

  private static Decision reverting(Observation seen) {
    // Removing the finalizer changes the claim's version, which voids a delete on its way.
    return Decision.first(
            seen.claims(), Side.OLD, it -> it.isIntact() && it.isHeld(), State.CLAIM_SPARED)
        .or(
            () ->
                Decision.first(
                    seen.claims(),
                    Side.OLD,
                    it -> !it.isIntact() && it.lacksRetain(Side.OLD),
                    State.VOLUME_UNRETAINED))
        .or(() -> relock(seen))
        .or(
            () ->
                Decision.first(
                    seen.claims(),
                    Side.OLD,
                    it ->
                        it.isIntact() || it.usable(Side.OLD).isEmpty()
                            ? Optional.empty()
                            : Swap.bind(it, Side.OLD, Lock.holds(seen))))
        .map(next -> giveUpIfAsked(seen, next))
        .orElse(Decision.of(State.CALLED_OFF));
  }

  /**
   * Takes the lock again while a terminating claim still keeps the replica from starting. A lock
   * that was taken later would not show that nothing has mounted the claim which has the name.
   */
  private static Optional<Decision> relock(Observation seen) {
    if (seen.claims().stream().noneMatch(Storage::isTerminating)) {
      return Optional.empty();
    }
    return (seen.otherUsers() ? Optional.of(State.CLAIM_SHARED) : Lock.take(seen))
        .map(Decision::of);
  }

  /** Only the user can tell which of two volumes to keep, or that the move is to end without. */
  private static Decision giveUpIfAsked(Observation seen, Decision next) {
    if (next.state() != State.CLAIM_TAKEN) {
      return next;
    }
    return Lock.release(seen)
        .orElse(seen.intent() == Intent.NONE ? Decision.of(State.GIVEN_UP) : next);
  }

  private static Decision swapped(Observation seen) {
    boolean starting =
        seen.intent() != Intent.NONE
            && seen.statefulSet().inRange()
            && seen.pod().filter(pod -> pod.ready() && !pod.terminating()).isEmpty();
    return Lock.release(seen)
        .or(() -> Swap.restorePolicies(seen, ClaimRef.REPLICA, Side.NEW))
        .or(() -> Decision.first(seen.claims(), Side.OLD, Swap::keep))
        .or(() -> Swap.restorePolicies(seen, ClaimRef.KEPT, Side.OLD))
        .orElse(Decision.of(starting ? State.STARTING : State.MOVED));
  }

  private static Decision abandoned(Observation seen) {
    return Lock.release(seen)
        .or(
            () ->
                Decision.first(
                    seen.claims(),
                    Side.NEW,
                    it -> it.isOccupied() && it.lacksRetain(Side.NEW),
                    State.VOLUME_OCCUPIED))
        .or(() -> deleteCopyPod(seen))
        .or(() -> Swap.restorePolicies(seen, ClaimRef.REPLICA, Side.OLD))
        .or(() -> Swap.restorePolicies(seen, ClaimRef.TEMPORARY, Side.NEW))
        .or(() -> deleteTemporaryClaims(seen))
        .orElse(Decision.of(State.BACKED_OUT));
  }

  private static Optional<Decision> deleteCopyPod(Observation seen) {
    return seen.copy() == Copy.ABSENT || seen.copy() == Copy.TERMINATING
        ? Optional.empty()
        : Optional.of(Decision.of(State.COPY_LEFT));
  }

  private static Optional<Decision> deleteTemporaryClaims(Observation seen) {
    return Decision.first(
        seen.claims(),
        Side.NEW,
        storage -> storage.temporary().filter(claim -> !claim.terminating()).isPresent(),
        State.TEMPORARY_CLAIM_LEFT);
  }
}
