package dev.pvcsync.protocol;

import static dev.pvcsync.protocol.Stored.OLD;

import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.protocol.Observation.Absent;
import dev.pvcsync.protocol.Observation.Census;
import dev.pvcsync.protocol.Observation.Live;
import dev.pvcsync.protocol.Observation.Original;
import dev.pvcsync.protocol.Observation.Owners;
import dev.pvcsync.protocol.Observation.Successor;
import dev.pvcsync.protocol.Protocol.Answer;
import dev.pvcsync.protocol.Step.Await;
import dev.pvcsync.protocol.Step.Write;
import dev.pvcsync.protocol.Stored.Dependent;
import dev.pvcsync.protocol.Stored.Recreation;
import dev.pvcsync.protocol.Stored.StatefulSet;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the protocol in the model as the real driver does in a cluster, a request at a time. The
 * real one also stops when it meets another recreation's record, which here is a crash.
 */
final class Driver {
  private static final Duration LONG = Duration.ofHours(1);

  /** {@link Protocol#state}, or a version of it with a part taken out. */
  interface Rules {
    State state(Optional<Phase> record, Observation seen);
  }

  /**
   * What a process remembers.
   *
   * @param judged the generation that passed the gate, while that matters
   * @param clean its last census found no straggler
   */
  record Memory(Knowledge knowledge, int judged, boolean clean) {
    Memory knowing(Knowledge next) {
      boolean matters = !next.isBefore(Knowledge.JUDGED) && next.isBefore(Knowledge.DELETED);
      return new Memory(next, matters ? judged : 0, clean && next.isBefore(Knowledge.VERIFIED));
    }
  }

  /**
   * A pvc-sync at work. It has either a view and the state that it took from it, or neither.
   *
   * @param halfCensus a census that has read the pod, and not yet the revision
   */
  record Process(
      Memory memory, @Nullable View view, @Nullable State state, @Nullable Census halfCensus) {
    static Process unobserving(Memory memory) {
      return new Process(memory, null, null, null);
    }

    Process outdated(UnaryOperator<View> how) {
      return view == null ? this : new Process(memory, how.apply(view), state, halfCensus);
    }

    /** Nobody else can tell when a request that is bound to fail does. */
    Process pastCertainConflict() {
      Request request = request();
      return request != null && request.isVoid()
          ? unobserving(answered(this, Answer.IN_DOUBT))
          : this;
    }

    @Nullable Request request() {
      return state != null && state.step() instanceof Write write ? new Request(write, view) : null;
    }
  }

  private enum Who {
    A,
    B;

    @Nullable Process in(World world) {
      return this == A ? world.first : world.second;
    }

    void put(World world, @Nullable Process process) {
      if (this == A) {
        world.first = process;
      } else {
        world.second = process;
      }
    }
  }

  final Set<State> reached = EnumSet.noneOf(State.class);
  private final Rules rules;

  Driver(Rules rules) {
    this.rules = rules;
  }

  /** Whether a create is on its way, or a record that would lead to one. */
  static boolean isCreating(World world) {
    return isSending(world, request -> request.creates() || request.write() == Write.RECORD_AGAIN);
  }

  /** Whether a process is about to release without reading the record again. */
  static boolean isReleasing(World world) {
    return isSending(
        world,
        request -> request.write() == Write.RELEASE || request.write() == Write.PATCH_CLAIMS);
  }

  private static boolean isSending(World world, Predicate<Request> which) {
    Stream<Request> next =
        Stream.of(world.first, world.second).flatMap(Stream::ofNullable).map(Process::request);
    return Stream.concat(next, Stream.of(world.delayed))
        .anyMatch(request -> request != null && which.test(request));
  }

  void moves(Moves moves) {
    World now = moves.from;
    if (now.first == null) {
      start(moves, Who.A);
    }
    for (Who who : Who.values()) {
      Process process = who.in(now);
      if (process == null) {
        continue;
      }
      if (process.view() == null) {
        decide(moves, now, who, process.memory(), View.of(now), null, "observes");
      } else if (process.request() == null) {
        census(moves, who, process);
      } else {
        send(moves, who, process);
      }
    }
    if (now.delayed != null) {
      World next = moves.add("a delayed", now.delayed.write(), "arrives");
      next.delayed = null;
      if (now.delayed.fits(now)) {
        now.delayed.land(next);
      }
    }
  }

  void faults(Moves moves) {
    World now = moves.from;
    if (now.first != null && now.second == null) {
      start(moves, Who.B);
    }
    for (Who who : Who.values()) {
      Process process = who.in(now);
      if (process != null) {
        who.put(moves.add(who, "crashes"), null);
        if (process.request() != null) {
          mishaps(moves, who, process);
        }
      }
    }
  }

  private void start(Moves moves, Who who) {
    World now = moves.from;
    StatefulSet set = now.set;
    if (now.recordInFlight() || (set != null && set.hold() != null)) {
      Memory memory = new Memory(Knowledge.NOTHING, 0, false);
      decide(moves, now, who, memory, View.of(now), null, "resumes");
    } else if (set != null
        && set.uid() == OLD
        && !set.terminating()
        && set.observed() >= set.generation()) {
      Memory memory = new Memory(Knowledge.JUDGED, set.generation(), false);
      decide(moves, now, who, memory, View.of(now), null, "passes the gate");
    }
  }

