package dev.pvcsync.move.protocol;

import dev.pvcsync.move.protocol.Observation.Pod;
import dev.pvcsync.move.protocol.Storage.Claim;
import java.util.Optional;

/**
 * Keeps a replica from running, by occupying its pod's name with a pod that runs nothing. That is
 * the replica's own pod once it has stopped, or a placeholder, and our finalizer keeps it there.
 */
final class Lock {
  private Lock() {}

  /** Whether the lock holds. A UID never comes back, so it has held ever since it was recorded. */
  static boolean holds(Observation seen) {
    return take(seen).isEmpty();
  }

  /** Whether our finalizer keeps the replica from coming back, though it may not have stopped. */
  static boolean keepsReplicaDown(Pod pod) {
    return pod.held() && (pod.placeholder() || pod.terminating());
  }

  /** The next step towards the lock, unless it holds. */
  static Optional<State> take(Observation seen) {
    if (seen.pod().filter(Pod::held).isEmpty()) {
      return takeName(seen);
    }
    Pod pod = seen.pod().get();
    if (!keepsReplicaDown(pod)) {
      // Under OrderedReady, a pod that is not ready keeps the others from becoming so.
      boolean waits = pod.ready() && !seen.statefulSet().othersReady();
      return Optional.of(waits ? State.GATE_CLOSED : State.POD_HELD);
    }
    if (!pod.placeholder() && !pod.containersEnded()) {
      return Optional.of(State.POD_STOPPING);
    }
    return pod.recorded() ? Optional.empty() : Optional.of(State.POD_UNRECORDED);
  }

  /** The next step towards a pod that has no successor, though it may run, unless there is one. */
  static Optional<State> takeName(Observation seen) {
    if (seen.pod().isEmpty()) {
      return Optional.of(State.NAME_FREE);
    }
    Pod pod = seen.pod().get();
    if (!pod.held()) {
      // Kubernetes lets no finalizer be added to an object that has been deleted.
      return Optional.of(pod.terminating() ? State.TERMINATING : State.POD_UNHELD);
    }
    return pod.recorded() ? Optional.empty() : Optional.of(State.POD_UNRECORDED);
  }

  /** The next step towards leaving no finalizer and no placeholder, unless none is left. */
  static Optional<Decision> release(Observation seen) {
    return Decision.first(seen.claims(), Side.OLD, Storage::isHeld, State.CLAIM_SPARED)
        .or(() -> releasePod(seen));
  }

  /** The same for the pod alone. */
  static Optional<Decision> releasePod(Observation seen) {
    return seen.pod().flatMap(pod -> release(seen, pod));
  }

  private static Optional<Decision> release(Observation seen, Pod pod) {
    if (pod.placeholder() && !pod.terminating()) {
      return Optional.of(Decision.of(State.PLACEHOLDER_LEFT));
    }
    if (!pod.held()) {
      return Optional.empty();
    }
    boolean returns =
        pod.terminating()
            && !pod.placeholder()
            && seen.statefulSet().inRange()
            && !seen.namespaceTerminating();
    return (returns ? disown(seen) : Optional.<Decision>empty())
        .or(() -> Optional.of(Decision.of(State.RELEASABLE)));
  }

  /**
   * Under {@code whenScaled: Delete}, a scale-down makes the pod the owner of its claims. The
   * StatefulSet controller does not undo that for a pod that has ended, if the replica is wanted
   * again.
   */
  private static Optional<Decision> disown(Observation seen) {
    if (!seen.statefulSet().observed()) {
      return Optional.of(Decision.of(State.SCALE_UNOBSERVED));
    }
    return Decision.first(
        seen.claims(),
        Side.OLD,
        storage -> storage.claim().filter(Claim::ownedByPod).isPresent(),
        State.CLAIM_OWNED_BY_POD);
  }
}
