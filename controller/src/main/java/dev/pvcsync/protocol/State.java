package dev.pvcsync.protocol;

import dev.pvcsync.protocol.Step.Await;
import dev.pvcsync.protocol.Step.Write;

/** Where a recreation stands, and the step that follows. {@link Protocol} tells which it is. */
public enum State {
  JUDGED(Write.CALL_ROLL),
  CALLED(Await.ROLL_CALL),
  ANSWERED(Write.RECORD),

  RECORDED(Write.HOLD),
  RECORDED_WITHOUT_BARRIER(Write.HOLD_WITHOUT_BARRIER),
  HOLDING(Write.MARK_HELD),
  HELD(Write.DELETE),
  HELD_WITHOUT_BARRIER(Write.DELETE_ORPHANING),

  DELETED(Await.BARRIER),
  BARRIER_IN_DOUBT(new Step.TakeCensus()),
  BARRIER_PASSED(Write.ORPHAN),
  BARRIER_LOST(Write.ORPHAN),
  ORPHANING(Await.COLLECTOR),
  ORPHANED(new Step.TakeCensus()),
  STRAGGLING(Write.ORPHAN),
  SETTLING(Await.QUIET),
  VERIFIED(Write.FLUSH),
  FLUSHING(Await.COLLECTOR),
  FLUSHED(Write.PATCH_CLAIMS),
  EDITED(Write.SAVE),
  RELEASABLE(Write.RELEASE),
  RELEASED(Await.DISAPPEARANCE),
  ABSENT(Write.CREATE),
  CHANGE_REFUSED(Write.CREATE_UNCHANGED),
  REPLACED(Write.MARK_CREATED),

  CREATED(Write.RESTORE),
  ADOPTING(Await.ADOPTION),
  OWNERS_IN_DOUBT(Await.OWNER_CHECK),
  OWNERS_CHECKED(Write.DROP_ANCHOR),
  COMPLETE(Write.FINISH),
  LACKING(Write.MARK_FAILED),

  CONTESTED(Await.OTHER_CONTROLLER),
  CALLED_OFF(Write.FENCE),
  FENCED(Write.MARK_ABANDONED),
  ABANDONED(Write.RELEASE),
  BACKED_OUT(Write.CLOSE),
  DELETED_IN_DOUBT(Write.MARK_HELD),
  GONE(Write.DISCARD),

  STRAY_HOLD(Write.RELEASE),
  RECORD_LOST(Write.RECORD_AGAIN),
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
