package dev.pvcsync.recreate.protocol;

import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.recreate.protocol.Observation.Collection;
import dev.pvcsync.recreate.protocol.Observation.Hold;
import dev.pvcsync.recreate.protocol.Observation.Labels;
import dev.pvcsync.recreate.protocol.Observation.Listing;
import dev.pvcsync.recreate.protocol.Observation.Original;
import dev.pvcsync.recreate.protocol.Observation.Successor;
import dev.pvcsync.recreate.protocol.Step.Write;
import java.time.Duration;
import java.util.Optional;

/**
 * Replaces a StatefulSet around its running pods. docs/safety.md tells why each step is there.
 *
 * <p>Two rules carry the weight. A first delete is sent only after the record says Held, and only
 * for the version that this process has itself just held. And a held StatefulSet that is being
 * deleted counts as ours, whoever deleted it: it is released only once it owns nothing.
 */
public final class Protocol {
  /** Only keeps two controllers from calling each other off for ever. */
  static final Duration COURTESY = Duration.ofSeconds(2);

  // Where the barrier cannot be had, and only there, time stands in for evidence.
  static final Duration QUIET_FOR_PODS = Duration.ofSeconds(5);
  static final Duration QUIET_FOR_CLAIMS = Duration.ofSeconds(60);

  /** What became of a write. */
  public enum Answer {
    ACCEPTED,

    /** RBAC, validation, a quota or a policy forbids it. */
    REFUSED,
    NAMESPACE_GONE,
    /** Anything else. Even a conflict may be the answer to a second copy of a write that took. */
    IN_DOUBT
  }

  private Protocol() {}

  /** Where a recreation stands, given the phase of the StatefulSet's record if it has one. */
  public static State state(Optional<Phase> record, Observation seen) {
    if (record.isEmpty()) {
      return unrecorded(seen);
    }
    return switch (record.get()) {
      case RECORDED, ABANDONED -> recorded(record.get(), seen);
      case HELD -> held(seen);
      case CREATED -> created(seen);
      case FINISHED, FAILED -> unrecorded(seen);
    };
  }

  private static State unrecorded(Observation seen) {
    if (!(seen.live() instanceof Original live)) {
      return State.OVER;
    }
    if (live.hold().isPresent() && seen.knowledge() == Knowledge.STATUS_RESET) {
      // The reset is answered with any version, and this hold's record may be newer than ours.
      return State.OVER;
    }
    if (live.hold().isPresent()) {
      // Someone has deleted the record, or copied the finalizer.
      return live.terminating() && seen.knowledge() != Knowledge.NAMESPACE_GONE
          ? State.RECORD_LOST
          : State.STRAY_HOLD;
    }
    State answered = live.asChecked() ? State.STATUS_REWRITTEN : State.OVER;
    return switch (seen.knowledge()) {
      case PREFLIGHT_PASSED -> State.PREFLIGHT_PASSED;

      // A status that is ahead was left by the last pass over an earlier StatefulSet of this name.
      case STATUS_RESET ->
          live.observedGeneration() < live.generation()
              ? State.STATUS_RESET
              : live.observedGeneration() > live.generation() ? State.PREFLIGHT_PASSED : answered;
      default -> State.OVER;
    };
  }

  /** No delete of ours has been sent on behalf of this record. */
  private static State recorded(Phase phase, Observation seen) {
    if (!(seen.live() instanceof Original live)) {
      return State.GONE;
    }
    if (live.terminating()) {
      if (live.hold().isEmpty()) {
        return State.GONE;
      }
      // This record may stand where a deleted one said Held. Only an Abandoned one over a hold
      // with no barrier shows that the delete was someone else's.
      return phase == Phase.ABANDONED && live.hold().get().barrier().isEmpty()
          ? State.ABANDONED
          : State.DELETED_IN_DOUBT;
    }
    if (phase == Phase.ABANDONED) {
      return live.hold().isPresent() ? State.ABANDONED : State.BACKED_OUT;
    }
    if (seen.knowledge() == Knowledge.RECORDED) {
      return State.RECORDED;
    }
    if (seen.knowledge() == Knowledge.BUDGETS_CLOSED) {
      return State.BUDGETS_CLOSED;
    }
    return seen.knowledge() == Knowledge.HOLDING && live.hold().isPresent() && live.asChecked()
        ? State.HOLDING
        : backingOut(live, seen);
  }

  /** The record must stop saying Held before the hold goes, or a later delete would be undone. */
  private static State backingOut(Original live, Observation seen) {
    if (seen.knowledge() == Knowledge.NOTHING && seen.watched().compareTo(COURTESY) < 0) {
      return State.OTHER_CONTROLLER;
    }
    return live.hold().map(Hold::fenced).orElse(true) ? State.FENCED : State.CALLED_OFF;
  }

  /** A delete of ours may have been sent. */
  private static State held(Observation seen) {
    if (seen.live() instanceof Successor) {
      return State.REPLACED;
    }
    if (!(seen.live() instanceof Original live)) {
      return switch (seen.knowledge()) {
        case NAMESPACE_GONE -> State.GONE;
        case CHANGE_REFUSED -> State.CHANGE_REFUSED;
        default -> State.ABSENT;
      };
    }
    if (live.hold().isEmpty()) {
      return live.terminating() ? State.RELEASED : backingOut(live, seen);
    }
    Hold hold = live.hold().get();
    if (live.terminating()) {
      return seen.knowledge().stage != Knowledge.Stage.VERIFIED
          ? orphaning(live, hold, seen)
          : releasing(live, seen);
    }
    return seen.knowledge() == Knowledge.HOLDING && hold.barrier().isPresent()
        ? State.HELD
        : backingOut(live, seen);
  }

