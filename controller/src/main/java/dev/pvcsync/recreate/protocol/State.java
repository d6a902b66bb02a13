package dev.pvcsync.recreate.protocol;

import dev.pvcsync.recreate.protocol.Step.Await;
import dev.pvcsync.recreate.protocol.Step.Write;

/** Where a recreation stands, and the step that follows. {@link Protocol} tells which it is. */
public enum State {
  /** It may begin, once kube-controller-manager shows that it runs. */
  PREFLIGHT_PASSED(Write.RESET_STATUS),
  /** The StatefulSet controller has yet to write the status again. */
  STATUS_RESET(Await.STATUS_REWRITE),
  /** It has, and the StatefulSet is still as it was checked. */
  STATUS_REWRITTEN(Write.RECORD),

  /** The record exists, and the StatefulSet is untouched. */
  RECORDED(Write.CLOSE_BUDGETS),
  /** Its orphans can open no disruption budget. */
  BUDGETS_CLOSED(Write.HOLD),
  /** The finalizer is on. */
  HOLDING(Write.MARK_HELD),
  /** The record says that a delete may follow. */
  HELD(Write.DELETE),
  /** The status does not yet show the delete. */
  DELETED(Await.BARRIER),
  /** It never will if someone has had the revisions orphaned. */
  BARRIER_IN_DOUBT(new Step.ListDependents()),
  /** It does, so no pass hands out the old owner any more. */
  BARRIER_PASSED(Write.ORPHAN),
  /** It never will, and a quiet period has to do. */
  BARRIER_LOST(Write.ORPHAN),
  /** The garbage collector is taking the owner references away. */
  ORPHANING(Await.COLLECTOR),
  /** It has dealt with all that it had seen. */
  ORPHANED(new Step.ListDependents()),
  /** Something still names the old owner. */
  STRAGGLING(Write.ORPHAN),
  /** Nothing does, but with no barrier a late pass still might. */
  SETTLING(Await.QUIET),
  /** Nothing does, and nothing will. */
  VERIFIED(Write.FLUSH),
  /** The controller manager's cache may not show that yet. */
  FLUSHING(Await.COLLECTOR),
  /** It does. */
  FLUSHED(Write.PATCH_CLAIMS),
  /** The selector changes, and may not match the orphans. */
  LABELS_IN_DOUBT(new Step.ListOrphans()),
  /** They have been listed, and those that it does not match need other labels. */
  MISLABELLED(Write.RELABEL),
  /** The StatefulSet has an edit that the record lacks. */
  EDITED(Write.SAVE),
  /** The record has all of it, and it owns nothing. */
  RELEASABLE(Write.RELEASE),
  /** Only someone else's finalizer keeps it. */
  RELEASED(Await.DISAPPEARANCE),
  /** No StatefulSet has the name. */
  ABSENT(Write.CREATE),
  /** The relabelling, or the create with the change, was refused. */
  CHANGE_REFUSED(Write.CREATE_UNCHANGED),
  /** A new StatefulSet has the name, whoever created it. */
  REPLACED(Write.MARK_CREATED),

  /** The record names the new StatefulSet. */
  CREATED(Write.RESTORE),
  /** It does not have its pods back yet. */
  ADOPTING(Await.ADOPTION),
  /** The garbage collector has yet to look whether its own owners exist. */
  OWNERS_IN_DOUBT(Await.OWNER_CHECK),
  /** It has looked. */
  OWNERS_CHECKED(Write.DROP_ANCHOR),
  /** It has its pods and the change. */
  COMPLETE(Write.FINISH),
  /** It has its pods, and not the change. */
  LACKING(Write.MARK_FAILED),

  /** Another pvc-sync may be just about to delete it. */
  OTHER_CONTROLLER(Await.OTHER_CONTROLLER),
  /** It is not going ahead, but a delete may be on its way. */
  CALLED_OFF(Write.FENCE),
  /** No delete that was sent can land any more. */
  FENCED(Write.MARK_ABANDONED),
  /** The record says that it will not be created. */
  ABANDONED(Write.RELEASE),
  /** It is as it was, and only the record is left. */
  BACKED_OUT(Write.CLOSE),
  /** It is held and deleted, and that delete may be ours. */
  DELETED_IN_DOUBT(Write.MARK_HELD),
  /** Someone else has deleted it, or its namespace. */
  GONE(Write.DISCARD),

  /** It has the finalizer and no record, and is not deleted. */
  STRAY_HOLD(Write.RELEASE),
  /** It is held and deleted, and has no record. */
  RECORD_LOST(Write.RECORD_AGAIN),
  /** Nothing is left to do. */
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
