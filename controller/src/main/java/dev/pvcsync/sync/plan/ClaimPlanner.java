package dev.pvcsync.sync.plan;

import static java.util.Objects.requireNonNull;

import dev.pvcsync.api.Names;
import dev.pvcsync.change.Change;
import dev.pvcsync.change.Effect;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.StoredStandIns;
import dev.pvcsync.change.Template;
import dev.pvcsync.kube.cache.View;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.objects.Keys;
import dev.pvcsync.objects.Size;
import dev.pvcsync.sync.desired.ClaimEdit;
import dev.pvcsync.sync.desired.ClusterPvcSyncs;
import dev.pvcsync.sync.desired.Desired;
import dev.pvcsync.sync.desired.DesiredClaim;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.ClaimView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the claims of a StatefulSet and works out the patch that each needs. */
public record ClaimPlanner(Inventory inventory) {

  /** For the change of a record. */
  public List<ClaimPatch> patches(StatefulSetView saved, SourceId source, Change change) {
    ClusterPvcSyncs cluster = ClusterPvcSyncs.of(inventory, saved);
    return change.claims().isEmpty()
        ? List.of()
        : plan(saved, change, name -> DesiredClaim.of(cluster, source, change, name), asker -> true)
            .patches();
  }

  /** Leaves out what only a refused source, or none at all, asks for. */
  ClaimsPlan plan(Desired desired, Change change) {
    return plan(
        desired.statefulSet(),
        change,
        name -> desired.claims(change, name),
        desired.askers()::contains);
  }

  private ClaimsPlan plan(
      StatefulSetView statefulSet,
      Change change,
      Function<String, DesiredClaim> desired,
      Predicate<String> askers) {
    Survey survey = new Survey(statefulSet, askers);
    change
        .templates()
        .forEach((name, template) -> survey.template(name, template, desired.apply(name)));
    survey.volumeChanges.sort(Comparator.comparing(PendingVolumeChange::cause));
    return new ClaimsPlan(
        survey.claims,
        survey.claims.size() - survey.planned,
        survey.patches,
        survey.unbound,
        survey.differing,
        survey.skipped,
        survey.volumeChanges);
  }

  /**
   * Whether a claim cannot grow to a size, and the user has said that only new claims need have it.
   */
  public boolean keepsSize(StatefulSetView statefulSet, ClaimView claim, Size asked) {
    return claim.isSmallerThan(asked)
        && ClaimGrowth.of(claim, claim.content().withStorage(asked))
            .unexpandable(inventory)
            .isPresent()
        && inventory.consentOn(statefulSet).allows(Effect.NEW_CLAIMS);
  }

  /**
   * A claim that is left in an earlier storage class cannot take an attributes class of the new
   * one's driver.
   */
  private boolean isOfAnotherDriver(ClaimView claim, String attributesClass) {
    return inventory
        .attributesClasses()
        .get(attributesClass)
        .flatMap(
            found ->
                new DriverMatch(inventory.storageClasses().all().toList())
                    .mismatch(found, List.of(claim)))
        .isPresent();
  }

  public List<ClaimView> claimsOf(StatefulSetView statefulSet) {
    return statefulSet.templates().keySet().stream()
        .flatMap(name -> claimsOf(statefulSet, name).stream())
        .toList();
  }

  public List<ClaimView> claimsOf(StatefulSetView statefulSet, String template) {
    return inventory
        .claims()
        .byIndex(statefulSet.meta().namespace(), ClaimName.indexValue(template, statefulSet.name()))
        .stream()
        .filter(claim -> !claim.terminating() && !claim.isPendingOfARename())
        .sorted(Comparator.comparingInt(claim -> claim.meta().name().length()))
        .toList();
  }

  /**
   * Whether a recreation goes ahead with pods that are not ready. Either they wait for it, or one
   * waits for a claim that is not bound, and whose template the change may mend.
   */
  public boolean skipsReadiness(StatefulSetView statefulSet, Change change) {
    if (change.asRequestOn(statefulSet).isSeenByPods(statefulSet)) {
      return true;
    }
    // Not waiting would be refused under a partition, and with it the growth of the bound claims.
    boolean partitioned = StoredStandIns.hasUsersPartition(statefulSet.values());
    return change.templates().entrySet().stream()
        .anyMatch(
            entry -> {
              Template was = requireNonNull(statefulSet.templates().get(entry.getKey()));
              Template is = entry.getValue();
              return !(partitioned && was.newClaimDifferences(is).isEmpty())
                  && !pendingClaimsMendedBy(statefulSet, entry.getKey(), was, is).isEmpty();
            });
  }

  /**
   * The names of the unbound claims that pods wait for, and that an edited template would make
   * otherwise.
   */
  public List<String> pendingClaimsMendedBy(
      StatefulSetView statefulSet, String template, Template was, Template is) {
    return claimsOf(statefulSet, template).stream()
        .filter(claim -> !claim.bound() && is.mends(was, claim.content()))
        .map(claim -> claim.meta().name())
        .filter(statefulSet::uses)
        .toList();
  }

