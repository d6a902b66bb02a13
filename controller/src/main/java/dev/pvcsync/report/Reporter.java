package dev.pvcsync.report;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Streams;
import dev.pvcsync.api.ClusterPvcSync;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.api.Strategy;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.model.ClaimView;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.model.Text;
import dev.pvcsync.plan.ClaimPatch;
import dev.pvcsync.plan.GroupPlan;
import dev.pvcsync.plan.PendingVolumeChange;
import dev.pvcsync.plan.Plan;
import dev.pvcsync.source.ClusterKeysSource;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import dev.pvcsync.work.Requeue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/**
 * Turns all that happens into status, metrics, and events that do not repeat themselves. The
 * methods that a recreation calls never throw, so that no report can keep a StatefulSet held.
 */
public final class Reporter {
  private static final Logger LOG = LogManager.getLogger(Reporter.class);

  /** Events expire after an hour, and on a Druid or a StatefulSet they are all that there is. */
  private static final Duration REPEAT_AFTER = Duration.ofMinutes(25);

  private static final int MOST_PER_PASS = 20;

  /** A kubelet looks at each mounted volume about once a minute. */
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  /** It has only a hash of the change, which can be large and can wait for good. */
  private record Detection(String statefulSet, int change) {}

  private final Store<ClaimView> claims;
  private final Events events;
  private final StatusWriter statuses;
  private final ClusterReporter cluster;
  private final Metrics metrics;
  private final InstantSource clock;

  /** What has been said of each source and still holds. Only its one worker uses an inner map. */
  private final Map<SourceId, Map<Object, Instant>> said = new ConcurrentHashMap<>();

  /** Since when each source has had a shortfall that may pass, by the claim's name. */
  private final Map<SourceId, Map<String, Instant>> lingering = new ConcurrentHashMap<>();

  public Reporter(
      ApiServer api,
      Inventory inventory,
      Events events,
      StatusWriter statuses,
      Metrics metrics,
      InstantSource clock) {
    this.claims = inventory.claims();
    this.cluster = new ClusterReporter(api, inventory, events, metrics, clock);
    this.events = events;
    this.statuses = statuses;
    this.metrics = metrics;
    this.clock = clock;
  }

  public ClusterReporter cluster() {
    return cluster;
  }

  /**
   * Shows what a pass is about to try, which may hang, where that is not reported StatefulSet by
   * StatefulSet.
   */
  public void planned(GroupPlan group) {
    if (group.source() instanceof ClusterKeysSource) {
      cluster.observe(SourceSummary.of(group, Map.of()), false);
    }
  }

  /** Announces the change that a plan makes, once however often it is tried. */
  public void detected(Source source, Plan plan) {
    if (plan.hasWork()
        && !(source instanceof ClusterKeysSource)
        && saidOf(source.id()).putIfAbsent(detection(plan), clock.instant()) == null) {
      String what =
          plan.recreation()
              .map(change -> change.differencesFrom(plan.statefulSet()))
              .orElseGet(() -> ClaimPatch.describe(plan.claims().patches()));
      events.normal(
          InvolvedObject.of(source),
          Reasons.CHANGE_DETECTED,
          "StatefulSet %s needs a change to %s.".formatted(plan.name(), what));
    }
  }

  /** Shows that writing has begun. A retry does not, so that a lasting failure stays in view. */
  public void started(SourceSummary summary) {
    if (saidOf(summary.source().id()).keySet().stream()
        .noneMatch(
            said ->
                said instanceof Obstacle obstacle
                    && obstacle.isWarning()
                    && !obstacle.is(Reasons.VOLUME_CHANGE_FAILED))) {
      status(summary, statuses::submitSoon);
    }
  }

