package dev.pvcsync.model;

import dev.pvcsync.api.Reasons;
import dev.pvcsync.kube.ApiFailure;
import java.time.Duration;

/**
 * Why something is not in sync, with the remedy if it needs one.
 *
 * @param reason one of {@link Reasons}
 * @param stalled whether a person has to act
 */
public record Obstacle(String reason, String message, boolean stalled) {
  /** After this long, whatever is in the way of a recreation counts as stalled. */
  public static final Duration OVERDUE = Duration.ofSeconds(30);

  public static Obstacle disabled(String message) {
    return new Obstacle(Reasons.DISABLED, message, false);
  }

  public static Obstacle syncing(String message) {
    return new Obstacle(Reasons.SYNCING, message, false);
  }

  public static Obstacle waiting(String message) {
    return new Obstacle(Reasons.WAITING_FOR_READINESS, message, false);
  }

  public static Obstacle queued(String message) {
    return new Obstacle(Reasons.WAITING_FOR_SLOT, message, false);
  }

  public static Obstacle noStatefulSets(String message) {
    return new Obstacle(Reasons.NO_STATEFUL_SETS, message, true);
  }

  public static Obstacle conflict(String message) {
    return new Obstacle(Reasons.CONFLICT, message, true);
  }

  public static Obstacle invalid(String message) {
    return new Obstacle(Reasons.INVALID_SPEC, message, true);
  }

  public static Obstacle blocked(String message) {
    return new Obstacle(Reasons.BLOCKED, message, true);
  }

  public static Obstacle failed(String message) {
    return new Obstacle(Reasons.SYNC_FAILED, message, false);
  }

  public static Obstacle failedOn(String statefulSet, ApiFailure failure) {
    return failed(
        "Could not sync StatefulSet %s: %s. It is tried again by itself."
            .formatted(statefulSet, failure.getMessage()));
  }

  /** A recreation that has begun and cannot go on. */
  public static Obstacle stuck(String message) {
    return new Obstacle(Reasons.SYNC_FAILED, message, true);
  }

  public boolean is(String other) {
    return reason.equals(other);
  }

  /** Whether it waits for something that is worth an event, and may take long. */
  public boolean isWait() {
    return is(Reasons.WAITING_FOR_READINESS) || is(Reasons.WAITING_FOR_SLOT);
  }

  public boolean isWarning() {
    return stalled || is(Reasons.SYNC_FAILED);
  }
}
