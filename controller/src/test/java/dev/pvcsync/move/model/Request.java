package dev.pvcsync.move.model;

import static dev.pvcsync.move.model.Fact.CHECK_ONLY;
import static dev.pvcsync.move.model.Fact.EVICTED;
import static dev.pvcsync.move.model.Fact.EXISTS;
import static dev.pvcsync.move.model.Fact.FOR_KEPT;
import static dev.pvcsync.move.model.Fact.FOR_REPLICA;
import static dev.pvcsync.move.model.Fact.FOR_TEMPORARY;
import static dev.pvcsync.move.model.Fact.FOR_THIS_POD;
import static dev.pvcsync.move.model.Fact.GONE_SINCE;
import static dev.pvcsync.move.model.Fact.HAS_UID;
import static dev.pvcsync.move.model.Fact.HELD;
import static dev.pvcsync.move.model.Fact.NAMESPACE_TERMINATING;
import static dev.pvcsync.move.model.Fact.NAMES_POD;
import static dev.pvcsync.move.model.Fact.NEEDED;
import static dev.pvcsync.move.model.Fact.NOTED_DELETE;
import static dev.pvcsync.move.model.Fact.OURS;
import static dev.pvcsync.move.model.Fact.OVERDUE;
import static dev.pvcsync.move.model.Fact.OWNED_BY_POD;
import static dev.pvcsync.move.model.Fact.OWNER_GONE;
import static dev.pvcsync.move.model.Fact.PAIRED;
import static dev.pvcsync.move.model.Fact.PLACEHOLDER;
import static dev.pvcsync.move.model.Fact.PROTECTED;
import static dev.pvcsync.move.model.Fact.RECORDED;
import static dev.pvcsync.move.model.Fact.RENAMED;
import static dev.pvcsync.move.model.Fact.RESTARTED;
import static dev.pvcsync.move.model.Fact.RETAIN;
import static dev.pvcsync.move.model.Fact.RUNNING;
import static dev.pvcsync.move.model.Fact.SIGNALLED;
import static dev.pvcsync.move.model.Fact.UID_GONE;
import static dev.pvcsync.move.model.Fact.WRITTEN_SINCE;
import static dev.pvcsync.move.model.Name.CONTEXT;
import static dev.pvcsync.move.model.Name.COPY_POD;
import static dev.pvcsync.move.model.Name.POD;
import static dev.pvcsync.move.model.Name.RECORD;

import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.move.model.World.Promise;
import dev.pvcsync.move.protocol.Decision;
import dev.pvcsync.move.protocol.Decision.Subject;
import dev.pvcsync.move.protocol.Side;
import dev.pvcsync.move.protocol.Step.Write;
import dev.pvcsync.move.protocol.Storage.Uid;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A write of pvc-sync's, and what the API server does with it.
 *
 * @param pod what has become of the pod whose UID it carries
 * @param claimGone it carries the UID of a claim that is gone
 * @param second it concerns the second name of a rename, or gives the volume to that
 * @param retained it notes that the volume has the policy Retain
 */
