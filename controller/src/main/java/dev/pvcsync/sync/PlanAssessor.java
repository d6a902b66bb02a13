package dev.pvcsync.sync;

import com.google.common.base.Ticker;
import com.google.common.cache.CacheBuilder;
import dev.pvcsync.claims.RevertBackoff;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.model.Field;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.plan.ClaimPatch;
import dev.pvcsync.plan.ClaimPlanner;
import dev.pvcsync.plan.GroupPlan;
import dev.pvcsync.plan.Plan;
import dev.pvcsync.plan.Planner;
import dev.pvcsync.plan.ReservedVolumes;
import dev.pvcsync.preflight.ClaimPatchDryRun;
import dev.pvcsync.preflight.Preflight;
import dev.pvcsync.preflight.RecreationGate;
import dev.pvcsync.preflight.Refusal;
import dev.pvcsync.preflight.StorageCheck;
import dev.pvcsync.recreate.HoldSlots;
import dev.pvcsync.recreate.StatefulSetClient;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.RequestSource;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Cuts a plan down to what may be done now, with reads and dry runs alone. {@code plan} prints the
 * result and {@code run} carries it out, so the two cannot disagree.
 */
public final class PlanAssessor {
  private final ApiServer api;
  private final Inventory inventory;
  private final OptionalRights rights;
  private final Preflight preflight;
  private final StatefulSetClient statefulSets;
  private final RecreationGate gate;
  private final RevertBackoff backoff;
  private final ReservedVolumes volumes;

  /** Changes that wait and have passed the preflight, which is run again when their wait ends. */
  private final Map<String, Integer> checkedEarlier =
      CacheBuilder.newBuilder()
          .expireAfterWrite(Duration.ofMinutes(10))
          .<String, Integer>build()
          .asMap();

  PlanAssessor(
      ApiServer api,
      Inventory inventory,
      OptionalRights rights,
      HoldSlots slots,
      RevertBackoff backoff,
      Ticker ticker) {
    this.api = api;
    this.inventory = inventory;
    this.rights = rights;
    this.preflight = new Preflight(api, rights, inventory);
    this.statefulSets = new StatefulSetClient(api, inventory.statefulSets());
    this.gate = new RecreationGate(api, inventory, slots, ticker);
    this.backoff = backoff;
    this.volumes = new ReservedVolumes(inventory);
  }

  /** For a command that only looks. It cannot know the controller's limits. */
  public PlanAssessor(ApiServer api, Inventory inventory, OptionalRights rights) {
    this(
        api,
        inventory,
        rights,
        new HoldSlots(inventory, Integer.MAX_VALUE, Integer.MAX_VALUE, source -> {}),
        new RevertBackoff(api, Ticker.systemTicker()),
        Ticker.systemTicker());
  }

  /**
   * Assesses the plans of one group, in one pass. A failure that says nothing of them is thrown.
   */
  public UnaryOperator<Plan> of(GroupPlan group) {
    return new Pass(group)::assess;
  }

  /**
   * What would stop a request, readiness aside, if an edit left a StatefulSet as {@code edited}. It
   * asks the same planner and makes the same checks as a pass, in the same order.
   */
  public Optional<Obstacle> objectionTo(LiveStatefulSet stored, LiveStatefulSet edited) {
    RequestSource source = new RequestSource(edited.view());
    Obstacle unread = new LargeObjectReader(api, inventory).read(source).get(source.meta().name());
    Plan plan = new Planner(inventory).plan(source, source.statefulSet());
    if (unread != null || plan.obstacle().isPresent() || plan.recreation().isEmpty()) {
      return Optional.ofNullable(unread).or(plan::obstacle);
    }
    try {
      new StorageCheck(api, rights)
          .quota(new GroupPlan(source, Optional.empty(), List.of(plan), List.of()));
      preflight.check(source, plan, stored, edited, false);
      return volumes.obstacleTo(plan.statefulSet(), plan.recreation().get().templates());
    } catch (Refusal e) {
      return Optional.of(e.why());
    }
  }

  private final class Pass {
    private final GroupPlan group;
    private boolean quotaChecked;
    private Optional<Obstacle> overQuota = Optional.empty();
    private Optional<Obstacle> waiting = Optional.empty();

