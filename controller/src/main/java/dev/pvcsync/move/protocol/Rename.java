package dev.pvcsync.move.protocol;

import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.move.protocol.Observation.Intent;
import dev.pvcsync.move.protocol.Storage.Claim;
import dev.pvcsync.move.protocol.Storage.Origin;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Keeps the volumes of one replica under the names that its pod uses, with no copy and no restart.
 *
 * <p>Two rules carry the weight. Each name that a pod may come to use has a claim that names the
 * volume, so Kubernetes makes no empty one: the claim that lacks the volume is pending, and a pod
 * waits for it. And such a name is free only while a finalizer keeps the replica's pod from having
 * a successor.
 *
 * <p>The record, the claims and the volumes must not change while the rest is read. {@code
 * recreating} also stands for an edit that waits, since either name may then be about to be used.
 */
public final class Rename {
  private Rename() {}

  /** Where the replica stands. Nothing else is remembered, so resuming is the same as going on. */
  public static Decision decide(Observation seen, List<ClaimPair> pairs) {
    if (seen.namespaceTerminating()) {
      return Lock.release(seen)
          .orElse(Decision.of(seen.record().isEmpty() ? State.OVER : State.GIVEN_UP));
    }
    if (seen.record().isEmpty()) {
      return Lock.releasePod(seen)
          .or(
              () ->
                  seen.intent() == Intent.SUSPEND
                      ? Optional.empty()
                      : first(pairs, pair -> follow(seen, pair)))
          .orElse(Decision.of(State.OVER));
    }
    if (seen.record().get().restored()) {
      return giveUp(seen);
    }
    return seen.record().get().phase() == Phase.RENAMING
        ? renaming(seen, pairs)
        : first(pairs, Rename::restorePolicy)
            .or(() -> Lock.releasePod(seen))
            .orElse(Decision.of(State.RENAMED));
  }

  /** What can be done without the lock. */
  private static Optional<Decision> follow(Observation seen, ClaimPair pair) {
    Optional<ClaimPair> bound = pair.ledBy(NamedClaim::isBound);
    if (bound.isEmpty()) {
      return followUnbound(seen, pair);
    }
    return followSpare(seen, bound.get().one(), bound.get().other())
        .or(() -> protect(bound.get().one(), bound.get().other()));
  }

  private static Optional<Decision> followSpare(
      Observation seen, NamedClaim bound, NamedClaim spare) {
    boolean needed = isNeeded(seen, spare);
    if (!spare.exists()) {
      boolean asked =
          bound.paired()
              ? needed || seen.intent() == Intent.MOVE
              : seen.intent() == Intent.MOVE && !bound.isTerminating();
      return asked ? spare.in(State.NO_PENDING_CLAIM) : Optional.empty();
    }
    if (spare.isForeign()) {
      return spare.paired() ? spare.in(State.CLAIM_SPARED) : Optional.empty();
    }
    if (!needed && (!spare.isPending() || seen.intent() == Intent.NONE)) {
      return remove(spare);
    }
    if (!spare.isPending() || isDue(seen, bound, spare)) {
      return Optional.of(Decision.of(State.RENAME_DUE));
    }
    return spare.is(Claim::held) ? Optional.empty() : spare.in(State.CLAIM_UNPAIRED);
  }

  private static boolean isNeeded(Observation seen, NamedClaim claim) {
    return claim.inTemplate() || claim.inPod() || seen.statefulSet().recreating();
  }

  /** A replica that is scaled down follows its template at once, and any other follows its pod. */
  private static boolean isDue(Observation seen, NamedClaim bound, NamedClaim spare) {
    return seen.pod()
        .map(pod -> !pod.terminating() && spare.inPod() && !bound.inPod())
        .orElse(!seen.statefulSet().inRange() && spare.inTemplate() && !bound.inTemplate());
  }

  /**
   * A claim whose template is gone looks like a leftover, and has the data until its turn comes.
   */
  private static Optional<Decision> protect(NamedClaim bound, NamedClaim spare) {
    if (spare.inTemplate() && spare.isPending()) {
      return bound.paired() || bound.isTerminating()
          ? Optional.empty()
          : bound.in(State.CLAIM_UNPAIRED);
    }
    return bound.paired() ? bound.in(State.CLAIM_SPARED) : Optional.empty();
  }

  /** The volume is on its way to one of the claims, or the replica has none any more. */
  private static Optional<Decision> followUnbound(Observation seen, ClaimPair pair) {
    Optional<NamedClaim> reserved = pair.ledBy(NamedClaim::isReserved).map(ClaimPair::one);
    if (reserved.isPresent()
        && pair.both().anyMatch(NamedClaim::paired)
        && pair.both().noneMatch(NamedClaim::isForeign)) {
      return Optional.of(
          Decision.of(
              reserved.get().isPending() || reserved.get().hasVolume()
                  ? State.BINDING
                  : State.RENAME_DUE));
    }
    return first(
        List.of(pair, pair.swapped()),
        each -> {
          NamedClaim claim = each.one();
          if (!claim.paired()) {
            return Optional.empty();
          }
          if (claim.everBound()) {
            return claim.in(State.CLAIM_SPARED);
          }
          // Someone may have deleted the volume, which keeps its data for as long as its claim is
          // there.
          boolean guards =
              each.other().everBound() && (seen.intent() != Intent.NONE || isNeeded(seen, claim));
          return guards ? Optional.empty() : remove(claim);
        });
  }

