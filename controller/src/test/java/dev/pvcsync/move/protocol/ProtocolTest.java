package dev.pvcsync.move.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.move.protocol.Decision.Subject;
import dev.pvcsync.move.protocol.Observation.Copy;
import dev.pvcsync.move.protocol.Observation.DryRun;
import dev.pvcsync.move.protocol.Observation.Intent;
import dev.pvcsync.move.protocol.Observation.MoveRecord;
import dev.pvcsync.move.protocol.Observation.Pod;
import dev.pvcsync.move.protocol.Observation.StatefulSet;
import dev.pvcsync.move.protocol.Storage.Claim;
import dev.pvcsync.move.protocol.Storage.ClaimRef;
import dev.pvcsync.move.protocol.Storage.Origin;
import dev.pvcsync.move.protocol.Storage.Uid;
import dev.pvcsync.move.protocol.Storage.Volume;
import dev.pvcsync.move.protocol.Storage.VolumePhase;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the model leaves out, and what does not depend on the order of events. */
class ProtocolTest {
  private static final Pod RUNNING = new Pod(false, true, false, false, true, false);
  private static final Pod STOPPED = new Pod(false, true, true, true, false, true);
  private static final Claim DELETED =
      new Claim(Origin.ORIGINAL, Optional.of(Side.OLD), false, true, true, true, true, false);

  private Intent intent = Intent.MOVE;
  private @Nullable Pod pod = RUNNING;
  private Copy copy = Copy.WAITING;
  private @Nullable Claim claim = bound(Origin.ORIGINAL, Side.OLD);
  private @Nullable Claim temporary = bound(Origin.OURS, Side.NEW);
  private @Nullable Volume oldVolume = bound(ClaimRef.REPLICA, false);
  private @Nullable Volume newVolume = bound(ClaimRef.TEMPORARY, false);
  private boolean otherUsers;
  private boolean overdue;
  private boolean restored;
  private DryRun dryRun = DryRun.PASSED;

  @Test
  void aReplicaIsStoppedOnlyOnceTheDryRunsHavePassed() {
    assertThat(state(Phase.COPYING)).isEqualTo(State.STOPPABLE);
    dryRun = DryRun.UNTRIED;
    assertThat(state(Phase.COPYING).step()).isEqualTo(new Step.TryTheSwap());
    dryRun = DryRun.REFUSED;
    assertThat(state(Phase.COPYING)).isEqualTo(State.SWAP_REFUSED);
  }

  @Test
  void aNewVolumeThatWasReadBeforeItWasBoundIsWaitedFor() {
    newVolume = null;
    assertThat(state(Phase.COPYING)).isEqualTo(State.COPYING);
  }

  @Test
  void aFailedFirstPassRestartsNothingAndLeavesNothing() {
    copy = Copy.FAILED;
    assertThat(state(Phase.COPYING)).isEqualTo(State.CALLED_OFF);
    assertThat(state(Phase.ABANDONED)).isEqualTo(State.COPY_LEFT);
    copy = Copy.ABSENT;
    assertThat(state(Phase.ABANDONED)).isEqualTo(State.TEMPORARY_CLAIM_LEFT);
    temporary = null;
    assertThat(state(Phase.ABANDONED)).isEqualTo(State.BACKED_OUT);
  }

  @Test
  void aNewVolumeThatHasOtherDataIsRetainedBeforeItsClaimGoes() {
    newVolume = new Volume(VolumePhase.BOUND, ClaimRef.TEMPORARY, Uid.LIVE, false, false, true);
    assertThat(state(Phase.COPYING)).isEqualTo(State.CALLED_OFF);
    assertThat(decide(Phase.ABANDONED))
        .isEqualTo(new Decision(State.VOLUME_OCCUPIED, Optional.of(new Subject(0, Side.NEW))));

    newVolume = new Volume(VolumePhase.BOUND, ClaimRef.TEMPORARY, Uid.LIVE, true, false, true);
    copy = Copy.ABSENT;
    assertThat(state(Phase.ABANDONED)).isEqualTo(State.TEMPORARY_CLAIM_LEFT);
  }

  @Test
  void anotherPodOnTheClaimPutsOffTheStopAndVoidsTheCopy() {
    otherUsers = true;
    assertThat(state(Phase.COPYING)).isEqualTo(State.CLAIM_SHARED);
    assertThat(state(Phase.STOPPING)).isEqualTo(State.STOP_POSTPONED);
    pod = STOPPED;
    assertThat(state(Phase.STOPPING)).isEqualTo(State.CALLED_OFF);
    assertThat(state(Phase.SWAPPING)).isEqualTo(State.COPY_VOID);
  }

  @ParameterizedTest
  @EnumSource(names = {"COMMITTED", "REVERTING"})
  void aClaimKeepsItsProtectionWhileAnotherPodUsesIt(Phase phase) {
    atTheSwap();
    oldVolume = reserved();
    newVolume = reserved();
    assertThat(state(phase)).isEqualTo(State.CLAIM_UNUSED);
    otherUsers = true;
    assertThat(state(phase)).isEqualTo(State.CLAIM_SHARED);
  }

  @Test
  void aVerdictIsVoidUnderTheLockOfAnotherPod() {
    copy = Copy.VERIFIED;
    pod = STOPPED;
    assertThat(state(Phase.STOPPING)).isEqualTo(State.VERIFIED);
    pod = new Pod(false, false, true, true, false, true);
    assertThat(state(Phase.STOPPING)).isEqualTo(State.CALLED_OFF);
    assertThat(state(Phase.SWAPPING)).isEqualTo(State.COPY_VOID);
  }

