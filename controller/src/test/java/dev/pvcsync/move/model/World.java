package dev.pvcsync.move.model;

import static dev.pvcsync.move.model.Fact.BOUND;
import static dev.pvcsync.move.model.Fact.CURRENT;
import static dev.pvcsync.move.model.Fact.DELETABLE;
import static dev.pvcsync.move.model.Fact.ENDED;
import static dev.pvcsync.move.model.Fact.EXISTS;
import static dev.pvcsync.move.model.Fact.FOR_REPLICA;
import static dev.pvcsync.move.model.Fact.FOR_TEMPORARY;
import static dev.pvcsync.move.model.Fact.FOR_THIS_POD;
import static dev.pvcsync.move.model.Fact.GONE_SINCE;
import static dev.pvcsync.move.model.Fact.GRACE_OVER;
import static dev.pvcsync.move.model.Fact.HAS_UID;
import static dev.pvcsync.move.model.Fact.HELD;
import static dev.pvcsync.move.model.Fact.IN_RANGE;
import static dev.pvcsync.move.model.Fact.NEEDED;
import static dev.pvcsync.move.model.Fact.NEIGHBOUR_DOWN;
import static dev.pvcsync.move.model.Fact.ON_OLD;
import static dev.pvcsync.move.model.Fact.OWNED_BY_POD;
import static dev.pvcsync.move.model.Fact.OWNER_GONE;
import static dev.pvcsync.move.model.Fact.PASS_MAY_SEE_IN_RANGE;
import static dev.pvcsync.move.model.Fact.PASS_MAY_SEE_SCALED_DOWN;
import static dev.pvcsync.move.model.Fact.PROTECTED;
import static dev.pvcsync.move.model.Fact.READ;
import static dev.pvcsync.move.model.Fact.RELEASED;
import static dev.pvcsync.move.model.Fact.RENAMED;
import static dev.pvcsync.move.model.Fact.RESTARTED;
import static dev.pvcsync.move.model.Fact.RETAIN;
import static dev.pvcsync.move.model.Fact.RUNNING;
import static dev.pvcsync.move.model.Fact.SCHEDULED;
import static dev.pvcsync.move.model.Fact.TERMINATING;
import static dev.pvcsync.move.model.Fact.UID_GONE;
import static dev.pvcsync.move.model.Fact.WRITTEN_SINCE;
import static dev.pvcsync.move.model.Name.CONTEXT;
import static dev.pvcsync.move.model.Name.COPY_POD;
import static dev.pvcsync.move.model.Name.POD;
import static dev.pvcsync.move.model.Name.RECORD;

import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.explorer.ModelState;
import dev.pvcsync.move.model.Setup.Trait;
import dev.pvcsync.move.protocol.Side;
import dev.pvcsync.move.protocol.Step.Write;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One state of the model, as the {@link Fact}s that are true of each object.
 *
 * <p>Versions are not counted. A write drops the requests that name the object's earlier version,
 * since they are bound to fail.
 */
final class World implements ModelState<World>, Cloneable {
  /** What the user may expect, besides that no needed volume is deleted. */
  enum Promise {
    /** The replica runs only on volumes that have all its data. */
    OWN_DATA,
    ONE_RESTART,
    /** In the end each volume has its reclaim policy back, and the old one has a claim. */
    TIDY
  }

  final Setup setup;
  private long[] objects;

  /** The record's phase, or null while there is no record. */
  @Nullable Phase phase;

  /** The request that pvc-sync has decided on. */
  @Nullable Request sending;

  /** Requests that may yet arrive, although their sender has died or given up on them. */
  List<Request> late = List.of();

  /** What a slow read has seen so far. */
  private long @Nullable [] read;

  private int waived;
  private @Nullable String broken;

  World(Setup setup) {
    this.setup = setup;
    objects = new long[Name.volume(setup.templates - 1, Side.NEW).index() + 1];
    if (setup.has(Trait.SCALED_DOWN)) {
      set(CONTEXT, PASS_MAY_SEE_SCALED_DOWN);
    } else {
      set(CONTEXT, IN_RANGE, PASS_MAY_SEE_IN_RANGE);
      set(POD, EXISTS, SCHEDULED, RUNNING);
    }

    for (Name claim : setup.mounted) {
      set(claim, EXISTS, PROTECTED, ON_OLD, BOUND);
      set(
          Name.volume(claim.template(), Side.OLD),
          EXISTS,
          BOUND,
          FOR_REPLICA,
          HAS_UID,
          CURRENT,
          NEEDED);
      if (setup.has(Trait.RETAINED)) {
        set(Name.volume(claim.template(), Side.OLD), RETAIN);
      }
    }
  }

  /** The claims that the pod mounts, or with {@link Name#CONTEXT} those of the templates. */
  List<Name> claimsOf(Name podOrContext) {
    return is(podOrContext, RENAMED) ? List.of(Name.kept(0)) : setup.mounted;
  }

  boolean is(Name name, Fact fact) {
    return (objects[name.index()] & fact.bit()) != 0;
  }

  boolean isAny(Name name, Fact... facts) {
    return (objects[name.index()] & Fact.bits(facts)) != 0;
  }

  /** Whether the object exists, and has not been deleted. */
  boolean isLive(Name name) {
    return is(name, EXISTS) && !is(name, TERMINATING);
  }

  void set(Name name, Fact... facts) {
    store(name, objects[name.index()] | Fact.bits(facts));
  }

  void clear(Name name, Fact... facts) {
    store(name, objects[name.index()] & ~Fact.bits(facts));
  }

  /** Makes these the only facts of the object. */
  void replace(Name name, Fact... facts) {
    store(name, Fact.bits(facts));
  }

