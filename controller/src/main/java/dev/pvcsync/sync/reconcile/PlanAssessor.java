package dev.pvcsync.sync.reconcile;

import com.google.common.base.Ticker;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.recreate.HoldSlots;
import dev.pvcsync.recreate.clients.StatefulSetClient;
import dev.pvcsync.sync.claims.RevertBackoff;
import dev.pvcsync.sync.desired.Desired;
import dev.pvcsync.sync.desired.ReservedVolumes;
import dev.pvcsync.sync.plan.ClaimPatch;
import dev.pvcsync.sync.plan.ClaimPlanner;
import dev.pvcsync.sync.plan.OtherClaimsPlan;
import dev.pvcsync.sync.plan.Plan;
import dev.pvcsync.sync.plan.Planner;
import dev.pvcsync.sync.plan.Reversal;
import dev.pvcsync.sync.rules.Rules;
import dev.pvcsync.sync.rules.claims.ClaimPatchDryRun;
import dev.pvcsync.sync.rules.review.RecreationReview;
import dev.pvcsync.sync.rules.review.Refusal;
import dev.pvcsync.sync.rules.review.Review;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.RequestSource;
import dev.pvcsync.work.Obstacle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Finds out how much of a plan may be done now, by the {@link Rules} and the gate. {@code plan}
 * prints that, the webhook answers by it and {@code run} carries it out, so they cannot disagree.
 */
public final class PlanAssessor {
  private static final int PATCHES_IN_A_PASS = 2000;
  private static final String OTHER_CLAIMS = "the claims that belong to no StatefulSet";

  private final ApiServer api;
  private final Inventory inventory;
  private final OptionalRights rights;
  private final RecreationGate gate;
  private final RevertBackoff backoff;
  private final Consumer<ApiFailure> onFailure;

  /** For the controller, to which a failed request is one more obstacle. */
  PlanAssessor(
      ApiServer api, Inventory inventory, HoldSlots slots, RevertBackoff backoff, Ticker ticker) {
    this(
        api,
        inventory,
        OptionalRights.ofController(),
        new RecreationGate(api, inventory, slots, ticker),
        backoff,
        failure -> {});
  }

  /**
   * For whoever only looks, and cannot know the controller's limits. A failure that says nothing of
   * the plan is thrown.
   */
  public PlanAssessor(ApiServer api, Inventory inventory, OptionalRights rights) {
    this(
        api,
        inventory,
        rights,
        new RecreationGate(
            api,
            inventory,
            new HoldSlots(inventory, Integer.MAX_VALUE, Integer.MAX_VALUE, name -> {}),
            Ticker.systemTicker()),
        new RevertBackoff(api, Ticker.systemTicker()),
        failure -> {
          throw failure;
        });
  }

  private PlanAssessor(
      ApiServer api,
      Inventory inventory,
      OptionalRights rights,
      RecreationGate gate,
      RevertBackoff backoff,
      Consumer<ApiFailure> onFailure) {
    this.api = api;
    this.inventory = inventory;
    this.rights = rights;
    this.gate = gate;
    this.backoff = backoff;
    this.onFailure = onFailure;
  }

  public Assessment assess(Plan plan) {
    if (plan.obstacle().isPresent()) {
      return Assessment.NOTHING;
    }
    Map<String, Obstacle> obstacles = new HashMap<>();
    if (plan.recreation().isEmpty()) {
      ofOperatorsUpdate(plan)
          .ifPresent(
              why -> obstacles.put(plan.desired().manifest().orElseThrow().id().owner(), why));
      return new Assessment(
          allowed(plan, plan.claims().patches(), obstacles), Optional.empty(), obstacles);
    }
    String recreator = plan.recreator().id().owner();
    Optional<LiveStatefulSet> checked = Optional.empty();
    List<ClaimPatch> first;
    try {
      Optional<Obstacle> waits = waitFor(plan);
      checked = checkRecreation(plan, waits);
      waits.ifPresent(why -> obstacles.put(recreator, why));
      first = plan.patchesBeforeRecreation(true);
    } catch (Refusal | ApiFailure e) {
      // Growth cannot be undone, so not even it is made if the rest would be refused.
      obstacles.put(recreator, obstacleOf(e, subject(plan)));
      first = plan.patchesBeforeRecreation(false);
    }
    List<ClaimPatch> patches =
        allowed(
            plan,
            checked.isPresent() ? Reversal.LOWER_REQUEST.removedFrom(first) : first,
            obstacles);
    return new Assessment(
        patches, checked.filter(unused -> !obstacles.containsKey(recreator)), obstacles);
  }

