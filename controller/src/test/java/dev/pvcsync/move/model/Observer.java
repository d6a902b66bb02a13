package dev.pvcsync.move.model;

import static dev.pvcsync.move.model.Fact.BOUND;
import static dev.pvcsync.move.model.Fact.ENDED;
import static dev.pvcsync.move.model.Fact.EXISTS;
import static dev.pvcsync.move.model.Fact.FOR_KEPT;
import static dev.pvcsync.move.model.Fact.FOR_REPLICA;
import static dev.pvcsync.move.model.Fact.FOR_THIS_POD;
import static dev.pvcsync.move.model.Fact.HAS_UID;
import static dev.pvcsync.move.model.Fact.HELD;
import static dev.pvcsync.move.model.Fact.IN_RANGE;
import static dev.pvcsync.move.model.Fact.MOVE_DELETED;
import static dev.pvcsync.move.model.Fact.NAMESPACE_TERMINATING;
import static dev.pvcsync.move.model.Fact.NAMES_POD;
import static dev.pvcsync.move.model.Fact.NEIGHBOUR_DOWN;
import static dev.pvcsync.move.model.Fact.NOTED_DELETE;
import static dev.pvcsync.move.model.Fact.ON_NEW;
import static dev.pvcsync.move.model.Fact.ON_OLD;
import static dev.pvcsync.move.model.Fact.ON_OTHER;
import static dev.pvcsync.move.model.Fact.OURS;
import static dev.pvcsync.move.model.Fact.OVERDUE;
import static dev.pvcsync.move.model.Fact.OWNED_BY_POD;
import static dev.pvcsync.move.model.Fact.PHASE_FAILED;
import static dev.pvcsync.move.model.Fact.PLACEHOLDER;
import static dev.pvcsync.move.model.Fact.PROTECTED;
import static dev.pvcsync.move.model.Fact.RECORDED;
import static dev.pvcsync.move.model.Fact.RECREATION_RECORDED;
import static dev.pvcsync.move.model.Fact.RELEASED;
import static dev.pvcsync.move.model.Fact.RETAIN;
import static dev.pvcsync.move.model.Fact.RUNNING;
import static dev.pvcsync.move.model.Fact.SCHEDULED;
import static dev.pvcsync.move.model.Fact.SIGNALLED;
import static dev.pvcsync.move.model.Fact.SUSPENDED;
import static dev.pvcsync.move.model.Fact.TERMINATING;
import static dev.pvcsync.move.model.Fact.UID_GONE;
import static dev.pvcsync.move.model.Fact.UNOBSERVED;
import static dev.pvcsync.move.model.Fact.WAITING;
import static dev.pvcsync.move.model.Name.CONTEXT;
import static dev.pvcsync.move.model.Name.COPY_POD;
import static dev.pvcsync.move.model.Name.POD;
import static dev.pvcsync.move.model.Name.RECORD;

import dev.pvcsync.move.model.Setup.Trait;
import dev.pvcsync.move.protocol.Observation;
import dev.pvcsync.move.protocol.Observation.Copy;
import dev.pvcsync.move.protocol.Observation.DryRun;
import dev.pvcsync.move.protocol.Observation.Intent;
import dev.pvcsync.move.protocol.Observation.MoveRecord;
import dev.pvcsync.move.protocol.Observation.Pod;
import dev.pvcsync.move.protocol.Observation.StatefulSet;
import dev.pvcsync.move.protocol.Side;
import dev.pvcsync.move.protocol.Storage;
import dev.pvcsync.move.protocol.Storage.Claim;
import dev.pvcsync.move.protocol.Storage.ClaimRef;
import dev.pvcsync.move.protocol.Storage.Origin;
import dev.pvcsync.move.protocol.Storage.Uid;
import dev.pvcsync.move.protocol.Storage.Volume;
import dev.pvcsync.move.protocol.Storage.VolumePhase;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Gives the protocol what an executor could read of a state of the model, and no more. */
final class Observer {
  private Observer() {}

