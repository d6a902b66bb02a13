package dev.pvcsync.move.copy;

import dev.pvcsync.move.copy.CopyFailure.Reason;
import dev.pvcsync.move.copy.linux.CallFailure;
import dev.pvcsync.move.copy.linux.Location;
import dev.pvcsync.move.copy.linux.Stat;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Decides how many rounds each pass takes. */
final class Passes {
  /** The first round copies, the second verifies, and the third catches up with the replica. */
  private static final int FIRST_PASS_ROUNDS = 3;

  /** A last pass needs two rounds, and one more if it ran out of room before it removed files. */
  private static final int LAST_PASS_ROUNDS = 5;

  private final Function<Predicate<Stat>, Round> rounds;
  private boolean wasFull;

  /** The function makes a round from a test for the files that cannot change unnoticed. */
  Passes(Function<Predicate<Stat>, Round> rounds) {
    this.rounds = rounds;
  }

  /** What the replica keeps changing is left to the last pass. */
  void first(Supplier<Predicate<Stat>> vouching) {
    for (int count = 0; count < FIRST_PASS_ROUNDS || wasFull; count++) {
      if (round(vouching.get()).difference() == null) {
        return;
      }
    }
  }

  /** Nothing may write to the old volume now, so whatever is verified from here on stays so. */
  void last() {
    long digest = round(file -> true).digest();
    for (int count = 2; ; count++) {
      Round round = round(file -> true);
      Location difference = round.difference();
      if (round.digest() != digest) {
        throw new CopyFailure(
            Reason.SOURCE_CHANGED,
            difference,
            "The old volume has changed since the replica stopped"
                + (difference == null ? "" : ", at " + difference),
            "Stop whatever else writes to it, and try again.");
      }
      if (difference == null) {
        return;
      }
      if (count == LAST_PASS_ROUNDS) {
        throw new CopyFailure(
            Reason.VERIFICATION_FAILED,
            difference,
            "The volumes still differ at " + difference,
            CopyFailure.CHECK_STORAGE);
      }
    }
  }

  private Round round(Predicate<Stat> vouches) {
    Round round = rounds.apply(vouches);
    round.run();
    CallFailure noSpace = round.noSpace();
    if (wasFull && noSpace != null) {
      throw noSpace;
    }
    wasFull = noSpace != null;
    return round;
  }
}
