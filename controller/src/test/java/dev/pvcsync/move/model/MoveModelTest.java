package dev.pvcsync.move.model;

import static dev.pvcsync.move.model.Explorations.failureOf;
import static dev.pvcsync.move.model.Explorations.ignoring;
import static dev.pvcsync.move.model.Explorations.lying;
import static dev.pvcsync.move.model.Explorations.pretending;
import static dev.pvcsync.move.model.Explorations.pretendingOnceCommitted;
import static dev.pvcsync.move.model.Explorations.replacing;
import static dev.pvcsync.move.model.Explorations.statesReached;
import static dev.pvcsync.move.model.Fact.AVAILABLE;
import static dev.pvcsync.move.model.Fact.BOUND;
import static dev.pvcsync.move.model.Fact.ENDED;
import static dev.pvcsync.move.model.Fact.EXISTS;
import static dev.pvcsync.move.model.Fact.FOR_KEPT;
import static dev.pvcsync.move.model.Fact.FOR_THIS_POD;
import static dev.pvcsync.move.model.Fact.HAS_UID;
import static dev.pvcsync.move.model.Fact.HELD;
import static dev.pvcsync.move.model.Fact.LAST_PASS;
import static dev.pvcsync.move.model.Fact.NAMESPACE_TERMINATING;
import static dev.pvcsync.move.model.Fact.NEIGHBOUR_DOWN;
import static dev.pvcsync.move.model.Fact.PHASE_FAILED;
import static dev.pvcsync.move.model.Fact.PLACEHOLDER;
import static dev.pvcsync.move.model.Fact.RECORDED;
import static dev.pvcsync.move.model.Fact.RECREATION_RECORDED;
import static dev.pvcsync.move.model.Fact.RETAIN;
import static dev.pvcsync.move.model.Fact.SIGNALLED;
import static dev.pvcsync.move.model.Fact.SUSPENDED;
import static dev.pvcsync.move.model.Fact.TERMINATING;
import static dev.pvcsync.move.model.Fact.UNOBSERVED;
import static dev.pvcsync.move.model.Name.CONTEXT;
import static dev.pvcsync.move.model.Name.COPY_POD;
import static dev.pvcsync.move.model.Name.POD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.move.model.PvcSync.Mutation;
import dev.pvcsync.move.model.Setup.Trait;
import dev.pvcsync.move.protocol.Protocol;
import dev.pvcsync.move.protocol.Side;
import dev.pvcsync.move.protocol.State;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Explores the {@link Protocol} of a move against a model of Kubernetes, in every order of events.
 * In every state it checks the {@link Promises}: the replica runs only on volumes that have all
 * that it wrote, neither the old volume nor a copy in use is deleted, and no recreation runs while
 * the replica is held. The replica is stopped once, and only while the others are ready. From every
 * state the run can end, with the claims moved unless the PVCMove was deleted, and with nothing of
 * pvc-sync's left.
 *
 * <p><b>The bound</b> is one replica and any two faults, or with two claims any one. The property
 * {@code pvcsync.moreFaults} adds to that. A fault is a request that is late or sent twice, a read
 * during which the cluster changes, or one act of the {@link User}. Crashes, lost requests, lost
 * answers, slow controllers and the time from a read to its write are no faults, and have no bound.
 *
 * <p><b>Assumed:</b> the scheduler places no pod on a claim that was deleted before that pod was
 * created; a pod that is deleted by force, and lacks our finalizer, writes nothing once it is gone;
 * nothing but the replica writes to its volumes; the copy's verdict is right if nothing writes
 * during its last pass; and nobody edits or deletes a volume, a kept claim or the record.
 *
 * <p><b>Known limits,</b> which are all that the checks excuse:
 *
 * <ul>
 *   <li>The replica can start on an empty volume if someone removes our finalizers from both the
 *       pod and a claim, or from the pod while a claim's name is free and the template does not fit
 *       the reserved volume. No volume is deleted then.
 *   <li>A claim that the user deletes, also by scaling down under {@code whenScaled: Delete}, may
 *       take its volume along.
 *   <li>An attempt that is called off after the stop costs another restart.
 *   <li>A volume stays on {@code Retain} if that request comes after the attempt was called off, or
 *       if the user deletes its temporary claim.
 * </ul>
 */
