package dev.pvcsync.preview;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.engine.Assessor;
import dev.pvcsync.engine.Engine;
import dev.pvcsync.engine.Preflight;
import dev.pvcsync.engine.Verdict;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.plan.GroupPlan;
import dev.pvcsync.plan.Plan;
import dev.pvcsync.plan.Planner;
import dev.pvcsync.report.Summary;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Plans and assesses each source as the controller would, and stops there. */
public final class Previewer {

  private final Planner planner;
  private final Assessor assessor;
  private final List<String> unchecked = new ArrayList<>();

  public Previewer(ApiServer api, Inventory inventory) {

    this.planner = new Planner(inventory);
    // A person's rights say nothing of the controller's.
    this.assessor =
        Engine.assessor(
            api,
            inventory,
            new Preflight.Caller() {
              @Override
              public boolean mayDoWithout(String action) {
                return unchecked.add("Not checked, since you may not " + action + ".");
              }

              @Override
              public void lacks(String right, String purpose) {
                mayDoWithout(right + " to " + purpose);
              }
            });
  }

  /**
   * {@code applications} are of StatefulSets whose manifests would be applied along with the
   * sources.
   */
  public Preview preview(List<Source> sources, List<Application> applications) {
    List<Preview.OfSource> previews = new ArrayList<>();
    List<Obstacle> obstacles = new ArrayList<>();
    List<Application> all = new ArrayList<>(applications);
    sources.forEach(
        source ->
            all.add(
                new Application(source.id(), Optional.empty(), List.of(), Optional.of(source))));
    for (Application each : all) {
      Map<String, List<String>> notes = new HashMap<>();
      Optional<Summary> summary =
          each.source().map(source -> summary(source, each.refusal(), notes));
      Optional<Obstacle> obstacle = each.refusal().or(() -> summary.flatMap(Summary::obstacle));
      obstacle.filter(found -> !found.is(Reasons.DISABLED)).ifPresent(obstacles::add);
      previews.add(
          new Preview.OfSource(
              each.id().kind(),
              each.id().namespace(),
              each.id().name(),
              reason(obstacle),
              obstacle.isEmpty() && summary.isEmpty()
                  ? each.notes().stream()
                      .findFirst()
                      .orElse("Its claim templates stay as they are.")
                  : message(obstacle),
              summary.stream()
                  .flatMap(found -> found.members().stream())
                  .map(
                      member ->
                          member(
                              member,
                              Stream.concat(
                                      each.notes().stream(),
                                      notes.getOrDefault(member.plan().name(), List.of()).stream())
                                  .toList()))
                  .toList()));
    }
    return new Preview(
        obstacles.isEmpty()
            ? Preview.Result.IN_SYNC
            : obstacles.stream().anyMatch(Obstacle::isWarning)
                ? Preview.Result.REFUSED
                : Preview.Result.CHANGES,
        previews);
  }

  /** Where a source stands. */
  Summary summary(Source source) {
    return summary(source, Optional.empty(), new HashMap<>());
  }

  private Summary summary(
      Source source, Optional<Obstacle> refusal, Map<String, List<String>> notes) {
    GroupPlan group = planner.forecast(source);
    return Summary.of(
        group,
        refusal
            .map(why -> Map.of(source.id().name(), why))
            .orElseGet(() -> outcomes(group, notes)));
  }

  private Map<String, Obstacle> outcomes(GroupPlan group, Map<String, List<String>> notes) {
    Map<String, Obstacle> outcomes = new HashMap<>();
    Function<Plan, Verdict> assess = assessor.of(group);
    for (Plan plan : group.actionable()) {
      if (plan.hasWork()) {
        outcomes.put(
            plan.name(), assess.apply(plan).then().obstacle().orElse(Obstacle.syncing("")));
      }
      notes.put(
          plan.name(),
          Streams.concat(
                  plan.caveat().stream(),
                  plan.hasWork() ? plan.claims().skipped().stream() : Stream.<String>empty(),
                  unchecked.stream().distinct())
              .toList());
      unchecked.clear();
    }
    return outcomes;
  }

  private static Preview.OfStatefulSet member(Summary.Member member, List<String> notes) {
    Plan plan = member.plan();
    boolean idle = member.obstacle().filter(found -> found.is(Reasons.CONFLICT)).isPresent();
    Map<String, List<Preview.Edit>> templates = new LinkedHashMap<>();
    Map<String, List<Preview.Edit>> claims = new LinkedHashMap<>();
    if (!idle) {
      plan.recreation()
          .ifPresent(
              change ->
                  plan.statefulSet()
                      .templates()
                      .forEach(
                          (name, live) ->
                              templates.put(
                                  name,
                                  Preview.Edit.between(
                                      live, requireNonNull(change.templates().get(name))))));
      plan.claims()
          .patches()
          .forEach(
              patch ->
                  claims.put(
                      patch.name(), Preview.Edit.between(patch.claim().content(), patch.target())));
    }
    return new Preview.OfStatefulSet(
        plan.name(),
        plan.role().strategy(),
        plan.role().why(),
        reason(member.obstacle()),
        message(member.obstacle()),
        !templates.isEmpty(),
        Preview.Diff.fold(templates),
        Preview.Diff.fold(claims),
        plan.claims().inSync(),
        plan.claims().claims().size(),
        notes);
  }

  private static String reason(Optional<Obstacle> obstacle) {
    return obstacle.map(Obstacle::reason).orElse(Reasons.SYNCED);
  }

  private static String message(Optional<Obstacle> obstacle) {
    return obstacle.map(Obstacle::message).orElse("");
  }
}
