package dev.pvcsync.plan;

import static java.util.Objects.requireNonNull;

import dev.pvcsync.api.Names;
import dev.pvcsync.kube.cache.View;
import dev.pvcsync.model.Change;
import dev.pvcsync.model.ClaimName;
import dev.pvcsync.model.ClaimView;
import dev.pvcsync.model.Key;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import dev.pvcsync.source.Inventory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the claims of a StatefulSet and works out the patch that each needs. */
public record ClaimPlanner(Inventory inventory) {

  public ClaimsPlan plan(StatefulSetView statefulSet, SourceId source, Change change) {
    if (change.claims().isEmpty()) {
      return ClaimsPlan.untouched(List.of(), true);
    }
    Survey survey = new Survey();
    for (String name : change.templates().keySet()) {
      List<ClaimView> claims = claimsOf(statefulSet, name);
      survey.claims.addAll(claims);
      Optional<String> other = sharingClaimNames(statefulSet, name);
      if (other.isEmpty()) {
        DesiredClaim usual = DesiredClaim.of(inventory, statefulSet, source, change, name);
        Template template = requireNonNull(change.templates().get(name));
        for (ClaimView claim : claims) {
          DesiredClaim wanted = usual;
          if (!usual.onlyCluster() && !template.asIfNew(claim.content()).equals(claim.content())) {
            survey.differing.add(claim.meta().name());
            wanted =
                isOfAnotherDriver(claim, usual.overlay().attributesClass())
                    ? usual.withoutAttributesClass()
                    : usual;
          }
          Template goal = survey.examine(name, claim, wanted);
          PendingVolumeChange.of(
                  claim, goal, wanted.overlay(), statefulSet.uses(claim.meta().name()))
              .ifPresent(survey.volumeChanges::add);
        }
      } else if (!claims.isEmpty()) {
        survey.skipped.add(
            "The claims named %s-%s-<ordinal> are ambiguous: StatefulSet %s makes the same names. They are not patched. Rename a StatefulSet or a template."
                .formatted(name, statefulSet.name(), other.get()));
      }
    }
    return new ClaimsPlan(
        survey.claims,
        survey.inSync,
        survey.patches,
        survey.unbound,
        survey.differing,
        survey.skipped,
        survey.volumeChanges.stream()
            .sorted(Comparator.comparing(PendingVolumeChange::cause))
            .toList(),
        true,
        survey.refusals.stream().findFirst());
  }

  /**
   * A claim that is left in an earlier storage class cannot take an attributes class of the new
   * one's driver.
   */
  private boolean isOfAnotherDriver(ClaimView claim, String attributesClass) {
    return inventory
        .attributesClasses()
        .get("", attributesClass)
        .flatMap(
            found ->
                new DriverMatch(inventory.storageClasses().all().toList())
                    .mismatch(found, List.of(claim)))
        .isPresent();
  }

  /** The claims of a StatefulSet for which no change can be worked out. */
  ClaimsPlan unplanned(StatefulSetView statefulSet) {
    return ClaimsPlan.untouched(
        statefulSet.templates().keySet().stream()
            .flatMap(name -> claimsOf(statefulSet, name).stream())
            .toList(),
        false);
  }

  public List<ClaimView> claimsOf(StatefulSetView statefulSet, String template) {
    return inventory
        .claims()
        .byIndex(statefulSet.meta().namespace(), ClaimName.indexValue(template, statefulSet.name()))
        .stream()
        .filter(claim -> !claim.terminating())
        .sorted(Comparator.comparingInt(claim -> claim.meta().name().length()))
        .toList();
  }

  /**
   * Whether a recreation goes ahead with pods that are not ready. Either they wait for it, or one
   * waits for a claim that is not bound, and whose template the change may mend.
   */
  public boolean skipsReadiness(StatefulSetView statefulSet, Change change) {
    return change.isSeenByPods(statefulSet)
        || change.templates().entrySet().stream()
            .filter(
                entry ->
                    !entry
                        .getValue()
                        .newClaimDifferences(
                            requireNonNull(statefulSet.templates().get(entry.getKey())))
                        .isEmpty())
            .anyMatch(
                entry ->
                    claimsOf(statefulSet, entry.getKey()).stream()
                        .anyMatch(
                            claim ->
                                !claim.bound()
                                    && statefulSet.uses(claim.meta().name())
                                    && !entry
                                        .getValue()
                                        .asIfNew(claim.content())
                                        .equals(claim.content())));
  }

  /** Another StatefulSet that makes the same claim names. One in mid-recreation counts. */
  Optional<String> sharingClaimNames(StatefulSetView statefulSet, String template) {
    String namespace = statefulSet.meta().namespace();
    String indexValue = ClaimName.indexValue(template, statefulSet.name());
    return Stream.<View>concat(
            inventory.statefulSets().byIndex(namespace, indexValue).stream(),
            inventory.records().byIndex(namespace, indexValue).stream())
        .map(view -> view.meta().name())
        .filter(name -> !name.equals(statefulSet.name()))
        .findFirst();
  }

  private final class Survey {
    private final List<ClaimView> claims = new ArrayList<>();
    private final List<ClaimPatch> patches = new ArrayList<>();
    private final List<String> unbound = new ArrayList<>();
    private final List<String> differing = new ArrayList<>();
    private final List<String> skipped = new ArrayList<>();
    private final List<Obstacle> refusals = new ArrayList<>();
    private final List<PendingVolumeChange> volumeChanges = new ArrayList<>();
    private int inSync;

    /** Returns what the claim is to become, which is what it is if that cannot be worked out. */
    Template examine(String template, ClaimView claim, DesiredClaim wanted) {
      if (inventory.claims().omitted(claim) > 0) {
        refusals.add(Obstacle.syncing("Claim %s is being read.".formatted(claim.meta().name())));
        return claim.content();
      }
      Optional<Template> desired =
          wanted
              .desired(claim)
              .map(goal -> wanted.isLeftToCluster(claim.content(), goal) ? claim.content() : goal);
      desired.ifPresentOrElse(
          goal -> judge(template, claim, goal),
          () ->
              skipped.add(
                  "Claim %s has a damaged %s annotation and is not patched. Remove that annotation."
                      .formatted(claim.meta().name(), Names.MANAGED_KEYS)));
      return desired.orElse(claim.content());
    }

    private void judge(String template, ClaimView claim, Template goal) {
      Template live = claim.content();
      Map<Key, String> keys = goal.keys();
      ClaimPatch whole = new ClaimPatch(claim, template, goal);
      ClaimPatch reachable = claim.bound() ? whole : whole.keysOnly();
      if (!reachable.equals(whole)) {
        unbound.add(claim.meta().name());
      }
      if (goal.equals(live)) {
        inSync++;
      } else if (KeyRules.annotationBytes(keys) > KeyRules.ANNOTATION_BYTES) {
        refusals.add(
            Obstacle.blocked(
                "Claim %s would have %d bytes of annotations, and Kubernetes' limit is %d. Shorten the new ones, or remove others from it."
                    .formatted(
                        claim.meta().name(),
                        KeyRules.annotationBytes(keys),
                        KeyRules.ANNOTATION_BYTES)));
      } else if (!reachable.isEmpty()) {
        patches.add(reachable);
      }
    }
  }
}
