package dev.pvcsync.sync.plan;

import static java.util.Objects.requireNonNull;

import dev.pvcsync.api.Names;
import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.change.Change;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.Template;
import dev.pvcsync.kube.Text;
import dev.pvcsync.objects.Key;
import dev.pvcsync.sync.desired.ClaimEdit;
import dev.pvcsync.sync.desired.Desired;
import dev.pvcsync.sync.rules.values.KeyRules;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.Source;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.RecordView;
import dev.pvcsync.work.Obstacle;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Compares what is desired of a StatefulSet with what the inventory shows. */
public record Planner(Inventory inventory) {
  public Plan plan(StatefulSetView statefulSet) {
    return plan(Desired.of(inventory, statefulSet));
  }

  public Plan plan(Desired desired) {
    StatefulSetView statefulSet = desired.statefulSet();
    ClaimPlanner planner = new ClaimPlanner(inventory);
    if (desired.asksNothing()) {
      return new Plan(
          desired,
          Optional.empty(),
          true,
          Optional.empty(),
          ClaimsPlan.untouched(List.of()),
          Optional.empty());
    }
    List<ClaimView> all = planner.claimsOf(statefulSet);
    if (inventory.isTrimmed(statefulSet)
        || all.stream().anyMatch(claim -> inventory.claims().trimmedWeight(claim) > 0)) {
      return new Plan(
          desired,
          obstacle(desired).or(() -> syncing(statefulSet, "is being read")),
          false,
          Optional.empty(),
          ClaimsPlan.untouched(all),
          Optional.empty());
    }
    // Ignore a record that is kept only to detect reverts: it lists no keys to remove.
    Optional<RecordView> earlier =
        inventory
            .recordOf(statefulSet)
            .filter(found -> found.produced(statefulSet) && found.change().isPresent())
            .filter(found -> found.revisionUid().isEmpty() || found.phase() == Phase.FAILED);
    Optional<Change> last = earlier.flatMap(RecordView::change);
    Change wanted =
        desired.change(
            last.map(Change::retired).orElseGet(() -> inventory.formerKeys(statefulSet)));
    Change change = last.map(found -> wanted.after(found, statefulSet)).orElse(wanted);
    ClaimsPlan claims = planner.plan(desired, change);
    // A record patches claims in the name of its own source, which the
    // PVCSync beside a manifest is not.
    Optional<Change> recreation =
        change.differencesFrom(statefulSet).isEmpty()
            ? Optional.empty()
            : Optional.of(
                desired.manifest().isPresent() && desired.pvcSync().isPresent()
                    ? change.withoutClaims()
                    : change);
    return new Plan(
        desired,
        obstacle(desired),
        true,
        recreation,
        claims,
        earlier.filter(record -> recreation.isEmpty() && isSpent(record, desired, claims)));
  }

  /**
   * What a claim that is being made from a live template should be instead: what the template that
   * is to come would make, in sync, as far as some sources ask for that. Empty if they could not
   * patch it either.
   */
  public Optional<Template> desiredAtCreate(
      Desired desired, Set<String> sources, String template, ClaimView claim) {
    StatefulSetView statefulSet = desired.statefulSet();
    if (inventory.isTrimmed(statefulSet)
        || disabled(desired).isPresent()
        || new ClaimPlanner(inventory).sharingClaimNames(statefulSet, template).isPresent()) {
      return Optional.empty();
    }
    Change change = desired.change(Map.of());
    Template was = requireNonNull(statefulSet.templates().get(template));
    Template is = change.templates().get(template);
    if (is == null) {
      return Optional.empty();
    }
    boolean followsTemplate =
        desired
            .templateSource()
            .filter(source -> sources.contains(source.id().owner()))
            .isPresent();
    ClaimView made = followsTemplate ? claim.with(edited(claim.content(), was, is)) : claim;
    return desired
        .claims(change, template)
        .edits(made, sources::contains)
        .map(edits -> ClaimEdit.applied(made, edits))
        .filter(KeyRules::fits);
  }

  /**
   * Admission may have filled in what the live template leaves out, so a claim gets only the edits
   * of its template.
   */
  private static Template edited(Template claim, Template was, Template is) {
    Map<Key, String> keys = new HashMap<>(claim.keys());
    keys.compute(
        Template.BETA_CLASS,
        (key, old) -> Objects.equals(old, was.keys().get(key)) ? is.keys().get(key) : old);
    return claim.with(new Template(keys, was.values().editsTo(is.values())));
  }

  /**
   * Retired keys are remembered until no claim has them, and a failure is its own source's to
   * forget.
   */
  private static boolean isSpent(RecordView record, Desired desired, ClaimsPlan claims) {
    return desired
        .templateSource()
        .filter(source -> record.phase() != Phase.FAILED || record.source().equals(source.id()))
        .filter(source -> claims.onlyFor(source.id()).allInSync())
        .isPresent();
  }

  private Optional<Obstacle> obstacle(Desired desired) {
    StatefulSetView statefulSet = desired.statefulSet();
    Optional<RecordView> record = inventory.recordOf(statefulSet);
    if (record.filter(RecordView::inFlight).isPresent()) {
      return record.get().damage().or(() -> syncing(statefulSet, "is being recreated"));
    }
    return inventory
        .exclusions()
        .obstacleIn(statefulSet.meta().namespace())
        .filter(unused -> inventory.exclusions().has(statefulSet))
        .or(() -> disabled(desired).map(Obstacle::disabled))
        .or(() -> goingAway(statefulSet, record));
  }

  private Optional<String> disabled(Desired desired) {
    StatefulSetView statefulSet = desired.statefulSet();
    Optional<String> pause = inventory.pauseOf(statefulSet.meta().namespace());
    if (pause.isPresent()) {
      return pause;
    }
    if (statefulSet.disabled()) {
      return Optional.of(
          "StatefulSet %s has the annotation %s.".formatted(statefulSet.name(), Names.DISABLED));
    }
    return desired.sources().stream()
        .map(Desired.Selecting::source)
        .filter(Source::disabled)
        .findFirst()
        .map(
            found ->
                "%s %s, which selects StatefulSet %s, is disabled."
                    .formatted(found.id().kind(), found.id().name(), statefulSet.name()));
  }

  private static Optional<Obstacle> goingAway(
      StatefulSetView statefulSet, Optional<RecordView> record) {
    if (statefulSet.held()) {
      return syncing(statefulSet, "is held by a recreation");
    }
    if (statefulSet.terminating()) {
      return Optional.of(
          Obstacle.blocked(
              "StatefulSet %s is already being deleted, and waits for its finalizers (%s). It is left alone until it is created again."
                  .formatted(statefulSet.name(), Text.some(statefulSet.finalizers()))));
    }
    // The record's own reconciler first settles whether this is a fight or a reinstall.
    return record
        .filter(found -> found.revisionUid().isPresent() && !found.produced(statefulSet))
        .flatMap(found -> syncing(statefulSet, "has been replaced by someone else"));
  }

  private static Optional<Obstacle> syncing(StatefulSetView statefulSet, String state) {
    return Optional.of(Obstacle.syncing("StatefulSet %s %s.".formatted(statefulSet.name(), state)));
  }
}
