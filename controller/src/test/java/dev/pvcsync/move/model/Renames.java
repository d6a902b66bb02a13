package dev.pvcsync.move.model;

import static dev.pvcsync.move.model.Fact.BOUND;
import static dev.pvcsync.move.model.Fact.EDITED;
import static dev.pvcsync.move.model.Fact.EXISTS;
import static dev.pvcsync.move.model.Fact.HAS_UID;
import static dev.pvcsync.move.model.Fact.HELD;
import static dev.pvcsync.move.model.Fact.IN_RANGE;
import static dev.pvcsync.move.model.Fact.MOVE_DELETED;
import static dev.pvcsync.move.model.Fact.NAMESPACE_TERMINATING;
import static dev.pvcsync.move.model.Fact.NAMES_POD;
import static dev.pvcsync.move.model.Fact.NEEDED;
import static dev.pvcsync.move.model.Fact.ON_OLD;
import static dev.pvcsync.move.model.Fact.ON_OTHER;
import static dev.pvcsync.move.model.Fact.PAIRED;
import static dev.pvcsync.move.model.Fact.PLACEHOLDER;
import static dev.pvcsync.move.model.Fact.RECREATING;
import static dev.pvcsync.move.model.Fact.RECREATION_RECORDED;
import static dev.pvcsync.move.model.Fact.RENAMED;
import static dev.pvcsync.move.model.Fact.RETAIN;
import static dev.pvcsync.move.model.Fact.RUNNING;
import static dev.pvcsync.move.model.Fact.SCHEDULED;
import static dev.pvcsync.move.model.Fact.SUSPENDED;
import static dev.pvcsync.move.model.Name.CONTEXT;
import static dev.pvcsync.move.model.Name.POD;
import static dev.pvcsync.move.model.Name.RECORD;

import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.explorer.Moves;
import dev.pvcsync.move.model.Setup.Trait;
import dev.pvcsync.move.model.World.Promise;
import dev.pvcsync.move.protocol.ClaimPair;
import dev.pvcsync.move.protocol.Decision;
import dev.pvcsync.move.protocol.NamedClaim;
import dev.pvcsync.move.protocol.Observation;
import dev.pvcsync.move.protocol.Observation.Intent;
import dev.pvcsync.move.protocol.Rename;
import dev.pvcsync.move.protocol.Side;
import dev.pvcsync.move.protocol.Storage;
import dev.pvcsync.move.protocol.Storage.ClaimRef;
import dev.pvcsync.move.protocol.Storage.Volume;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the model has only for a rename: the edits of the template's name, what the protocol reads,
 * and how a run may end.
 */
final class Renames {
  static final List<Name> NAMES = List.of(Name.claim(0), Name.kept(0));
  private static final Name VOLUME = Name.volume(0, Side.OLD);

  private Renames() {}

  static Decision decide(World seen) {
    List<NamedClaim> claims = Stream.of(0, 1).map(index -> claim(seen, index)).toList();
    Observation shared = Observer.observe(seen, Observation.DryRun.UNTRIED);
    Intent intent =
        seen.is(CONTEXT, MOVE_DELETED)
            ? Intent.NONE
            : seen.is(CONTEXT, SUSPENDED) ? Intent.SUSPEND : Intent.MOVE;
    return Rename.decide(
        new Observation(
            shared.record(),
            intent,
            shared.namespaceTerminating(),
            shared.statefulSet(),
            claims.stream().map(NamedClaim::storage).toList(),
            shared.pod(),
            shared.copy(),
            false,
            false,
            shared.dryRun()),
        List.of(new ClaimPair(claims.get(0), claims.get(1))));
  }

  private static NamedClaim claim(World seen, int index) {
    Name name = NAMES.get(index);
    Optional<Volume> volume =
        Observer.volume(seen, VOLUME)
            .map(
                it ->
                    new Volume(
                        it.phase(),
                        seen.is(VOLUME, name.claimRef()) ? ClaimRef.REPLICA : ClaimRef.KEPT,
                        it.uid(),
                        it.retained(),
                        it.policyChanged(),
                        false));
    Storage storage =
        new Storage(
            Observer.claim(seen, name),
            Optional.empty(),
            Observer.claim(seen, NAMES.get(1 - index)),
            volume,
            Optional.empty(),
            false);
    boolean inPod = hasOwnPod(seen) && seen.claimsOf(POD).contains(name);
    return new NamedClaim(
        index,
        storage,
        seen.claimsOf(CONTEXT).contains(name),
        inPod,
        inPod && seen.is(POD, SCHEDULED),
        false,
        seen.is(RECORD, RENAMED) == (index == 1),
        seen.is(name, PAIRED),
        seen.is(name, BOUND));
  }

  private static boolean hasOwnPod(World now) {
    return now.is(POD, EXISTS) && !now.is(POD, PLACEHOLDER);
  }