@Execution(ExecutionMode.CONCURRENT)
class MoveModelTest {
  private static final String CANNOT_FINISH = "The run cannot finish.";
  private static final String UNHOLD = "removes the pod's finalizer";
  private static final List<String> NO_FAULT = List.of();
  private static final List<String> DOWN_AND_UP = List.of("scales down", "scales up");
  private static final String EMPTY = "The replica runs on an empty volume.";
  private static final String STALE = "The claim of the running replica has a stale volume.";

  @Test
  void aRunningReplicaLosesNothingThroughAnyTwoFaults() {
    EnumSet<State> reached = statesReached(2, Trait.WHEN_SCALED_DELETE);
    reached.addAll(RenameModelTest.OF_A_RENAME);
    assertThat(EnumSet.complementOf(reached))
        .containsExactlyInAnyOrder(
            // The model has no other pods, no policies and no foreign data. ProtocolTest has these.
            State.CLAIM_SHARED,
            State.SWAP_REFUSED,
            State.VOLUME_LOST,
            State.VOLUME_OCCUPIED,
            // Only a ReadWriteOncePod claim leads to this.
            State.NO_CHECK);
  }

  @Test
  void aReadWriteOncePodClaimWhoseTemplateFitsNoVolumeLosesNothing() {
    assertThat(statesReached(2, Trait.READ_WRITE_ONCE_POD, Trait.LARGER_TEMPLATE))
        .contains(State.NO_CHECK, State.STOPPED_WITHOUT_COPY, State.CLAIM_EMPTY)
        .doesNotContain(State.NO_COPY);
  }

  @Test
  void aReplicaThatIsScaledDownLosesNothing() {
    assertThat(statesReached(2, Trait.SCALED_DOWN))
        .contains(State.NAME_FREE, State.PLACEHOLDER_LEFT, State.CLAIM_FOREIGN);
  }

  @Test
  void twoClaimsMoveWithOneRestartThroughAnyOneFault() {
    assertThat(statesReached(1, Trait.TWO_CLAIMS)).contains(State.MOVED, State.COPY_VOID);
  }

  @Test
  void withoutRetainTheOldVolumeGoesWithItsClaim() {
    assertThat(failureOf(pretending(Name.volume(0, Side.OLD), RETAIN), NO_FAULT))
        .startsWith("The provisioner deleted the old volume.");
  }

  @Test
  void withoutRetainTheNewVolumeGoesWithItsTemporaryClaim() {
    assertThat(failureOf(pretending(Name.volume(0, Side.NEW), RETAIN), NO_FAULT))
        .startsWith("The provisioner deleted the new volume.");
  }

  @Test
  void restoringDeleteAsSoonAsClaimAndVolumeNameEachOtherLosesTheVolume() {
    Name old = Name.volume(0, Side.OLD);
    Mutation byNamesAlone =
        lying(
            seen -> {
              if (seen.is(old, FOR_KEPT) && seen.is(Name.kept(0), EXISTS)) {
                seen.set(old, HAS_UID, BOUND);
                seen.set(Name.kept(0), BOUND);
              }
            });

    assertThat(failureOf(byNamesAlone, NO_FAULT))
        .startsWith("The provisioner deleted the old volume.")
        .containsSubsequence("the old volume as RELEASED", "RESTORE_POLICY for the old volume");
  }

  @Test
  void withoutCheckingTheLockAgainTheSwapSucceedsBeneathTheSuccessor() {
    Mutation trusting =
        lying(
            seen -> {
              if (Promises.isSwapping(seen)) {
                seen.replace(POD, EXISTS, RECORDED, HELD, TERMINATING, ENDED);
              }
            });

    assertThat(failureOf(trusting, List.of(UNHOLD)))
        .startsWith(STALE)
        .containsSubsequence(UNHOLD, "STRIP_CLAIM");
  }

