package dev.pvcsync.cli.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.Change;
import dev.pvcsync.change.FieldValues;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.Template;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.Text;
import dev.pvcsync.move.plan.MovePlan;
import dev.pvcsync.move.plan.RenamePlan;
import dev.pvcsync.report.ClusterSummary;
import dev.pvcsync.report.Outcome;
import dev.pvcsync.report.Result;
import dev.pvcsync.report.Results;
import dev.pvcsync.report.SourceSummary;
import dev.pvcsync.sync.desired.Desired;
import dev.pvcsync.sync.plan.ClaimPatch;
import dev.pvcsync.sync.plan.OtherClaimsPlan;
import dev.pvcsync.sync.plan.Plan;
import dev.pvcsync.sync.plan.Planner;
import dev.pvcsync.sync.reconcile.PlanAssessor;
import dev.pvcsync.sync.source.ClusterPvcSyncView;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.Source;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.work.Obstacle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Plans and assesses each StatefulSet as the controller would, and stops there. */
public final class Previewer {
  private record Previewed(Plan plan, Result result, List<String> notes) {}

  private final Inventory inventory;
  private final PlanAssessor assessor;
  private final SkippedChecks skipped;
  private final Map<NamespacedName, Previewed> previewed = new HashMap<>();
  private final Results results = new Results();
  private final List<Obstacle> obstacles = new ArrayList<>();

  public Previewer(ApiServer api, Inventory inventory, SkippedChecks skipped) {
    this.inventory = inventory;
    this.skipped = skipped;
    this.assessor = new PlanAssessor(api, inventory, skipped);
  }

  public Preview preview(Subjects subjects) {
    List<Preview.OfSource> ofApplications =
        subjects.applications().stream().map(this::ofApplication).toList();
    List<Preview.OfSource> previews = new ArrayList<>();
    subjects.clusterPvcSyncs().forEach(resource -> previews.add(ofCluster(resource)));
    previews.addAll(ofApplications);
    subjects.sources().forEach(source -> previews.add(ofSource(source, List.of())));
    subjects.moves().forEach(move -> previews.add(move.isRename() ? ofRename(move) : ofMove(move)));
    obstacles.removeIf(found -> found.is(Reasons.DISABLED));
    return new Preview(
        obstacles.isEmpty()
            ? Preview.Result.IN_SYNC
            : obstacles.stream().anyMatch(Obstacle::isWarning)
                ? Preview.Result.REFUSED
                : Preview.Result.CHANGES,
        previews,
        List.of());
  }

  private Preview.OfSource ofRename(PvcMoveView move) {
    RenamePlan plan = RenamePlan.of(inventory, move.statefulSet(), Optional.of(move));
    Optional<Obstacle> obstacle = plan.obstacle(inventory.statefulSet(move.statefulSet()), -1);
    String work =
        "It lets an edit rename the template of %s. Nothing is copied, and only the rollout of that edit restarts pods."
            .formatted(Text.count(plan.claims().size(), "claim"));
    return source(
        move.id(),
        obstacle,
        obstacle.filter(found -> !found.is(Reasons.SYNCING)).map(Obstacle::message).orElse(work),
        List.of(),
        List.of());
  }

  private Preview.OfSource ofMove(PvcMoveView move) {
    MovePlan plan = MovePlan.of(inventory, move);
    if (move.isComplete() || (plan.obstacle().isEmpty() && plan.replicas().isEmpty())) {
      return source(move.id(), Optional.empty(), "No claim has to move.", List.of(), List.of());
    }
    List<String> names = plan.claims().stream().map(claim -> claim.meta().name()).toList();
    String work =
        names.isEmpty()
            ? ""
            : "It moves %s (%s), with %s, one at a time. "
                .formatted(
                    Text.count(names.size(), "claim"),
                    Text.some(names),
                    Text.count(plan.restarts(), "restart"));
    Obstacle obstacle = plan.obstacle().orElse(Obstacle.syncing(""));
    return source(
        move.id(),
        Optional.of(obstacle),
        (work + obstacle.message()).strip(),
        List.of(),
        List.of());
  }

