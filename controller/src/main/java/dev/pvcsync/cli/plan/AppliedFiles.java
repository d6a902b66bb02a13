package dev.pvcsync.cli.plan;

import com.google.gson.JsonObject;
import dev.pvcsync.api.ClusterPvcSync;
import dev.pvcsync.api.PvcMove;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.cli.plan.manifest.YamlDocument;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.SetupException;
import dev.pvcsync.sync.source.ClusterPvcSyncView;
import dev.pvcsync.sync.source.DruidSource;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.ManifestSource;
import dev.pvcsync.sync.source.Source;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.tools.KubectlApply;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Lays the resources of some files over a snapshot, as they would stand once applied. */
public final class AppliedFiles {
  private final ApiServer api;
  private final ClusterSnapshot snapshot;
  private final Inventory inventory;
  private final SkippedChecks skipped;
  private final Map<SourceId, Source> sources = new LinkedHashMap<>();
  private final List<ManifestSource> manifests = new ArrayList<>();
  private final List<AppliedManifest> applications = new ArrayList<>();
  private final List<ClusterPvcSyncView> clusterPvcSyncs = new ArrayList<>();
  private final List<PvcMoveView> moves = new ArrayList<>();
  private final Set<String> withQuotas = new HashSet<>();

  public AppliedFiles(ApiServer api, ClusterSnapshot snapshot, SkippedChecks skipped) {
    this.api = api;
    this.snapshot = snapshot;
    this.inventory = snapshot.inventory();
    this.skipped = skipped;
  }

  /** {@code flag} is -n, if it was given. */
  public Subjects apply(List<YamlDocument> documents, Optional<String> flag, String fallback) {
    Map<SourceId, JsonObject> given = new LinkedHashMap<>();
    for (YamlDocument document : documents) {
      SourceId id = idOf(document, flag, fallback);
      if (given.put(id, document.json()) != null) {
        throw document.error(document.json(), id + " is given twice. Remove one.");
      }
    }
    List<String> namespaces = given.keySet().stream().map(SourceId::namespace).distinct().toList();
    (namespaces.contains("") ? List.of("") : namespaces).forEach(snapshot::load);
    given.forEach(this::apply);

    // A PVCSync that lies over the claims has a say in what they get.
    for (ManifestSource manifest : manifests) {
      for (StatefulSetView member : inventory.groupOf(manifest).members()) {
        inventory.pvcSyncsOf(member).forEach(overlay -> sources.putIfAbsent(overlay.id(), overlay));
      }
    }
    return new Subjects(List.copyOf(sources.values()), applications, clusterPvcSyncs, moves);
  }

  private static SourceId idOf(YamlDocument document, Optional<String> flag, String fallback) {
    String kind = Json.string(document.json(), "kind");
    Meta written = Meta.of(document.json());
    if (kind.equals(ClusterPvcSync.KIND)) {
      return new SourceId(kind, "", written.name());
    }
    String namespace = written.namespace().isEmpty() ? flag.orElse(fallback) : written.namespace();
    if (flag.isPresent() && !flag.get().equals(namespace)) {
      throw document.error(
          Json.at(document.json(), "metadata", "namespace"),
          "the namespace is %s, but -n says %2$s. If %2$s is meant, render the manifest for it, as with: helm template -n %2$s"
              .formatted(namespace, flag.get()));
    }
    return new SourceId(kind, namespace, written.name());
  }

  private void apply(SourceId id, JsonObject json) {
    switch (id.kind()) {
      case ClusterPvcSync.KIND -> applyClusterPvcSync(id, json);
      case PvcSync.KIND -> applyPvcSync(id, json);
      case PvcMove.KIND -> applyMove(id, json);
      case "Druid" -> applyDruid(id, json);
      default -> applyStatefulSet(id, json);
    }
  }

  private void applyClusterPvcSync(SourceId id, JsonObject json) {
    clusterPvcSyncs.add(inventory.clusterPvcSyncs().put(applied(id, json)));
  }

  private void applyPvcSync(SourceId id, JsonObject json) {
    sources.put(id, inventory.pvcSyncs().put(applied(id, json)));
  }

  private void applyMove(SourceId id, JsonObject json) {
    JsonObject applied = applied(id, json);
    inventory
        .pvcMoves()
        .get(id.namespace(), id.name())
        .ifPresent(
            live -> {
              PvcMove.Spec spec = PvcMoveView.of(applied).spec();
              if (!spec.statefulSet().equals(live.spec().statefulSet())
                  || !Objects.equals(
                      spec.volumeClaimTemplates(), live.spec().volumeClaimTemplates())
                  || !Objects.equals(spec.rename(), live.spec().rename())) {
                throw new SetupException(
                    "%s exists, and only its suspend can be edited. Delete it first, or give this one another name."
                        .formatted(id));
              }
              applied.add("status", Json.tree(live.status()));
            });
    moves.add(inventory.pvcMoves().put(applied));
  }

  private void applyDruid(SourceId id, JsonObject json) {
    DruidSource druid = inventory.druids().put(applied(id, json));
    sources.put(id, druid);
    manifests.add(druid);
  }

  private void applyStatefulSet(SourceId id, JsonObject json) {
    if (withQuotas.add(id.namespace())) {
      inventory.quotas().load(api, id.namespace());
    }
    AppliedManifest applied = AppliedManifest.of(api, id, json, inventory, skipped);
    applications.add(applied);
    applied.source().filter(unused -> applied.refusal().isEmpty()).ifPresent(manifests::add);
  }

  /** The controller may list ClusterPVCSyncs, but not get one. */
  private Optional<JsonObject> find(SourceId id) {
    if (!id.namespace().isEmpty()) {
      return api.find(id.resource(), id.namespace(), id.name());
    }
    List<JsonObject> found = new ArrayList<>();
    if (inventory.clusterPvcSyncs().get("", id.name()).isPresent()) {
      api.list(id.resource(), "", Filter.name(id.name()), found::add);
    }
    return found.stream().findFirst();
  }

  /** A resource keeps the identity, age and other annotations of the live one that it updates. */
  private JsonObject applied(SourceId id, JsonObject json) {
    JsonObject metadata =
        find(id)
            .map(live -> Json.object(live, "metadata"))
            .orElseGet(
                () ->
                    Json.of(
                        "namespace", id.namespace(),
                        "name", id.name(),
                        "uid", "not applied: " + id));
    JsonObject applied = Json.of("metadata", metadata, "spec", Json.object(json, "spec"));
    KubectlApply.applyKeys("annotations", json, applied);
    return applied;
  }
}
