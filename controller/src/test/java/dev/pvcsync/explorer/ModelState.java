package dev.pvcsync.explorer;

import org.jspecify.annotations.Nullable;

/** One state of a model. States that are equal are explored once. */
public interface ModelState<W extends ModelState<W>> {
  /** An equal state that a move may change. */
  W copy();

  /** Drops what can no longer make a difference, so that states which differ only in it merge. */
  void simplify();

  /** The promise that the move to this state has broken, if it has broken one. */
  @Nullable String broken();

  /** Whether a run may end here. */
  boolean isGoodEnd();

  /** Introduces a trace that starts in this state. */
  String heading();
}
