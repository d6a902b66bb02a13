package dev.pvcsync.move.model;

import static dev.pvcsync.move.model.Fact.ENDED;
import static dev.pvcsync.move.model.Fact.EXISTS;
import static dev.pvcsync.move.model.Fact.IN_RANGE;
import static dev.pvcsync.move.model.Fact.NAMESPACE_TERMINATING;
import static dev.pvcsync.move.model.Fact.NEIGHBOUR_DOWN;
import static dev.pvcsync.move.model.Fact.ORPHAN;
import static dev.pvcsync.move.model.Fact.OWNED_BY_POD;
import static dev.pvcsync.move.model.Fact.OWNER_GONE;
import static dev.pvcsync.move.model.Fact.PASS_MAY_SEE_IN_RANGE;
import static dev.pvcsync.move.model.Fact.PASS_MAY_SEE_SCALED_DOWN;
import static dev.pvcsync.move.model.Fact.PHASE_FAILED;
import static dev.pvcsync.move.model.Fact.PLACEHOLDER;
import static dev.pvcsync.move.model.Fact.PROTECTED;
import static dev.pvcsync.move.model.Fact.RECREATING;
import static dev.pvcsync.move.model.Fact.RECREATION_RECORDED;
import static dev.pvcsync.move.model.Fact.RENAMED;
import static dev.pvcsync.move.model.Fact.RUNNING;
import static dev.pvcsync.move.model.Fact.SCALED_UP_IN_TIME;
import static dev.pvcsync.move.model.Fact.UNOBSERVED;
import static dev.pvcsync.move.model.Name.CONTEXT;
import static dev.pvcsync.move.model.Name.COPY_POD;
import static dev.pvcsync.move.model.Name.POD;

import dev.pvcsync.explorer.Moves;
import dev.pvcsync.move.model.Setup.Trait;
import dev.pvcsync.move.protocol.Protocol;

/** The controllers of StatefulSets and of namespaces, the garbage collector, and a recreation. */
final class WorkloadControllers {
  private WorkloadControllers() {}

  static void moves(Moves<World> moves) {
    World now = moves.from;
    if (now.is(CONTEXT, NAMESPACE_TERMINATING)) {
      emptyNamespace(moves);
      return;
    }
    if (now.is(CONTEXT, UNOBSERVED)) {
      World next = moves.add("the StatefulSet controller observes the scaling");
      next.clear(CONTEXT, UNOBSERVED, PASS_MAY_SEE_IN_RANGE, PASS_MAY_SEE_SCALED_DOWN);
      next.set(
          CONTEXT, now.is(CONTEXT, IN_RANGE) ? PASS_MAY_SEE_IN_RANGE : PASS_MAY_SEE_SCALED_DOWN);
    }
    if (now.is(POD, ORPHAN) && now.isLive(POD)) {
      moves.add("the StatefulSet controller adopts the pod").clear(POD, ORPHAN);
    }
    // While an edit of the names waits, the webhook and the guard let the controller change
    // nothing.
    boolean passes = !now.setup.has(Trait.RENAME) || !now.is(CONTEXT, RECREATION_RECORDED);
    if (passes && now.is(CONTEXT, PASS_MAY_SEE_IN_RANGE)) {
      passInRange(moves);
    }
    if (passes && now.is(CONTEXT, PASS_MAY_SEE_SCALED_DOWN) && hasOwnPod(now)) {
      passScaledDown(moves);
    }
    // Under OrderedReady, a higher ordinal waits for this one.
    if (now.is(CONTEXT, NEIGHBOUR_DOWN) && (isReady(now) || !now.is(CONTEXT, IN_RANGE))) {
      moves.add("the other replica is replaced").clear(CONTEXT, NEIGHBOUR_DOWN);
    }
    collectGarbage(moves);
    if (!now.setup.has(Trait.RENAME)) {
      recreate(moves);
    }
  }

  private static boolean hasOwnPod(World now) {
    return now.is(POD, EXISTS) && !now.isAny(POD, PLACEHOLDER, ORPHAN);
  }

