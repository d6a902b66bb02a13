package dev.pvcsync.report;

import com.google.gson.JsonObject;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.Text;
import dev.pvcsync.report.events.Events;
import dev.pvcsync.report.events.InvolvedObject;
import dev.pvcsync.sync.plan.PendingVolumeChange;
import dev.pvcsync.sync.source.ClusterPvcSyncView;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.PvcSyncSource;
import dev.pvcsync.sync.source.Source;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Requeue;
import dev.pvcsync.work.Share;
import dev.pvcsync.work.WorkLoop;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Adds up the results of all passes into the events of each source, and its status if it has one.
 */
final class SourceReporter {
  private static final Share NAMESPACED = new Share("namespaced", 4);
  private static final Share CLUSTER_WIDE = new Share("cluster-wide", 1);

  /** Of a ClusterPVCSync, which can have one for each namespace. */
  private static final int MOST_WARNINGS = 5;

  /** Most work is done by then, and its status need never say that it is under way. */
  private static final Duration BRIEFLY = Duration.ofSeconds(1);

  private final Inventory inventory;
  private final Results results;
  private final Events events;
  private final Announcements<SourceId> announcements;
  private final FailedVolumes failedVolumes;
  private final StatusWriter statuses;
  private final WorkLoop<SourceId> loop =
      new WorkLoop<>("report", this::report, SourceReporter::sharesOf);
  private final Map<SourceId, Instant> unsettled = new ConcurrentHashMap<>();
  private final Map<SourceId, PvcSync.LastChange> changes = new ConcurrentHashMap<>();
  private final Set<SourceId> patched = ConcurrentHashMap.newKeySet();

  SourceReporter(Inventory inventory, Results results, Events events, StatusWriter statuses) {
    this.inventory = inventory;
    this.results = results;
    this.events = events;
    this.announcements = new Announcements<>(events, statuses.clock());
    this.failedVolumes = new FailedVolumes(statuses.clock());
    this.statuses = statuses;
  }

  private static List<Share> sharesOf(SourceId id) {
    return id.isClusterWide()
        ? List.of(CLUSTER_WIDE)
        : List.of(NAMESPACED, new Share(id.namespace(), NAMESPACED.workers() / 2));
  }

  void start() {
    loop.start(NAMESPACED.workers() + CLUSTER_WIDE.workers());
  }

  void wake(SourceId source) {
    loop.add(source);
  }

  boolean isIdle() {
    return loop.isIdle() && changes.isEmpty();
  }

  int failedVolumes() {
    return failedVolumes.count();
  }

  int failingClusterPvcSyncs() {
    return announcements.count(SourceId::isClusterWide);
  }

  /** Notes a change that has been made for a source, for its next status. */
  void changed(SourceId source, String what, String oldUid, Meta statefulSet) {
    changes.put(
        source,
        new PvcSync.LastChange(
            statuses.now(), statefulSet.name(), Text.fit(what), oldUid, statefulSet.uid()));
    wake(source);
  }

  /**
   * Notes that a claim was patched for a ClusterPVCSync. That gets one event, once all is in sync.
   */
  void patchedFor(SourceId resource) {
    patched.add(resource);
  }

  private Requeue report(SourceId id) {
    Optional<Requeue> next =
        id.isClusterWide()
            ? inventory.clusterPvcSyncs().get("", id.name()).map(this::reportOnCluster)
            : inventory.source(id).map(this::reportOnGroup);
    return next.orElseGet(() -> withoutSource(id));
  }

