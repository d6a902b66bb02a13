package dev.pvcsync.move.protocol;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Where a move stands, and which claim and volume its next step concerns.
 *
 * @param subject empty where the step concerns a pod or the record
 */
public record Decision(State state, Optional<Subject> subject) {
  /**
   * One claim of the replica, and one of its volumes.
   *
   * @param claim an index into {@link Observation#claims}
   */
  public record Subject(int claim, Side side) {}

  static Decision of(State state) {
    return new Decision(state, Optional.empty());
  }

  /** The state that the rule gives for the first claim for which it gives one. */
  static Optional<Decision> first(
      List<Storage> claims, Side side, Function<Storage, Optional<State>> rule) {
    for (int index = 0; index < claims.size(); index++) {
      Optional<State> state = rule.apply(claims.get(index));
      if (state.isPresent()) {
        return Optional.of(new Decision(state.get(), Optional.of(new Subject(index, side))));
      }
    }
    return Optional.empty();
  }

  /** The given state, for the first claim that meets the condition. */
  static Optional<Decision> first(
      List<Storage> claims, Side side, Predicate<Storage> condition, State state) {
    return first(claims, side, it -> condition.test(it) ? Optional.of(state) : Optional.empty());
  }
}
