package dev.pvcsync.plan;

import dev.pvcsync.model.ClaimView;
import dev.pvcsync.model.Overlay;
import java.util.Optional;

/** That a volume lacks the capacity or the attributes class that is asked of it, and why. */
public record Shortfall(String claim, Cause cause, String message) {
  /** From the gravest to the mildest. */
  public enum Cause {
    /** The storage driver reports an error. */
    DRIVER,
    /** The kubelet has yet to grow the file system, which with some drivers takes a restart. */
    NODE,
    UNDER_WAY
  }

  /**
   * {@code inUse} is false for a claim that was scaled down, whose file system grows when it is
   * next mounted.
   */
  static Optional<Shortfall> of(ClaimView claim, Overlay asked, boolean inUse) {
    String name = claim.meta().name();
    ClaimView.Volume volume = claim.volume();
    boolean delivering = claim.resizing() || claim.modifying();
    if (delivering && !volume.failure().isEmpty()) {
      return Optional.of(
          new Shortfall(
              name,
              Cause.DRIVER,
              "The storage driver reports on claim %s: %s. %s"
                  .formatted(
                      name,
                      volume.failure(),
                      claim.resizing()
                          ? "Remove the cause, or ask for a size below %s and above the present %s."
                              .formatted(claim.content().storage(), volume.capacity())
                          : "Remove the cause, or ask for another attributes class.")));
    }
    if (claim.resizing() && volume.awaitsNode() && inUse) {
      return Optional.of(
          new Shortfall(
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
            new Shortfall(
                name,
                Cause.UNDER_WAY,
                "The volume of claim %s does not yet have the %s that is asked of it."
                    .formatted(name, small ? "capacity" : "attributes class")))
        : Optional.empty();
  }
}
