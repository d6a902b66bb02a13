package dev.pvcsync.cli.uninstall;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.StandInVolumes;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.recreate.budgets.BudgetView;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.RecordView;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** What would stay stuck, or block someone, if pvc-sync went now. */
final class UnfinishedWork {
  private UnfinishedWork() {}

  /** One line for each, with what to do. {@code namespace} is "" for all. */
  static List<String> in(ApiServer api, String namespace) {
    List<String> found = new ArrayList<>();
    api.listMetadata(
        Resource.STATEFUL_SETS,
        namespace,
        Filter.NONE,
        statefulSet ->
            ofStatefulSet(api, statefulSet)
                .ifPresent(
                    what -> found.add("StatefulSet %s %s".formatted(Meta.of(statefulSet), what))));
    listOwn(
        api,
        Resource.RECORDS,
        namespace,
        record -> {
          if (RecordView.cached(record).inFlight()) {
            found.add(
                "StatefulSet %s is being recreated. Wait until that has ended."
                    .formatted(Meta.of(record)));
          }
        });
    OptionalRights.runIfPermitted(
        () ->
            listOwn(
                api,
                Resource.REPLICA_MOVES,
                namespace,
                record ->
                    found.add(
                        "A replica of StatefulSet %s is being moved. Wait until that has ended, or delete its PVCMove."
                            .formatted(Meta.of(record)))));
    Set<String> renamed = new TreeSet<>();
    api.listMetadata(
        Resource.CLAIMS,
        namespace,
        Filter.labels(Names.MOVE),
        claim ->
            ClaimView.of(claim)
                .renamedIn()
                .ifPresent(name -> renamed.add(Meta.of(claim).namespace() + "/" + name)));
    renamed.forEach(
        name ->
            found.add(
                "StatefulSet %s has the pending claims of a rename. Let its rollout end, and delete its PVCMove."
                    .formatted(name)));
    api.list(
        Resource.BUDGETS,
        namespace,
        Filter.NONE,
        budget -> {
          if (!BudgetView.ourConditions(budget).isEmpty()) {
            found.add(
                "PodDisruptionBudget %s is closed for a recreation. Wait until it opens."
                    .formatted(Meta.of(budget)));
          }
        });
    return found;
  }

  private static void listOwn(
      ApiServer api, Resource resource, String namespace, Consumer<JsonObject> each) {
    try {
      api.list(resource, namespace, Filter.NONE, each);
    } catch (ApiFailure e) {
      if (!e.isNotFound()) { // The CRD may be gone already.
        throw e;
      }
    }
  }

  private static Optional<String> ofStatefulSet(ApiServer api, JsonObject statefulSet) {
    JsonObject labels = Json.object(statefulSet, "metadata", "labels");
    if (RawObjects.finalizers(statefulSet).contains(Names.HOLD)) {
      return Optional.of("is held. Wait until it has been recreated.");
    }
    if (Json.object(statefulSet, "metadata", "annotations").has(Names.REQUESTED_TEMPLATES)) {
      return Optional.of(
          "has an edit that waits (%s). Let it finish, or apply the earlier manifest."
              .formatted(Json.string(labels, Names.PENDING)));
    }
    if (!labels.has(Names.VOLUMES_PENDING)) {
      return Optional.empty();
    }
    Meta meta = Meta.of(statefulSet);
    return api.find(Resource.STATEFUL_SETS, meta.namespace(), meta.name())
        .map(
            whole ->
                StandInVolumes.in(whole).isEmpty()
                    ? "has pods that lack a new volume. Replace them: pvc-sync plan --drift names"
                        + " them."
                    : StandInVolumes.LEFT_BEHIND);
  }
}
