package dev.pvcsync.move.steps;

import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.move.protocol.Decision;
import dev.pvcsync.move.protocol.Observation;
import dev.pvcsync.move.protocol.Observation.Copy;
import dev.pvcsync.move.protocol.Observation.DryRun;
import dev.pvcsync.move.protocol.Protocol;
import dev.pvcsync.move.protocol.Side;
import dev.pvcsync.move.protocol.State;
import dev.pvcsync.move.protocol.Step;
import dev.pvcsync.move.protocol.Step.Write;
import dev.pvcsync.objects.RawObjects;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Takes the steps that {@link Protocol} chooses for one replica. */
public final class MoveExecutor {
  /**
   * Where the move stood before the step.
   *
   * @param refusal why the swap is refused, or ""
   */
  public record Outcome(State state, String refusal, ReplicaObjects objects, Observation seen) {}

  private final ApiServer api;
  private final CopyPods copyPods;
  private final String image;
  private final Wakeups wakeups;

  /** The image is only named, by a placeholder that never runs. */
  public MoveExecutor(ApiServer api, CopyPods copyPods, String image) {
    this.api = api;
    this.copyPods = copyPods;
    this.image = image;
    this.wakeups = new Wakeups(api);
  }

  /**
   * Reads the replica afresh, and makes one write at most. After an {@link ApiFailure}, a conflict
   * included, the caller only has to call this again.
   *
   * @param overdue the replica has been kept down for longer than a move may
   * @param before hears of the step before it is taken, and may throw to prevent it
   */
  public Outcome step(MoveRequest request, boolean overdue, Consumer<Outcome> before) {
    ReplicaObjects objects = ReplicaObjects.read(api, request);
    Copy copy = PodStates.copy(objects, copyPods);
    Observation seen = Observations.of(objects, copy, overdue, DryRun.UNTRIED);
    String refusal = "";
    if (Protocol.decide(seen).state().step() instanceof Step.TryTheSwap) {
      refusal = trySwap(objects, seen);
      seen =
          Observations.of(
              objects, copy, overdue, refusal.isEmpty() ? DryRun.PASSED : DryRun.REFUSED);
    }
    Decision decision = Protocol.decide(seen);
    Outcome outcome = new Outcome(decision.state(), refusal, objects, seen);
    before.accept(outcome);
    if (decision.state().step() instanceof Write write) {
      new MoveWrites(api, objects, seen, copyPods, image).send(write, decision);
    } else if (decision.state() == State.BINDING) {
      objects.claims().forEach(wakeups::binder);
    } else if (decision.state() == State.COPYING && copy == Copy.FINISHING) {
      objects.copyPod().filter(copyPods::isWaiting).ifPresent(wakeups::kubelet);
    }
    return outcome;
  }

  /** Why the swap would not go through, or "". */
  private String trySwap(ReplicaObjects objects, Observation seen) {
    MoveWrites dryRun = new MoveWrites(api.dryRun(), objects, seen, copyPods, image);
    for (ClaimObjects claim : objects.claims()) {
      List<String> finalizers = new ArrayList<>(RawObjects.finalizers(claim.claim().orElseThrow()));
      finalizers.remove(Observations.IN_USE_PROTECTION);
      if (!finalizers.isEmpty()) {
        return "Claim %s has the finalizer %s, which would keep it from being replaced."
            .formatted(claim.name(), finalizers.get(0));
      }
      if (Stream.of(claim.oldVolume(), claim.newVolume())
          .anyMatch(it -> it.map(RawObjects::isTerminating).orElse(true))) {
        return "A volume of claim %s has been deleted.".formatted(claim.name());
      }
      try {
        trySwap(dryRun, claim);
      } catch (ApiFailure e) {
        if (!e.isRefusal()) {
          throw e;
        }
        return e.getMessage();
      }
    }
    return "";
  }

  private static void trySwap(MoveWrites dryRun, ClaimObjects claim) {
    for (Write write :
        List.of(
            Write.HOLD_CLAIM,
            Write.DELETE_CLAIM,
            Write.STRIP_CLAIM,
            Write.RESERVE_FOR_KEPT_CLAIM,
            Write.CREATE_KEPT_CLAIM)) {
      dryRun.send(write, claim, Side.OLD);
    }
    for (Side side : Side.values()) {
      dryRun.send(Write.RETAIN, claim, side);
      dryRun.send(Write.RESERVE_FOR_REPLICA, claim, side);
      try {
        dryRun.send(Write.CREATE_CLAIM, claim, side);
      } catch (ApiFailure e) {
        // The name is still taken, which the API server finds only after admission has passed.
        if (!e.isConflict()) {
          throw e;
        }
      }
    }
  }
}
