package dev.pvcsync.move;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcMove.ClaimStatus;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.move.protocol.State;
import dev.pvcsync.move.steps.MoveExecutor.Outcome;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Remedy;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Words where the move of a replica stands. */
final class MoveMessages {

  static final Obstacle NO_RIGHTS =
      Obstacle.blocked(
          "pvc-sync has not been given the rights to move volumes. Upgrade its chart with --set"
              + " moveVolumes=true.");

  /** After this long at one step, a wait for Kubernetes needs a person. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

  /** A container waits for these until someone mends the cause. */
  private static final Set<String> UNSTARTABLE =
      Set.of(
          "ImagePullBackOff",
          "InvalidImageName",
          "CreateContainerConfigError",
          "CreateContainerError");

  private MoveMessages() {}

  /** The word for it in {@code status.claims}. */
  static String step(Outcome outcome) {
    if (outcome.seen().record().isEmpty()
        || outcome.state() == State.BACKED_OUT
        || outcome.state() == State.GIVEN_UP) {
      return ClaimStatus.PENDING;
    }
    return switch (outcome.seen().record().get().phase()) {
      case COPYING -> ClaimStatus.COPYING;
      case STOPPING ->
          outcome.seen().pod().filter(pod -> pod.held() && pod.containersEnded()).isPresent()
              ? "FinishingCopy"
              : "Stopping";
      case SWAPPING, COMMITTED -> "Swapping";
      case SWAPPED -> outcome.state() == State.MOVED ? ClaimStatus.MOVED : "Starting";
      case REVERTING, ABANDONED -> "Reverting";
      case RENAMING, RENAMED -> "Renaming";
    };
  }

  /** {@code planned} is what the rules have against stopping a replica. */
  static Obstacle obstacle(Outcome outcome, Optional<Obstacle> planned, Duration atStep) {
    boolean late = atStep.compareTo(LONGEST_WAIT) > 0;
    String pod = outcome.objects().request().podName();
    Obstacle underWay =
        Obstacle.syncing("The move of pod %s is at the step %s.".formatted(pod, step(outcome)));
    return switch (outcome.state()) {
      case GATE_CLOSED ->
          planned.orElse(
              Obstacle.waiting(
                  "The move of pod %s waits for every replica to be ready, and for any rollout or recreation to end."
                      .formatted(pod)));
      case CLAIM_SHARED ->
          Obstacle.blocked(
              "Another pod mounts a claim of pod %s, and could write to it. Stop that pod; the move then goes on by itself."
                  .formatted(pod));
      case SWAP_REFUSED ->
          Obstacle.blocked(
                  "A dry run of swapping the claims of pod %s was refused, so it has not been stopped: %s"
                      .formatted(pod, outcome.refusal()))
              .with(Remedy.thenRetried("Remove the cause"));
      case CLAIM_TAKEN ->
          Obstacle.stuck(
              "The finalizer %s was taken off pod %s in mid-swap, and another claim has the name of one of its own. Both volumes are retained. See docs/move.md."
                  .formatted(Names.MOVE, pod));
      case VOLUME_LOST ->
          Obstacle.stuck(
              "A new volume of pod %s was deleted or given away in mid-swap, so the pod stays stopped. Its old volume is retained. See docs/move.md."
                  .formatted(pod));
      case STARTING ->
          !late
              ? underWay
              : Obstacle.stuck(
                  "Pod %s is not ready on its new volumes, so no other replica is touched. Look at its events and its log."
                      .formatted(pod));
      case COPYING ->
          outcome.objects().copyPod().flatMap(copy -> ofPendingCopy(copy, late)).orElse(underWay);
      case BINDING, TERMINATING, POD_STOPPING, SCALE_UNOBSERVED ->
          !late
              ? underWay
              : Obstacle.stuck(
                  underWay.message()
                      + " It has waited for Kubernetes for over ten minutes. Look at the events of"
                      + " the pod and its claims, and remove no finalizer.");
      default -> underWay;
    };
  }

  private static Optional<Obstacle> ofPendingCopy(JsonObject pod, boolean late) {
    if (!Json.string(pod, "status", "phase").equals("Pending")) {
      return Optional.empty();
    }
    String start = "Pod %s, which copies, has not started: ".formatted(Meta.of(pod).name());
    Stream<Obstacle> unstartable =
        Json.objects(pod, "status", "containerStatuses").stream()
            .map(status -> Json.object(status, "state", "waiting"))
            .filter(waiting -> UNSTARTABLE.contains(Json.string(waiting, "reason")))
            .map(
                waiting ->
                    Obstacle.blocked(
                        start
                            + Json.string(waiting, "message")
                            + ". It runs pvc-sync's own image, with the replica's pull secrets."));
    String why =
        Json.objects(pod, "status", "conditions").stream()
            .filter(condition -> Json.string(condition, "reason").equals("Unschedulable"))
            .map(condition -> Json.string(condition, "message"))
            .findFirst()
            .orElse("its events say what it waits for.");
    return unstartable
        .findFirst()
        .or(
            () ->
                Optional.of(late ? Obstacle.blocked(start + why) : Obstacle.syncing(start + why)));
  }

  /** Such a volume would go as soon as it changed hands. */
  static Optional<Obstacle> ofDeletedVolume(Outcome outcome) {
    return outcome.objects().claims().stream()
        .filter(
            claim ->
                claim.oldVolume().filter(RawObjects::isTerminating).isPresent()
                    && claim.claim().filter(it -> ClaimView.of(it).bound()).isPresent())
        .findFirst()
        .map(
            claim ->
                Obstacle.blocked(
                    "The volume of claim %s has been deleted, and lasts only while that claim has it. Keep the template's old name, or roll back to it."
                        .formatted(claim.name())));
  }

  static Obstacle failed(String cause) {
    return new Obstacle(
        Reasons.MOVE_FAILED,
        cause
            + " The replica keeps its old volumes. To try again, delete this PVCMove and create it"
            + " again.",
        true);
  }

  static Obstacle of(ApiFailure failure, Optional<Outcome> tried, String statefulSet) {
    if (failure.code() == 429 && tried.filter(it -> it.state() == State.POD_HELD).isPresent()) {
      return Obstacle.waiting(
              "Waiting for a disruption budget to allow the eviction of pod %s."
                  .formatted(tried.get().objects().request().podName()))
          .retried();
    }
    String action = "move the claims of StatefulSet " + statefulSet;
    return failure.isRefusal()
        ? Obstacle.refused(action, failure)
        : Obstacle.failed("Could not %s: %s.".formatted(action, failure.getMessage()))
            .with(Remedy.thenRetried(""));
  }
}
