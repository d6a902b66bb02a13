package dev.pvcsync.engine;

import dev.pvcsync.model.Obstacle;

/** Thrown by a check that finds a reason not to go ahead. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient Obstacle why;

  Refusal(Obstacle why) {
    super(why.message(), null, false, false);
    this.why = why;
  }

  /** For a change that the cluster would refuse or make unsafe. */
  Refusal(String message) {
    this(Obstacle.blocked(message));
  }

  Obstacle why() {
    return why;
  }
}