  private static State orphaning(Original live, Hold hold, Observation seen) {
    // The StatefulSet controller makes one pass at a time and writes the status last, and a pass
    // that has seen the delete makes the StatefulSet the owner of nothing.
    // Someone else's delete may have followed an edit that took the generation noted for ours.
    boolean passed =
        hold.barrier().isPresent()
            && live.observedGeneration()
                >= (seen.knowledge().deletedItself()
                    ? hold.barrier().getAsLong()
                    : live.generation());
    if (seen.knowledge().stage != Knowledge.Stage.ORPHANED) {
      return passed ? State.BARRIER_PASSED : beforeBarrier(live, hold, seen);
    }
    if (live.collection() != Collection.NONE) {
      return live.collection() == Collection.ORPHAN ? State.ORPHANING : State.STRAGGLING;
    }
    if (seen.listing().isEmpty()) {
      return State.ORPHANED;
    }
    Listing listing = seen.listing().get();
    if (listing.stragglers()) {
      return State.STRAGGLING;
    }
    Duration quiet = live.ownsClaims() ? QUIET_FOR_CLAIMS : QUIET_FOR_PODS;
    return passed || listing.cleanFor().compareTo(quiet) >= 0 ? State.VERIFIED : State.SETTLING;
  }

  /** Passes fail, and write no status, once someone has had the revisions orphaned. */
  private static State beforeBarrier(Original live, Hold hold, Observation seen) {
    if (hold.barrier().isEmpty() || live.collection() != Collection.NONE) {
      return State.BARRIER_LOST;
    }
    if (seen.knowledge() == Knowledge.DELETED) {
      return State.DELETED;
    }
    return seen.listing()
        .map(listing -> listing.orphanRevisions() ? State.BARRIER_LOST : State.DELETED)
        .orElse(State.BARRIER_IN_DOUBT);
  }

  private static State releasing(Original live, Observation seen) {
    if (live.collection() != Collection.NONE) {
      return State.FLUSHING;
    }
    if (seen.knowledge() == Knowledge.VERIFIED) {
      return State.FLUSHED;
    }
    if (seen.knowledge() == Knowledge.PATCHED && seen.labels() != Labels.IRRELEVANT) {
      return seen.labels() == Labels.UNLISTED ? State.LABELS_IN_DOUBT : State.MISLABELLED;
    }
    return live.saved() ? State.RELEASABLE : State.EDITED;
  }

  private static State created(Observation seen) {
    if (!(seen.live() instanceof Successor live) || !live.recorded()) {
      return State.GONE;
    }
    if (seen.knowledge() != Knowledge.RESTORED) {
      return State.CREATED;
    }
    // Its selector may be the old one after all, and a second pvc-sync may be relabelling. Only
    // adoption ends that.
    if (seen.labels() == Labels.UNLISTED || seen.labels() == Labels.MISMATCHED) {
      return seen.labels() == Labels.UNLISTED ? State.LABELS_IN_DOUBT : State.MISLABELLED;
    }
    if (!live.observed() || seen.labels() == Labels.UNADOPTED) {
      return State.ADOPTING;
    }
    return switch (live.owners()) {
      case UNCHECKED -> State.OWNERS_IN_DOUBT;
      case CHECKED -> State.OWNERS_CHECKED;
      case SETTLED -> live.changed() ? State.COMPLETE : State.LACKING;
    };
  }

  /** What a process knows once a write has been answered. */
  public static Knowledge learn(Knowledge known, Write write, Answer answer) {
    if (answer == Answer.ACCEPTED) {
      return switch (write) {
        case RESET_STATUS -> Knowledge.STATUS_RESET;
        case RECORD -> Knowledge.RECORDED;
        case CLOSE_BUDGETS -> Knowledge.BUDGETS_CLOSED;
        case HOLD -> Knowledge.HOLDING;
        case DELETE -> Knowledge.DELETED;

        case ORPHAN -> known.deletedItself() ? Knowledge.ORPHANED : Knowledge.ORPHANED_IN_DOUBT;
        case FLUSH -> Knowledge.VERIFIED;
        case PATCH_CLAIMS -> Knowledge.PATCHED;
        case RELABEL -> known == Knowledge.PATCHED ? Knowledge.RELABELLED : known;
        case RESTORE -> Knowledge.RESTORED;
        case FENCE, MARK_ABANDONED -> Knowledge.CALLED_OFF;
        default -> known;
      };
    }
    if (answer == Answer.NAMESPACE_GONE) {
      return Knowledge.NAMESPACE_GONE;
    }
    return switch (write) {
      case CREATE -> answer == Answer.IN_DOUBT ? known : Knowledge.CHANGE_REFUSED;
      case CREATE_UNCHANGED -> Knowledge.NOTHING;
      // Coming back with the old selector ends the hold, which trying again might never do.
      case RELABEL ->
          answer != Answer.IN_DOUBT && known == Knowledge.PATCHED
              ? Knowledge.CHANGE_REFUSED
              : known;
      default -> known.stage == Knowledge.Stage.BEFORE_DELETE ? Knowledge.CALLED_OFF : known;
    };
  }

  /**
   * Whether a process that has waited may go on by the record as it last saw it, if the same
   * StatefulSet is still there. Its next writes are then either conditional on that record, or
   * right whatever it says.
   */
  public static boolean keepsRecord(Knowledge known) {
    return known == Knowledge.STATUS_RESET || known == Knowledge.RESTORED || known.deletedItself();
  }

  /** What a process knows once it has waited, and before it observes again. */
  public static Knowledge learn(Knowledge known, Step.Await awaited) {
    // A barrier that has not come at once may have been lost, which only a listing shows.
    return awaited == Step.Await.BARRIER && known == Knowledge.DELETED ? Knowledge.WAITED : known;
  }
}
