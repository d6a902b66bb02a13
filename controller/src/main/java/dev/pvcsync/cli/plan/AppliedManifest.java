package dev.pvcsync.cli.plan;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.Field;
import dev.pvcsync.change.FieldValues;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.Template;
import dev.pvcsync.change.mounts.ReplicaMounts;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.sync.rules.review.UpdateKind;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.ManifestSource;
import dev.pvcsync.sync.source.RequestSource;
import dev.pvcsync.tools.DeploymentTools;
import dev.pvcsync.tools.KubectlApply;
import dev.pvcsync.webhook.EditAdmission;
import dev.pvcsync.webhook.EditDecision;
import dev.pvcsync.webhook.EditReview;
import dev.pvcsync.work.Obstacle;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What applying the manifest of a StatefulSet would come to, by the webhook's own decision.
 *
 * @param refusal why the apply itself would fail
 * @param notes what the webhook would warn of, or why there is nothing to plan
 * @param source what would then ask for its templates, if anything would
 */
public record AppliedManifest(
    SourceId id, Optional<Obstacle> refusal, List<String> notes, Optional<ManifestSource> source) {

  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** Also puts the StatefulSet, as it would then stand, into the inventory. */
  static AppliedManifest of(
      ApiServer api, SourceId id, JsonObject manifest, Inventory inventory, SkippedChecks skipped) {
    Optional<JsonObject> live = api.find(id.resource(), id.namespace(), id.name());
    if (live.isEmpty()) {
      return new AppliedManifest(
          id,
          Optional.empty(),
          List.of(
              "It does not exist yet in namespace %s, and would be created as it is."
                  .formatted(id.namespace())),
          Optional.empty());
    }
    JsonObject before = live.get();
    JsonObject after = applied(manifest, before);

    EditDecision local =
        new EditAdmission(api, inventory, skipped).decide(before, after, UpdateKind.MANIFEST);
    if (inventory.exclusions().has(id.namespace()) && !(local instanceof EditDecision.Pass)) {
      return new AppliedManifest(
          id,
          Optional.of(
              Obstacle.blocked(
                  "Kubernetes would refuse this edit, since namespace %s is in the chart value excludeNamespaces."
                      .formatted(id.namespace()))),
          List.of(),
          Optional.empty());
    }
    EditDecision decision =
        local instanceof EditDecision.Pass
            ? local
            : askWebhook(api, after, local)
                .orElseGet(
                    () ->
                        new EditReview(api, inventory, skipped, source -> Optional.empty())
                            .decide(before, after, UpdateKind.MANIFEST, PATIENCE));
    List<String> unchecked = skipped.takeNotes();
    // A denied edit is still shown.
    JsonObject shown =
        (decision instanceof EditDecision.Defer ? decision : local)
                instanceof EditDecision.Defer defer
            ? defer.applyTo(after).json()
            : before;
    // Before the request is there, which would count as an opt-in.
    boolean optedIn =
        inventory
            .manifestSource(StatefulSetView.of(after))
            .filter(source -> source.id().equals(id))
            .isPresent();
    StatefulSetView view = inventory.statefulSets().put(shown);

    Optional<String> refusal = refusal(decision, optedIn, id);
    return new AppliedManifest(
        id,
        refusal.map(Obstacle::blocked),
        decision instanceof EditDecision.Defer defer && refusal.isEmpty()
            ? Stream.concat(defer.warnings().stream(), unchecked.stream()).toList()
            : List.of(),
        // Where only the opt-in is missing, the plan shows what it would bring.
        inventory
            .manifestSource(view)
            .filter(source -> source.id().equals(id))
            .or(
                () ->
                    Optional.<ManifestSource>of(new RequestSource(view))
                        .filter(unused -> local instanceof EditDecision.Defer)));
  }

  /** The live StatefulSet with what a manifest has for it. */
  private static JsonObject applied(JsonObject manifest, JsonObject live) {
    JsonObject after = live.deepCopy();
    Stream.of("labels", "annotations")
        .forEach(field -> KubectlApply.applyKeys(field, manifest, after));
    JsonObject spec = Json.object(after, "spec");
    spec.add("volumeClaimTemplates", Json.tree(Template.listIn(manifest)));
    // What a pod template merely leaves out is most likely a default, unless it concerns a mount.
    boolean otherMounts =
        !ReplicaMounts.of(manifest).digest().equals(ReplicaMounts.of(live).digest());
    for (String field : List.of("template", "replicas", "ordinals")) {
      if (!KubectlApply.isPartOf(Json.at(manifest, "spec", field), Json.at(spec, field))
          || (otherMounts
              && field.equals("template")
              && Json.object(manifest, "spec").has(field))) {
        spec.add(field, Json.at(manifest, "spec", field).deepCopy());
      }
    }
    FieldValues values = FieldValues.read(Field.Place.STATEFUL_SET, manifest);
    values
        .only(
            field ->
                field == Field.POD_LABELS
                    ? !values.get(field).isJsonNull()
                    : !Json.at(manifest, "spec", field.toString()).isJsonNull()
                        || (!field.isPostponed()
                            && DeploymentTools.isSetByManifest(live, field.toString())))
        .writeTo(after);
    return after;
  }

  /**
   * The verdict of the webhook itself, which has the controller's flags and rights. Empty if it has
   * not spoken: it is not installed or opted in to, it cannot help, or the dry run is not
   * permitted.
   */
  private static Optional<EditDecision> askWebhook(
      ApiServer api, JsonObject after, EditDecision local) {
    LiveStatefulSet edited = new LiveStatefulSet(after);
    try {
      LiveStatefulSet answer =
          new LiveStatefulSet(
              api.dryRun()
                  .withWriteOption("fieldManager", UpdateKind.PLAN_MANAGER)
                  .replaceParts(Resource.STATEFUL_SETS, edited.meta(), edited.editableParts()));
      return Optional.of(
          new EditDecision.Defer(
              Json.object(answer.json(), "spec"),
              answer.view().request(),
              local instanceof EditDecision.Defer defer ? defer.warnings() : List.of()));
    } catch (ApiFailure e) {
      if (e.isInvalid() || e.isUnpermitted()) {
        return Optional.empty();
      }
      if (!e.isRefusal() && !e.isFailedWebhookCall()) {
        throw e;
      }
      return Optional.of(
          new EditDecision.Deny(e.getMessage().replaceFirst("(?s)^.*?denied the request: ", "")));
    }
  }

  private static Optional<String> refusal(EditDecision decision, boolean optedIn, SourceId id) {
    if (decision instanceof EditDecision.LeaveToKubernetes left) {
      return Optional.of(
          "Kubernetes would refuse this edit, and pvc-sync cannot help: %s".formatted(left.why()));
    }
    if (decision instanceof EditDecision.Deny deny) {
      return Optional.of("pvc-sync's webhook would deny this edit. " + deny.why());
    }
    if (decision instanceof EditDecision.Wait wait) {
      return Optional.of(wait.why());
    }
    return decision instanceof EditDecision.Defer defer && !defer.request().isEmpty() && !optedIn
        ? Optional.of(
            "Kubernetes would refuse this edit. With pvc-sync installed, opt in and it is made: kubectl label namespace %s %s=true"
                .formatted(id.namespace(), Names.ENABLED))
        : Optional.empty();
  }
}
