package dev.pvcsync.recreate.steps;

import dev.pvcsync.explorer.Moves;
import dev.pvcsync.recreate.protocol.State;
import dev.pvcsync.recreate.protocol.Step;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What up to two pvc-sync processes can do next in the model, and what can happen to their
 * requests. Each step is the {@link RealCode}'s.
 */
final class Controllers {
  /**
   * A pvc-sync at work.
   *
   * @param checked the version that passed the gate, until the turn has started
   * @param state the protocol's, unless the objects have to be read first
   * @param listedPod what a listing that has yet to read the revision found
   */
  record Process(
      Stored.@Nullable StatefulSet checked,
      RealCode.@Nullable Memory memory,
      @Nullable State state,
      boolean setCurrent,
      boolean recordCurrent,
      @Nullable HalfListing listedPod) {
    static Process unobserving(RealCode.Memory memory) {
      return new Process(null, memory, null, false, false, null);
    }

    Process outdated(boolean ofRecord) {
      return new Process(
          checked, memory, state, setCurrent && ofRecord, recordCurrent && !ofRecord, listedPod);
    }

    /**
     * Nobody else can tell when a request that is bound to fail does. A delete of a record that is
     * gone does not fail.
     */
    Process pastCertainConflict() {
      SentRequest request = request();
      boolean doomed =
          request != null
              && request.namesVersionOf(request.ofRecord)
              && !isCurrentFor(request)
              && !(request.ofRecord && request.method.equals("DELETE"));
      return doomed ? unobserving(memory.after(state, 409, null)) : this;
    }

    boolean isCurrentFor(SentRequest request) {
      return request.ofRecord ? recordCurrent : setCurrent;
    }

    @Nullable SentRequest request() {
      return state == null ? null : memory.request(state);
    }
  }

  record HalfListing(Stored.Ownership pod, boolean longAfter) {}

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
  private final RealCode real;

  Controllers(RealCode real) {
    this.real = real;
  }

  /** Whether a create is on its way, or a record that would lead to one. */
  static boolean isCreating(World world) {
    return isSending(
        world, Set.of(Step.Write.CREATE, Step.Write.CREATE_UNCHANGED, Step.Write.RECORD_AGAIN));
  }

  /** Whether a process is about to release without reading the record again. */
  static boolean isReleasing(World world) {
    return isSending(
        world,
        Set.of(
            Step.Write.RELEASE,
            Step.Write.PATCH_CLAIMS,
            new Step.ListOrphans(),
            Step.Write.RELABEL));
  }

  private static boolean isSending(World world, Set<Step> writes) {
    return Stream.of(world.first, world.second)
            .anyMatch(
                process ->
                    process != null
                        && process.state != null
                        && writes.contains(process.state.step()))
        || (world.delayed != null && writes.contains(world.delayed.write));
  }

  void moves(Moves<World> moves) {
    World now = moves.from;
    if (now.first == null) {
      begin(moves, Who.A);
    }
    for (Who who : Who.values()) {
      Process process = who.in(now);
      if (process == null) {
        continue;
      }
      if (process.checked != null) {
        start(moves, who, process);
      } else if (process.state == null) {
        decide(
            moves,
            now,
            who,
            process.memory.observe(now.set, now.record),
            true,
            process.recordCurrent || !process.memory.keepsRecordFor(now.set),
            "observes");
      } else if (process.state.step() instanceof Step.Write) {
        send(moves, who, process);
      } else if (process.state.step() instanceof Step.ListOrphans) {
        decide(
            moves,
            now,
            who,
            process.memory.listOrphans(process.state, now.pod, now.labels),
            process.setCurrent,
            process.recordCurrent,
            "lists the orphans");
      } else {
        list(moves, who, process);
      }
    }
    if (now.delayed != null) {
      World next = moves.add("a delayed", now.delayed.write, "arrives");
      next.delayed = null;
      if (now.delayed.code(now, true) == 200) {
        now.delayed.land(next);
      }
    }
  }

