package dev.pvcsync.recreate.steps;

import static dev.pvcsync.recreate.steps.Stored.OLD;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.explorer.Explorer;
import dev.pvcsync.recreate.protocol.Observation;
import dev.pvcsync.recreate.protocol.Observation.Listing;
import dev.pvcsync.recreate.protocol.Observation.Original;
import dev.pvcsync.recreate.protocol.Protocol;
import dev.pvcsync.recreate.protocol.State;
import dev.pvcsync.recreate.steps.Stored.StatefulSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Explores the {@link Protocol}, as the {@link RealCode} starts and executes it, against a model of
 * {@link Kubernetes}, in every order of events. It checks that no pod, claim, revision or edit is
 * lost, that the new StatefulSet never sees its revision as another's, that a deleted StatefulSet
 * stays deleted, and that from every state the run can finish. Where the selector changes, it also
 * checks that only orphans are relabelled, that the pod ends up adopted, even if the old
 * StatefulSet replaces it meanwhile, and that a partition of release 0.3.0 goes with the change.
 * That change also adds a template, and no rollout may take the pod while a volume stands in for
 * it. Where a disruption budget is shared, it checks through any one fault that this is closed
 * while the pod is an orphan, and open in the end.
 *
 * <p><b>The bound</b> is one StatefulSet and any two faults. A fault is a crash; a request that is
 * lost, delayed or sent twice; a lost answer; a refused create; the start of a second pvc-sync; or
 * one act of the {@link User}. Slow passes, stale caches and stale observations are no faults, and
 * have no bound. The guard of the hold only takes acts away from the user, so the runs that have it
 * are among those explored. So are those in which the watch delivers the StatefulSet after a
 * delete, since that is an observation made at some moment after the delete and acted on late.
 *
 * <p><b>Assumed:</b> one controller manager writes at a time; the collector checks and deletes a
 * dependent in one step; the guard sees a stand-in volume no later than a pass does; and where
 * there is no barrier, a full quiet period outlasts a late pass.
 *
 * <p><b>Known limits,</b> which are all that the checks excuse:
 *
 * <ul>
 *   <li>Without the guard, a delete that lands on a held StatefulSet comes back, or under a hold
 *       with no barrier may take its course. A foreground delete can lose data, and removing the
 *       hold voids every promise.
 *   <li>A delete of the new StatefulSet is undone while the record still says Held, or while a
 *       second create, or a record in place of a deleted one, is on its way.
 *   <li>Deleting the record as the StatefulSet is released, or while it is absent, can leave it so.
 *       Deleting it at any time can open a budget.
 *   <li>A second delete during the flush, such as a delayed one of pvc-sync's, cuts it short, and
 *       the new StatefulSet may then see its revision as another's.
 * </ul>
 */
@Execution(ExecutionMode.CONCURRENT)
class RecreationModelTest {
  /** The model's StatefulSet has no owner of its own. {@code ProtocolTest} has these. */
  private static final EnumSet<State> UNMODELLED =
      EnumSet.of(State.OWNERS_IN_DOUBT, State.OWNERS_CHECKED);

  /** With and without a status that is ahead, and as release 0.1.0 left it in mid-hold. */
  private static final List<World> STARTS =
      List.of(start(1), start(2), heldWithoutBarrier(false), heldWithoutBarrier(true));

  private static final Set<State> RELABELLING = Set.of(State.LABELS_IN_DOUBT, State.MISLABELLED);

  private static final RealCode.Mutation UNCHANGED = (real, phase, seen) -> real;

  @Test
  void keepsItsPromisesThroughAnyTwoFaults() {
    Controllers controllers = new Controllers(new RealCode(UNCHANGED, true, false));
    Explorer<World> explorer = explorer(controllers);
    explorer.explore(STARTS, 2).ifPresent(Assertions::fail);
    System.out.printf("The protocol holds in all %,d states.%n", explorer.states());
    assertThat(EnumSet.complementOf(EnumSet.copyOf(controllers.reached)))
        .isEqualTo(Sets.union(UNMODELLED, RELABELLING));
  }

  @Test
  void aNewSelectorGetsItsPodThroughAnyTwoFaults() {
    Controllers controllers = new Controllers(new RealCode(UNCHANGED, true, true));
    Explorer<World> explorer = explorer(controllers);

    explorer.explore(List.of(withNewSelector()), 2).ifPresent(Assertions::fail);

    System.out.printf("With a new selector, it holds in all %,d states.%n", explorer.states());
    assertThat(controllers.reached).containsAll(RELABELLING);
  }

  @Test
  void aSharedBudgetStaysClosedWhileThereAreOrphansAndOpensAfterwards() {
    Explorer<World> explorer =
        explorer(new Controllers(new RealCode(UNCHANGED, true, false).withSharedBudget()));

    explorer.explore(List.of(withSharedBudget()), 1).ifPresent(Assertions::fail);
    System.out.printf("With a shared budget, it holds in all %,d states.%n", explorer.states());
  }

  @Test
  void withoutClosingItABudgetAllowsTooManyEvictions() {
    RealCode skipping =
        new RealCode(replacing(State.RECORDED, State.BUDGETS_CLOSED), true, false)
            .withSharedBudget();

    assertThat(
            explorer(new Controllers(skipping))
                .explore(List.of(withSharedBudget()), 0)
                .orElse("Nothing failed."))
        .startsWith("A budget allowed too many evictions.");
  }

