package dev.pvcsync.move.model;

import static dev.pvcsync.move.model.Fact.BOUND;
import static dev.pvcsync.move.model.Fact.HAS_UID;
import static dev.pvcsync.move.model.Fact.RELEASED;
import static dev.pvcsync.move.model.Name.CONTEXT;

import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.explorer.Explorer;
import dev.pvcsync.explorer.Moves;
import dev.pvcsync.move.model.PvcSync.Mutation;
import dev.pvcsync.move.model.Setup.Trait;
import dev.pvcsync.move.protocol.State;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Assertions;

/** Runs the model, with the protocols as they are or with a step taken out. */
final class Explorations {
  private static final int MORE_FAULTS = Integer.getInteger("pvcsync.moreFaults", 0);

  private Explorations() {}

  static EnumSet<State> statesReached(int faults, Trait... traits) {
    PvcSync pvcSync = new PvcSync(Mutation.NONE);
    Explorer<World> explorer = explorer(pvcSync, all -> {});
    Setup setup = new Setup(traits);
    explorer.explore(List.of(new World(setup)), faults + MORE_FAULTS).ifPresent(Assertions::fail);
    System.out.printf("A move with %s holds in all %,d states.%n", setup, explorer.states());
    return EnumSet.copyOf(pvcSync.reached);
  }

  /** Explores as many faults as there are phrases, and only those whose words have one of them. */
  static String failureOf(Mutation mutation, List<String> faults, Trait... traits) {
    return explorer(new PvcSync(mutation), all -> all.keepOnly(faults))
        .explore(List.of(new World(new Setup(traits))), faults.size())
        .orElse("Nothing failed.");
  }

  private static Explorer<World> explorer(PvcSync pvcSync, Consumer<Moves<World>> selection) {
    return new Explorer<>(
        moves -> {
          pvcSync.moves(moves);
          WorkloadControllers.moves(moves);
          VolumeControllers.moves(moves);
          Node.moves(moves);
          User.moves(moves);
        },
        faults -> {
          pvcSync.faults(faults);
          User.faults(faults);
          selection.accept(faults);
        });
  }

  static Mutation lying(Consumer<World> lie) {
    return new Mutation(lie, state -> state, false);
  }

  static Mutation pretending(Name name, Fact fact) {
    return lying(seen -> seen.set(name, fact));
  }

  static Mutation pretendingOnceCommitted(Name name, Fact fact) {
    return lying(
        seen -> {
          if (seen.phase == Phase.COMMITTED && !seen.is(name, HAS_UID)) {
            seen.clear(name, BOUND, RELEASED);
            seen.set(name, fact);
          }
        });
  }

  static Mutation ignoring(Fact fact) {
    return lying(seen -> seen.clear(CONTEXT, fact));
  }

  static Mutation replacing(State state, State with) {
    return new Mutation(seen -> {}, real -> real == state ? with : real, false);
  }
}