  private void send(Moves moves, Who who, Process process) {
    Request request = process.request();
    Write write = request.write();
    if (write == Write.CALL_ROLL && !moves.from.mayCallRoll) {
      fail(moves.add(who, "may not", write), who, process, Answer.UNPERMITTED);
    } else if (request.fits(moves.from)) {
      accept(moves, moves.from.copy(), who, process, "is accepted");
    } else {
      fail(moves.add(who, write, "conflicts"), who, process, Answer.IN_DOUBT);
    }
  }

  private void mishaps(Moves moves, Who who, Process process) {
    World now = moves.from;
    Request request = process.request();
    Write write = request.write();
    fail(moves.add(who, write, "is lost"), who, process, Answer.IN_DOUBT);
    if (request.creates()) {
      fail(moves.add(who, write, "is refused"), who, process, Answer.REFUSED);
    }
    if (write == Write.PATCH_CLAIMS || (write == Write.CALL_ROLL && !now.mayCallRoll)) {
      return;
    }
    if (now.delayed == null) {
      World next = moves.add(who, write, "times out, and is still on its way");
      next.delayed = request;
      fail(next, who, process, Answer.IN_DOUBT);
    }
    if (request.fits(now)) {
      World next = moves.add(who, write, "takes effect, but the answer is lost");
      request.land(next);
      fail(next, who, process, Answer.IN_DOUBT);
      if (now.delayed == null) {
        World resent = now.copy();
        resent.delayed = request;
        accept(moves, resent, who, process, "is accepted, with a second copy on its way");
      }
    }
  }

  private void accept(Moves moves, World world, Who who, Process process, String how) {
    View view = process.request().land(world);
    Memory memory = answered(process, Answer.ACCEPTED);
    decide(moves, world, who, memory, view, null, process.state().step(), how);
  }

  private static void fail(World world, Who who, Process process, Answer answer) {
    who.put(world, Process.unobserving(answered(process, answer)));
  }

  private static Memory answered(Process process, Answer answer) {
    Memory memory = process.memory();
    return memory.knowing(Protocol.learn(memory.knowledge(), process.request().write(), answer));
  }

  private void census(Moves moves, Who who, Process process) {
    World now = moves.from;
    if (process.halfCensus() != null) {
      endCensus(moves, who, process, process.halfCensus(), "reads the revision");
      return;
    }
    // All that time is granted: a quiet period since a clean census outlasts any late pass.
    boolean quiet = process.memory().clean() && !now.pass.owns();
    for (Duration time : quiet ? List.of(Duration.ZERO, LONG) : List.of(Duration.ZERO)) {
      Census half = new Census(now.pod == Dependent.OWNED, false, time);
      if (now.revision == Dependent.OWNED) {
        who.put(
            moves.add(who, "reads the pod"),
            new Process(process.memory(), process.view(), process.state(), half));
      } else {
        // The revision changes no more, so it is all the same when it is read.
        endCensus(moves, who, process, half, time.isZero() ? "takes a census" : "finds it quiet");
      }
    }
  }

  private void endCensus(Moves moves, Who who, Process process, Census half, String words) {
    World now = moves.from;
    boolean stragglers = half.stragglers() || now.revision == Dependent.OWNED;
    Duration cleanFor = stragglers ? Duration.ZERO : half.cleanFor();
    Census census = new Census(stragglers, now.revision == Dependent.ORPHANED, cleanFor);
    Memory memory =
        new Memory(process.memory().knowledge(), process.memory().judged(), !stragglers);
    decide(moves, now, who, memory, process.view(), census, words);
  }

  /** Asks the protocol, both early and late by the process's clock. */
  private void decide(
      Moves moves,
      World world,
      Who who,
      Memory memory,
      View view,
      @Nullable Census census,
      Object... words) {
    Optional<Phase> phase = Optional.ofNullable(view.record()).map(Recreation::phase);
    Live live = live(view, memory);
    State previous = null;
    for (Duration watched : List.of(Duration.ZERO, LONG)) {
      State state =
          rules.state(
              phase,
              new Observation(live, memory.knowledge(), watched, Optional.ofNullable(census)));
      if (state != previous) {
        reached.add(state);
        who.put(moves.addFrom(world, who, words, "->", state), entering(state, memory, view));
      }
      previous = state;
    }
  }

  private static @Nullable Process entering(State state, Memory memory, View view) {
    if (state.step() instanceof Await awaited) {
      return Process.unobserving(memory.knowing(Protocol.learn(memory.knowledge(), awaited)));
    }
    if (state.step() instanceof Write write) {
      return new Process(memory, new Request(write, view).relevantView(), state, null);
    }
    return state.step() instanceof Step.End ? null : new Process(memory, view, state, null);
  }

  private static Live live(View view, Memory memory) {
    StatefulSet set = view.set();
    Recreation record = view.record();
    if (set == null) {
      return new Absent();
    }
    if (set.uid() != OLD) {
      return new Successor(
          record != null && record.result() == set.uid() && !set.terminating(),
          set.observed() >= set.generation(),
          Owners.SETTLED,
          set.changed() || (record != null && !record.changes()));
    }
    return new Original(
        set.generation(),
        set.observed(),
        set.terminating(),
        Optional.ofNullable(set.hold()),
        set.collection(),
        true,
        set.generation() == memory.judged(),
        record != null && record.edits() == set.edits());
  }
}