  @Test
  void theDeadlineEndsALastPassAndASwapThatHasNotDeletedItsClaims() {
    pod = STOPPED;
    copy = Copy.FINISHING;
    assertThat(state(Phase.STOPPING)).isEqualTo(State.COPYING);
    overdue = true;
    assertThat(state(Phase.STOPPING)).isEqualTo(State.CALLED_OFF);
    assertThat(state(Phase.SWAPPING)).isEqualTo(State.COPY_VOID);
    atTheSwap();
    assertThat(state(Phase.SWAPPING)).isEqualTo(State.CLAIMS_DELETED);
  }

  @Test
  void aSwapGoesForwardWhenItsPvcMoveIsDeleted() {
    atTheSwap();
    intent = Intent.NONE;
    assertThat(state(Phase.SWAPPING)).isEqualTo(State.CLAIMS_DELETED);
    assertThat(state(Phase.COMMITTED)).isEqualTo(State.VOLUME_UNRESERVED);
  }

  @Test
  void aClaimThatIsLostKeepsTheReplicaStopped() {
    atTheSwap();
    newVolume = bound(ClaimRef.REPLICA, true);
    claim = bound(Origin.OURS, Side.NEW);
    assertThat(state(Phase.COMMITTED)).isEqualTo(State.SWAPPED);
    claim = new Claim(Origin.OURS, Optional.of(Side.NEW), false, false, false, false, true, false);
    assertThat(state(Phase.COMMITTED)).isEqualTo(State.BINDING);
  }

  @Test
  void aNewVolumeThatIsGivenAwayIsNotTakenBackAndKeepsTheReplicaStopped() {
    atTheSwap();
    intent = Intent.NONE;
    newVolume = bound(ClaimRef.OTHER, true);
    assertThat(state(Phase.SWAPPING)).isEqualTo(State.COPY_VOID);
    assertThat(state(Phase.COMMITTED)).isEqualTo(State.VOLUME_LOST);
  }

  @Test
  void aPolicyThatSomeoneSetsBackDuringTheSwapIsRetainedAgain() {
    atTheSwap();
    oldVolume = bound(ClaimRef.REPLICA, false);
    assertThat(state(Phase.COMMITTED)).isEqualTo(State.VOLUME_UNRETAINED);
    assertThat(state(Phase.REVERTING)).isEqualTo(State.VOLUME_UNRETAINED);
  }

  @Test
  void aVolumeThatWasRetainedBeforeTheMoveStaysSo() {
    pod = RUNNING;
    claim = bound(Origin.OURS, Side.NEW);
    oldVolume = null;
    newVolume = bound(ClaimRef.REPLICA, true);
    assertThat(state(Phase.SWAPPED)).isEqualTo(State.VOLUME_BOUND);
    newVolume = new Volume(VolumePhase.BOUND, ClaimRef.REPLICA, Uid.LIVE, true, false, false);
    assertThat(state(Phase.SWAPPED)).isEqualTo(State.MOVED);
  }

  @Test
  void theRecordStaysUntilTheReplicaIsReadyOrThePvcMoveIsDeleted() {
    pod = new Pod(false, false, false, false, false, false);
    oldVolume = null;
    assertThat(state(Phase.SWAPPED)).isEqualTo(State.STARTING);
    intent = Intent.NONE;
    assertThat(state(Phase.SWAPPED)).isEqualTo(State.MOVED);
  }

  @ParameterizedTest
  @EnumSource
  void aRecordFromABackupResumesNothing(Phase phase) {
    restored = true;
    assertThat(state(phase)).isEqualTo(State.GIVEN_UP);
    pod = new Pod(false, false, true, false, true, false);
    assertThat(state(phase)).isEqualTo(State.RELEASABLE);
  }

  private void atTheSwap() {
    pod = STOPPED;
    copy = Copy.ABSENT;
    claim = DELETED;
    temporary = null;
    oldVolume = bound(ClaimRef.REPLICA, true);
    newVolume = bound(ClaimRef.TEMPORARY, true);
  }

  private static Claim bound(Origin origin, Side side) {
    return new Claim(origin, Optional.of(side), false, true, false, false, true, false);
  }

  private static Volume bound(ClaimRef claimRef, boolean retainedByUs) {
    return new Volume(VolumePhase.BOUND, claimRef, Uid.LIVE, retainedByUs, retainedByUs, false);
  }

  private static Volume reserved() {
    return new Volume(VolumePhase.AVAILABLE, ClaimRef.REPLICA, Uid.NONE, true, true, false);
  }

  private State state(Phase phase) {
    return decide(phase).state();
  }

  private Decision decide(Phase phase) {
    Storage storage =
        new Storage(
            Optional.ofNullable(claim),
            Optional.ofNullable(temporary),
            Optional.empty(),
            Optional.ofNullable(oldVolume),
            Optional.ofNullable(newVolume),
            false);
    return Protocol.decide(
        new Observation(
            Optional.of(new MoveRecord(phase, true, restored)),
            intent,
            false,
            new StatefulSet(true, true, true, false),
            List.of(storage),
            Optional.ofNullable(pod),
            copy,
            otherUsers,
            overdue,
            dryRun));
  }
}