  static Observation observe(World seen, DryRun dryRun) {
    List<Storage> claims = new ArrayList<>();
    for (Name claim : seen.setup.mounted) {
      int template = claim.template();
      claims.add(
          new Storage(
              claim(seen, claim),
              claim(seen, Name.temporary(template)),
              claim(seen, Name.kept(template)),
              volume(seen, Name.volume(template, Side.OLD)),
              volume(seen, Name.volume(template, Side.NEW)),
              seen.setup.has(Trait.READ_WRITE_ONCE_POD)));
    }
    return new Observation(
        Optional.ofNullable(seen.phase)
            .map(it -> new MoveRecord(it, seen.is(RECORD, NAMES_POD), false)),
        intent(seen),
        seen.is(CONTEXT, NAMESPACE_TERMINATING),
        new StatefulSet(
            seen.is(CONTEXT, IN_RANGE),
            !seen.is(CONTEXT, UNOBSERVED),
            !seen.is(CONTEXT, NEIGHBOUR_DOWN),
            seen.is(CONTEXT, RECREATION_RECORDED)),
        claims,
        pod(seen),
        copy(seen),
        false,
        seen.is(CONTEXT, OVERDUE),
        dryRun);
  }

  private static Intent intent(World seen) {
    boolean due =
        seen.phase != null
            || seen.setup.mounted.stream()
                .allMatch(it -> seen.isLive(it) && seen.is(it, ON_OLD) && seen.is(it, BOUND));
    if (!due || seen.is(CONTEXT, MOVE_DELETED)) {
      return Intent.NONE;
    }
    return seen.is(CONTEXT, SUSPENDED) ? Intent.SUSPEND : Intent.MOVE;
  }

  static Optional<Pod> pod(World seen) {
    if (!seen.is(POD, EXISTS)) {
      return Optional.empty();
    }
    return Optional.of(
        new Pod(
            seen.is(POD, PLACEHOLDER),
            seen.is(POD, RECORDED),
            seen.is(POD, HELD),
            seen.is(POD, TERMINATING),
            seen.is(POD, RUNNING),
            seen.is(POD, ENDED) || !seen.is(POD, SCHEDULED)));
  }

  private static Copy copy(World seen) {
    if (!seen.isLive(COPY_POD)) {
      return seen.is(COPY_POD, EXISTS) ? Copy.TERMINATING : Copy.ABSENT;
    }
    boolean signalled = seen.is(COPY_POD, SIGNALLED);
    if (seen.is(COPY_POD, PHASE_FAILED) || (signalled && !seen.is(COPY_POD, FOR_THIS_POD))) {
      return Copy.FAILED;
    }
    if (seen.is(COPY_POD, ENDED)) {
      return signalled ? Copy.VERIFIED : Copy.CHECKED;
    }
    return signalled ? Copy.FINISHING : seen.is(COPY_POD, WAITING) ? Copy.WAITING : Copy.COPYING;
  }

  static Optional<Claim> claim(World seen, Name claim) {
    if (!seen.is(claim, EXISTS)) {
      return Optional.empty();
    }
    Origin made = seen.is(claim, OURS) ? Origin.OURS : Origin.FOREIGN;
    return Optional.of(
        new Claim(
            seen.is(claim, RECORDED) ? Origin.ORIGINAL : made,
            seen.isAny(claim, ON_OLD, ON_NEW)
                ? Optional.of(seen.is(claim, ON_OLD) ? Side.OLD : Side.NEW)
                : Optional.empty(),
            !seen.isAny(claim, ON_OLD, ON_NEW, ON_OTHER) && !seen.setup.has(Trait.LARGER_TEMPLATE),
            seen.is(claim, BOUND),
            seen.is(claim, TERMINATING),
            seen.is(claim, HELD),
            seen.is(claim, PROTECTED),
            seen.is(claim, OWNED_BY_POD)));
  }

  static Optional<Volume> volume(World seen, Name volume) {
    if (!seen.is(volume, EXISTS)) {
      return Optional.empty();
    }
    VolumePhase unbound = seen.is(volume, RELEASED) ? VolumePhase.RELEASED : VolumePhase.AVAILABLE;
    ClaimRef other = seen.is(volume, FOR_KEPT) ? ClaimRef.KEPT : ClaimRef.TEMPORARY;
    Uid uid = seen.is(volume, UID_GONE) ? Uid.GONE : Uid.LIVE;
    return Optional.of(
        new Volume(
            seen.is(volume, BOUND) ? VolumePhase.BOUND : unbound,
            seen.is(volume, FOR_REPLICA) ? ClaimRef.REPLICA : other,
            seen.is(volume, HAS_UID) ? uid : Uid.NONE,
            seen.is(volume, RETAIN),
            seen.is(volume, RETAIN) && seen.is(volume, NOTED_DELETE),
            false));
  }
}
