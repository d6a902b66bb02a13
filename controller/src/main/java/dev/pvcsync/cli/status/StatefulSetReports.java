package dev.pvcsync.cli.status;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.recreate.UnreadyPod;
import dev.pvcsync.sync.plan.PendingVolumeChange;
import dev.pvcsync.sync.views.ClaimView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the labels of StatefulSets, the records and the claims show of unfinished work. */
final class StatefulSetReports {
  private final ApiServer api;
  private final String namespace;
  private final Consumer<Unfinished> found;
  private final Map<String, List<JsonObject>> events = new HashMap<>();

  /** {@code namespace} is "" for all. */
  StatefulSetReports(ApiServer api, String namespace, Consumer<Unfinished> found) {
    this.api = api;
    this.namespace = namespace;
    this.found = found;
  }

  /** Reads whole only those whose metadata shows something. */
  void statefulSets() {
    List<Meta> marked = new ArrayList<>();
    api.listMetadata(
        Resource.STATEFUL_SETS,
        namespace,
        Filter.NONE,
        json -> {
          if (Stream.of(Names.PENDING, Names.ROLLOUT, Names.VOLUMES_PENDING)
                  .anyMatch(Json.object(json, "metadata", "labels")::has)
              || Json.object(json, "metadata", "annotations").has(Names.REQUESTED_TEMPLATES)) {
            marked.add(Meta.of(json));
          }
        });
    marked.forEach(
        meta ->
            api.find(Resource.STATEFUL_SETS, meta.namespace(), meta.name())
                .filter(json -> !RawObjects.isTerminating(json))
                .flatMap(this::of)
                .ifPresent(found));
  }

  private Optional<Unfinished> of(JsonObject json) {
    StatefulSetView view = StatefulSetView.of(json);
    String created = Json.string(json, "metadata", "creationTimestamp");
    if (view.hasStandIn() && !view.makesPodsWait()) {
      return Optional.of(
          own(
              view.meta(),
              Reasons.BLOCKED,
              "",
              "Its pod template has a stand-in volume from an edit that was taken away, so its pods"
                  + " cannot be replaced.",
              "Apply the earlier manifest, or that edit again."));
    }
    if (!view.request().isEmpty() || view.labels().containsKey(Names.PENDING)) {
      String reason = view.labels().getOrDefault(Names.PENDING, Reasons.REQUESTED);
      Optional<JsonObject> event = lastEvent(view.meta(), reason);
      return Optional.of(
          Unfinished.reported(
              view.meta(),
              view.name(),
              "statefulset/" + view.name(),
              reason,
              event.map(it -> Json.string(it, "firstTimestamp")).orElse(""),
              event
                  .map(it -> Json.string(it, "message"))
                  .orElse(
                      "An edit waits. pvc-sync plan shows what it would change, or why it"
                          + " cannot.")));
    }
    if (view.labels().containsKey(Names.ROLLOUT) && view.whyNotReady().isPresent()) {
      Optional<UnreadyPod> pod = UnreadyPod.of(api, view);
      boolean stuck =
          Reasons.ROLLOUT_STUCK.equals(view.labels().get(Names.ROLLOUT))
              || pod.filter(UnreadyPod::failing).isPresent();
      return Optional.of(
          own(
              view.meta(),
              stuck ? Reasons.ROLLOUT_STUCK : Reasons.SYNCING,
              created,
              UnreadyPod.cause(view, pod),
              stuck
                  ? UnreadyPod.remedy(view, pod)
                  : "Wait for it: kubectl -n %s rollout status statefulset/%s"
                      .formatted(view.meta().namespace(), view.name())));
    }
    return Optional.of(
            own(
                view.meta(),
                Reasons.SYNCING,
                created,
                "Some pods lack a volume of its templates until they are replaced.",
                "Delete them, one at a time. This names them: pvc-sync plan --drift -n "
                    + view.meta().namespace()))
        .filter(unused -> view.labels().containsKey(Names.VOLUMES_PENDING));
  }

  void recreations() {
    api.list(
        Resource.RECORDS,
        namespace,
        Filter.NONE,
        json -> {
          Meta meta = Meta.of(json);
          String phase = Json.string(json, "status", "phase");
          String since = Json.string(json, "metadata", "creationTimestamp");
          if (phase.equals("Failed")) {
            found.accept(
                own(
                    meta,
                    Reasons.BLOCKED,
                    since,
                    "It was recreated without its change. "
                        + Json.string(json, "status", "message"),
                    "Remove the cause, and run: kubectl -n %s delete statefulsetrecreation %s"
                        .formatted(meta.namespace(), meta.name())));
          } else if (!phase.equals("Finished")) {
            Optional<String> failure =
                lastEvent(meta, Reasons.SYNC_FAILED)
                    .filter(event -> Json.string(event, "lastTimestamp").compareTo(since) >= 0)
                    .map(event -> Json.string(event, "message"));
            found.accept(
                Unfinished.reported(
                    meta,
                    meta.name(),
                    "statefulset/" + meta.name(),
                    failure.isPresent() ? Reasons.SYNC_FAILED : Reasons.SYNCING,
                    since,
                    ("It is being recreated, and its pods are not replaced meanwhile. "
                            + failure.orElse(""))
                        .strip()));
          }
        });
  }

