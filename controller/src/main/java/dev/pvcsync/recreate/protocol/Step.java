package dev.pvcsync.recreate.protocol;

/** What the protocol asks of its executor. */
public sealed interface Step {
  /**
   * One write. A write to the record fails unless that is still the version observed. So does a
   * write to the StatefulSet, except where it says "any version", and those still name its UID.
   */
  enum Write implements Step {
    /** Reset {@code status.observedGeneration}, on any version. */
    RESET_STATUS,
    /** Save the StatefulSet and the change in a record, as Recorded. */
    RECORD,
    /** Close, in any version, each disruption budget that it shares with other workloads. */
    CLOSE_BUDGETS,
    /** Add the hold, noting the generation that the delete will give, and drop any fence. */
    HOLD,
    MARK_HELD,
    /** Delete in the background, which the hold keeps from having any effect on dependents. */
    DELETE,
    /** Delete any version again, so that the garbage collector orphans what it has seen. */
    ORPHAN,
    /** Delete any version in the foreground, which lasts while a cache shows it a dependent. */
    FLUSH,
    /** Give the patches of claims, which began with the orphaning, a last moment. */
    PATCH_CLAIMS,
    /**
     * Give orphaned pods and revisions, each as it was listed, the labels that the selector needs.
     */
    RELABEL,
    /** Bring the record up to date with an edit. */
    SAVE,
    /** Drop the hold. */
    RELEASE,
    CREATE,
    /** Create it with its old templates. */
    CREATE_UNCHANGED,
    MARK_CREATED,
    /** Give the new StatefulSet the old one's field managers, and its bookkeeping. */
    RESTORE,
    /** Remove the owner that kept the new StatefulSet while its own were in doubt. */
    DROP_ANCHOR,
    /** Announce the new StatefulSet, and close the record. */
    FINISH,
    MARK_FAILED,
    /** Change the StatefulSet's version, which voids a first delete that is still on its way. */
    FENCE,
    MARK_ABANDONED,
    /** Delete the record, or keep it as Finished if it alone remembers keys to be removed. */
    CLOSE,
    /** Delete the record. */
    DISCARD,
    /** Save the StatefulSet in a record with no change, as Held. */
    RECORD_AGAIN
  }

  /** Let someone else act, and observe again. */
  enum Await implements Step {
    STATUS_REWRITE,
    OTHER_CONTROLLER,
    BARRIER,
    COLLECTOR,
    QUIET,
    DISAPPEARANCE,
    ADOPTION,
    OWNER_CHECK
  }

  /** Add a {@link Observation.Listing} to this observation. */
  record ListDependents() implements Step {}

  /** Add {@link Observation.Labels} to this observation. */
  record ListOrphans() implements Step {}

  /** There is nothing more to do. */
  record End() implements Step {}
}
