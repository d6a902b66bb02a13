package dev.pvcsync.engine;

import dev.pvcsync.model.Change;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.plan.ClaimPatch;
import java.util.List;

/** What may be done about a plan, now that the cluster has been asked. */
public sealed interface Verdict {
  /** How it ends if all that it allows succeeds. */
  Outcome then();

  /** Whether templates or claims are written. */
  default boolean writes() {
    return this instanceof Recreate || (this instanceof Patch patch && !patch.patches().isEmpty());
  }

  /** No write. */
  record Refrain(Outcome then) implements Verdict {}

  /** Only bookkeeping that has served its purpose may go. */
  record Tidy(Outcome then) implements Verdict {}

  /** Claims may be patched. That is all of the plan, or the part that need not wait. */
  record Patch(List<ClaimPatch> patches, Outcome then) implements Verdict {}

  /** This very version has passed the gate and the preflight. Claims are resized first. */
  record Recreate(List<ClaimPatch> resizes, LiveStatefulSet judged, Change change)
      implements Verdict {
    @Override
    public Outcome then() {
      return new Outcome.LookAgain();
    }
  }
}