  private static boolean isReady(World now) {
    return now.isLive(POD) && now.is(POD, RUNNING);
  }

  /**
   * The controller makes the claims of a pod that is missing or pending. Its cache may not show
   * that a claim is terminating, so that does not stop the pod's creation here.
   */
  private static void passInRange(Moves<World> moves) {
    World now = moves.from;
    boolean pending = !hasOwnPod(now) || !now.isAny(POD, RUNNING, ENDED, PHASE_FAILED);
    boolean complete = true;
    for (Name claim : now.claimsOf(CONTEXT)) {
      complete &= now.is(claim, EXISTS) && !now.is(claim, OWNER_GONE);
      if (pending && !now.is(claim, EXISTS)) {
        moves.add("the StatefulSet controller creates", claim).set(claim, EXISTS, PROTECTED);
      }
      if (isReady(now) && now.is(claim, OWNED_BY_POD) && !now.is(claim, OWNER_GONE)) {
        moves.add("the StatefulSet controller disowns", claim).clear(claim, OWNED_BY_POD);
      }
    }
    if (complete && !now.is(POD, EXISTS)) {
      moves
          .add("the StatefulSet controller creates the pod")
          .set(POD, now.is(CONTEXT, RENAMED) ? new Fact[] {EXISTS, RENAMED} : new Fact[] {EXISTS});
    }
    if (hasOwnPod(now) && now.isLive(POD) && now.is(POD, RENAMED) != now.is(CONTEXT, RENAMED)) {
      moves.add("the rollout deletes the pod").delete(POD);
    }
  }

  private static void passScaledDown(Moves<World> moves) {
    World now = moves.from;
    for (Name claim : now.claimsOf(CONTEXT)) {
      if (now.setup.has(Trait.WHEN_SCALED_DELETE)
          && now.is(claim, EXISTS)
          && !now.is(claim, OWNED_BY_POD)) {
        moves.add("the StatefulSet controller makes the pod own", claim).set(claim, OWNED_BY_POD);
        return;
      }
    }
    if (now.isLive(POD)) {
      moves.add("the StatefulSet controller deletes the pod").delete(POD);
    }
  }

  private static void collectGarbage(Moves<World> moves) {
    World now = moves.from;
    for (Name claim : now.setup.claims) {
      if (now.isLive(claim) && now.is(claim, OWNER_GONE)) {
        World next = moves.add("the garbage collector deletes", claim);
        User.giveUp(next, claim);
        if (now.is(CONTEXT, SCALED_UP_IN_TIME)) {
          next.fail("The claim of a wanted replica went with its pod.");
        }
      }
    }
    now.setup.mounted.forEach(
        claim -> deleteIfRecordIsGone(moves, Name.temporary(claim.template())));
    deleteIfRecordIsGone(moves, COPY_POD);
  }

  private static void deleteIfRecordIsGone(Moves<World> moves, Name dependent) {
    if (moves.from.phase == null && moves.from.isLive(dependent)) {
      moves.add("the garbage collector deletes", dependent).delete(dependent);
    }
  }

  private static void emptyNamespace(Moves<World> moves) {
    World now = moves.from;
    if (now.isLive(POD) || now.isLive(COPY_POD)) {
      World next = moves.add("the namespace controller deletes the pods");
      next.delete(POD);
      next.delete(COPY_POD);
    }
    if (now.setup.claims.stream().anyMatch(now::isLive)) {
      now.setup.claims.forEach(moves.add("the namespace controller deletes the claims")::delete);
    }
  }

  /** A recreation has written its record, and now looks at the move's. */
  private static void recreate(Moves<World> moves) {
    World now = moves.from;
    if (!now.is(CONTEXT, RECREATION_RECORDED)) {
      return;
    }
    moves.add("the recreation ends").clear(CONTEXT, RECREATION_RECORDED, RECREATING);
    if (!now.is(CONTEXT, RECREATING)
        && (now.phase == null || !Protocol.excludesRecreation(now.phase, Observer.pod(now)))) {
      moves.add("the recreation goes ahead").set(CONTEXT, RECREATING);
    }
  }
}