  /**
   * The names of the claims of a template that its replicas lack. Each is worked out when it is
   * reached, since there can be billions.
   */
  public Stream<String> missingClaims(StatefulSetView statefulSet, String template) {
    return statefulSet.podNames().stream()
        .map(pod -> template + "-" + pod)
        .filter(claim -> inventory.claims().get(statefulSet.meta().namespace(), claim).isEmpty());
  }

  /** How many {@link #missingClaims} there are, in time that grows only with those that exist. */
  public long countMissingClaims(StatefulSetView statefulSet, String template) {
    return statefulSet.podNames().size()
        - inventory
            .claims()
            .byIndex(
                statefulSet.meta().namespace(), ClaimName.indexValue(template, statefulSet.name()))
            .stream()
            .filter(claim -> statefulSet.uses(claim.meta().name()))
            .count();
  }

  /** Another StatefulSet that makes the same claim names. One in mid-recreation counts. */
  public Optional<String> sharingClaimNames(StatefulSetView statefulSet, String template) {
    String namespace = statefulSet.meta().namespace();
    String indexValue = ClaimName.indexValue(template, statefulSet.name());
    return Stream.<View>concat(
            inventory.statefulSets().byIndex(namespace, indexValue).stream(),
            inventory.records().byIndex(namespace, indexValue).stream())
        .map(view -> view.meta().name())
        .filter(name -> !name.equals(statefulSet.name()))
        .findFirst();
  }

  static String damaged(ClaimView claim) {
    boolean owners =
        Keys.parse(claim.content().keys().getOrDefault(ClaimView.MANAGED_KEYS, "")).isEmpty();
    return "Claim %s has a damaged %s annotation and is not patched. Remove that annotation."
        .formatted(claim.meta().name(), owners ? Names.MANAGED_KEYS : Names.REPLACED_VALUES);
  }

  private final class Survey {
    private final StatefulSetView statefulSet;
    private final Predicate<String> askers;
    private final List<ClaimView> claims = new ArrayList<>();
    private final List<ClaimPatch> patches = new ArrayList<>();
    private final List<ClaimPatch> unbound = new ArrayList<>();
    private final List<String> differing = new ArrayList<>();
    private final List<String> skipped = new ArrayList<>();
    private final List<PendingVolumeChange> volumeChanges = new ArrayList<>();
    private int planned;

    Survey(StatefulSetView statefulSet, Predicate<String> askers) {
      this.statefulSet = statefulSet;
      this.askers = askers;
    }

    void template(String name, Template template, DesiredClaim usual) {
      List<ClaimView> found = claimsOf(statefulSet, name);
      claims.addAll(found);
      Optional<String> other = sharingClaimNames(statefulSet, name);
      if (other.isPresent() && !found.isEmpty()) {
        skipped.add(
            "The claims named %s-%s-<ordinal> are ambiguous: StatefulSet %s makes the same names. They are not patched. Rename a StatefulSet or a template."
                .formatted(name, statefulSet.name(), other.get()));
        return;
      }
      for (ClaimView claim : found) {
        boolean differs = !template.appliedToNewClaim(claim.content()).equals(claim.content());
        boolean keepsSize = keepsSize(statefulSet, claim, usual.overlay().storage());
        if (differs || keepsSize) {
          differing.add(claim.meta().name());
        }
        DesiredClaim wanted = keepsSize ? usual.withoutSize() : usual;
        // Only a recreation meets a claim that has not been read
        // whole, and a later pass sees to it.
        if (inventory.claims().trimmedWeight(claim) == 0) {
          claim(
              name,
              claim,
              differs && isOfAnotherDriver(claim, usual.overlay().attributesClass())
                  ? wanted.withoutAttributesClass()
                  : wanted);
        }
      }
    }

    private void claim(String template, ClaimView claim, DesiredClaim wanted) {
      String name = claim.meta().name();
      Optional<ClaimPatch> whole =
          wanted.edits(claim, askers).map(edits -> ClaimPatch.of(claim, template, edits));
      whole.ifPresentOrElse(this::add, () -> skipped.add(damaged(claim)));
      PendingVolumeChange.of(
              claim,
              whole.map(ClaimPatch::target).orElse(claim.content()),
              wanted.overlay(),
              statefulSet.uses(name))
          .ifPresent(volumeChanges::add);
    }

    private void add(ClaimPatch whole) {
      planned++;
      // Kubernetes fixes the spec of a claim until it is bound.
      boolean waits = !whole.claim().bound() && whole.changesSpec();
      if (waits) {
        unbound.add(whole);
      }
      ClaimPatch reachable = waits ? whole.only(ClaimEdit.OfKey.class::isInstance) : whole;
      if (!reachable.isEmpty()) {
        patches.add(reachable);
      }
    }
  }
}
