package dev.pvcsync.work;

import com.google.common.base.CharMatcher;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.kube.ApiFailure;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;

/**
 * Why something is not in sync, with the remedy if it needs one.
 *
 * @param reason one of {@link Reasons}
 * @param cause whole sentences, which may end in a remedy that is the same for every reader
 * @param stalled whether a person has to act
 * @param requeue when to look again if no watch shows a change
 * @param isReported false only for {@link #LOOK_AGAIN}
 */
public record Obstacle(
    String reason,
    String cause,
    Remedy remedy,
    boolean stalled,
    Requeue requeue,
    boolean isReported) {
  /**
   * The caches were behind, or something was written whose effect they may never show. It is not
   * reported.
   */
  public static final Obstacle LOOK_AGAIN =
      new Obstacle(Reasons.SYNCING, "", Remedy.NONE, false, Requeue.BACK_OFF, false);

  /** After this long, whatever is in the way of a recreation counts as stalled. */
  public static final Duration OVERDUE = Duration.ofSeconds(30);

  private static final List<String> BY_URGENCY =
      List.of(
          Reasons.EXCLUDED,
          Reasons.INVALID_SPEC,
          Reasons.CONFLICT,
          Reasons.BLOCKED,
          Reasons.SYNC_FAILED,
          Reasons.WAITING_FOR_READINESS,
          Reasons.WAITING_FOR_SLOT,
          Reasons.SYNCING,
          Reasons.DISABLED);

  public static final Comparator<Obstacle> MOST_URGENT_FIRST =
      Comparator.comparingInt(obstacle -> BY_URGENCY.indexOf(obstacle.reason));

  public Obstacle(String reason, String message, boolean stalled) {
    this(reason, message, Remedy.NONE, stalled, Requeue.NEVER, true);
  }

  public static Obstacle disabled(String message) {
    return new Obstacle(Reasons.DISABLED, message, false);
  }

  public static Obstacle syncing(String message) {
    return new Obstacle(Reasons.SYNCING, message, false);
  }

  public static Obstacle waiting(String message) {
    return new Obstacle(Reasons.WAITING_FOR_READINESS, message, false);
  }

  public static Obstacle notReady(String statefulSet, String why) {
    return waiting("Waiting for StatefulSet %s to be ready: %s.".formatted(statefulSet, why));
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

  public static Obstacle refused(String action, ApiFailure failure) {
    return blocked(
            "Cannot %s: %s."
                .formatted(action, CharMatcher.is('.').trimTrailingFrom(failure.getMessage())))
        .with(Remedy.thenRetried("Grant the permission, raise the quota or change the policy"))
        .retried();
  }

  public static Obstacle holdAltered(String statefulSet) {
    return blocked(
            "Admission would change the spec of StatefulSet %s, or drop the finalizer %s, when that is added."
                .formatted(statefulSet, Names.HOLD))
        .with(Remedy.orClaimsOnly("Bring the StatefulSet in line with the policy or exempt it"))
        .retried();
  }

  public static Obstacle failed(String message) {
    return new Obstacle(Reasons.SYNC_FAILED, message, false).retried();
  }

  public static Obstacle failedOn(String statefulSet, ApiFailure failure) {
    return failedToSync("StatefulSet " + statefulSet, failure);
  }

  public static Obstacle failedToSync(String what, ApiFailure failure) {
    return failed("Could not sync %s: %s.".formatted(what, failure.getMessage()))
        .with(Remedy.thenRetried(""));
  }

  /** A recreation that has begun and cannot go on. */
  public static Obstacle stuck(String message) {
    return new Obstacle(Reasons.SYNC_FAILED, message, true);
  }

  /** The same, where only trying again will show that it has gone. */
  public Obstacle retried() {
    return new Obstacle(reason, cause, remedy, stalled, Requeue.BACK_OFF, isReported);
  }

  /** The same, where every second counts. */
  public Obstacle polled() {
    return new Obstacle(reason, cause, remedy, stalled, Requeue.POLL, isReported);
  }

  public Obstacle with(Remedy other) {
    return new Obstacle(reason, cause, other, stalled, requeue, isReported);
  }

  /** For a status or an event. */
  public String message() {
    return remedy.equals(Remedy.NONE) ? cause : cause + " " + remedy.inReport();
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
