package dev.pvcsync.sync.plan;

import dev.pvcsync.change.Overlay;
import dev.pvcsync.change.Template;
import dev.pvcsync.objects.DriverError;
import dev.pvcsync.sync.views.ClaimView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** That a volume lacks the capacity or the attributes class that is asked of it, and why. */
public record PendingVolumeChange(String claim, Cause cause, String message) {
  /** From the gravest to the mildest. */
  public enum Cause {
    /** The storage driver calls the request infeasible. */
    INFEASIBLE,
    /** The storage driver reports an error, and is asked again. */
    RETRIED,
    /** The kubelet has yet to grow the file system, which with some drivers takes a restart. */
    NODE,
    UNDER_WAY;

    public boolean isError() {
      return this == INFEASIBLE || this == RETRIED;
    }

    /** Whether this often ends by itself, and needs a person if it lasts. */
    public boolean mayPass() {
      return this != INFEASIBLE;
    }
  }

  /**
   * {@code inUse} is false for a claim that was scaled down, whose file system grows when it is
   * next mounted. {@code goal} is what the claim is about to request: an error about a request that
   * it replaces does not count.
   */
  static Optional<PendingVolumeChange> of(
      ClaimView claim, Template goal, Overlay asked, boolean inUse) {
    String name = claim.meta().name();
    ClaimView.Volume volume = claim.volume();
    Template live = claim.content();
    List<PendingVolumeChange> errors = new ArrayList<>();
    if (claim.resizing()) {
      String otherwise =
          "ask for a size below %s and above the present %s"
              .formatted(live.storage(), volume.capacity());
      volume
          .resizeError()
          .filter(error -> error.isOnNode() || goal.storage().equals(live.storage()))
          .ifPresent(error -> errors.add(reported(name, error, otherwise)));
    }
    if (claim.modifying() && goal.attributesClass().equals(live.attributesClass())) {
      volume
          .modifyError()
          .ifPresent(
              error -> errors.add(reported(name, error, "ask for another attributes class")));
    }
    if (!errors.isEmpty()) {
      return errors.stream().min(Comparator.comparing(PendingVolumeChange::cause));
    }
    if (claim.resizing() && volume.awaitsNode() && inUse) {
      return Optional.of(
          new PendingVolumeChange(
              name,
              Cause.NODE,
              "The volume of claim %s has grown, but not yet its file system. If that lasts, the driver cannot do it online: restart the pod, which pvc-sync never does."
                  .formatted(name)));
    }
    boolean small =
        (claim.resizing() || asked.storage().exceeds(volume.capacity()))
            && !(volume.awaitsNode() && !claim.isSmallerThan(asked.storage()));
    boolean otherClass =
        claim.modifying()
            || (!asked.attributesClass().isEmpty()
                && !asked.attributesClass().equals(volume.attributesClass()));
    return small || otherClass
        ? Optional.of(
            new PendingVolumeChange(
                name,
                Cause.UNDER_WAY,
                "The volume of claim %s does not yet have the %s that is asked of it. If that lasts, look at its events, and at whether the resizer of its storage driver runs."
                    .formatted(name, small ? "capacity" : "attributes class")))
        : Optional.empty();
  }

  /**
   * By what the claim itself requests. A file system that waits for its node counts only if a pod
   * has it, which the claim does not show.
   */
  public static Optional<PendingVolumeChange> ofRequest(ClaimView claim) {
    return of(claim, claim.content(), Overlay.NONE, false);
  }

  private static PendingVolumeChange reported(String claim, DriverError error, String otherwise) {
    String said = "The storage driver reports on claim %s: %s. ".formatted(claim, error.message());
    String remedy =
        switch (error.kind()) {
          case RETRIED, RETRIED_ON_NODE ->
              "Kubernetes tries again by itself. If the error lasts, remove its cause.";
          case IN_USE ->
              "If the driver grows only volumes that are not in use, the pod must be down while the"
                  + " volume grows, and a restart is too brief. Make sure that"
                  + " persistentVolumeClaimRetentionPolicy.whenScaled is not Delete, and scale the"
                  + " StatefulSet down until that pod is gone. Scale it up again once the claim has"
                  + " grown or shows FileSystemResizePending.";
          case INFEASIBLE -> "Remove the cause, or " + otherwise + ".";
          case INFEASIBLE_ON_NODE ->
              "The volume has grown, and its file system cannot. Keep its pod running, since a new"
                  + " one may not start while this error stands. A lower size does not end it:"
                  + " remove the cause on the node.";
        };
    boolean retried =
        Set.of(DriverError.Kind.RETRIED, DriverError.Kind.RETRIED_ON_NODE, DriverError.Kind.IN_USE)
            .contains(error.kind());
    return new PendingVolumeChange(
        claim, retried ? Cause.RETRIED : Cause.INFEASIBLE, said + remedy);
  }
}