    Pass(GroupPlan group) {
      this.group = group;
    }

    Plan assess(Plan plan) {
      if (plan.obstacle().isPresent() || !plan.hasWork()) {
        return plan.limitedTo(List.of(), plan.obstacle());
      }
      try {
        if (isOverQuota()) {
          return plan.stoppedBy(overQuota.orElseThrow());
        }
        Plan allowed =
            plan.recreation().isPresent()
                ? recreation(plan)
                : patches(plan, plan.claims().patches(), Optional.empty());
        // After the preflight, whose refusal is the more useful thing to say.
        return group.source() instanceof RequestSource request
                && plan.resizes().stream().anyMatch(ClaimPatch::grows)
            ? request.objectionToGrowth().map(plan::stoppedBy).orElse(allowed)
            : allowed;
      } catch (Refusal e) {
        return plan.stoppedBy(e.why());
      } catch (ApiFailure e) {
        if (!e.isConflict() && !e.isNotFound()) {
          throw e;
        }
        return plan.stoppedBy(Obstacle.LOOK_AGAIN);
      }
    }

    private boolean isOverQuota() {
      try {
        if (!quotaChecked) {
          new StorageCheck(api, rights).quota(group);
        }
      } catch (Refusal e) {
        overQuota = Optional.of(e.why());
      }
      quotaChecked = true;
      return overQuota.isPresent();
    }

    private Plan patches(Plan plan, List<ClaimPatch> wanted, Optional<Obstacle> templatesWait) {
      ClaimPatchDryRun dryRun = new ClaimPatchDryRun(api.dryRun(), rights);
      List<ClaimPatch> possible = wanted;
      Optional<Obstacle> left = templatesWait;
      for (Field field : List.of(Field.STORAGE, Field.ATTRIBUTES_CLASS)) {
        Optional<Obstacle> refused = dryRun.undoing(field, wanted);
        possible = refused.isPresent() ? ClaimPatch.withoutUndoing(field, possible) : possible;
        left = left.or(() -> refused);
      }
      List<ClaimPatch> due = possible.stream().filter(backoff::isDue).toList();
      dryRun.check(due);
      Optional<Obstacle> fight = backoff.obstacle(possible);
      return plan.limitedTo(due, fight.isPresent() ? fight : left);
    }

    /** Nothing is deleted on the word of a cache: the StatefulSet is read afresh. */
    private Plan recreation(Plan plan) {
      StatefulSetView planned = plan.statefulSet();
      Integer change = plan.recreation().hashCode();
      boolean skipsReadiness =
          new ClaimPlanner(inventory).skipsReadiness(planned, plan.recreation().orElseThrow());
      waiting = waiting.or(() -> gate.closedFor(group.source(), skipsReadiness));
      Optional<Obstacle> waits =
          volumes
              .obstacleTo(planned, plan.recreation().orElseThrow().templates())
              .or(() -> waiting);
      if (waits.isPresent() && change.equals(checkedEarlier.get(planned.meta().uid()))) {
        return patches(plan, plan.resizes(), waits);
      }
      Optional<LiveStatefulSet> live =
          statefulSets
              .read(planned.meta())
              .filter(found -> found.view().templates().equals(planned.templates()));
      // The cache is behind, or the request is in a manifest, which objectionTo has judged.
      if (live.filter(found -> found.view().request().equals(planned.request())).isEmpty()) {
        return plan.stoppedBy(waits.orElse(Obstacle.LOOK_AGAIN));
      }
      // Growth cannot be undone, so not even it is made if the rest would be refused.
      preflight.check(group.source(), plan, live.get(), live.get(), waits.isEmpty());
      if (waits.isPresent()) {
        checkedEarlier.put(planned.meta().uid(), change);
        return patches(plan, plan.resizes(), waits);
      }
      return live.get().meta().equals(planned.meta())
              && (skipsReadiness || planned.whyNotReady().isEmpty())
          ? plan.checkedAgainst(live.get())
          : plan.stoppedBy(Obstacle.LOOK_AGAIN);
    }
  }
}