  /** Takes only so many patches at a time that a pause or a new spec is soon heeded. */
  public Assessment assess(OtherClaimsPlan plan) {
    Map<String, Obstacle> obstacles = new HashMap<>();
    Consumer<List<ClaimPatch>> rules = patches -> Rules.checkOtherClaims(api, rights, patches);
    List<ClaimPatch> allowed =
        plan.pause().isPresent()
            ? List.of()
            : allowed(
                OTHER_CLAIMS,
                plan.patches(),
                obstacles,
                wanted -> checkedAndDue(wanted, obstacles, rules));
    return new Assessment(
        allowed.stream().limit(PATCHES_IN_A_PASS).toList(), Optional.empty(), obstacles);
  }

  /** The plan for the request of a StatefulSet that an edit leaves as given. */
  public Plan planOf(StatefulSetView edited) {
    return new Planner(inventory)
        .plan(Desired.of(inventory, edited, Optional.of(new RequestSource(edited))));
  }

  /** What the caches have against such a plan. */
  public Optional<Obstacle> objectionByCaches(Plan plan) {
    return objection(plan, Rules::checkByCaches);
  }

  /**
   * What would stop that request, readiness aside. A plan that was just made serves, unless
   * admission has changed the edit since, or objects had yet to be read.
   */
  public Optional<Obstacle> objectionTo(
      LiveStatefulSet stored, LiveStatefulSet edited, Optional<Plan> planned) {
    StatefulSetView view = edited.view();
    Optional<Obstacle> unread = new LargeObjectReader(api, inventory).read(view);
    Plan plan =
        planned
            .filter(found -> found.needsAreKnown() && found.statefulSet().asksTheSameAs(view))
            .orElseGet(() -> planOf(view));
    Consumer<Review> rules =
        stored.isTerminating() || stored.isHeld()
            ? Rules::check
            : review -> Rules.check(new RecreationReview(review, stored, edited, false));
    inventory.recentDryRuns().passedChanges().remove(stored.meta().uid());
    Optional<Obstacle> objection =
        unread
            .or(() -> objection(plan, rules))
            .or(plan::obstacle)
            .or(() -> forReservedVolumes(plan));
    if (objection.isEmpty() && !stored.isTerminating() && !stored.isHeld()) {
      inventory.recentDryRuns().passedChanges().put(stored.meta().uid(), digestOf(plan));
    }
    return objection;
  }

  private static Integer digestOf(Plan plan) {
    return Objects.hash(plan.recreation(), plan.statefulSet().request());
  }

  private Optional<Obstacle> ofOperatorsUpdate(Plan plan) {
    try {
      return plan.needsAreKnown()
          ? Rules.checkOperatorsUpdate(review(plan, List.of()))
          : Optional.empty();
    } catch (Refusal | ApiFailure e) {
      return Optional.of(obstacleOf(e, subject(plan)));
    }
  }

  private Optional<Obstacle> objection(Plan plan, Consumer<Review> rules) {
    try {
      Obstacle refusal =
          plan.desired().refusals().get(SourceId.ofStatefulSet(plan.statefulSet().meta()));
      if (refusal == null && plan.recreation().isPresent()) {
        rules.accept(Review.ofRecreation(api, rights, inventory, plan));
      }
      return Optional.ofNullable(refusal);
    } catch (Refusal e) {
      return Optional.of(e.why());
    }
  }

  private Optional<Obstacle> waitFor(Plan plan) {
    return forReservedVolumes(plan)
        .or(() -> gate.closedFor(plan.statefulSet(), plan.recreator(), skipsReadiness(plan)));
  }

  private Optional<Obstacle> forReservedVolumes(Plan plan) {
    return plan.recreation()
        .flatMap(
            change ->
                new ReservedVolumes(inventory).obstacleTo(plan.statefulSet(), change.templates()));
  }

  private boolean skipsReadiness(Plan plan) {
    return new ClaimPlanner(inventory)
        .skipsReadiness(plan.statefulSet(), plan.recreation().orElseThrow());
  }