  void faults(Moves<World> moves) {
    World now = moves.from;
    if (now.first != null && now.second == null) {
      begin(moves, Who.B);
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

  /**
   * The gate reads the StatefulSet afresh, and the record from a cache that may not show it yet.
   */
  private void begin(Moves<World> moves, Who who) {
    World now = moves.from;
    Stored.StatefulSet set = now.set;
    if (now.recordInFlight() || (set != null && set.hold() != null)) {
      who.put(moves.add(who, "resumes"), Process.unobserving(real.resume()));
    }
    if (now.hasOld()
        && !set.terminating()
        && set.hold() == null
        && set.observed() >= set.generation()) {
      who.put(moves.add(who, "passes the gate"), new Process(set, null, null, true, false, null));
    }
  }

  private void start(Moves<World> moves, Who who, Process process) {
    World now = moves.from;
    for (boolean behind : now.record == null ? List.of(false) : List.of(false, true)) {
      String words = behind ? "starts, with a cache that lacks the record" : "starts";
      real.start(process.checked, behind ? null : now.record)
          .ifPresentOrElse(
              memory -> decide(moves, now, who, memory, process.setCurrent, !behind, words),
              () -> who.put(moves.add(who, "sees the record, and does not start"), null));
    }
  }

  private void send(Moves<World> moves, Who who, Process process) {
    World next = moves.from.copy();
    SentRequest request = process.request();
    int code = request == null ? 200 : code(next, process);
    if (code == 200) {
      accept(moves, next, who, process, "is accepted");
    } else {
      decide(
          moves,
          next,
          who,
          process.memory.after(process.state, code, null),
          process.setCurrent,
          false,
          request.write,
          "gets",
          code);
    }
  }

  private static int code(World world, Process process) {
    return process.request().code(world, process.isCurrentFor(process.request()));
  }

  private void mishaps(Moves<World> moves, Who who, Process process) {
    World now = moves.from;
    SentRequest request = process.request();
    fail(moves.add(who, request.write, "is lost"), who, process, 500);
    if (request.creates() || request.ofPod()) {
      fail(moves.add(who, request.write, "is refused"), who, process, 422);
    }
    int code = code(now, process);
    if (now.delayed == null && (code == 200 || !request.namesVersionOf(request.ofRecord))) {

      World next = moves.add(who, request.write, "times out, and is still on its way");
      next.delayed = request;
      fail(next, who, process, 500);
    }
    if (code == 200) {
      World next = moves.add(who, request.write, "takes effect, but the answer is lost");
      request.land(next);
      fail(next, who, process, 500);
      if (now.delayed == null) {
        World resent = now.copy();
        resent.delayed = request;
        accept(moves, resent, who, process, "is accepted, with a second copy on its way");
      }
    }
  }

  private void accept(Moves<World> moves, World world, Who who, Process process, String how) {
    SentRequest request = process.request();
    Object answer = request == null ? null : request.land(world);
    decide(
        moves,
        world,
        who,
        process.memory.after(process.state, 200, answer),
        process.setCurrent
            || (request != null && !request.ofRecord && !request.ofPod() && !request.ofBudget()),
        process.recordCurrent || (request != null && request.ofRecord),
        process.state.step(),
        how);
  }

  private static void fail(World world, Who who, Process process, int code) {
    who.put(world, Process.unobserving(process.memory.after(process.state, code, null)));
  }

  private void list(Moves<World> moves, Who who, Process process) {
    World now = moves.from;
    if (process.listedPod != null) {
      endListing(moves, who, process, process.listedPod, "reads the revision");
      return;
    }
    // All that time is granted: a quiet period since a clean listing outlasts any late pass.
    boolean quiet = process.memory.isClean() && !now.pass.owns();
    for (boolean longAfter : quiet ? List.of(false, true) : List.of(false)) {
      HalfListing half = new HalfListing(now.pod, longAfter);
      if (now.revision == Stored.Ownership.OWNED) {
        who.put(
            moves.add(who, "reads the pod"),
            new Process(
                null,
                process.memory,
                process.state,
                process.setCurrent,
                process.recordCurrent,
                half));
      } else {
        // The revision changes no more, so it is all the same when it is read.
        endListing(
            moves, who, process, half, longAfter ? "finds it quiet" : "lists the dependents");
      }
    }
  }

  private void endListing(
      Moves<World> moves, Who who, Process process, HalfListing half, String words) {
    decide(
        moves,
        moves.from,
        who,
        process.memory.list(process.state, half.pod, moves.from.revision, half.longAfter),
        process.setCurrent,
        process.recordCurrent,
        words);
  }

  private void decide(
      Moves<World> moves,
      World world,
      Who who,
      RealCode.Memory memory,
      boolean setCurrent,
      boolean recordCurrent,
      Object... words) {
    if (memory.isStale()) {
      who.put(moves.addFrom(world, who, words), Process.unobserving(memory));
      return;
    }
    for (State state : memory.states()) {
      reached.add(state);
      SentRequest request = memory.request(state);
      // The answer replaces a StatefulSet whose version the request does not name.
      boolean setMatters =
          request == null
              || request.ofRecord
              || request.ofPod()
              || request.ofBudget()
              || request.namesVersionOf(false);
      Process next =
          new Process(null, memory, state, setCurrent && setMatters, recordCurrent, null);
      if (state.step() instanceof Step.Await) {
        RealCode.Memory waited = memory.after(state, 200, null);
        next = Process.unobserving(waited.invalidated());
        if (waited.keepsRecordFor(world.set)) {
          who.put(
              moves.addFrom(world, who, words, "->", state, "and keeps the record"),
              new Process(null, waited, null, false, recordCurrent, null));
        }
      }
      who.put(
          moves.addFrom(world, who, words, "->", state),
          state.step() instanceof Step.End ? null : next);
    }
  }
}
