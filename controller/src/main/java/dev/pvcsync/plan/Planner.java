package dev.pvcsync.plan;

import static java.util.Objects.requireNonNull;

import dev.pvcsync.api.Reasons;
import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.model.Change;
import dev.pvcsync.model.ClaimView;
import dev.pvcsync.model.Key;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import dev.pvcsync.model.Text;
import dev.pvcsync.source.ClusterKeysSource;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.ManifestSource;
import dev.pvcsync.source.RequestSource;
import dev.pvcsync.source.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Compares what a source asks for with what the inventory shows. */
public record Planner(Inventory inventory) {

  public GroupPlan plan(Source source) {
    return plan(source, member -> plan(source, member));
  }

  public Plan plan(Source source, StatefulSetView statefulSet) {
    return plan(source, statefulSet, Optional.empty());
  }

  /** Like {@link #plan}, but an overlay's claims follow the templates that are about to come. */
  public GroupPlan forecast(Source source) {
    return plan(
        source,
        member -> {
          Optional<Change> coming = coming(source, member);
          return plan(source, coming.map(member::with).orElse(member), coming);
        });
  }

  /**
   * What a claim that is being made from a live template should be instead: what the template that
   * is to come would make, in sync. Empty if the source could not patch it either.
   */
  public Optional<Template> desiredAtCreate(
      Source source, StatefulSetView live, String template, ClaimView claim) {
    Optional<Change> coming = coming(source, live);
    StatefulSetView statefulSet = coming.map(live::with).orElse(live);
    EffectiveStrategy effective = EffectiveStrategy.of(source, statefulSet, inventory);
    PlanObstacles obstacles = new PlanObstacles(inventory, source, statefulSet, effective);
    if (!statefulSet.templates().containsKey(template)
        || inventory.isTrimmed(source, live)
        || obstacles.toActing().or(obstacles::toPlanning).isPresent()
        || source.fault(inventory.groupOf(source)).isPresent()
        || new ClaimPlanner(inventory).sharingClaimNames(statefulSet, template).isPresent()) {
      return Optional.empty();
    }
    Change change =
        ChangePlanner.of(
            source, statefulSet, effective, coming.map(Change::retired).orElse(Map.of()));
    Template was = requireNonNull(live.templates().get(template));
    Template is = change.templates().get(template);
    if (is == null) {
      return Optional.empty();
    }
    Map<Key, String> keys = new HashMap<>(claim.content().keys());
    keys.compute(
        Template.BETA_CLASS,
        (key, old) -> Objects.equals(old, was.keys().get(key)) ? is.keys().get(key) : old);
    // Admission may have filled in what the live template leaves out, so only the edits are made.
    Template made = claim.content().with(new Template(keys, was.values().editsTo(is.values())));
    return DesiredClaim.of(inventory, statefulSet, source.id(), change, template)
        .desired(claim.with(made))
        .filter(desired -> KeyRules.annotationBytes(desired.keys()) <= KeyRules.ANNOTATION_BYTES);
  }

  /** The change that another source is about to make to the templates. */
  private Optional<Change> coming(Source source, StatefulSetView statefulSet) {
    return inventory
        .manifestSource(statefulSet)
        .filter(other -> !other.id().equals(source.id()) && !(source instanceof ClusterKeysSource))
        .map(other -> plan(other, statefulSet))
        .filter(plan -> plan.obstacle().filter(found -> !found.is(Reasons.SYNCING)).isEmpty())
        .flatMap(Plan::recreation);
  }

  private GroupPlan plan(Source source, Function<StatefulSetView, Plan> planMember) {
    Source.Group group = inventory.groupOf(source);
    List<Plan> plans = group.members().stream().map(planMember).toList();
    return new GroupPlan(source, obstacle(source, group, plans), plans, group.missing());
  }

  private Plan plan(Source source, StatefulSetView statefulSet, Optional<Change> coming) {
    EffectiveStrategy effective = EffectiveStrategy.of(source, statefulSet, inventory);
    PlanObstacles obstacles = new PlanObstacles(inventory, source, statefulSet, effective);
    ClaimPlanner claims = new ClaimPlanner(inventory);
    Optional<Obstacle> unplannable = obstacles.toPlanning();
    if (unplannable.isPresent()) {
      return Plan.none(
          statefulSet,
          effective,
          obstacles.toTouching().or(() -> unplannable),
          claims.unplanned(statefulSet));
    }

    // A record that watches for a fight found the claims in sync, and retires nothing.
    Optional<RecordView> earlier =
        inventory
            .recordOf(statefulSet)
            .filter(found -> !(source instanceof ClusterKeysSource) && found.change().isPresent())
            .filter(
                found ->
                    found.produced(statefulSet)
                        && (found.witness().isEmpty() || found.phase() == Phase.FAILED));
    Optional<Change> retiring = coming.or(() -> earlier.flatMap(RecordView::change));
    Map<String, Set<Key>> retired =
        retiring.map(Change::retired).orElseGet(() -> inventory.formerKeys(statefulSet));
    Change wanted = ChangePlanner.of(source, statefulSet, effective, retired);
    Change change = retiring.map(last -> wanted.after(last, statefulSet)).orElse(wanted);
    ClaimsPlan claimPlan = claims.plan(statefulSet, source.id(), change);
    boolean recreates = !change.differencesFrom(statefulSet).isEmpty();
    // A failure is its own source's to forget. Retired keys are remembered until no claim has them.
    Predicate<RecordView> spent =
        found ->
            !recreates
                && claimPlan.allInSync()
                && (found.phase() == Phase.FAILED
                    ? found.source().equals(source.id())
                    : effective.claims());
    return new Plan(
        statefulSet,
        effective,
        obstacles
            .toTouching()
            .or(claimPlan::obstacle)
            .or(() -> recreates ? obstacles.toRecreating(change) : Optional.empty()),
        Optional.of(change).filter(unused -> recreates),
        claimPlan,
        earlier.filter(spent),
        caveat(source, statefulSet),
        Optional.empty());
  }

  private Optional<String> caveat(Source source, StatefulSetView statefulSet) {
    if (source instanceof RequestSource) {
      return inventory.consentOn(statefulSet).unknownWords();
    }
    return source instanceof ManifestSource keeper ? keeper.caveat(statefulSet) : Optional.empty();
  }

  private static Optional<Obstacle> obstacle(Source source, Source.Group group, List<Plan> plans) {
    if (source.disabled()) {
      return Optional.of(
          Obstacle.disabled("Syncing is disabled on this resource, so nothing is touched."));
    }
    // A Druid whose nodes are all Deployments is no mistake.
    if (group.members().isEmpty() && source.selectsByHand()) {
      String cause =
          group.missing().isEmpty()
              ? "The selector matches no StatefulSet"
              : "There is no StatefulSet named " + Text.some(group.missing());
      return Optional.of(
          Obstacle.noStatefulSets(
              cause
                  + " in this namespace. Only StatefulSets have claim templates; Deployments and"
                  + " DaemonSets do not. Correct spec.statefulSets, or create the StatefulSet."));
    }
    return Stream.concat(
            source.fault(group).map(Obstacle::invalid).stream(),
            plans.stream().flatMap(plan -> plan.obstacle().stream()))
        .filter(found -> found.is(Reasons.INVALID_SPEC))
        .findFirst();
  }
}
