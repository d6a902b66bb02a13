package dev.pvcsync.preview;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.model.Appliers;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.RequestSource;
import dev.pvcsync.source.Source;
import dev.pvcsync.webhook.Decision;
import dev.pvcsync.webhook.Deferral;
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
public record Application(
    SourceId id, Optional<Obstacle> refusal, List<String> notes, Optional<Source> source) {
  private static final List<String> FIXED =
      List.of("serviceName", "podManagementPolicy", "selector");

  /** Also puts the StatefulSet, as it would then stand, into the inventory. */
  static Application of(
      SourceId id, JsonObject manifest, Optional<JsonObject> live, Inventory inventory) {
    if (live.isEmpty()) {
      return new Application(
          id,
          Optional.empty(),
          List.of("It does not exist yet, and would be created as it is."),
          Optional.empty());
    }
    JsonObject before = live.get();
    JsonObject after = before.deepCopy();
    Stream.of("labels", "annotations").forEach(field -> Appliers.applyKeys(field, manifest, after));
    Json.object(after, "spec").add("volumeClaimTemplates", Json.tree(Template.listIn(manifest)));
    Decision decision = new Deferral(inventory).decide(before, after, true);

    Json.object(after, "spec").add("volumeClaimTemplates", Json.tree(Template.listIn(before)));
    if (decision instanceof Decision.Defer defer) {
      Json.object(after, "metadata", "annotations")
          .addProperty(Names.REQUESTED_TEMPLATES, defer.request());
    }
    StatefulSetView view = inventory.statefulSets().put(after);
    Optional<Source> source = inventory.source(id);
    Optional<String> refusal =
        fixed(manifest, before).or(() -> refusal(decision, source.isPresent(), id));
    return new Application(
        id,
        refusal.map(Obstacle::blocked),
        decision instanceof Decision.Defer defer && refusal.isEmpty()
            ? defer.warnings()
            : List.of(),
        // Where only the opt-in is missing, the plan shows what it would bring.
        source.or(
            () ->
                Optional.<Source>of(new RequestSource(view))
                    .filter(unused -> decision instanceof Decision.Defer)));
  }

  private static Optional<String> refusal(Decision decision, boolean optedIn, SourceId id) {
    if (decision instanceof Decision.Helpless helpless) {
      return Optional.of(
          "Kubernetes would refuse this edit of volumeClaimTemplates, and pvc-sync cannot help: %s. Take that change back."
              .formatted(helpless.why()));
    }
    if (decision instanceof Decision.Deny deny) {
      return Optional.of("pvc-sync's webhook would deny this edit. " + deny.why());
    }
    return decision instanceof Decision.Defer defer && !defer.request().isEmpty() && !optedIn
        ? Optional.of(
            "Kubernetes would refuse this edit of volumeClaimTemplates. With pvc-sync installed, opt in and it is made: kubectl label namespace %s %s=true"
                .formatted(id.namespace(), Names.ENABLED))
        : Optional.empty();
  }

  private static Optional<String> fixed(JsonObject manifest, JsonObject live) {
    return FIXED.stream()
        .filter(field -> !Json.at(manifest, "spec", field).isJsonNull())
        .filter(
            field ->
                !Json.pruned(Json.at(manifest, "spec", field)).equals(Json.at(live, "spec", field)))
        .filter(
            field ->
                !Json.at(manifest, "spec", field).equals(Json.tree(""))
                    || !Json.at(live, "spec", field).isJsonNull())
        .findFirst()
        .map(
            field ->
                "Kubernetes would refuse this edit of spec.%s, which pvc-sync does not change either. Take that change back."
                    .formatted(field));
  }
}
