package dev.pvcsync.recreate.steps;

import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Text;
import dev.pvcsync.objects.Readiness;
import dev.pvcsync.recreate.clients.Dependent;
import dev.pvcsync.recreate.clients.OrphaningDryRun;
import dev.pvcsync.recreate.protocol.State;
import dev.pvcsync.sync.views.RecordView;
import dev.pvcsync.work.Obstacle;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Says why a recreation is not getting on, and what a person can do about it. */
record DelayMessages(StepExecutor executor, Recreation recreation) {

  /** For a write before the delete that went wrong. */
  static Obstacle calledOff(String name, ApiFailure e) {
    return e.isRefusal()
        ? Obstacle.refused("recreate StatefulSet " + name, e)
        : interrupted(name, e);
  }

  /** For an exception that only a bug explains. */
  static Obstacle unexpected(String consequence, RuntimeException fault) {
    return Obstacle.stuck(
        "%s: pvc-sync met an unexpected error (%s). It is tried again by itself, so remove no finalizer. This is a bug in pvc-sync, and its log has the details."
            .formatted(consequence, fault));
  }

  Obstacle faulted(RuntimeException fault) {
    return unexpected(consequence(recreation.objects()), fault);
  }

  Obstacle failed(ApiFailure e) {
    ObservedObjects now = recreation.objects();
    boolean refused = now.phase().equals(Optional.of(Phase.HELD)) && e.isRefusal();
    if (refused || isOverdue(now)) {
      return Obstacle.stuck(
          "%s: %s. Remove the cause; it is tried again every second."
              .formatted(consequence(now), e.getMessage()));
    }
    return e.isConflict()
        ? Obstacle.syncing(
            "StatefulSet %s changed while it was being recreated; looking again."
                .formatted(now.name()))
        : interrupted(now.name(), e);
  }

  Obstacle waiting(State state) {
    ObservedObjects now = recreation.objects();
    if (state == State.STATUS_RESET) {
      return Obstacle.notReady(now.name(), Readiness.UNANSWERED);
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
          case OTHER_CONTROLLER -> "another pvc-sync, which may be recreating it";
          default -> "admission to stop undoing the step " + state.step();
        };
    if (!isOverdue(now)) {
      return Obstacle.syncing("StatefulSet %s is waiting for %s.".formatted(now.name(), what));
    }
    String remedy =
        switch (state) {
          case SETTLING -> "That ends by itself, a minute after its last dependent was orphaned.";
          case ORPHANING, FLUSHING -> stillOwned(now);
          default ->
              "Check kube-controller-manager and the admission policies, and remove no finalizer.";
        };
    return Obstacle.stuck("%s: it is waiting for %s. %s".formatted(consequence(now), what, remedy));
  }

  private String stillOwned(ObservedObjects now) {
    String check = "Check kube-controller-manager, and remove no finalizer.";
    try {
      List<Dependent> owned = executor.dependents(now).stragglers();
      if (owned.isEmpty()) {
        return check;
      }
      List<String> words = new ArrayList<>();
      OptionalRights.runIfPermitted(
          () ->
              new OrphaningDryRun(
                      executor.api(),
                      now.original(),
                      executor.inventory().recentDryRuns().forbiddenOwnerChanges())
                  .objection(owned.get(0))
                  .ifPresent(words::add));
      return "It still owns %s. %s"
          .formatted(
              Text.some(owned),
              words.isEmpty()
                  ? check
                  : "%s. Bring those objects in line with it, or exempt the garbage collector from it, and remove no finalizer."
                      .formatted(words.get(0)));
    } catch (ApiFailure e) {
      return check;
    }
  }

  private boolean isOverdue(ObservedObjects now) {
    boolean begun =
        now.record().filter(RecordView::inFlight).isPresent()
            || now.live().filter(LiveStatefulSet::isHeld).isPresent();
    return begun && recreation.watched().compareTo(Obstacle.OVERDUE) >= 0;
  }

  private String consequence(ObservedObjects now) {
    boolean deleted =
        now.phase().equals(Optional.of(Phase.HELD))
            || now.live().filter(LiveStatefulSet::isTerminating).isPresent();
    return deleted
        ? "StatefulSet %s is %s, and its pods are not being replaced"
            .formatted(
                now.name(),
                executor
                        .inventory()
                        .statefulSets()
                        .get(now.original().namespace(), now.name())
                        .isEmpty()
                    ? "absent"
                    : "held")
        : "The recreation of StatefulSet %s cannot end".formatted(now.name());
  }

  private static Obstacle interrupted(String name, ApiFailure e) {
    return Obstacle.failed(
        "The recreation of StatefulSet %s is interrupted: %s. It is tried again by itself."
            .formatted(name, e.getMessage()));
  }
}