  /**
   * Returns the version to recreate, unless it has to wait. Nothing is deleted on the word of a
   * cache, so that is read afresh.
   */
  private Optional<LiveStatefulSet> checkRecreation(Plan plan, Optional<Obstacle> waits) {
    StatefulSetView planned = plan.statefulSet();
    Review review = Review.ofRecreation(api, rights, inventory, plan);
    Rules.checkByCaches(review);
    Integer change = digestOf(plan);
    if (waits.isPresent()
        && change.equals(inventory.recentDryRuns().passedChanges().get(planned.meta().uid()))) {
      return Optional.empty();
    }
    // If it differs, the cache is behind, or the request is in a
    // manifest that objectionTo has judged.
    LiveStatefulSet live =
        new StatefulSetClient(api, inventory.statefulSets())
            .read(planned.meta())
            .filter(
                found ->
                    found.view().templates().equals(planned.templates())
                        && found.view().request().equals(planned.request()))
            .orElseThrow(() -> new Refusal(waits.orElse(Obstacle.LOOK_AGAIN)));
    Rules.check(new RecreationReview(review, live, live, waits.isEmpty()));
    if (waits.isPresent()) {
      inventory.recentDryRuns().passedChanges().put(planned.meta().uid(), change);
      return Optional.empty();
    }
    if (!live.meta().equals(planned.meta())
        || (planned.whyNotReady().isPresent() && !skipsReadiness(plan))) {
      throw new Refusal(Obstacle.LOOK_AGAIN);
    }
    return Optional.of(live);
  }

  private List<ClaimPatch> allowed(
      Plan plan, List<ClaimPatch> wanted, Map<String, Obstacle> obstacles) {
    return allowed(
        subject(plan),
        wanted,
        obstacles,
        some ->
            checkedAndDue(
                withoutRefusedReversals(plan, some, obstacles),
                obstacles,
                due -> Rules.check(review(plan, due))));
  }

  /**
   * Those of some patches that may be made now. If they are refused together, each source's part is
   * judged alone.
   */
  private List<ClaimPatch> allowed(
      String subject,
      List<ClaimPatch> wanted,
      Map<String, Obstacle> obstacles,
      UnaryOperator<List<ClaimPatch>> judge) {
    try {
      return wanted.isEmpty() ? wanted : judge.apply(wanted);
    } catch (Refusal | ApiFailure e) {
      Obstacle why = obstacleOf(e, subject);
      Set<String> askers = ClaimPatch.askers(wanted);
      if (askers.size() == 1 || !why.stalled()) {
        askers.forEach(asker -> obstacles.put(asker, why));
        return List.of();
      }
    }
    List<List<ClaimPatch>> parts = new ArrayList<>();
    for (String asker : ClaimPatch.askers(wanted)) {
      try {
        parts.add(judge.apply(ClaimPatch.onlyFor(Set.of(asker), wanted)));
      } catch (Refusal | ApiFailure e) {
        obstacles.put(asker, obstacleOf(e, subject));
      }
    }
    return parts.stream().filter(part -> !part.isEmpty()).findFirst().orElse(List.of());
  }

  /** Some patches without what this cluster will not take back. */
  private List<ClaimPatch> withoutRefusedReversals(
      Plan plan, List<ClaimPatch> wanted, Map<String, Obstacle> obstacles) {
    List<ClaimPatch> possible = wanted;
    for (Reversal reversal : Reversal.values()) {
      Optional<Obstacle> refused = new ClaimPatchDryRun(api, rights, wanted).objectionTo(reversal);
      if (refused.isPresent()) {
        obstacles.putIfAbsent(
            plan.desired().claimSource().orElseThrow().id().owner(), refused.get());
        possible = reversal.removedFrom(possible);
      }
    }
    return possible;
  }

  private List<ClaimPatch> checkedAndDue(
      List<ClaimPatch> possible,
      Map<String, Obstacle> obstacles,
      Consumer<List<ClaimPatch>> rules) {
    List<ClaimPatch> due = possible.stream().filter(backoff::isDue).toList();
    rules.accept(due);
    Optional<Obstacle> fight = backoff.obstacle(possible, due);
    if (fight.isPresent()) {
      ClaimPatch.askers(possible).forEach(asker -> obstacles.put(asker, fight.get()));
    }
    return due;
  }

  private static String subject(Plan plan) {
    return "StatefulSet " + plan.name();
  }

  private Review review(Plan plan, List<ClaimPatch> patches) {
    return new Review(api, rights, inventory, plan, patches, Optional.empty());
  }

  private Obstacle obstacleOf(RuntimeException thrown, String subject) {
    if (!(thrown instanceof ApiFailure failure)) {
      return ((Refusal) thrown).why();
    }
    if (failure.isConflict() || failure.isNotFound()) {
      return Obstacle.LOOK_AGAIN;
    }
    onFailure.accept(failure);
    return Obstacle.failedToSync(subject, failure);
  }
}