  @Test
  void aVerdictThatHoldsForAnyPodPutsTheReplicaOnAStaleCopy() {
    Mutation anyPod =
        lying(
            seen -> {
              if (seen.phase == Phase.STOPPING && seen.is(COPY_POD, LAST_PASS)) {
                seen.set(COPY_POD, FOR_THIS_POD);
                // A successor is stopped in its turn, and the earlier verdict is used for it.
                if (seen.isLive(POD)) {
                  seen.clear(COPY_POD, SIGNALLED, ENDED);
                }
              }
              if (seen.is(POD, EXISTS)) {
                seen.set(POD, RECORDED);
              }
            });

    assertThat(failureOf(anyPod, List.of(UNHOLD))).startsWith(STALE);
  }

  @Test
  void readingThePodsBeforeTheClaimsCanMissALostLock() {

    Mutation podsFirst = new Mutation(seen -> {}, state -> state, true);

    assertThat(
            failureOf(
                podsFirst, List.of("gives up on DELETE_CLAIM", "slow to read the claims", UNHOLD)))
        .startsWith(STALE)
        .containsSubsequence("slow to read the claims", "MARK_COMMITTED");
  }

  @Test
  void withoutOurFinalizerOnTheClaimALostLockMeansAnEmptyStart() {
    Mutation unheld =
        lying(
            seen -> {
              if (seen.phase == Phase.SWAPPING) {
                seen.set(Name.claim(0), HELD);
              }
            });

    assertThat(failureOf(unheld, List.of(UNHOLD))).startsWith(EMPTY);
  }

  @Test
  void freeingTheNameBeforeTheBinderHasTheReservationMeansAnEmptyStart() {
    assertThat(
            failureOf(
                pretendingOnceCommitted(Name.volume(0, Side.NEW), AVAILABLE), List.of(UNHOLD)))
        .startsWith(EMPTY)
        .containsSubsequence("STRIP_CLAIM", "the StatefulSet controller creates the claim");
  }

  @Test
  void callingOffWithoutChangingTheClaimLetsALateDeleteTakeIt() {
    Mutation unfenced =
        lying(
            seen -> {
              if (seen.phase == Phase.REVERTING && seen.isLive(Name.claim(0))) {
                seen.clear(Name.claim(0), HELD);
              }
            });

    assertThat(failureOf(unfenced, List.of("gives up on DELETE_CLAIM", UNHOLD)))
        .containsAnyOf(EMPTY, "The provisioner deleted the old volume.")
        .containsSubsequence("MARK_ABANDONED", "a late DELETE_CLAIM");
  }

  @Test
  void leavingTheClaimToALargerTemplateStartsTheReplicaEmpty() {
    assertThat(
            failureOf(
                replacing(State.CLAIM_ABSENT, State.SWAPPED), NO_FAULT, Trait.LARGER_TEMPLATE))
        .startsWith(EMPTY);
  }

  @Test
  void acceptingAClaimThatAScaleUpMadeInTheGapStartsTheReplicaEmpty() {
    Mutation accepting = replacing(State.CLAIM_EMPTY, State.SWAPPED);

    assertThat(failureOf(accepting, List.of("scales"), Trait.SCALED_DOWN, Trait.LARGER_TEMPLATE))
        .startsWith(EMPTY)
        .containsSubsequence("scales up", "the StatefulSet controller creates the claim");
  }

  @Test
  void acceptingAClaimThatAReinstallMadeInTheGapStartsTheReplicaEmpty() {
    assertThat(
            failureOf(
                replacing(State.CLAIM_EMPTY, State.SWAPPED),
                List.of("orphans"),
                Trait.LARGER_TEMPLATE))
        .startsWith(EMPTY)
        .containsSubsequence("orphans the pod", "the StatefulSet controller creates the claim");
  }

  @Test
  void withoutAPlaceholderAScaleUpMakesTheCopyStale() {
    Mutation unlocked =
        lying(
            seen -> {
              if (seen.phase == Phase.STOPPING || Promises.isSwapping(seen)) {
                seen.replace(POD, EXISTS, PLACEHOLDER, RECORDED, HELD);
                seen.set(COPY_POD, FOR_THIS_POD);
              }
            });

    assertThat(failureOf(unlocked, List.of("scales up"), Trait.SCALED_DOWN)).startsWith(STALE);
  }

