package dev.pvcsync.cli.plan;

import com.google.common.collect.Streams;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.PvcSyncSource;
import dev.pvcsync.sync.source.Source;
import dev.pvcsync.sync.views.PvcMoveView;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fills an inventory from the cluster as it is. */
public final class ClusterSnapshot {
  private final ApiServer api;
  private final boolean druid;
  private final Inventory inventory = new Inventory();
  private boolean classesLoaded;
  private boolean readNamespaces = true;

  public ClusterSnapshot(ApiServer api, boolean druid) {
    this.api = api;
    this.druid = druid;
  }

  public Inventory inventory() {
    return inventory;
  }

  /** False if it had no right to read a namespace, which then seems to have no labels. */
  public boolean readNamespaces() {
    return readNamespaces;
  }

  /** Loads a namespace, or with "" all of them, and returns every source that is there. */
  public Subjects live(String namespace) {
    load(namespace);
    Stream<Source> optedIn =
        inventory
            .statefulSets()
            .all()
            .flatMap(view -> inventory.source(SourceId.ofStatefulSet(view.meta())).stream());
    return new Subjects(
        Streams.<Source>concat(
                inventory.pvcSyncs().all(),
                inventory
                    .druids()
                    .all()
                    .filter(each -> !inventory.exclusions().has(each.meta().namespace())),
                optedIn)
            .sorted(Comparator.comparing(source -> source.meta() + " " + source.id().kind()))
            .toList(),
        List.of(),
        inventory
            .clusterPvcSyncs()
            .all()
            .sorted(Comparator.comparing(view -> view.meta().name()))
            .toList(),
        inventory
            .pvcMoves()
            .all()
            .filter(move -> !move.isComplete())
            .sorted(PvcMoveView.OLDEST_FIRST)
            .toList());
  }

  public void load(String namespace) {
    if (!classesLoaded) {
      inventory.storageClasses().load(api, "");
      inventory.attributesClasses().storesToFill(api).forEach(store -> store.load(api, ""));
      inventory.clusterPvcSyncs().load(api, "");
      inventory.loadVolumesOnDemand(api);
      loadExclusions();
      classesLoaded = true;
    }
    loadOptIn(namespace);
    inventory.statefulSets().load(api, namespace);
    inventory.claims().load(api, namespace);
    inventory.pvcMoves().load(api, namespace);
    if (druid) {
      inventory.druids().load(api, namespace);
    }
    try {
      inventory.pvcSyncs().load(api, namespace);
      inventory.records().load(api, namespace);
    } catch (ApiFailure e) {
      // Before the CRDs are installed there are none.
      if (!e.isNotFound()) {
        throw e;
      }
    }
    // Whoever may not read the guard can still read what the controller reports.
    Stream.concat(
            inventory
                .pvcSyncs()
                .all()
                .filter(each -> isExcluded(each.status().conditions()))
                .map(PvcSyncSource::meta),
            inventory
                .pvcMoves()
                .all()
                .filter(each -> isExcluded(each.status().conditions()))
                .map(PvcMoveView::meta))
        .forEach(meta -> inventory.exclusions().add(meta.namespace()));
  }

  private static boolean isExcluded(@Nullable List<PvcSync.Condition> conditions) {
    return conditions != null
        && conditions.stream().anyMatch(condition -> condition.reason().equals(Reasons.EXCLUDED));
  }

  private void loadExclusions() {
    OptionalRights.runIfPermitted(
        () ->
            api.list(
                Resource.POLICY_BINDINGS,
                "",
                Filter.labels(Names.EXCLUDES),
                binding ->
                    Json.objects(
                            binding,
                            "spec",
                            "matchResources",
                            "namespaceSelector",
                            "matchExpressions")
                        .stream()
                        .filter(requirement -> Json.string(requirement, "operator").equals("In"))
                        .forEach(
                            requirement ->
                                Json.strings(requirement, "values")
                                    .forEach(inventory.exclusions()::add))));
  }

  /** The controller may list namespaces, and whoever may view one may only get it. */
  public void loadOptIn(String namespace) {
    Consumer<JsonObject> note = inventory.namespaces()::put;
    readNamespaces &=
        OptionalRights.runIfPermitted(
                () ->
                    api.list(
                        Resource.NAMESPACES,
                        "",
                        namespace.isEmpty() ? Filter.NONE : Filter.name(namespace),
                        note))
            || (!namespace.isEmpty()
                && OptionalRights.runIfPermitted(
                    () -> api.find(Resource.NAMESPACES, "", namespace).ifPresent(note)));
  }
}