  /** The status of a ClusterPVCSync is written once a second at most. */
  private Requeue reportOnCluster(ClusterPvcSyncView resource) {
    ClusterSummary summary = ClusterSummary.of(resource, inventory, results);
    // After a restart, every StatefulSet is unseen for a moment, and the status is still true.
    if (summary.isOnlyUnseen() && resource.hasReportedAnEnd()) {
      return Requeue.POLL;
    }
    InvolvedObject subject = new InvolvedObject(Resource.CLUSTER_PVC_SYNCS, resource.meta());
    Requeue reminder =
        announcements.announce(
            resource.id(),
            subject,
            summary.obstacles().filter(Obstacle::isWarning).limit(MOST_WARNINGS));
    if (summary.obstacle().isEmpty() && patched.remove(resource.id())) {
      events.normal(subject, Reasons.CLAIMS_UPDATED, summary.counts());
    }
    return switch (statuses.write(
        subject, inventory.clusterPvcSyncs(), resource.status(), summary.toStatus())) {
      case UNCHANGED -> reminder;
      case CHANGED -> Requeue.POLL;
      case FAILED -> Requeue.BACK_OFF;
    };
  }

  /** For a manifest or a PVCSync. */
  private Requeue reportOnGroup(Source source) {
    SourceId id = source.id();
    SourceSummary summary = SourceSummary.of(source, inventory, results);
    if (summary.unseen() > 0 && summary.unseen() == summary.members().size()) {
      return Requeue.NEVER;
    }
    if (isTooEarlyFor(summary)) {
      return Requeue.SOON;
    }
    VolumeProgress volumes = summary.volumes();
    List<PendingVolumeChange> failed = failedVolumes.among(id, volumes);
    Stream<Obstacle> ofVolumes =
        failed.stream()
            .limit(1)
            .map(change -> new Obstacle(Reasons.VOLUME_CHANGE_FAILED, change.message(), true));
    Requeue reminder =
        announcements.announce(
            id, InvolvedObject.of(source), Stream.concat(ofVolumes, summary.obstacles()));
    if (!writeStatus(summary)) {
      return Requeue.BACK_OFF;
    }
    return failed.containsAll(volumes.thatMayPass().toList()) ? reminder : Requeue.RECHECK;
  }

  /**
   * Work that is under way is reported once a second at most. So is a missing StatefulSet, since
   * one that was applied together with its PVCSync can be seen after it.
   */
  private boolean isTooEarlyFor(SourceSummary summary) {
    SourceId id = summary.source().id();
    boolean underWay =
        summary.unseen() > 0
            || summary
                .obstacle()
                .filter(found -> found.is(Reasons.SYNCING) || found.is(Reasons.NO_STATEFUL_SETS))
                .isPresent();
    Instant now = statuses.clock().instant();
    if (underWay
        && Duration.between(unsettled.computeIfAbsent(id, unused -> now), now)
                .abs()
                .compareTo(BRIEFLY)
            < 0) {
      return true;
    }
    unsettled.remove(id);
    return false;
  }

  /** Returns false if it has to be tried again. */
  private boolean writeStatus(SourceSummary summary) {
    SourceId id = summary.source().id();
    PvcSync.LastChange change = changes.get(id);
    Optional<PvcSyncSource> live =
        inventory
            .pvcSyncs()
            .get(id.namespace(), id.name())
            .filter(found -> found.meta().uid().equals(summary.source().meta().uid()));
    if (live.isPresent()) {
      JsonObject status = Json.object(Json.tree(summary.toStatus()));
      Optional.ofNullable(change == null ? live.get().status().lastChange() : change)
          .ifPresent(last -> status.add("lastChange", Json.tree(last)));
      if (statuses.write(
              InvolvedObject.of(live.get()), inventory.pvcSyncs(), live.get().status(), status)
          == StatusWriter.Written.FAILED) {
        return false;
      }
    }
    changes.remove(id, change);
    return true;
  }

  /** A recreation goes on after its source is gone, and is then reported on its record. */
  private Requeue withoutSource(SourceId id) {
    unsettled.remove(id);
    changes.remove(id);
    patched.remove(id);
    failedVolumes.forget(id);
    List<Delay> delays = results.delaysOf(id);
    if (delays.isEmpty()) {
      announcements.forget(id);
      return Requeue.NEVER;
    }
    return announcements.announce(
        id, delays.get(0).subject(), delays.stream().map(Delay::obstacle));
  }
}
