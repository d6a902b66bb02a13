package dev.pvcsync.move.protocol;

import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The two names of one volume of a replica. Which of them is the old one makes no difference. */
public record ClaimPair(NamedClaim one, NamedClaim other) {

  Stream<NamedClaim> both() {
    return Stream.of(one, other);
  }

  /** The same with that claim first which meets a condition, if one does. */
  Optional<ClaimPair> ledBy(Predicate<NamedClaim> condition) {
    return Stream.of(this, swapped()).filter(pair -> condition.test(pair.one)).findFirst();
  }

  ClaimPair swapped() {
    return new ClaimPair(other, one);
  }
}
