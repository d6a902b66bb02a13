package dev.pvcsync.move.model;

import static dev.pvcsync.move.model.Explorations.failureOf;
import static dev.pvcsync.move.model.Explorations.ignoring;
import static dev.pvcsync.move.model.Explorations.lying;
import static dev.pvcsync.move.model.Explorations.statesReached;
import static dev.pvcsync.move.model.Fact.HELD;
import static dev.pvcsync.move.model.Fact.RECORDED;
import static dev.pvcsync.move.model.Fact.RECREATION_RECORDED;
import static dev.pvcsync.move.model.Fact.RETAIN;
import static dev.pvcsync.move.model.Fact.SCHEDULED;
import static dev.pvcsync.move.model.Fact.TERMINATING;
import static dev.pvcsync.move.model.Name.POD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.move.model.PvcSync.Mutation;
import dev.pvcsync.move.model.Setup.Trait;
import dev.pvcsync.move.protocol.Rename;
import dev.pvcsync.move.protocol.Side;
import dev.pvcsync.move.protocol.State;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Explores {@link Rename} in the model of {@link MoveModelTest}, with its bound. The user renames
 * the template at any time, and a rollback is a fault. In every state the replica runs only on its
 * own volume, that is not deleted, and pvc-sync has evicted no running pod. From every state the
 * run can end, with the volume under the template's name and its own reclaim policy.
 *
 * <p>A read is one instant here, since the executor repeats one during which a claim, the volume or
 * the record has changed. The checks excuse only that someone removes a finalizer of ours, or
 * deletes the claim that has the volume while its template names it or before that is paired. The
 * volume stays on {@code Retain} if a request for it comes late.
 */
@Execution(ExecutionMode.CONCURRENT)
class RenameModelTest {
  static final Set<State> OF_A_RENAME = EnumSet.range(State.RENAME_DUE, State.RENAMED);

  private static final String EMPTY = "The replica runs on an empty volume.";
  private static final String LOST = "The provisioner deleted the old volume.";

  private static final String DELETE_PENDING = "without the volume";

  @Test
  void aRunningReplicaKeepsItsVolumeThroughAnyTwoFaults() {
    assertThat(statesReached(2, Trait.RENAME, Trait.WHEN_SCALED_DELETE))
        .containsAll(OF_A_RENAME)
        .contains(State.POD_HELD, State.CLAIM_UNUSED, State.CLAIM_TAKEN, State.CLAIM_OWNED_BY_POD);
  }

  @Test
  void soDoesOneThatIsScaledDownOnARetainedVolume() {
    assertThat(
            statesReached(
                2, Trait.RENAME, Trait.SCALED_DOWN, Trait.RETAINED, Trait.LARGER_TEMPLATE))
        .contains(State.NAME_FREE, State.PLACEHOLDER_LEFT, State.RENAMED);
  }

  @Test
  void withoutTheCheckUnderTheHoldAnEarlyEditMeansAnEmptyStart() {
    assertThat(failureOf(Mutation.NONE, List.of(), Trait.RENAME, Trait.UNCHECKED))
        .startsWith(EMPTY);
  }

  @Test
  void withoutTheLockARollbackMeetsAFreeName() {
    Mutation unlocked =
        lying(
            seen -> {
              if (seen.phase == Phase.RENAMING) {
                seen.set(POD, HELD, RECORDED);
              }
            });
    assertThat(failureOf(unlocked, List.of(DELETE_PENDING), Trait.RENAME)).startsWith(EMPTY);
  }

  @Test
  void withoutRetainAPendingClaimThatIsDeletedTakesTheVolumeAlong() {
    Mutation unretained =
        lying(
            seen -> {
              if (seen.phase == Phase.RENAMING) {
                seen.set(Name.volume(0, Side.OLD), RETAIN);
              }
            });
    assertThat(failureOf(unretained, List.of(DELETE_PENDING), Trait.RENAME)).startsWith(LOST);
  }

  @Test
  void removingAPendingClaimThatARequestedTemplateNamesMeansAnEmptyStart() {
    assertThat(
            failureOf(ignoring(RECREATION_RECORDED), List.of("deletes the PVCMove"), Trait.RENAME))
        .startsWith(EMPTY);
  }

  @Test
  void keepingAPodWhoseClaimIsReplacedLetsItStartEmpty() {
    Mutation kept =
        lying(
            seen -> {
              if (seen.is(POD, HELD) && !seen.is(POD, SCHEDULED)) {
                seen.set(POD, TERMINATING);
              }
            });
    assertThat(failureOf(kept, List.of(DELETE_PENDING), Trait.RENAME)).startsWith(EMPTY);
  }
}
