package dev.pvcsync.recreate.protocol;

/**
 * What one process has found out for itself about one StatefulSet. A crash takes it back to {@link
 * #NOTHING}, which only makes it do more.
 */
public enum Knowledge {
  NOTHING(Stage.BEFORE_DELETE),
  /** One of its writes before the delete went wrong. */
  CALLED_OFF(Stage.BEFORE_DELETE),
  /** The gate and the preflight have passed. */
  PREFLIGHT_PASSED(Stage.BEFORE_DELETE),
  STATUS_RESET(Stage.BEFORE_DELETE),
  /** It wrote the record, and has seen nothing since but the answers to its own writes. */
  RECORDED(Stage.BEFORE_DELETE),
  /** The same, and it closed the disruption budgets that orphans would open. */
  BUDGETS_CLOSED(Stage.BEFORE_DELETE),
  /** The same, and it placed the hold. */
  HOLDING(Stage.BEFORE_DELETE),
  /** The first delete was its own, so it knows that the hold notes that delete's generation. */
  DELETED(Stage.DELETED),
  /** The same, and the barrier did not come at once. */
  WAITED(Stage.DELETED),
  /** It asked for the orphaning, and does not know whose the first delete was. */
  ORPHANED_IN_DOUBT(Stage.ORPHANED),
  ORPHANED(Stage.ORPHANED),
  VERIFIED(Stage.VERIFIED),
  PATCHED(Stage.VERIFIED),
  RELABELLED(Stage.VERIFIED),
  CHANGE_REFUSED(Stage.VERIFIED),
  RESTORED(Stage.VERIFIED),
  NAMESPACE_GONE(Stage.VERIFIED);

  /**
   * How far it has got. Once verified, nothing names the old StatefulSet as its owner, and nothing
   * will.
   */
  enum Stage {
    BEFORE_DELETE,
    DELETED,
    ORPHANED,
    VERIFIED
  }

  final Stage stage;

  Knowledge(Stage stage) {
    this.stage = stage;
  }

  boolean deletedItself() {
    return stage == Stage.DELETED || this == ORPHANED;
  }

  /** Whether a failure that leads to this shows what to do instead. */
  public boolean opensAnotherWay() {
    return this == CHANGE_REFUSED || this == NAMESPACE_GONE;
  }
}