  @Test
  void withoutStrippingItsProtectionTheOldClaimNeverGoes() {
    assertThat(failureOf(replacing(State.CLAIM_UNUSED, State.CLAIM_SPARED), NO_FAULT))
        .startsWith(CANNOT_FINISH);
  }

  @Test
  void withoutDisowningItAClaimGoesWithThePodAfterScalingDownAndUp() {
    Mutation owned = replacing(State.CLAIM_OWNED_BY_POD, State.RELEASABLE);

    assertThat(failureOf(owned, DOWN_AND_UP, Trait.WHEN_SCALED_DELETE))
        .startsWith("The claim of a wanted replica went with its pod.")
        .containsSubsequence("scales down", "scales up");
  }

  @Test
  void releasingBeforeAScaleUpIsObservedLetsALatePassGiveThePodTheClaim() {
    assertThat(failureOf(ignoring(UNOBSERVED), DOWN_AND_UP, Trait.WHEN_SCALED_DELETE))
        .startsWith("The claim of a wanted replica went with its pod.")
        .containsSubsequence("scales up", "makes the pod own the claim");
  }

  @Test
  void withoutLettingGoANamespaceIsNeverDeleted() {
    Mutation insisting =
        lying(
            seen -> {
              if (!seen.is(Name.claim(0), EXISTS)) {
                seen.clear(CONTEXT, NAMESPACE_TERMINATING);
              }
            });

    assertThat(failureOf(insisting, List.of("deletes the namespace"))).startsWith(CANNOT_FINISH);
  }

  @Test
  void finishingASwapInATerminatingNamespaceLosesAVolume() {
    assertThat(failureOf(ignoring(NAMESPACE_TERMINATING), List.of("deletes the namespace")))
        .startsWith("The provisioner deleted")
        .containsSubsequence("deletes the namespace", "RESTORE_POLICY");
  }

  @Test
  void goingByThePodsPhaseCopiesWhileTheReplicaWrites() {
    Mutation byPhase =
        lying(
            seen -> {
              if (seen.is(POD, PHASE_FAILED)) {
                seen.set(POD, ENDED);
              }
            });

    assertThat(failureOf(byPhase, List.of("the pod garbage collector"))).startsWith(STALE);
  }

  @Test
  void withoutTheGateTwoReplicasAreDown() {
    assertThat(failureOf(ignoring(NEIGHBOUR_DOWN), List.of("another replica")))
        .startsWith("The replica was stopped while another was down.");
  }

  @Test
  void waitingUnderTheLockForAnotherReplicaNeverEnds() {
    Mutation waiting =
        lying(
            seen -> {
              // The protocol waits for a recreation, where it would give way to another replica.
              if (seen.is(CONTEXT, NEIGHBOUR_DOWN)) {
                seen.clear(CONTEXT, NEIGHBOUR_DOWN);
                seen.set(CONTEXT, RECREATION_RECORDED);
              }
            });

    assertThat(failureOf(waiting, List.of("another replica")))
        .startsWith(CANNOT_FINISH)
        .contains("another replica goes down");
  }

  @Test
  void withoutLookingAtThePvcMoveASuspendedOneStopsAReplica() {
    assertThat(failureOf(ignoring(SUSPENDED), List.of("suspends")))
        .startsWith("The replica was stopped for a move that was suspended or deleted.");
  }

  @Test
  void withoutLookingForARecreationAReplicaIsHeldDuringOne() {
    assertThat(failureOf(ignoring(RECREATION_RECORDED), List.of("a recreation")))
        .startsWith("A replica is held during a recreation.");
  }

  @Test
  void aLateRequestToPostponeTheStopWouldCostASecondRestart() {
    assertThat(
            failureOf(
                replacing(State.STOP_UNRECORDED, State.CALLED_OFF),
                List.of("suspends", "gives up on MARK_COPYING")))
        .startsWith("The replica was restarted twice.")
        .contains("a late MARK_COPYING");
  }

  @Test
  void aFirstPassOnAReadWriteOncePodClaimNeverStarts() {
    assertThat(
            failureOf(
                replacing(State.NO_CHECK, State.NO_COPY), NO_FAULT, Trait.READ_WRITE_ONCE_POD))
        .startsWith(CANNOT_FINISH);
  }
}