  private Preview.OfSource ofApplication(AppliedManifest applied) {
    SourceId id = applied.id();

    if (applied.source().isEmpty()) {
      boolean created = inventory.statefulSets().get(id.namespace(), id.name()).isEmpty();
      return source(
          id,
          applied.refusal().or(() -> Optional.of(Obstacle.syncing("")).filter(unused -> created)),
          applied
              .refusal()
              .map(Obstacle::message)
              .or(() -> applied.notes().stream().findFirst())
              .orElse("Its claim templates stay as they are."),
          List.of(),
          List.of());
    }
    StatefulSetView view = inventory.statefulSets().get(id.namespace(), id.name()).orElseThrow();
    previewed.put(
        view.meta().key(),
        assess(Desired.of(inventory, view, applied.source()), applied.refusal()));
    return ofSource(applied.source().get(), applied.notes());
  }

  private Preview.OfSource ofSource(Source source, List<String> notes) {
    inventory.groupOf(source).members().forEach(this::previewOf);
    SourceSummary summary = SourceSummary.of(source, inventory, results);
    return source(
        source.id(),
        summary.obstacle(),
        message(summary.obstacle()),
        summary.members().stream()
            .map(
                member ->
                    member(
                        requireNonNull(
                            previewed.get(
                                new NamespacedName(source.id().namespace(), member.name()))),
                        source.id(),
                        member.outcome(),
                        notes))
            .toList(),
        List.of());
  }

  /** It lists only the StatefulSets whose claims are to change. */
  private Preview.OfSource ofCluster(ClusterPvcSyncView resource) {
    List<Preview.OfStatefulSet> members =
        inventory
            .statefulSets()
            .all()
            .sorted(Comparator.comparing(view -> view.meta().toString()))
            .filter(view -> hasWorkFor(resource, view))
            .map(this::previewOf)
            .map(
                each ->
                    member(
                        each,
                        resource.id(),
                        requireNonNull(each.result.outcomes().get(resource.id())),
                        List.of()))
            .toList();
    List<Preview.OfOtherClaims> others =
        inventory
            .namespaces()
            .all()
            .map(namespace -> namespace.meta().name())
            .sorted()
            .map(namespace -> ofOtherClaims(resource, namespace))
            .filter(each -> !each.claims().isEmpty())
            .toList();
    ClusterSummary summary = ClusterSummary.of(resource, inventory, results);
    return source(
        resource.id(),
        summary.obstacle(),
        summary.counts()
            + summary
                .obstacle()
                .filter(found -> !found.is(Reasons.SYNCING))
                .map(found -> " " + found.message())
                .orElse(""),
        members,
        others);
  }

  /** Where it has none, no dry run is made, so that others' trouble there does not matter. */
  private boolean hasWorkFor(ClusterPvcSyncView resource, StatefulSetView view) {
    Plan plan = new Planner(inventory).plan(view);
    if (!previewed.containsKey(view.meta().key())) {
      results.put(view.meta().key(), Result.of(plan, Map.of()));
    }
    return plan.hasWorkFor(resource.id());
  }

  private Preview.OfOtherClaims ofOtherClaims(ClusterPvcSyncView resource, String namespace) {
    OtherClaimsPlan plan = OtherClaimsPlan.of(inventory, namespace);
    List<ClaimPatch> patches = plan.patchesFor(resource);
    results.put(
        OtherClaimsPlan.key(namespace),
        Result.of(plan, patches.isEmpty() ? Map.of() : assessor.assess(plan).obstacles()));
    return new Preview.OfOtherClaims(namespace, Preview.Diff.of(patches));
  }

