package dev.pvcsync.report;

import static java.util.stream.Collectors.toSet;

import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.Change;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.Text;
import dev.pvcsync.kube.cache.Expiring;
import dev.pvcsync.report.events.Events;
import dev.pvcsync.report.events.InvolvedObject;
import dev.pvcsync.sync.desired.Desired;
import dev.pvcsync.sync.plan.ClaimPatch;
import dev.pvcsync.sync.plan.Plan;
import dev.pvcsync.sync.source.ClusterPvcSyncView;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.RecordView;
import dev.pvcsync.work.Obstacle;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/**
 * Turns all that happens into status, metrics, and events that do not repeat themselves. The
 * methods that a recreation calls never throw, so that no report can keep a StatefulSet held.
 */
public final class Reporter {
  private static final Logger LOG = LogManager.getLogger(Reporter.class);

  private final Inventory inventory;
  private final Events events;
  private final Metrics metrics;
  private final Results results = new Results();
  private final SourceReporter sources;

  /**
   * For each StatefulSet, a hash of each change that has been announced and is not yet made. A
   * change can be large, and can wait for good.
   */
  private final Map<NamespacedName, Set<Integer>> detected = new ConcurrentHashMap<>();

  /** The UIDs of the StatefulSets whose label has lately been reported as refused. */
  private final Set<String> unlabelled = Expiring.set(Duration.ofMinutes(25));

  public Reporter(
      ApiServer api, Inventory inventory, Events events, Metrics metrics, InstantSource clock) {
    StatusWriter statuses = new StatusWriter(api, clock);
    this.inventory = inventory;
    this.events = events;
    this.metrics = metrics;
    this.sources = new SourceReporter(inventory, results, events, statuses);
    metrics.observe(results, sources::failedVolumes, sources::failingClusterPvcSyncs);
  }

  public void start() {
    events.start();
    sources.start();
  }

  public boolean isIdle() {
    return sources.isIdle() && events.isIdle();
  }

  /** Has a source reported on again, since it or its group has changed. */
  public void wake(SourceId source) {
    sources.wake(source);
  }

  /** Announces the changes that a plan makes, each once however often it is tried. */
  public void detected(Plan plan) {
    NamespacedName name = plan.statefulSet().meta().key();
    Set<Integer> earlier = detected.getOrDefault(name, Set.of());
    Set<Integer> now = new HashSet<>();
    for (Desired.Selecting each :
        plan.hasWork() ? plan.desired().sources() : List.<Desired.Selecting>of()) {
      SourceId id = each.source().id();
      Optional<Change> change = plan.recreation().filter(unused -> plan.recreatesFor(id));
      List<ClaimPatch> patches =
          change.isPresent() ? List.of() : plan.claims().onlyFor(id).patches();
      int hash =
          Objects.hash(
              id,
              change.map(Change::templates),
              change.map(Change::values),
              patches.stream().map(ClaimPatch::target).collect(toSet()));
      if ((change.isPresent() || !patches.isEmpty()) && now.add(hash) && !earlier.contains(hash)) {
        String what =
            change
                .map(found -> found.differencesFrom(plan.statefulSet()))
                .orElseGet(() -> ClaimPatch.describe(patches));
        events.normal(
            InvolvedObject.of(each.source()),
            Reasons.CHANGE_DETECTED,
            "StatefulSet %s needs a change to %s.".formatted(plan.name(), what));
      }
    }
    detected.compute(name, (same, old) -> now.isEmpty() ? null : now);
  }

  /** Shows that writing has begun. A retry does not, so that a lasting failure stays in view. */
  public void started(NamespacedName name, Result result) {
    if (!results.hasFailed(name, result)) {
      results.put(name, result).forEach(this::wake);
    }
  }

  public void finished(NamespacedName name, Result result) {
    if (result.outcomes().isEmpty()) {
      detected.remove(name);
    }
    results.put(name, result).forEach(this::wake);
  }

