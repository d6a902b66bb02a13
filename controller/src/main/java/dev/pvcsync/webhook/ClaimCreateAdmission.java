package dev.pvcsync.webhook;

import com.google.common.collect.ImmutableMap;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.Field;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.Template;
import dev.pvcsync.kube.Json;
import dev.pvcsync.sync.desired.Desired;
import dev.pvcsync.sync.desired.DesiredOtherClaims;
import dev.pvcsync.sync.desired.ReservedVolumes;
import dev.pvcsync.sync.plan.Planner;
import dev.pvcsync.sync.rules.Rules;
import dev.pvcsync.sync.rules.review.NewClaimReview;
import dev.pvcsync.sync.rules.values.KeyRules;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.ClaimView;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Answers the creation of a claim, from the request and the caches alone. A provisioner reads size
 * and annotations only once, so a claim made from an outdated template is given what the planner
 * would patch it to, as far as the {@link Rules} allow. It is never denied, and in any doubt it is
 * left to be patched later: a claim that cannot be created or bound would keep its pod from
 * starting.
 */
record ClaimCreateAdmission(Inventory inventory) {
  /** With {@code editWaits}, the claim gets the annotation that lets it past the guard. */
  JsonObject review(JsonObject request, boolean editWaits) {
    JsonObject object = Json.object(request, "object").deepCopy();
    Json.ensure(object, "metadata").addProperty("namespace", Json.string(request, "namespace"));
    ClaimView claim = ClaimView.of(object);
    Optional<Template> wanted =
        inventory.statefulSetsWithTemplateFor(claim.meta().key()).stream()
            .flatMap(statefulSet -> target(statefulSet, claim, object).stream())
            .findFirst()
            .or(() -> targetOfOtherClaim(claim))
            .filter(target -> !target.equals(claim.content()));
    if (wanted.isEmpty() && !editWaits) {
      return AdmissionResponses.allow();
    }
    wanted.ifPresent(target -> target.writeTo(object));
    if (editWaits) {
      Json.ensure(object, "metadata", "annotations").addProperty(Names.ADMITTED, "true");
    }
    return AdmissionResponses.mutate(
        ImmutableMap.of(
            "/metadata/annotations", Json.object(object, "metadata", "annotations"),
            "/metadata/labels", Json.object(object, "metadata", "labels"),
            "/spec", Json.object(object, "spec")),
        List.of());
  }

  private Optional<Template> targetOfOtherClaim(ClaimView claim) {
    String namespace = claim.meta().namespace();
    if (inventory.hasTemplateFor(claim.meta().key())
        || claim.isOfAMove()
        || inventory.isPaused(namespace)) {
      return Optional.empty();
    }
    DesiredOtherClaims desired = new DesiredOtherClaims(inventory, namespace);
    Set<String> selecting = desired.selecting(claim);
    if (selecting.isEmpty()
        || desired.all().stream()
            .anyMatch(
                each ->
                    selecting.contains(each.owner())
                        && !Rules.allowsNewClaimsIn(namespace, each))) {
      return Optional.empty();
    }
    return desired.of(claim, selecting).desired(claim).filter(KeyRules::fits);
  }

  private Optional<Template> target(
      StatefulSetView statefulSet, ClaimView claim, JsonObject object) {
    String name = claim.meta().name();
    String template = name.substring(0, name.lastIndexOf("-" + statefulSet.name() + "-"));
    Template live = statefulSet.templates().get(template);
    // One that is restored, or made by hand for a certain volume, might no longer fit it.
    boolean fromTemplate =
        live != null
            && live.storage().equals(claim.content().storage())
            && Json.string(object, "spec", "volumeName").isEmpty()
            && live.values()
                .get(Field.DATA_SOURCE)
                .equals(claim.content().values().get(Field.DATA_SOURCE));
    if (!fromTemplate) {
      return Optional.empty();
    }
    Optional<Template> desired = desired(statefulSet, template, claim);
    // A template that pvc-sync has grown would miss a volume that was restored at its old size.
    boolean ours = desired.isPresent() || !statefulSet.managedSpec().isEmpty();
    return new ReservedVolumes(inventory)
        .fitting(claim, desired.orElse(claim.content()))
        .filter(unused -> ours)
        .or(
            () ->
                desired.filter(
                    target ->
                        Rules.allows(new NewClaimReview(inventory, statefulSet, claim, target))));
  }

  private Optional<Template> desired(
      StatefulSetView statefulSet, String template, ClaimView claim) {
    Desired desired = Desired.of(inventory, statefulSet);
    Set<String> sources = Rules.sourcesForNewClaims(desired);
    return desired.asksNothing() || sources.isEmpty()
        ? Optional.empty()
        : new Planner(inventory).desiredAtCreate(desired, sources, template, claim);
  }
}