  @Test
  void withoutRelabellingBackAStatefulSetWithTheOldSelectorNeverGetsItsPod() {
    RealCode.Mutation onlyBeforeTheRelease =
        (real, phase, seen) ->
            real == State.LABELS_IN_DOUBT && phase.equals(Optional.of(Phase.CREATED))
                ? State.LACKING
                : real;

    assertThat(
            explorer(new Controllers(new RealCode(onlyBeforeTheRelease, true, true)))
                .explore(List.of(withNewSelector()), 1)
                .orElse("Nothing failed."))
        .startsWith("The run cannot finish.")
        .contains("RELABEL is accepted");
  }

  @Test
  void withoutTheGuardAnAddedTemplateLosesAPodWhilePvcSyncIsDown() {
    World unguarded = withNewSelector();
    unguarded.guardsRollouts = false;

    assertThat(
            explorer(new Controllers(new RealCode(UNCHANGED, true, true)))
                .explore(List.of(unguarded), 0)
                .orElse("Nothing failed."))
        .startsWith("A running pod was lost.")
        .contains("pvc-sync is down");
  }

  @Test
  void withoutTheBarrierALatePassLosesAPod() {
    assertThat(failureOf(falsifying(RecreationModelTest::withBarrierPassed), 0))
        .startsWith("A pod or claim was lost.")
        .containsSubsequence("-> VERIFIED", "a late pass gives the pod the old owner");
  }

  @Test
  void withoutVerificationAPodThatTheCollectorMissedIsLost() {
    assertThat(failureOf(falsifying(RecreationModelTest::withCleanListing), 0))
        .startsWith("A pod or claim was lost.")
        .containsSubsequence("has not seen the pod", "-> VERIFIED");
  }

  @Test
  void withoutTheFlushTheRevisionLooksTaken() {
    assertThat(failureOf(replacing(State.VERIFIED, State.FLUSHED), 0))
        .startsWith("The new StatefulSet saw its revision as another's.");
  }

  @Test
  void withoutOrphaningAgainARunCannotFinish() {
    assertThat(failureOf(replacing(State.STRAGGLING, State.ORPHANING), 0))
        .startsWith("The run cannot finish.");
  }

  @Test
  void creatingWhateverTheRecordSaysBringsADeletedStatefulSetBack() {
    assertThat(failureOf(replacing(State.GONE, State.ABSENT), 1))
        .startsWith("A deleted StatefulSet came back.");
  }

  @Test
  void withoutSavingAgainAnEditIsLost() {
    assertThat(failureOf(replacing(State.EDITED, State.RELEASABLE), 1))
        .startsWith("An edit was lost.");
  }

  @Test
  void aTurnThatStartsUnderAnotherControllersRecordLosesTheStatefulSet() {
    Explorer<World> explorer = explorer(new Controllers(new RealCode(UNCHANGED, false, false)));
    World bothPastTheGate = start(1);
    bothPastTheGate.first =
        new Controllers.Process(bothPastTheGate.set, null, null, true, false, null);
    bothPastTheGate.second = bothPastTheGate.first;

    assertThat(explorer.explore(List.of(bothPastTheGate), 1).orElse("Nothing failed."))
        .startsWith("The run cannot finish.")
        .containsSubsequence("starts -> FENCED", "MARK_ABANDONED is accepted");
  }

  private static Explorer<World> explorer(Controllers controllers) {
    return new Explorer<>(
        moves -> {
          controllers.moves(moves);
          Kubernetes.moves(moves);
          Budgets.moves(moves);
        },
        faults -> {
          controllers.faults(faults);
          User.moves(faults);
        });
  }

  private static World start(int observedGeneration) {
    World world = new World();
    world.set = StatefulSet.created(OLD, 0, false).observedAt(observedGeneration);
    return world;
  }

  private static World heldWithoutBarrier(boolean deleted) {
    World world = start(1);
    world.set = world.set.with(new Observation.Hold(OptionalLong.empty(), false));
    world.set = deleted ? world.set.deleted(Observation.Collection.ORPHAN) : world.set;
    world.record = new Stored.StoredRecord(Phase.HELD, 0, true, Stored.NOBODY);
    return world;
  }

  private static World withSharedBudget() {
    World world = start(1);
    world.budget = Stored.Budget.OPEN;
    return world;
  }

  private static World withNewSelector() {
    World world = start(1);
    world.labels = new Stored.PodLabels(false, false);
    return world;
  }

  private static String failureOf(RealCode.Mutation mutation, int faults) {
    return explorer(new Controllers(new RealCode(mutation, true, false)))
        .explore(List.of(start(1)), faults)
        .orElse("Nothing failed.");
  }

  private static RealCode.Mutation falsifying(UnaryOperator<Observation> lie) {
    return (real, record, seen) -> Protocol.state(record, lie.apply(seen));
  }

  private static RealCode.Mutation replacing(State state, State with) {
    return (real, record, seen) -> real == state ? with : real;
  }

  private static Observation withBarrierPassed(Observation seen) {
    if (!(seen.live() instanceof Original live) || !live.terminating()) {
      return seen;
    }
    Original passed =
        new Original(
            live.generation(),
            live.generation(),
            true,
            live.hold(),
            live.collection(),
            live.ownsClaims(),
            live.asChecked(),
            live.saved());
    return new Observation(passed, seen.knowledge(), seen.watched(), seen.listing(), seen.labels());
  }

  private static Observation withCleanListing(Observation seen) {
    return new Observation(
        seen.live(),
        seen.knowledge(),
        seen.watched(),
        seen.listing().map(real -> new Listing(false, real.orphanRevisions(), real.cleanFor())),
        seen.labels());
  }
}