  static boolean isDueForTheSecondName(World seen) {
    return seen.is(hasOwnPod(seen) ? POD : CONTEXT, RENAMED);
  }

  /** The first edit, and the recreation that follows each edit. */
  static void moves(Moves<World> moves) {
    World now = moves.from;
    if (!now.is(CONTEXT, EDITED)) {
      edit(moves, "the user renames the template");
    }
    if (now.is(CONTEXT, RECREATING)) {
      World next = moves.add("the StatefulSet is created with the other name");
      next.clear(CONTEXT, RECREATION_RECORDED, RECREATING, RENAMED);
      if (!now.is(CONTEXT, RENAMED)) {
        next.set(CONTEXT, RENAMED);
      }
    } else if (now.is(CONTEXT, RECREATION_RECORDED)) {
      moves.add("the edit is taken back or called off").clear(CONTEXT, RECREATION_RECORDED);
      if (passesTheCheck(now)) {
        moves.add("the recreation checks the claims").set(CONTEXT, RECREATING);
      }
    }
  }

  /**
   * The webhook's own check is long past by the time that the edit is stored, so it counts for
   * nothing here.
   */
  private static void edit(Moves<World> moves, String words) {
    if (!moves.from.isAny(CONTEXT, RECREATION_RECORDED, NAMESPACE_TERMINATING)) {
      moves.add(words).set(CONTEXT, RECREATION_RECORDED, EDITED);
    }
  }

  /** What {@code PendingClaims} asks. */
  private static boolean passesTheCheck(World now) {
    boolean oneVolume = NAMES.stream().allMatch(it -> !now.is(it, EXISTS) || now.is(it, ON_OLD));
    boolean paired =
        NAMES.stream().allMatch(now::isLive)
            && NAMES.stream().anyMatch(it -> now.is(it, BOUND))
            && NAMES.stream().anyMatch(it -> isPending(now, it));
    return now.setup.has(Trait.UNCHECKED)
        || (oneVolume && (paired || (now.phase == Phase.RENAMING && now.is(RECORD, NAMES_POD))));
  }

  private static boolean isPending(World now, Name claim) {
    return now.isLive(claim) && now.is(claim, PAIRED) && !now.is(claim, BOUND);
  }

  static void faults(Moves<World> moves) {
    World now = moves.from;
    if (now.is(CONTEXT, EDITED)) {
      edit(moves, "the user rolls back");
    }
    for (Name claim : NAMES) {
      if (now.isLive(claim)) {
        boolean hasVolume =
            now.is(claim, BOUND)
                && (now.is(claim, ON_OTHER)
                    || (now.is(VOLUME, claim.claimRef()) && now.is(VOLUME, HAS_UID)));
        boolean isLeftBehind =
            now.is(claim, HELD)
                && !now.claimsOf(CONTEXT).contains(claim)
                && !now.is(CONTEXT, RECREATION_RECORDED);
        World next =
            moves.add(
                "the user deletes", claim, hasVolume ? "with the volume" : "without the volume");

        if (hasVolume && !isLeftBehind) {
          User.giveUp(next, claim);
        } else {
          next.delete(claim);
        }
      }
      if (now.is(claim, HELD)) {
        World next = moves.add("the user removes the finalizer of", claim);
        next.clear(claim, HELD);
        next.clear(VOLUME, NEEDED);
        next.waive(Promise.OWN_DATA, Promise.ONE_RESTART);
      }
    }
  }

  /**
   * Nothing holds the pod, the replica runs under its template's name, and the other name is
   * pending for as long as the PVCMove exists.
   */
  static boolean isGoodEnd(World now) {
    if (now.phase != null
        || now.sending != null
        || !now.late.isEmpty()
        || now.isAny(POD, HELD, PLACEHOLDER)) {
      return false;
    }
    if (now.is(CONTEXT, NAMESPACE_TERMINATING)) {
      return !now.is(POD, EXISTS) && NAMES.stream().noneMatch(it -> now.is(it, EXISTS));
    }
    if (!now.promises(Promise.OWN_DATA)) {
      return true;
    }
    Name named = now.claimsOf(CONTEXT).get(0);
    Name spare = NAMES.get(1 - NAMES.indexOf(named));
    boolean runs = now.isLive(POD) && now.is(POD, RUNNING) && now.claimsOf(POD).contains(named);
    return !now.is(CONTEXT, RECREATION_RECORDED)
        && now.is(CONTEXT, IN_RANGE) == runs
        && now.isLive(named)
        && now.is(named, BOUND)
        && !now.is(named, HELD)
        && now.is(VOLUME, named.claimRef())
        && now.is(VOLUME, HAS_UID)
        && (now.is(CONTEXT, MOVE_DELETED) ? !now.is(spare, EXISTS) : isPending(now, spare))
        && (now.is(VOLUME, RETAIN) == now.setup.has(Trait.RETAINED) || !now.promises(Promise.TIDY));
  }
}
