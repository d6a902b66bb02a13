package dev.pvcsync.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.model.Change;
import dev.pvcsync.model.ClaimView;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import dev.pvcsync.model.Text;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Compares what a source asks for with what the inventory shows. */
public final class Planner {
  private final Inventory inventory;
  private final ClaimPlanner claims;

  public Planner(Inventory inventory) {
    this.inventory = inventory;
    this.claims = new ClaimPlanner(inventory);
  }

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
  public Optional<Template> newborn(
      Source source, StatefulSetView live, String template, ClaimView claim) {
    Optional<Change> coming = coming(source, live);
    StatefulSetView statefulSet = coming.map(live::with).orElse(live);
    Role role = Role.of(source, statefulSet, inventory);
    Objections objections = new Objections(inventory, source, statefulSet, role);
    if (inventory.isAbridged(source, live)
        || Stream.concat(objections.toActing(), objections.toPlanning()).findAny().isPresent()
        || source.fault(inventory.groupOf(source)).isPresent()
        || claims.rival(statefulSet, template).isPresent()) {
      return Optional.empty();
    }
    Change change =
        Changes.of(source, statefulSet, role, coming.map(Change::retired).orElse(Map.of()));
    Template made =
        requireNonNull(change.templates().get(template)).withKeys(claim.content().keys());
    return ClaimWish.of(statefulSet, source.id(), change, template)
        .desired(claim.with(made))
        .filter(desired -> KeyRules.annotationBytes(desired.keys()) <= KeyRules.ANNOTATION_BYTES);
  }

  /** The change that another source is about to make to the templates. */
  private Optional<Change> coming(Source source, StatefulSetView statefulSet) {
    return inventory
        .templateSource(statefulSet)
        .filter(other -> !other.id().equals(source.id()))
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
    Role role = Role.of(source, statefulSet, inventory);
    Objections objections = new Objections(inventory, source, statefulSet, role);
    List<Obstacle> unplannable = objections.toPlanning().limit(1).toList();
    if (!unplannable.isEmpty()) {
      return new Plan(
          statefulSet,
          role,
          Stream.concat(objections.toTouching(), unplannable.stream()).findFirst(),
          Optional.empty(),
          claims.unplanned(statefulSet),
          Optional.empty(),
          Optional.empty());
    }

    // A record that watches for a fight found the claims in sync, and retires nothing.
    Optional<RecordView> earlier =
        inventory
            .recordOf(statefulSet)
            .filter(
                found ->
                    found.produced(statefulSet)
                        && (found.witness().isEmpty() || found.phase() == Phase.FAILED));
    Change change =
        Changes.of(
            source,
            statefulSet,
            role,
            coming
                .or(() -> earlier.flatMap(RecordView::change))
                .map(Change::retired)
                .orElseGet(() -> inventory.formerKeys(statefulSet)));
    ClaimPlan claimPlan = claims.plan(statefulSet, source.id(), change);
    boolean recreates = !change.templates().equals(statefulSet.templates());
    // A failure is its own source's to forget. Retired keys are remembered until no claim has them.
    Predicate<RecordView> spent =
        found ->
            !recreates
                && claimPlan.allInSync()
                && (found.phase() == Phase.FAILED
                    ? found.source().equals(source.id())
                    : role.claims());
    return new Plan(
        statefulSet,
        role,
        Streams.concat(
                objections.toTouching(),
                claimPlan.obstacle().stream(),
                recreates ? objections.toRecreating() : Stream.empty())
            .findFirst(),
        Optional.of(change).filter(unused -> recreates),
        claimPlan,
        earlier.filter(spent),
        source.match(keeper -> keeper.caveat(statefulSet), overlay -> Optional.empty()));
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
