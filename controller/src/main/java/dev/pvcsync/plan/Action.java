package dev.pvcsync.plan;

import dev.pvcsync.model.Change;
import dev.pvcsync.model.Obstacle;

/** What a plan comes to. */
public sealed interface Action {
  /** The StatefulSet and its claims may not be touched now. */
  record Leave(Obstacle why) implements Action {}

  /** Templates and claims need nothing that can be done now. */
  record Rest() implements Action {}

  /** The templates are right, and some claims are not. */
  record PatchClaims() implements Action {}

  /** The templates need a change, which takes the claims along. */
  record Recreate(Change change) implements Action {}
}
