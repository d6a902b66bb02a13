package dev.pvcsync.cli.wait;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Streams;
import com.google.gson.JsonObject;
import dev.pvcsync.api.ClusterPvcSync;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcMove;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.change.StandInVolumes;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.report.ClusterSummary;
import dev.pvcsync.sync.reconcile.LargeObjectReader;
import dev.pvcsync.sync.source.ClusterPvcSyncView;
import dev.pvcsync.sync.source.DruidSource;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.ManifestSource;
import dev.pvcsync.sync.source.PvcSyncSource;
import dev.pvcsync.sync.source.SourceVersion;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.sync.views.RecordView;
import dev.pvcsync.work.Obstacle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads what the controller reports of a resource. Only that can end a wait with a refusal of its
 * templates or claims. What is not reported is left to {@link ObjectComparison}.
 *
 * @param share under --all, the namespace whose share of a ClusterPVCSync counts, or "" for each
 * @param volumes whether the storage driver has to have delivered too
 */
record Reports(
    ApiServer api,
    Inventory inventory,
    Rollouts rollouts,
    Optional<String> share,
    boolean volumes) {
  SyncState of(SourceId id) {
    Optional<SyncState> found =
        switch (id.kind()) {
          case ClusterPvcSync.KIND ->
              inventory.clusterPvcSyncs().get("", id.name()).map(this::ofCluster);
          case PvcSync.KIND ->
              inventory.pvcSyncs().get(id.namespace(), id.name()).map(this::ofPvcSync);
          case PvcMove.KIND ->
              inventory.pvcMoves().get(id.namespace(), id.name()).map(Reports::ofMove);
          case "Druid" -> inventory.druids().get(id.namespace(), id.name()).map(this::ofDruid);
          default ->
              inventory
                  .statefulSet(new NamespacedName(id.namespace(), id.name()))
                  .map(this::ofStatefulSet);
        };
    String absent =
        id.isClusterWide()
            ? "It does not exist. Correct the name."
            : "It does not exist in namespace %s. Correct the name, or -n."
                .formatted(id.namespace());
    return found.orElse(new SyncState(SyncState.Kind.REFUSED, absent));
  }

  private SyncState ofCluster(ClusterPvcSyncView resource) {
    ClusterPvcSync.Status status = resource.status();
    List<ClusterPvcSync.NamespaceStatus> listed = requireNonNullElse(status.notInSync(), List.of());
    SyncState whole =
        SyncState.of(status.conditions(), PvcSync.Condition.READY, resource.version());
    if (share.isEmpty() || status.observedGeneration() != resource.generation()) {
      return whole;
    }
    // The most urgent come first, so what is not listed behind a paused namespace is paused too.
    boolean complete =
        listed.size() < ClusterSummary.MOST_LISTED
            || listed.get(listed.size() - 1).reason().equals(Reasons.DISABLED);
    return listed.stream()
        .filter(entry -> share.get().isEmpty() || entry.namespace().equals(share.get()))
        .filter(entry -> !entry.reason().equals(Reasons.DISABLED))
        .map(
            entry ->
                SyncState.of(
                    entry.reason(),
                    "In namespace %s: %s".formatted(entry.namespace(), entry.message())))
        .findFirst()
        .orElse(
            complete
                ? SyncState.DONE
                : new SyncState(
                    SyncState.Kind.UNDER_WAY,
                    "Its status lists only other namespaces. " + whole.message()));
  }

  private SyncState ofPvcSync(PvcSyncSource source) {
    SyncState ready =
        SyncState.of(source.status().conditions(), PvcSync.Condition.READY, source.version());
    return volumes
        ? ready.withVolumes(
            SyncState.of(
                source.status().conditions(), PvcSync.Condition.VOLUMES_READY, source.version()))
        : ready;
  }

  private static SyncState ofMove(PvcMoveView move) {
    return move.isComplete()
            || (move.isReady() && move.status().observedGeneration() == move.generation())
        ? new SyncState(SyncState.Kind.DONE, move.ready().orElseThrow().message())
        : SyncState.of(
            move.status().conditions(),
            PvcSync.Condition.READY,
            new SourceVersion(move.meta().uid(), move.generation(), false));
  }

  private SyncState ofDruid(DruidSource druid) {
    return SyncState.worst(
        inventory.groupOf(druid).members().stream().map(this::ofTemplatesAndClaims));
  }

  private SyncState ofStatefulSet(StatefulSetView view) {
    SyncState state = ofTemplatesAndClaims(view);
    return state.kind() == SyncState.Kind.DONE && rollouts.isRollingFromAnUnknownRevision(view)
        ? new SyncState(SyncState.Kind.UNDER_WAY, "Its pods are being replaced.")
        : state;
  }

  private SyncState ofTemplatesAndClaims(StatefulSetView cached) {
    new LargeObjectReader(api, inventory).read(cached);
    StatefulSetView view = inventory.statefulSet(cached.meta().key()).orElse(cached);
    SyncState reported =
        SyncState.worst(
            Streams.concat(
                byRecord(view).stream(),
                byLabel(view).stream(),
                byStandIn(view).stream(),
                inventory.pvcSyncsOf(view).stream().map(source -> ofMember(source, view))));
    return new ObjectComparison(inventory, volumes).confirm(reported, view);
  }

  private Optional<SyncState> byRecord(StatefulSetView view) {
    boolean failing =
        view.terminating() && Reasons.SYNC_FAILED.equals(view.labels().get(Names.PENDING));
    return inventory
        .recordOf(view)
        .filter(RecordView::inFlight)
        .map(
            record ->
                new SyncState(
                    SyncState.Kind.HELD,
                    failing
                        ? Reasons.SYNC_FAILED
                            + ": "
                            + lastEvent(record.source(), Reasons.SYNC_FAILED)
                        : "StatefulSet %s is being recreated.".formatted(view.name()),
                    view.name()));
  }

  private static Optional<SyncState> byStandIn(StatefulSetView view) {
    return view.hasStandIn() && !view.makesPodsWait()
        ? Optional.of(
            new SyncState(
                SyncState.Kind.REFUSED,
                "StatefulSet %s %s".formatted(view.name(), StandInVolumes.LEFT_BEHIND)))
        : Optional.empty();
  }

  private Optional<SyncState> byLabel(StatefulSetView view) {
    Optional<ManifestSource> manifest = inventory.manifestSource(view);
    if (view.request().isEmpty()
        && (manifest.isEmpty() || !view.labels().containsKey(Names.PENDING))) {
      return Optional.empty();
    }
    if (manifest.isEmpty()) {
      return Optional.of(
          new SyncState(
              SyncState.Kind.REFUSED,
              "An edit is pending, but it is no longer opted in. Opt in again, or remove the annotation %s."
                  .formatted(Names.REQUESTED_TEMPLATES)));
    }
    String reason = view.labels().getOrDefault(Names.PENDING, Reasons.SYNCING);
    if (SyncState.of(reason, "").kind() == SyncState.Kind.REFUSED) {
      return Optional.of(SyncState.of(reason, lastEvent(manifest.get().id(), reason)));
    }
    return Optional.of(
        view.makesPodsWait()
            ? new SyncState(
                SyncState.Kind.HELD, "Its pods wait until it has been recreated.", view.name())
            : SyncState.of(
                reason,
                view.whyNotReady()
                    .filter(unused -> reason.equals(Reasons.WAITING_FOR_READINESS))
                    .map(why -> Obstacle.notReady(view.name(), why).message())
                    .orElse("")));
  }

  /** A status lists the StatefulSets that are not in sync first. */
  private static SyncState ofMember(PvcSyncSource source, StatefulSetView view) {
    SyncState whole =
        SyncState.of(source.status().conditions(), PvcSync.Condition.READY, source.version());
    return Stream.ofNullable(source.status().statefulSets())
        .flatMap(List::stream)
        .filter(
            member ->
                member.name().equals(view.name())
                    && source.status().observedGeneration() == source.generation())
        .map(member -> SyncState.of(member.reason(), member.message()))
        .findFirst()
        .orElse(whole);
  }

  private String lastEvent(SourceId source, String reason) {
    List<JsonObject> events = new ArrayList<>();
    Filter about =
        Filter.fields(
            "involvedObject.kind=%s,involvedObject.name=%s,reason=%s"
                .formatted(source.kind(), source.name(), reason));
    OptionalRights.runIfPermitted(
        () -> api.list(Resource.EVENTS, source.namespace(), about, events::add));
    return events.stream()
        .max(Comparator.comparing(event -> Json.string(event, "lastTimestamp")))
        .map(event -> Json.string(event, "message"))
        .orElse("The events of %s have the cause, and pvc-sync plan shows it.".formatted(source));
  }
}
