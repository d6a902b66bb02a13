package dev.pvcsync.cli.status;

import com.google.common.base.Ascii;
import com.google.gson.JsonObject;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.report.ClusterSummary;
import dev.pvcsync.sync.views.PvcMoveView;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What the statuses of pvc-sync's own resources show of unfinished work. {@code namespace} is ""
 * for all.
 */
record ResourceReports(ApiServer api, String namespace, Consumer<Unfinished> found) {
  private static final Set<String> AT_REST = Set.of(Reasons.SYNCED, Reasons.DISABLED);

  void pvcSyncs() {
    api.list(
        Resource.PVC_SYNCS,
        namespace,
        Filter.NONE,
        json -> {
          List<JsonObject> members =
              Json.objects(json, "status", "statefulSets").stream()
                  .filter(member -> !AT_REST.contains(Json.string(member, "reason")))
                  .toList();
          unready(Resource.PVC_SYNCS, json, "")
              .filter(whole -> !AT_REST.contains(whole.reason()))
              .ifPresent(
                  whole -> {
                    if (members.isEmpty() || !RawObjects.isObserved(json)) {
                      found.accept(whole);
                      return;
                    }
                    members.forEach(
                        member ->
                            found.accept(
                                part(
                                    whole,
                                    whole.namespace(),
                                    Json.string(member, "name"),
                                    member)));
                  });
        });
  }

  void clusterPvcSyncs() {
    api.list(
        Resource.CLUSTER_PVC_SYNCS,
        "",
        Filter.NONE,
        json -> {
          List<JsonObject> parts = Json.objects(json, "status", "notInSync");
          unready(Resource.CLUSTER_PVC_SYNCS, json, "")
              .filter(whole -> !AT_REST.contains(whole.reason()))
              .ifPresent(
                  whole -> {
                    // A full list may leave out the namespace that is asked about.
                    if (parts.isEmpty()
                        || parts.size() >= ClusterSummary.MOST_LISTED
                        || !RawObjects.isObserved(json)) {
                      found.accept(whole);
                      return;
                    }
                    parts.stream()
                        .filter(
                            part ->
                                !AT_REST.contains(Json.string(part, "reason"))
                                    && (namespace.isEmpty()
                                        || namespace.equals(Json.string(part, "namespace"))))
                        .forEach(
                            part ->
                                found.accept(
                                    part(whole, Json.string(part, "namespace"), "", part)));
                  });
        });
  }

  /** One that is suspended is unfinished too, since nobody else will finish it. */
  void pvcMoves() {
    api.list(
        Resource.PVC_MOVES,
        namespace,
        Filter.NONE,
        json -> {
          if (!PvcMoveView.of(json).isComplete()) {
            unready(Resource.PVC_MOVES, json, Json.string(json, "spec", "statefulSet"))
                .ifPresent(found);
          }
        });
  }

  /** These outlive a PVCMove that is deleted. */
  void replicaMoves() {
    api.list(
        Resource.REPLICA_MOVES,
        namespace,
        Filter.NONE,
        json -> {
          Meta meta = Meta.of(json);
          found.accept(
              new Unfinished(
                  meta.namespace(),
                  meta.name(),
                  "replicamove/" + meta.name(),
                  Reasons.SYNCING,
                  Json.string(json, "metadata", "creationTimestamp"),
                  "The move of pod %s-%d is in the phase %s."
                      .formatted(
                          meta.name(),
                          Json.number(json, "spec", "ordinal"),
                          Json.string(json, "status", "phase")),
                  "Wait for it, and remove no finalizer: kubectl -n %s wait --for=delete --timeout=1h replicamove/%s"
                      .formatted(meta.namespace(), meta.name())));
        });
  }

  private static Unfinished part(Unfinished whole, String in, String statefulSet, JsonObject part) {
    return Unfinished.reported(
        new Meta(in, "", "", ""),
        statefulSet,
        whole.source(),
        Json.string(part, "reason"),
        whole.since(),
        Json.string(part, "message"));
  }

  private static Optional<Unfinished> unready(Resource kind, JsonObject json, String statefulSet) {
    Meta meta = Meta.of(json);
    String source = Ascii.toLowerCase(kind.kind()) + "/" + meta.name();
    if (!RawObjects.isObserved(json)) {
      return Optional.of(
          Unfinished.reported(
              meta,
              statefulSet,
              source,
              Reasons.SYNCING,
              "",
              "The controller has not reported on its latest spec. If that lasts, it does not watch"
                  + " this namespace."));
    }
    return Json.objects(json, "status", "conditions").stream()
        .filter(
            condition ->
                Json.string(condition, "type").equals(PvcSync.Condition.READY)
                    && !Json.string(condition, "status").equals("True"))
        .findFirst()
        .map(
            ready ->
                Unfinished.reported(
                    meta,
                    statefulSet,
                    source,
                    Json.string(ready, "reason"),
                    Json.string(ready, "lastTransitionTime"),
                    Json.string(ready, "message")));
  }
}