record Request(
    Write write,
    int template,
    Side side,
    Uid pod,
    boolean claimGone,
    boolean second,
    boolean retained) {
  private static final Set<Write> CREATES =
      EnumSet.of(
          Write.RECORD,
          Write.RECORD_RENAME,
          Write.CREATE_PENDING_CLAIM,
          Write.CREATE_PLACEHOLDER,
          Write.CREATE_COPY_POD,
          Write.CREATE_CHECK_POD,
          Write.CREATE_LAST_PASS_POD,
          Write.CREATE_TEMPORARY_CLAIM,
          Write.CREATE_CLAIM,
          Write.CREATE_KEPT_CLAIM);

  private static final Set<Write> WITH_POD_UID =
      EnumSet.of(Write.RECORD, Write.RECORD_POD, Write.SIGNAL_STOP, Write.CREATE_LAST_PASS_POD);

  /** The request for a decision, or null if it names a version that is already out of date. */
  static @Nullable Request of(Decision decision, World seen) {
    Write write = (Write) decision.state().step();
    Subject subject = decision.subject().orElse(new Subject(0, Side.OLD));
    Uid pod = WITH_POD_UID.contains(write) && seen.is(POD, EXISTS) ? Uid.LIVE : Uid.NONE;
    boolean records = write == Write.RECORD_RENAME;
    Request request =
        seen.setup.has(Setup.Trait.RENAME)
            ? new Request(
                write,
                0,
                Side.OLD,
                pod,
                false,
                records ? Renames.isDueForTheSecondName(seen) : subject.claim() == 1,
                records && seen.is(Name.volume(0, Side.OLD), RETAIN))
            : new Request(write, subject.claim(), subject.side(), pod, false, false, false);
    for (Name claim : seen.setup.mounted) {
      request = seen.is(claim, GONE_SINCE) ? request.without(claim) : request;
    }
    request = seen.is(POD, GONE_SINCE) ? request.without(POD) : request;
    return !request.isCreate() && seen.is(request.object(), WRITTEN_SINCE) ? null : request;
  }

  boolean isCreate() {
    return CREATES.contains(write);
  }

  boolean namesVersionOf(Name name) {
    return !isCreate() && object().equals(name);
  }

  /** The same request, once that object is gone. */
  Request without(Name gone) {
    return new Request(
        write,
        template,
        side,
        gone.equals(POD) && pod == Uid.LIVE ? Uid.GONE : pod,
        claimGone || (write == Write.RECORD && gone.kind() == Name.Kind.CLAIM),
        second,
        retained);
  }

  private Name object() {
    return switch (write) {
      case RECORD, RECORD_POD, CLOSE, RECORD_RENAME, MARK_RENAMED -> RECORD;
      case MARK_COPYING, MARK_STOPPING, MARK_SWAPPING, MARK_COMMITTED -> RECORD;
      case MARK_SWAPPED, MARK_REVERTING, MARK_ABANDONED -> RECORD;
      case HOLD_POD, EVICT, CREATE_PLACEHOLDER, DELETE_PLACEHOLDER, RELEASE_POD -> POD;
      case CREATE_COPY_POD, CREATE_CHECK_POD, CREATE_LAST_PASS_POD -> COPY_POD;
      case SIGNAL_STOP, DELETE_COPY_POD -> COPY_POD;
      case CREATE_TEMPORARY_CLAIM, DELETE_TEMPORARY_CLAIM -> Name.temporary(template);
      case HOLD_CLAIM, CREATE_CLAIM, ADOPT_CLAIM -> Name.claim(template);
      case RELEASE_CLAIM,
          DELETE_CLAIM,
          STRIP_CLAIM,
          DISOWN_CLAIM,
          CREATE_PENDING_CLAIM,
          PAIR_CLAIM,
          CARRY_KEYS ->
          second ? Name.kept(template) : Name.claim(template);
      case CREATE_KEPT_CLAIM -> Name.kept(template);
      case RETAIN, RESTORE_POLICY -> Name.volume(template, side);
      case RESERVE_FOR_REPLICA, RESERVE_FOR_KEPT_CLAIM -> Name.volume(template, side);
    };
  }

  void land(World world) {
    Name object = object();
    if (isCreate() && (world.is(object, EXISTS) || world.is(CONTEXT, NAMESPACE_TERMINATING))) {
      return;
    }
    switch (write) {
      case RECORD -> record(world);
      case RECORD_POD -> recordPod(world);
      case RECORD_RENAME -> recordRename(world);
      case MARK_RENAMED -> world.mark(Phase.RENAMED);
      case CREATE_PENDING_CLAIM ->
          world.set(object, EXISTS, PROTECTED, HELD, PAIRED, Name.on(side));
      case PAIR_CLAIM -> world.set(object, HELD, PAIRED);
      case MARK_COPYING -> world.mark(Phase.COPYING);
      case MARK_STOPPING -> world.mark(Phase.STOPPING);
      case MARK_SWAPPING -> markSwapping(world);
      case MARK_COMMITTED -> markCommitted(world);
      case MARK_SWAPPED -> world.mark(Phase.SWAPPED);
      case MARK_REVERTING -> world.mark(Phase.REVERTING);
      case MARK_ABANDONED -> world.mark(Phase.ABANDONED);
      case CLOSE -> close(world);
      case HOLD_POD, HOLD_CLAIM -> world.set(object, HELD);
      case RELEASE_POD, RELEASE_CLAIM -> world.clear(object, HELD, PAIRED);
      case EVICT -> evict(world);
      case CREATE_PLACEHOLDER -> world.set(POD, EXISTS, PLACEHOLDER, HELD);
      case CREATE_COPY_POD -> world.set(COPY_POD, EXISTS);
      case CREATE_CHECK_POD -> world.set(COPY_POD, EXISTS, CHECK_ONLY);
      case CREATE_LAST_PASS_POD, SIGNAL_STOP -> signal(world);
      case DELETE_PLACEHOLDER, DELETE_COPY_POD, DELETE_TEMPORARY_CLAIM, DELETE_CLAIM ->
          world.delete(object);
      case CREATE_TEMPORARY_CLAIM -> world.set(object, EXISTS, PROTECTED);
      case CREATE_CLAIM, CREATE_KEPT_CLAIM ->
          world.set(object, EXISTS, PROTECTED, OURS, Name.on(side));
      case STRIP_CLAIM -> world.clear(object, HELD, PAIRED, PROTECTED);
      case ADOPT_CLAIM, CARRY_KEYS -> world.set(object, OURS);
      case DISOWN_CLAIM -> world.clear(object, OWNED_BY_POD, OWNER_GONE);
      case RETAIN -> world.set(object, RETAIN);
      case RESTORE_POLICY -> world.clear(object, RETAIN);
      case RESERVE_FOR_REPLICA -> reserve(world, second ? FOR_KEPT : FOR_REPLICA);
      case RESERVE_FOR_KEPT_CLAIM -> reserve(world, FOR_KEPT);
    }
  }

  private void record(World world) {
    world.set(RECORD, EXISTS);
    world.mark(Phase.COPYING);
    if (pod != Uid.NONE) {
      recordPod(world);
    }
    if (!claimGone) {
      world.setup.mounted.forEach(claim -> world.set(claim, RECORDED));
    }
  }

  private void recordRename(World world) {
    world.set(RECORD, second ? new Fact[] {EXISTS, RENAMED} : new Fact[] {EXISTS});
    world.mark(Phase.RENAMING);
    if (!retained) {
      world.set(Name.volume(0, Side.OLD), NOTED_DELETE);
    }
  }

  private void recordPod(World world) {
    world.set(RECORD, NAMES_POD);
    world.mark(world.phase);
    world.clear(POD, RECORDED);
    if (pod == Uid.LIVE) {
      world.set(POD, RECORDED);
    }
  }

  private static void markSwapping(World world) {
    world.mark(Phase.SWAPPING);
    for (Name volume : world.setup.volumes) {
      if (world.is(volume, EXISTS) && !world.is(volume, RETAIN)) {
        world.set(volume, NOTED_DELETE);
      }
    }
  }

  private static void markCommitted(World world) {
    world.mark(Phase.COMMITTED);
    world.setup.mounted.forEach(it -> world.set(Name.volume(it.template(), Side.NEW), NEEDED));
  }

  private static void close(World world) {
    world.replace(RECORD);
    world.mark(null);
    world.clear(CONTEXT, OVERDUE);
    world.clear(POD, RECORDED);
    world.setup.mounted.forEach(claim -> world.clear(claim, RECORDED));
    world.setup.volumes.forEach(volume -> world.clear(volume, NOTED_DELETE));
  }

  private static void evict(World world) {
    if (world.is(POD, RUNNING)) {
      if ((world.is(CONTEXT, RESTARTED) || world.setup.has(Setup.Trait.RENAME))
          && world.promises(Promise.ONE_RESTART)) {
        world.fail("The replica was restarted twice.");
      }
      world.set(CONTEXT, RESTARTED);
      world.set(POD, EVICTED);
    }
    world.delete(POD);
  }

  private void signal(World world) {
    world.set(COPY_POD, EXISTS, SIGNALLED);
    if (pod == Uid.LIVE) {
      world.set(COPY_POD, FOR_THIS_POD);
    }
  }

  private void reserve(World world, Fact claimRef) {
    world.clear(object(), FOR_REPLICA, FOR_TEMPORARY, FOR_KEPT, HAS_UID, UID_GONE);
    world.set(object(), claimRef);
  }

  @Override
  public String toString() {
    return write + " for " + object();
  }
}