  /** That label is all that shows how a manifest's request stands. */
  public void labelRefused(NamespacedName name, ApiFailure failure) {
    inventory
        .statefulSet(name)
        .filter(view -> unlabelled.add(view.meta().uid()))
        .ifPresent(
            view ->
                events.warning(
                    new InvolvedObject(Resource.STATEFUL_SETS, view.meta()),
                    Reasons.SYNC_FAILED,
                    Obstacle.refused(
                            "set the label %s of StatefulSet %s"
                                .formatted(Names.PENDING, name.name()),
                            failure)
                        .message()));
  }

  /** Counts an attempt on one StatefulSet that something stopped. */
  public void attemptStopped(Obstacle why) {
    if (why.isWarning()) {
      metrics.sync(why.is(Reasons.BLOCKED) ? Metrics.Attempt.BLOCKED : Metrics.Attempt.FAILED);
    }
  }

  /** Reports the patches of a pass to each source that asked for them. */
  public void patched(Plan plan, List<ClaimPatch> patched, boolean completed) {
    patched(plan.desired().cluster().all(), patched, completed);
    for (Desired.Selecting each : plan.desired().sources()) {
      List<ClaimPatch> own = ClaimPatch.onlyFor(Set.of(each.source().id().owner()), patched);
      summarize(InvolvedObject.of(each.source()), own);
      onEachClaim(InvolvedObject.of(each.source()), own);
      if (completed && !own.isEmpty() && !each.strategy().recreates()) {
        Meta statefulSet = plan.statefulSet().meta();
        sources.changed(
            each.source().id(), ClaimPatch.describe(own), statefulSet.uid(), statefulSet);
      }
    }
  }

  /** The events of a ClusterPVCSync do not grow in number with the cluster. */
  public void patched(
      List<ClusterPvcSyncView> resources, List<ClaimPatch> patched, boolean completed) {
    metrics.claimsPatched(patched.size());
    if (completed) {
      metrics.sync(Metrics.Attempt.PATCHED);
    }
    Set<String> askers = resources.isEmpty() ? Set.of() : ClaimPatch.askers(patched);
    resources.stream()
        .filter(each -> askers.contains(each.owner()))
        .forEach(each -> sources.patchedFor(each.id()));
  }

  public void patchedDuringHold(InvolvedObject source, List<ClaimPatch> patched) {
    guarded(() -> metrics.claimsPatched(patched.size()));
    guarded(() -> summarize(source, patched));
  }

  private void summarize(InvolvedObject source, List<ClaimPatch> patched) {
    if (!patched.isEmpty()) {
      events.normal(
          source,
          Reasons.CLAIMS_UPDATED,
          "Patched %s.".formatted(ClaimPatch.describe(patched)),
          OldValueMessages.summary(patched));
    }
  }

  /**
   * Puts an event on each patched claim. There can be thousands, so this is called once no hold is
   * waiting.
   */
  public void onEachClaim(InvolvedObject source, List<ClaimPatch> patched) {
    for (ClaimPatch patch : patched) {
      guarded(() -> onClaim(source, patch));
    }
  }

  private void onClaim(InvolvedObject source, ClaimPatch patch) {
    String message =
        "Updated %s for %s %s."
            .formatted(
                Text.some(patch.differences()), source.resource().kind(), source.meta().name());
    InvolvedObject claim = new InvolvedObject(Resource.CLAIMS, patch.claim().meta());
    for (String values : OldValueMessages.onClaim(patch)) {
      events.normal(claim, Reasons.CLAIMS_UPDATED, message, values);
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
    String message = new RecreationMessage(record, statefulSet, inventory).format(withChange);
    events.normal(
        new InvolvedObject(Resource.STATEFUL_SETS, statefulSet.meta()), Reasons.RECREATED, message);
    if (!record.source().equals(SourceId.ofStatefulSet(statefulSet.meta()))) {
      events.normal(source, Reasons.RECREATED, message);
    }
    if (withChange) {
      sources.changed(
          record.source(),
          record.change().orElseThrow().differencesFrom(record.savedView().orElseThrow()),
          record.spec().statefulSetUID(),
          statefulSet.meta());
    }
    metrics.sync(withChange ? Metrics.Attempt.RECREATED : Metrics.Attempt.FAILED);
  }

  private static void guarded(Runnable report) {
    try {
      report.run();
    } catch (RuntimeException e) {
      LOG.error("Unexpected failure in a report, which is left out", e);
    }
  }
}