  /**
   * Reports the end of a pass, and returns when there may be more to say though nothing changes.
   */
  public Requeue finished(SourceSummary summary) {
    Source source = summary.source();
    if (source instanceof ClusterKeysSource) {
      metrics.observe(summary, 0);
      cluster.observe(summary, true);
      return Requeue.NEVER;
    }
    Stream<Obstacle> general =
        Stream.concat(summary.group().obstacle().stream(), summary.missing().stream());
    Stream<Obstacle> caveats =
        summary.group().actionable().stream()
            .flatMap(plan -> plan.caveat().stream())
            .map(Obstacle::blocked);
    VolumeProgress undelivered = summary.volumes();
    List<PendingVolumeChange> failed = failedVolumes(source.id(), undelivered);
    Stream<Obstacle> volumes =
        failed.stream()
            .limit(1)
            .map(
                volumeChange ->
                    new Obstacle(Reasons.VOLUME_CHANGE_FAILED, volumeChange.message(), true));
    List<Obstacle> obstacles =
        Streams.concat(general, volumes, summary.obstacles(), caveats).toList();
    announce(
        source.id(),
        InvolvedObject.of(source),
        obstacles,
        summary.group().plans().stream().filter(Plan::hasWork).map(Reporter::detection));
    metrics.observe(summary, failed.size());
    status(summary, statuses::submit);
    if (!failed.containsAll(undelivered.thatMayPass().toList())) {
      return Requeue.RECHECK;
    }
    return obstacles.stream().anyMatch(Obstacle::isWarning) ? Requeue.REMIND : Requeue.NEVER;
  }

  /**
   * Every growth waits a moment for its node, and many an error passes, so only what lasts counts.
   */
  private List<PendingVolumeChange> failedVolumes(SourceId source, VolumeProgress volumes) {
    Instant now = clock.instant();
    Map<String, Instant> earlier = lingering.getOrDefault(source, Map.of());
    Map<String, Instant> since = new HashMap<>();
    List<PendingVolumeChange> failed =
        new ArrayList<>(volumes.withCause(PendingVolumeChange.Cause.INFEASIBLE).toList());
    for (PendingVolumeChange change : volumes.thatMayPass().toList()) {
      Instant first = earlier.getOrDefault(change.claim(), now);
      since.put(change.claim(), first);
      if (!first.plus(PATIENCE).isAfter(now)) {
        failed.add(change);
      }
    }
    lingering.compute(source, (id, old) -> since.isEmpty() ? null : since);
    return failed;
  }

  /** Reports on recreations that have outlived their source. */
  public void withoutSource(
      SourceId id, Optional<InvolvedObject> subject, Collection<Obstacle> obstacles) {
    subject.ifPresentOrElse(
        found -> announce(id, found, obstacles, Stream.empty()), () -> said.remove(id));
    if (id.kind().equals(ClusterPvcSync.KIND)) {
      cluster.forget(id.namespace());
    }
    lingering.remove(id);
    metrics.forget(id);
  }

  /** Counts an attempt on one StatefulSet that something stopped. */
  public void attemptStopped(Obstacle why) {
    if (why.isWarning()) {
      metrics.sync(why.is(Reasons.BLOCKED) ? Metrics.Result.BLOCKED : Metrics.Result.FAILED);
    }
  }

  public void claimsPatched(InvolvedObject source, List<ClaimPatch> patched) {
    if (!patched.isEmpty() && !isForCluster(source)) {
      guarded(
          () ->
              events.normal(
                  source,
                  Reasons.CLAIMS_UPDATED,
                  "Patched %s.".formatted(ClaimPatch.describe(patched))));
    }
    guarded(() -> metrics.claimsPatched(patched.size()));
  }

  /**
   * Puts an event on each patched claim. There can be thousands, so this is called once no hold is
   * waiting.
   */
  public void onEachClaim(InvolvedObject source, List<ClaimPatch> patched) {
    for (ClaimPatch patch : isForCluster(source) ? List.<ClaimPatch>of() : patched) {
      guarded(
          () ->
              events.normal(
                  new InvolvedObject(Resource.CLAIMS, patch.claim().meta()),
                  Reasons.CLAIMS_UPDATED,
                  "Updated %s for %s %s."
                      .formatted(
                          Text.some(patch.differences()),
                          source.resource().kind(),
                          source.meta().name())));
    }
  }

  /** Reports a sync that only patched claims. */
  public void synced(InvolvedObject source, Plan plan, List<ClaimPatch> patched) {
    metrics.sync(Metrics.Result.PATCHED);
    if (plan.effective().strategy() == Strategy.CLAIMS_ONLY && !patched.isEmpty()) {
      Meta statefulSet = plan.statefulSet().meta();
      statuses.changed(source, ClaimPatch.describe(patched), statefulSet.uid(), statefulSet);
    }
  }

