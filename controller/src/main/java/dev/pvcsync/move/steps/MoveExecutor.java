package dev.pvcsync.move.steps;

import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.move.protocol.Decision;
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
import java.util.stream.Stream;

/** Takes the steps that {@link Protocol} chooses for one replica. */
public final class MoveExecutor {
  /**
   * Where the move stood before the step.
   *
   * @param refusal why the swap is refused, or ""
   */
  public record Outcome(State state, String refusal) {}

  private final ApiServer api;
  private final CopyPods copyPods;
  private final String image;

  /** The image is only named, by a placeholder that never runs. */
  public MoveExecutor(ApiServer api, CopyPods copyPods, String image) {
    this.api = api;
    this.copyPods = copyPods;
    this.image = image;
  }

  /**
   * Reads the replica afresh, and makes one write at most. After an {@link ApiFailure}, a conflict
   * included, the caller only has to call this again.
   *
   * @param overdue the replica has been kept down for longer than a move may
   */
  public Outcome step(MoveRequest request, boolean overdue) {
    ReplicaObjects objects = ReplicaObjects.read(api, request);
    Copy copy = PodStates.copy(objects, copyPods);
    Decision decision = Protocol.decide(Observations.of(objects, copy, overdue, DryRun.UNTRIED));
    String refusal = "";
    if (decision.state().step() instanceof Step.TryTheSwap) {
      refusal = trySwap(objects);
      DryRun dryRun = refusal.isEmpty() ? DryRun.PASSED : DryRun.REFUSED;
      decision = Protocol.decide(Observations.of(objects, copy, overdue, dryRun));
    }
    if (decision.state().step() instanceof Write write) {
      MoveWrites writes = new MoveWrites(api, objects, copyPods, image);
      decision
          .subject()
          .ifPresentOrElse(
              it -> writes.send(write, objects.claims().get(it.claim()), it.side()),
              () -> writes.send(write));
    }
    return new Outcome(decision.state(), refusal);
  }

  /** Why the swap would not go through, or "". */
  private String trySwap(ReplicaObjects objects) {
    MoveWrites dryRun = new MoveWrites(api.dryRun(), objects, copyPods, image);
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