  void mark(@Nullable Phase next) {
    phase = next;
    outdate(RECORD);
  }

  /** Deletes the object, which stays while it has a finalizer or its containers may run. */
  void delete(Name name) {
    if (is(name, EXISTS)) {
      boolean waits = is(name, SCHEDULED) && !is(name, ENDED);
      set(name, waits ? new Fact[] {TERMINATING} : new Fact[] {TERMINATING, GRACE_OVER});
    }
  }

  private void store(Name name, long facts) {
    long before = objects[name.index()];
    objects[name.index()] = facts;
    if (((before ^ facts) & Fact.STORED) != 0) {
      outdate(name);
    }
    if (is(name, GRACE_OVER) && !isAny(name, HELD, PROTECTED)) {
      remove(name);
    } else if (is(name, RELEASED) && !is(name, RETAIN)) {
      objects[name.index()] |= DELETABLE.bit();
    }
  }

  private void outdate(Name name) {
    if (sending != null && sending.namesVersionOf(name)) {
      sending = null;
    }
    if (!late.isEmpty()) {
      late = late.stream().filter(request -> !request.namesVersionOf(name)).toList();
    }
    if (name.equals(RECORD)) {
      read = null;
    }
    noteInRead(name, WRITTEN_SINCE);
  }

  private void noteInRead(Name name, Fact fact) {
    if (read != null && read[name.index()] != 0) {
      read[name.index()] |= fact.bit();
    }
  }

  private void remove(Name name) {
    if (is(name, NEEDED)) {
      fail("A volume to which the replica had written was deleted.");
    }
    objects[name.index()] = 0;
    noteInRead(name, GONE_SINCE);
    sending = sending == null ? null : sending.without(name);
    late = late.stream().map(request -> request.without(name)).toList();
    if (name.equals(POD)) {
      clear(COPY_POD, FOR_THIS_POD);
      setup.claims.stream().filter(it -> is(it, OWNED_BY_POD)).forEach(it -> set(it, OWNER_GONE));
    } else if (name.isClaim()) {
      for (Side side : Side.values()) {
        int volume = Name.volume(name.template(), side).index();
        long reference = Fact.bits(name.claimRef(), HAS_UID);
        objects[volume] |= (objects[volume] & reference) == reference ? UID_GONE.bit() : 0;
        if (read != null && read[name.index()] == 0 && (read[volume] & reference) == reference) {
          read[volume] |= UID_GONE.bit();
        }
      }
    }
  }

  boolean isReading() {
    return read != null;
  }

  /** Reads these objects now, and leaves the others for later. */
  void beginRead(List<Name> names) {
    read = new long[objects.length];
    names.forEach(name -> read[name.index()] = objects[name.index()] | READ.bit());
  }

  void endRead() {
    read = null;
  }

  /** The objects as a read that ends now has seen them. */
  World asRead() {
    World view = copy();
    for (int i = 0; read != null && i < read.length; i++) {
      view.objects[i] = read[i] == 0 ? objects[i] : read[i];
    }
    // The other replicas are read with the pods.
    int context = CONTEXT.index();
    view.objects[context] &= ~NEIGHBOUR_DOWN.bit();
    view.objects[context] |= objects[context] & NEIGHBOUR_DOWN.bit();
    view.read = null;
    return view;
  }

  boolean isInFlight(Write write) {
    return (sending != null && sending.write() == write)
        || late.stream().anyMatch(request -> request.write() == write);
  }

  boolean promises(Promise promise) {
    return (waived & (1 << promise.ordinal())) == 0;
  }

  void waive(Promise... lapsed) {
    for (Promise promise : lapsed) {
      waived |= 1 << promise.ordinal();
    }
  }

  void fail(String how) {
    broken = how;
  }

  @Override
  public @Nullable String broken() {
    return broken != null ? broken : Promises.brokenIn(this);
  }

  @Override
  public boolean isGoodEnd() {
    return setup.has(Trait.RENAME) ? Renames.isGoodEnd(this) : Promises.isGoodEnd(this);
  }

  @Override
  public String heading() {
    return "The replica has the traits " + setup + ":";
  }

  @Override
  public void simplify() {
    if (!promises(Promise.ONE_RESTART)) {
      clear(CONTEXT, RESTARTED);
    }
    // What is deleted of an earlier attempt has other names than the next, and nothing waits for
    // it.
    if (phase == null && is(COPY_POD, TERMINATING)) {
      remove(COPY_POD);
    }
    for (Name claim : setup.mounted) {
      Name temporary = Name.temporary(claim.template());
      Name fresh = Name.volume(claim.template(), Side.NEW);
      if (is(temporary, TERMINATING) && (phase == null || !is(fresh, FOR_TEMPORARY))) {
        remove(temporary);
      }
      if (phase == null && is(fresh, UID_GONE) && !isAny(fresh, NEEDED, RETAIN)) {
        replace(fresh);
      }
    }
  }

  @Override
  public World copy() {
    try {
      World copy = (World) clone();
      copy.objects = objects.clone();
      copy.read = read == null ? null : read.clone();
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof World that
        && Arrays.equals(objects, that.objects)
        && Arrays.equals(read, that.read)
        && setup == that.setup
        && phase == that.phase
        && waived == that.waived
        && Objects.equals(sending, that.sending)
        && late.equals(that.late)
        && Objects.equals(broken, that.broken);
  }

  @Override
  public int hashCode() {
    long hash = Objects.hash(phase, sending, late, waived);
    for (int i = 0; i < objects.length; i++) {
      // The usual multiplier of 31 makes most of these sets of bits collide.
      hash = (hash + objects[i] + (read == null ? 0 : 3 * read[i])) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 29;
    }
    return Long.hashCode(hash);
  }
}
