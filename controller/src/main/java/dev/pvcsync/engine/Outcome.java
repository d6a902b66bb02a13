package dev.pvcsync.engine;

import dev.pvcsync.model.Obstacle;
import dev.pvcsync.work.WorkLoop.Next;
import java.util.Optional;

/** How an attempt on one StatefulSet ended, and when to look at it again if nothing changes. */
public sealed interface Outcome {
  Next next();

  /** What to report, beyond what planning shows. */
  default Optional<Obstacle> obstacle() {
    return Optional.empty();
  }

  /** Nothing is left that a watch would not show. */
  record Done() implements Outcome {
    @Override
    public Next next() {
      return Next.NEVER;
    }
  }

  /** The caches were behind, or something was written whose effect they may never show. */
  record LookAgain() implements Outcome {
    @Override
    public Next next() {
      return Next.BACK_OFF;
    }
  }

  /** Something is in the way, and {@code next} says how its going will be noticed. */
  record Stopped(Obstacle why, Next next) implements Outcome {
    /** A watch will show it. */
    static Stopped untilWoken(Obstacle why) {
      return new Stopped(why, Next.NEVER);
    }

    /** Only trying again will show it. */
    public static Stopped untilRetry(Obstacle why) {
      return new Stopped(why, Next.BACK_OFF);
    }

    /** Every second counts. */
    static Stopped polling(Obstacle why) {
      return new Stopped(why, Next.POLL);
    }

    @Override
    public Optional<Obstacle> obstacle() {
      return Optional.of(why);
    }
  }
}
