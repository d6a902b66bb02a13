package dev.pvcsync.move.model;

import static dev.pvcsync.move.model.Fact.MOVE_DELETED;
import static dev.pvcsync.move.model.Fact.NEIGHBOUR_DOWN;
import static dev.pvcsync.move.model.Fact.RUNNING;
import static dev.pvcsync.move.model.Fact.SUSPENDED;
import static dev.pvcsync.move.model.Name.CONTEXT;
import static dev.pvcsync.move.model.Name.COPY_POD;
import static dev.pvcsync.move.model.Name.POD;

import dev.pvcsync.explorer.Moves;
import dev.pvcsync.move.model.World.Promise;
import dev.pvcsync.move.protocol.Decision;
import dev.pvcsync.move.protocol.Observation.DryRun;
import dev.pvcsync.move.protocol.Protocol;
import dev.pvcsync.move.protocol.State;
import dev.pvcsync.move.protocol.Step;
import dev.pvcsync.move.protocol.Step.Write;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What pvc-sync can do next, and what can happen to its reads and requests. It remembers nothing
 * between steps, so a lost answer is the same as an answer, and a crash only drops what it was
 * about to send. A second process is the same as the first, but for a request that comes late.
 */
final class PvcSync {
  /**
   * Takes a step out of the protocol.
   *
   * @param lie changes what the protocol is told
   * @param override changes what it decides
   * @param podsFirst a slow read gets the pods before the claims
   */
  record Mutation(Consumer<World> lie, UnaryOperator<State> override, boolean podsFirst) {
    static final Mutation NONE = new Mutation(seen -> {}, state -> state, false);
  }

  final Set<State> reached = EnumSet.noneOf(State.class);
  private final Mutation mutation;

  PvcSync(Mutation mutation) {
    this.mutation = mutation;
  }

  void moves(Moves<World> moves) {
    World now = moves.from;
    if (now.sending == null) {
      decide(moves);
    } else {
      World next = moves.add("pvc-sync sends", now.sending);
      next.sending = null;
      now.sending.land(next);
      moves.add("pvc-sync crashes, or its request is lost or refused").sending = null;
    }
    for (Request request : now.late) {
      World next = moves.add("a late", request, "arrives");
      next.late = now.late.stream().filter(other -> other != request).toList();
      request.land(next);
    }
  }

  private void decide(Moves<World> moves) {
    World seen = moves.from.asRead();
    World told = seen.copy();
    mutation.lie.accept(told);
    boolean renames = seen.setup.has(Setup.Trait.RENAME);
    Decision real =
        renames ? Renames.decide(told) : Protocol.decide(Observer.observe(told, DryRun.UNTRIED));
    if (real.state().step() instanceof Step.TryTheSwap) {
      reached.add(real.state());
      real = Protocol.decide(Observer.observe(told, DryRun.PASSED));
    }
    Decision decision = new Decision(mutation.override.apply(real.state()), real.subject());
    reached.add(decision.state());
    Step step = decision.state().step();
    if (step instanceof Write || moves.from.isReading()) {
      World next = moves.add("pvc-sync observes ->", decision.state());
      next.endRead();
      next.sending = step instanceof Write ? Request.of(decision, seen) : null;
      if (!renames && step == Write.EVICT && seen.is(POD, RUNNING)) {
        judgeEviction(seen, next);
      }
    } else if ((decision.state() == State.CLAIM_TAKEN || decision.state() == State.STARTING)
        && !seen.promises(Promise.OWN_DATA)) {
      moves.add("the user deletes the stalled PVCMove").set(CONTEXT, MOVE_DELETED);
    }
  }

  private static void judgeEviction(World seen, World next) {
    if (seen.is(CONTEXT, NEIGHBOUR_DOWN)) {
      next.fail("The replica was stopped while another was down.");
    } else if (seen.isAny(CONTEXT, SUSPENDED, MOVE_DELETED) && !Promises.isSwapping(seen)) {
      next.fail("The replica was stopped for a move that was suspended or deleted.");
    }
  }

  void faults(Moves<World> moves) {
    World now = moves.from;
    if (now.sending != null) {
      World delayed = delay(moves.add("pvc-sync gives up on", now.sending));
      // A volume that changes hands once more cannot get its reclaim policy back.
      boolean rebinds =
          now.sending.write() == Write.RESERVE_FOR_REPLICA && now.setup.has(Setup.Trait.RENAME);
      if (now.sending.write() == Write.RETAIN || rebinds) {
        delayed.waive(Promise.TIDY);
      }
      if (now.sending.isCreate()) {
        now.sending.land(delay(moves.add("pvc-sync sends", now.sending, "twice")));
      }
    } else if (!now.isReading() && !now.setup.has(Setup.Trait.RENAME)) {
      List<Name> first = new ArrayList<>(List.of(CONTEXT));
      first.addAll(now.setup.volumes);
      moves.add("pvc-sync reads the volumes, and is slow to read on").beginRead(first);
      first.addAll(mutation.podsFirst ? List.of(POD, COPY_POD) : now.setup.claims);
      moves
          .add("pvc-sync is slow to read the", mutation.podsFirst ? "claims" : "pods")
          .beginRead(first);
    }
  }

  private static World delay(World world) {
    world.late = Stream.concat(world.late.stream(), Stream.of(world.sending)).toList();
    world.sending = null;
    return world;
  }
}