  public void deleted(RecordView record) {
    guarded(
        () ->
            events.normal(
                InvolvedObject.sourceOf(record),
                Reasons.ORPHANED,
                "Deleted StatefulSet %s, leaving its pods and claims in place."
                    .formatted(record.meta().name())));
  }

  public void holdEnded(Duration lasted) {
    guarded(() -> metrics.held(lasted));
  }

  /** Reports an unexpected exception that a recreation goes on without. */
  public void fault(InvolvedObject source, Obstacle obstacle, Throwable cause) {
    LOG.error("Unexpected failure on {}", source, cause);
    guarded(() -> events.warning(source, obstacle.reason(), obstacle.message()));
  }

  /** Reports the end of a recreation, and what it left for a person to do. */
  public void recreated(RecordView record, LiveStatefulSet statefulSet, boolean withChange) {
    guarded(() -> reportRecreated(record, statefulSet, withChange));
  }

  private void reportRecreated(RecordView record, LiveStatefulSet statefulSet, boolean withChange) {
    InvolvedObject source = InvolvedObject.sourceOf(record);
    String message = new RecreationMessage(record, statefulSet, claims).format(withChange);
    events.normal(
        new InvolvedObject(Resource.STATEFUL_SETS, statefulSet.meta()), Reasons.RECREATED, message);
    if (!source.resource().equals(Resource.STATEFUL_SETS)) {
      events.normal(source, Reasons.RECREATED, message);
    }
    if (withChange) {
      statuses.changed(
          source,
          record.change().orElseThrow().differencesFrom(record.savedView().orElseThrow()),
          record.spec().statefulSetUID(),
          statefulSet.meta());
    }
    metrics.sync(withChange ? Metrics.Result.RECREATED : Metrics.Result.FAILED);
  }

  private static void guarded(Runnable report) {
    try {
      report.run();
    } catch (RuntimeException e) {
      LOG.error("Unexpected failure in a report, which is left out", e);
    }
  }

  /** The events of a ClusterPVCSync do not grow in number with the cluster. */
  private static boolean isForCluster(InvolvedObject source) {
    return source.resource().equals(Resource.CLUSTER_PVC_SYNCS);
  }

  private void announce(
      SourceId id,
      InvolvedObject subject,
      Collection<Obstacle> obstacles,
      Stream<Detection> pending) {
    announce(events, clock.instant(), saidOf(id), subject, obstacles, pending);
  }

  /**
   * Sends events for the obstacles that are not among those said {@code earlier}, and forgets there
   * what no longer holds.
   */
  static void announce(
      Events events,
      Instant now,
      Map<Object, Instant> earlier,
      InvolvedObject subject,
      Collection<Obstacle> obstacles,
      Stream<?> pending) {
    List<Obstacle> notable =
        obstacles.stream()
            .filter(found -> found.isWarning() || found.isWait())
            .distinct()
            .limit(MOST_PER_PASS)
            .toList();
    earlier.keySet().retainAll(Stream.concat(notable.stream(), pending).collect(toSet()));
    for (Obstacle obstacle : notable) {
      if (earlier.getOrDefault(obstacle, Instant.EPOCH).plus(REPEAT_AFTER).isAfter(now)) {
        continue;
      }
      earlier.put(obstacle, now);
      if (obstacle.isWarning()) {
        events.warning(subject, obstacle.reason(), obstacle.message());
      } else {
        events.normal(subject, obstacle.reason(), obstacle.message());
      }
    }
  }

  private static void status(SourceSummary summary, BiConsumer<Meta, PvcSync.Status> submit) {
    if (summary.source().id().resource().equals(Resource.PVC_SYNCS)) {
      submit.accept(summary.source().meta(), summary.toStatus());
    }
  }

  private Map<Object, Instant> saidOf(SourceId id) {
    return said.computeIfAbsent(id, unused -> new HashMap<>());
  }

  private static Detection detection(Plan plan) {
    return new Detection(
        plan.name(),
        plan.recreation()
            .<Object>map(change -> List.of(change.templates(), change.values()))
            .orElseGet(
                () -> plan.claims().patches().stream().map(ClaimPatch::target).collect(toSet()))
            .hashCode());
  }
}