  private Preview.OfSource source(
      SourceId id,
      Optional<Obstacle> obstacle,
      String message,
      List<Preview.OfStatefulSet> members,
      List<Preview.OfOtherClaims> others) {
    obstacle.ifPresent(obstacles::add);
    return new Preview.OfSource(
        id.kind(), id.namespace(), id.name(), reason(obstacle), message, members, others);
  }

  private Previewed previewOf(StatefulSetView view) {
    return previewed.computeIfAbsent(
        view.meta().key(), name -> assess(Desired.of(inventory, view), Optional.empty()));
  }

  /** {@code refusal} is why the StatefulSet's own manifest would not even be applied. */
  private Previewed assess(Desired desired, Optional<Obstacle> refusal) {
    Plan plan = new Planner(inventory).plan(desired);
    Map<String, Obstacle> stopped =
        new HashMap<>(
            refusal
                .map(why -> Map.of(desired.manifest().orElseThrow().id().owner(), why))
                .orElseGet(() -> assessor.assess(plan).obstacles()));
    stopped.values().removeIf(found -> !found.isReported());
    if (plan.obstacle().isEmpty()) {
      // What merely has yet to be done needs no words.
      desired.sources().stream()
          .map(each -> each.source().id())
          .filter(plan::hasWorkFor)
          .forEach(id -> stopped.putIfAbsent(id.owner(), Obstacle.syncing("")));
      desired
          .sources()
          .forEach(
              each ->
                  each.unmet()
                      .filter(Obstacle::stalled)
                      .ifPresent(
                          why ->
                              stopped.merge(
                                  each.source().id().owner(),
                                  why,
                                  (found, unmet) ->
                                      found.stalled() || !plan.hasWork() ? found : unmet)));
    }
    Result result = Result.of(plan, stopped);
    results.put(desired.statefulSet().meta().key(), result);
    List<String> notes =
        Stream.concat(
                plan.hasWork() ? plan.claims().skipped().stream() : Stream.empty(),
                skipped.takeNotes().stream())
            .toList();
    return new Previewed(plan, result, notes);
  }

  private static Preview.OfStatefulSet member(
      Previewed previewed, SourceId source, Outcome outcome, List<String> notes) {
    Plan plan = previewed.plan;
    StatefulSetView view = plan.statefulSet();
    Optional<Change> change = plan.recreation().filter(unused -> plan.recreatesFor(source));
    Map<String, List<Preview.Edit>> templates = new LinkedHashMap<>();
    change
        .map(Change::templates)
        .orElse(Map.of())
        .forEach(
            (name, wanted) ->
                templates.put(
                    name,
                    Preview.Edit.between(
                        view.templates().getOrDefault(name, Template.NONE), wanted)));
    return new Preview.OfStatefulSet(
        view.meta().namespace(),
        view.name(),
        outcome.strategy().strategy(),
        outcome.strategy().why(),
        reason(outcome.obstacle()),
        message(outcome.obstacle()),
        change.isPresent(),
        Preview.Edit.between(
            view.values(),
            change
                .map(Change::values)
                .orElse(FieldValues.NONE)
                .only(field -> !field.isPostponed())),
        Preview.Diff.fold(templates),
        List.copyOf(change.map(Change::added).orElse(Map.of()).keySet()),
        List.copyOf(change.map(found -> found.removedFrom(view)).orElse(Set.of())),
        Preview.Diff.of(plan.claims().onlyFor(source).patches()),
        List.of(),
        List.of(),
        outcome.claims().inSync(),
        outcome.claims().total(),
        Streams.concat(notes.stream(), outcome.caveat().stream(), previewed.notes.stream())
            .toList());
  }

  private static String reason(Optional<Obstacle> obstacle) {
    return obstacle.map(Obstacle::reason).orElse(Reasons.SYNCED);
  }

  private static String message(Optional<Obstacle> obstacle) {
    return obstacle.map(Obstacle::message).orElse("");
  }
}
