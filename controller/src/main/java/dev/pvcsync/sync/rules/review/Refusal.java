package dev.pvcsync.sync.rules.review;

import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Remedy;
import java.util.Optional;
import java.util.function.Supplier;

/** Thrown by a check that finds a reason not to go ahead. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient Obstacle why;

  /** For a cause whose end a watch shows, or an obstacle that says itself when to look again. */
  public Refusal(Obstacle why) {
    super(why.message(), null, false, false);
    this.why = why;
  }

  public Refusal(String cause, Remedy remedy) {
    this(Obstacle.blocked(cause).with(remedy).retried());
  }

  /** For a change that the cluster would refuse or make unsafe. */
  public Refusal(String message) {
    this(Obstacle.blocked(message).retried());
  }

  /** Throws if a check has found a fault. */
  public static void throwIf(Optional<String> fault) {
    if (fault.isPresent()) {
      throw new Refusal(fault.get());
    }
  }

  /** Makes a request that the change cannot do without, and throws if the cluster refuses it. */
  public static void attempt(OptionalRights rights, String action, Runnable request) {
    read(
        rights,
        action,
        () -> {
          request.run();
          return true;
        });
  }

  /** The same, with the request's result. There is none if a missing right is excused. */
  public static <T> Optional<T> read(OptionalRights rights, String action, Supplier<T> request) {
    try {
      return Optional.of(request.get());
    } catch (ApiFailure e) {
      if (!e.isRefusal()) {
        throw e;
      }
      if (!rights.excuses(action, e)) {
        throw new Refusal(Obstacle.refused(action, e));
      }
      return Optional.empty();
    }
  }

  public Obstacle why() {
    return why;
  }
}