  private static Optional<Decision> remove(NamedClaim claim) {
    if (!claim.isTerminating()) {
      return claim.in(State.CLAIM_SPENT);
    }
    return claim.in(claim.is(Claim::held) ? State.CLAIM_SPARED : State.TERMINATING);
  }

  private static Decision renaming(Observation seen, List<ClaimPair> pairs) {
    List<ClaimPair> open =
        pairs.stream()
            .filter(pair -> pair.one().storage().usable(Side.OLD).isPresent())
            .map(Rename::ledByTarget)
            .filter(pair -> handOver(seen, pair).isPresent())
            .toList();
    if (open.isEmpty()) {
      return Decision.of(State.HANDED_OVER);
    }
    Optional<State> locking = Lock.takeName(seen);
    if (open.stream()
        .flatMap(ClaimPair::both)
        .anyMatch(
            claim ->
                claim.isForeign()
                    && claim.everBound()
                    && (locking.isPresent() || claim.mountable()))) {
      return seen.intent() == Intent.NONE
          ? giveUp(seen)
          : Lock.releasePod(seen).orElse(Decision.of(State.CLAIM_TAKEN));
    }
    return locking
        .map(Decision::of)
        .or(
            () ->
                first(
                    open,
                    pair ->
                        pair.one().storage().lacksRetain(Side.OLD)
                            ? pair.one().in(State.VOLUME_UNRETAINED)
                            : Optional.empty()))
        .or(() -> first(open, pair -> handOver(seen, pair)))
        .orElseThrow();
  }

  /** A pod cannot change its volumes, so the record decides only where there is none. */
  private static ClaimPair ledByTarget(ClaimPair pair) {
    return pair.ledBy(
            pair.one().inPod() == pair.other().inPod() ? NamedClaim::recorded : NamedClaim::inPod)
        .orElse(pair);
  }

  /** The volume goes first, so that the pod starts while the claim that has lost it is replaced. */
  private static Optional<Decision> handOver(Observation seen, ClaimPair pair) {
    NamedClaim target = pair.one();
    if (!target.hasVolume()) {
      if (!target.isPending()) {
        return replace(seen, target);
      }
      if (!target.is(claim -> claim.origin() == Origin.OURS)) {
        return target.in(State.KEYS_UNCARRIED);
      }
      if (!target.isReserved()) {
        return target.in(pair.other().shared() ? State.CLAIM_SHARED : State.VOLUME_UNRESERVED);
      }
    } else if (target.isBound()
        && target.isTerminating()
        && (!target.mountable() || Lock.holds(seen))) {
      // It had no volume yet when it was deleted, by the user or by us.
      return target.in(State.VOLUME_UNRESERVED);
    }
    if (!pair.other().isPending()) {
      return replace(seen, pair.other());
    }
    return target.isBound() ? Optional.empty() : target.in(State.BINDING);
  }

  /** A pod that names the claim has to go first, since it could start on an empty one. */
  private static Optional<Decision> replace(Observation seen, NamedClaim claim) {
    if (!claim.exists()) {
      return claim.in(State.NO_PENDING_CLAIM);
    }
    if (claim.inPod() && !Lock.holds(seen)) {
      return Lock.take(seen).map(Decision::of);
    }
    if (!claim.isTerminating()) {
      return claim.in(State.CLAIM_SPENT);
    }
    if (!claim.is(it -> it.held() || it.inUseProtection())) {
      return claim.in(State.TERMINATING);
    }
    return claim.in(claim.shared() ? State.CLAIM_SHARED : State.CLAIM_UNUSED);
  }

  /**
   * The provisioner goes by the phase alone, so the volume has to be bound to a claim that will
   * stay.
   */
  private static Optional<Decision> restorePolicy(ClaimPair pair) {
    return pair.both()
        .filter(claim -> claim.isBound() && (!claim.isTerminating() || claim.is(Claim::held)))
        .filter(
            claim ->
                claim
                    .storage()
                    .usable(Side.OLD)
                    .filter(it -> it.policyChanged() && it.retained())
                    .isPresent())
        .findFirst()
        .flatMap(claim -> claim.in(State.VOLUME_BOUND));
  }

  private static Decision giveUp(Observation seen) {
    return Lock.releasePod(seen).orElse(Decision.of(State.GIVEN_UP));
  }

  private static Optional<Decision> first(
      List<ClaimPair> pairs, Function<ClaimPair, Optional<Decision>> rule) {
    return pairs.stream().flatMap(pair -> rule.apply(pair).stream()).findFirst();
  }
}