  /**
   * A manifest has no status, so only its claims show a volume that is still to change. One line
   * stands for all of a template's.
   */
  void claims() {
    Set<NamespacedName> seen = new HashSet<>();
    api.list(
        Resource.CLAIMS,
        namespace,
        Filter.NONE,
        json -> {
          JsonObject annotations = Json.object(json, "metadata", "annotations");
          if (!annotations.has(Names.MANAGED_SPEC)
              && !annotations.has(Names.PAIRED_WITH)
              && !Json.object(json, "status").has("modifyVolumeStatus")) {
            return;
          }
          ClaimView claim = ClaimView.of(json);
          Meta meta = claim.meta();
          ofVolume(claim)
              .or(() -> ofRename(claim))
              .filter(
                  unused ->
                      seen.add(
                          new NamespacedName(
                              meta.namespace(),
                              ClaimName.parse(meta.name())
                                  .map(ClaimName::stem)
                                  .orElse(meta.name()))))
              .ifPresent(found);
        });
  }

  private Optional<Unfinished> ofVolume(ClaimView claim) {
    Meta meta = claim.meta();

    return PendingVolumeChange.ofRequest(claim)
        .map(
            change -> {
              Optional<JsonObject> warning =
                  events(meta.namespace()).stream()
                      .filter(
                          event ->
                              Json.string(event, "reason").equals(Reasons.VOLUME_CHANGE_FAILED)
                                  && Json.string(event, "message").contains("claim " + meta.name()))
                      .findFirst();
              boolean failed =
                  change.cause() == PendingVolumeChange.Cause.INFEASIBLE || warning.isPresent();
              return new Unfinished(
                  meta.namespace(),
                  "",
                  "pvc/" + meta.name(),
                  failed ? Reasons.VOLUME_CHANGE_FAILED : Reasons.VOLUME_CHANGE_PENDING,
                  warning.map(it -> Json.string(it, "firstTimestamp")).orElse(""),
                  change.message(),
                  "See what the storage driver does: kubectl -n %s describe pvc %s"
                      .formatted(meta.namespace(), meta.name()));
            });
  }

  /** A claim that is bound and paired has lost its template, and its pod has yet to be replaced. */
  private static Optional<Unfinished> ofRename(ClaimView claim) {
    return claim
        .renamedIn()
        .filter(unused -> claim.bound())
        .map(
            name ->
                new Unfinished(
                    claim.meta().namespace(),
                    name,
                    "statefulset/" + name,
                    Reasons.SYNCING,
                    "",
                    "Claim %s keeps its volume until its pod is replaced, and template %s gets it then."
                        .formatted(claim.meta().name(), claim.pairedWith().orElseThrow()),
                    "Let the rollout go on, or under OnDelete delete the pods one at a time: kubectl -n %s get pods"
                        .formatted(claim.meta().namespace())));
  }

  private static Unfinished own(
      Meta meta, String reason, String since, String message, String nextStep) {
    return new Unfinished(
        meta.namespace(),
        meta.name(),
        "statefulset/" + meta.name(),
        reason,
        since,
        message,
        nextStep);
  }

  /** That of a source, such as a Druid resource, names the StatefulSet in its message. */
  private Optional<JsonObject> lastEvent(Meta statefulSet, String reason) {
    Pattern named =
        Pattern.compile("StatefulSet " + Pattern.quote(statefulSet.name()) + "(?![-a-z0-9])");
    return events(statefulSet.namespace()).stream()
        .filter(event -> Json.string(event, "reason").equals(reason))
        .filter(
            event ->
                (Json.string(event, "involvedObject", "kind").equals(Resource.STATEFUL_SETS.kind())
                        && Json.string(event, "involvedObject", "name").equals(statefulSet.name()))
                    || named.matcher(Json.string(event, "message")).find())
        .max(
            Comparator.comparing(
                event -> Json.string(event, "lastTimestamp") + Meta.of(event).name()));
  }

  /** They only word a line, so the right to list them is not needed. */
  private synchronized List<JsonObject> events(String in) {
    return events.computeIfAbsent(
        in,
        unused -> {
          List<JsonObject> ours = new ArrayList<>();
          OptionalRights.runIfPermitted(
              () ->
                  api.list(
                      Resource.EVENTS,
                      in,
                      Filter.fields(
                          "source=%s,involvedObject.kind!=%s"
                              .formatted(Names.FIELD_MANAGER, Resource.CLAIMS.kind())),
                      ours::add));
          return ours;
        });
  }
}
