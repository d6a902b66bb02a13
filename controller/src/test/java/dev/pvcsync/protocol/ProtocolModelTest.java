package dev.pvcsync.protocol;

import static dev.pvcsync.protocol.Stored.OLD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.protocol.Driver.Rules;
import dev.pvcsync.protocol.Observation.Census;
import dev.pvcsync.protocol.Observation.Original;
import dev.pvcsync.protocol.Stored.StatefulSet;
import java.util.EnumSet;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

/**
 * Explores {@link Protocol} against a model of {@link Kubernetes}, in every order of events. It
 * checks that no pod, claim, revision or edit is lost, that the new StatefulSet never sees its
 * revision as another's, that a deleted StatefulSet stays deleted, and that from every state the
 * run can finish.
 *
 * <p><b>The bound</b> is one StatefulSet and any two faults. A fault is a crash; a request that is
 * lost, delayed or sent twice; a lost answer; a refused create; the start of a second pvc-sync; or
 * one act of the {@link User}. Slow passes, stale caches and stale observations are no faults, and
 * have no bound. The guard only takes acts away from the user, so the runs that have it are among
 * those explored.
 *
 * <p><b>Assumed:</b> one controller manager writes at a time; the collector checks and deletes a
 * dependent in one step; and where there is no barrier, a full quiet period outlasts a late pass.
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
 *   <li>A second delete during the flush, such as a delayed one of pvc-sync's, cuts it short, and
 *       the new StatefulSet may then see its revision as another's.
 * </ul>
 */
class ProtocolModelTest {
  /** The model's StatefulSet has no owner of its own. {@link ProtocolTest} has these. */
  private static final EnumSet<State> UNMODELLED =
      EnumSet.of(State.OWNERS_IN_DOUBT, State.OWNERS_CHECKED);

  /** With and without a status that is ahead, and the right to call the roll. */
  private static final List<World> STARTS =
      List.of(start(1, true), start(2, true), start(1, false), start(2, false));

  @Test
  void keepsItsPromisesThroughAnyTwoFaults() {
    Driver driver = new Driver(Protocol::state);
    Explorer explorer = new Explorer(driver);
    explorer.explore(STARTS, 2).ifPresent(Assertions::fail);
    System.out.printf("The protocol holds in all %,d states.%n", explorer.states());
    assertThat(driver.reached).isEqualTo(EnumSet.complementOf(UNMODELLED));
  }

  @Test
  void withoutTheBarrierALatePassLosesAPod() {
    assertThat(failureOf(falsifying(ProtocolModelTest::withBarrierPassed), 0))
        .startsWith("A pod or claim was lost.")
        .containsSubsequence("-> VERIFIED", "a late pass gives the pod the old owner");
  }

  @Test
  void withoutVerificationAPodThatTheCollectorMissedIsLost() {
    assertThat(failureOf(falsifying(ProtocolModelTest::withCleanCensus), 0))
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

  private static World start(int observedGeneration, boolean mayCallRoll) {
    World world = new World();
    world.set = StatefulSet.created(OLD, 0, false).observedAt(observedGeneration);
    world.mayCallRoll = mayCallRoll;
    return world;
  }

  private static String failureOf(Rules rules, int faults) {
    return new Explorer(new Driver(rules))
        .explore(List.of(start(1, true)), faults)
        .orElse("Nothing failed.");
  }

  private static Rules falsifying(UnaryOperator<Observation> lie) {
    return (record, seen) -> Protocol.state(record, lie.apply(seen));
  }

  private static Rules replacing(State state, State with) {
    return (record, seen) -> {
      State real = Protocol.state(record, seen);
      return real == state ? with : real;
    };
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
            live.asJudged(),
            live.saved());
    return new Observation(passed, seen.knowledge(), seen.watched(), seen.census());
  }

  private static Observation withCleanCensus(Observation seen) {
    return new Observation(
        seen.live(),
        seen.knowledge(),
        seen.watched(),
        seen.census().map(real -> new Census(false, real.orphanRevisions(), real.cleanFor())));
  }
}
