package dev.pvcsync.engine;

import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.Readiness;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.Text;
import dev.pvcsync.protocol.State;
import java.util.List;
import java.util.Optional;

/** Says why a recreation is not getting on, and what a person can do about it. */
record Diagnosis(Driver driver, CollectorPatches patches) {

  /** For a write before the delete that went wrong. */
  static Obstacle calledOff(Situation now, ApiFailure e) {
    return e.isRefusal()
        ? Preflight.refused("recreate StatefulSet " + name(now), e)
        : interrupted(now, e);
  }

  Obstacle failed(Situation now, Progress progress, ApiFailure e) {
    boolean refused = now.phase().equals(Optional.of(Phase.HELD)) && e.isRefusal();
    if (refused || isOverdue(now, progress)) {
      return Obstacle.stuck(
          "%s: %s. Remove the cause; it is tried again every second."
              .formatted(standing(now), e.getMessage()));
    }
    return e.isConflict()
        ? Obstacle.syncing(
            "StatefulSet %s changed while it was being recreated; looking again."
                .formatted(name(now)))
        : interrupted(now, e);
  }

  Obstacle waiting(State state, Situation now, Progress progress) {
    if (state == State.CALLED) {
      return Gate.waitingFor(name(now), Readiness.UNANSWERED);
    }
    String what =
        switch (state) {
          case DELETED -> "the StatefulSet controller to confirm that it has seen the delete";
          case ORPHANING, FLUSHING -> "the garbage collector to let go of it";
          case SETTLING ->
              "a quiet period, as it was orphaned before the StatefulSet controller confirmed the"
                  + " delete";
          case RELEASED -> "its other finalizers";
          case ADOPTING -> "the StatefulSet controller to adopt its pods";
          case OWNERS_IN_DOUBT -> "the garbage collector to look for its owners";
          case CONTESTED -> "another pvc-sync, which may be recreating it";
          default -> "admission to stop undoing the step " + state.step();
        };
    if (!isOverdue(now, progress)) {
      return Obstacle.syncing("StatefulSet %s is waiting for %s.".formatted(name(now), what));
    }
    String remedy =
        switch (state) {
          case SETTLING -> "That ends by itself, a minute after its last dependent was orphaned.";
          case ORPHANING, FLUSHING -> stillOwned(now, progress);
          default ->
              "Check kube-controller-manager and the admission policies, and remove no finalizer.";
        };
    return Obstacle.stuck("%s: it is waiting for %s. %s".formatted(standing(now), what, remedy));
  }

  private String stillOwned(Situation now, Progress progress) {
    String check = "Check kube-controller-manager, and remove no finalizer.";
    try {
      List<Dependent> owned =
          driver.takeCensus(now, progress).dependents().orElseThrow().stragglers();
      if (owned.isEmpty()) {
        return check;
      }
      return "It still owns %s. %s"
          .formatted(
              Text.some(owned),
              patches
                  .refusal(owned.get(0).kind(), owned.get(0).meta())
                  .map(
                      words ->
                          "A policy refuses updates of %s: %s. Bring those objects in line with it, or exempt the garbage collector from it, and remove no finalizer."
                              .formatted(owned.get(0), words))
                  .orElse(check));
    } catch (ApiFailure e) {
      return check;
    }
  }

  private static boolean isOverdue(Situation now, Progress progress) {
    boolean begun =
        now.record().filter(RecordView::inFlight).isPresent()
            || now.live().filter(LiveStatefulSet::isHeld).isPresent();
    return begun && progress.watched().compareTo(Obstacle.OVERDUE) >= 0;
  }

  private String standing(Situation now) {
    boolean deleted =
        now.phase().equals(Optional.of(Phase.HELD))
            || now.live().filter(LiveStatefulSet::isTerminating).isPresent();
    return deleted
        ? "StatefulSet %s is %s, and its pods are not being replaced"
            .formatted(
                name(now),
                driver
                        .inventory()
                        .statefulSets()
                        .get(now.original().namespace(), name(now))
                        .isEmpty()
                    ? "absent"
                    : "held")
        : "The recreation of StatefulSet %s cannot end".formatted(name(now));
  }

  private static Obstacle interrupted(Situation now, ApiFailure e) {
    return Obstacle.failed(
        "The recreation of StatefulSet %s is interrupted: %s. It is tried again by itself."
            .formatted(name(now), e.getMessage()));
  }

  private static String name(Situation now) {
    return now.original().name();
  }
}
