package dev.pvcsync.cli.wait;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.api.Strategy;
import dev.pvcsync.cli.plan.OutdatedPods;
import dev.pvcsync.cli.plan.Previewer;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.Field;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.Readiness;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Text;
import dev.pvcsync.plan.PendingVolumeChange;
import dev.pvcsync.report.SourceSummary;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.PvcSyncSource;
import dev.pvcsync.source.Source;
import dev.pvcsync.work.Requeue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where one resource stands at one moment, for {@code wait}. */
public record SyncState(Kind kind, String message) {
  /** From the best to the worst. */
  public enum Kind {
    DONE,
    UNDER_WAY,
    /** A dry run of ours is refused, and the controller has not said the same of its own. */
    UNCONFIRMED,
    /** A recreation is in flight or pods wait for one, which is stalled if it lasts. */
    HELD,
    /** By our own planning, which may have met the controller at work. */
    LOOKS_REFUSED,
    /** By the controller's word. */
    REFUSED
  }

  private static final Set<String> STALLED =
      Set.of(Reasons.BLOCKED, Reasons.INVALID_SPEC, Reasons.CONFLICT);
  private static final SyncState DONE = new SyncState(Kind.DONE, "in sync");

  /** {@code volumes} asks that the storage driver has delivered too. */
  static SyncState of(
      ApiServer api, Inventory inventory, Previewer previewer, SourceId id, boolean volumes) {
    boolean single = id.resource().equals(Resource.STATEFUL_SETS);
    Optional<StatefulSetView> statefulSet =
        inventory.statefulSets().get(id.namespace(), id.name()).filter(unused -> single);
    Stream<RecordView> records =
        single
            ? inventory.records().get(id.namespace(), id.name()).stream()
            : inventory.recordsOf(id).stream();
    List<SyncState> found = new ArrayList<>();
    records
        .filter(RecordView::inFlight)
        .forEach(record -> found.add(held(api, record, statefulSet)));
    List<Source> sources =
        statefulSet
            .map(inventory::sourcesOf)
            .orElseGet(() -> inventory.source(id).stream().toList());
    if (found.isEmpty() && sources.isEmpty() && statefulSet.isEmpty()) {
      return new SyncState(
          Kind.LOOKS_REFUSED,
          "It does not exist in namespace %s. Correct the name, or -n.".formatted(id.namespace()));
    }
    inventory
        .pvcSyncs()
        .get(id.namespace(), id.name())
        .filter(source -> source.id().equals(id))
        .map(
            source ->
                reported(source.status().conditions(), source.generation(), source.disabled()))
        .ifPresent(found::add);
    statefulSet
        .flatMap(view -> pending(api, view, inventory.source(id).isPresent()))
        .ifPresent(found::add);
    for (Source source : sources) {
      SourceSummary summary = previewer.summary(source);
      List<SourceSummary.Member> members =
          summary.members().stream()
              .filter(member -> !single || member.plan().name().equals(id.name()))
              .toList();
      (single
              ? members.stream().flatMap(member -> member.obstacle().stream())
              : summary.obstacle().stream())
          .filter(unused -> !isLeftToClaims(summary))
          .map(obstacle -> of(api, source, obstacle))
          .forEach(found::add);
      members.stream()
          .filter(member -> volumes)
          .flatMap(member -> member.plan().claims().volumeChanges().stream())
          .map(SyncState::of)
          .forEach(found::add);
    }
    SyncState worst = found.stream().max(Comparator.comparing(SyncState::kind)).orElse(DONE);
    return worst.equals(DONE) ? statefulSet.map(view -> ofPods(api, view)).orElse(DONE) : worst;
  }

  /**
   * Without a {@code rollingUpdate}, {@code kubectl rollout status} goes by the revision that the
   * pods had before, which a new StatefulSet does not know. So that rollout is waited for here.
   */
  private static SyncState ofPods(ApiServer api, StatefulSetView view) {
    boolean forgotRevision =
        view.values().get(Field.UPDATE_STRATEGY).equals(Json.of("type", "RollingUpdate"))
            && api.find(Resource.STATEFUL_SETS, view.meta().namespace(), view.name())
                .filter(Readiness::isRollingFromAnUnknownRevision)
                .isPresent();
    if (forgotRevision) {
      return new SyncState(Kind.UNDER_WAY, "Its pods are being replaced.");
    }
    Set<String> outdated = new OutdatedPods(api, view.meta().namespace()).of(view).keySet();
    return outdated.isEmpty()
        ? DONE
        : new SyncState(
            Kind.DONE,
            "in sync. These pods have their old DNS name or volumes until they are next replaced: "
                + Text.some(outdated));
  }

  /**
   * Whether nothing but templates differs, and the controller has reported that it leaves those
   * alone. It may know of reserved volumes that this command does not.
   */
  private static boolean isLeftToClaims(SourceSummary summary) {
    return summary.source() instanceof PvcSyncSource source
        && reported(source.status().conditions(), source.generation(), source.disabled())
            .equals(DONE)
        && summary.members().stream().allMatch(member -> member.plan().claims().allInSync())
        && Stream.ofNullable(source.status().statefulSets())
            .flatMap(List::stream)
            .anyMatch(member -> member.strategy() == Strategy.CLAIMS_ONLY);
  }

  /** Whether the wait would end with this. */
  public boolean isFinal() {
    return kind == Kind.DONE || kind == Kind.LOOKS_REFUSED || kind == Kind.REFUSED;
  }

  /**
   * What the cluster refuses us says nothing of what it refuses the controller, so that counts only
   * once the controller has warned of it. Only trying again shows that such an obstacle has gone.
   */
  private static SyncState of(ApiServer api, Source source, Obstacle obstacle) {
    if (obstacle.stalled()
        && obstacle.requeue() != Requeue.NEVER
        && warning(api, source.id(), obstacle.reason()).isEmpty()) {
      return new SyncState(
          Kind.UNCONFIRMED,
          "Waiting for the controller. Your own dry run says: " + obstacle.message());
    }
    return new SyncState(
        obstacle.stalled() ? Kind.LOOKS_REFUSED : Kind.UNDER_WAY,
        obstacle.reason() + (obstacle.message().isEmpty() ? "" : ": " + obstacle.message()));
  }

  private static SyncState of(PendingVolumeChange volumeChange) {
    return volumeChange.cause() == PendingVolumeChange.Cause.INFEASIBLE
        ? new SyncState(Kind.REFUSED, Reasons.VOLUME_CHANGE_FAILED + ": " + volumeChange.message())
        : new SyncState(
            Kind.UNDER_WAY, Reasons.VOLUME_CHANGE_PENDING + ": " + volumeChange.message());
  }

  /** By the conditions in a resource's status. */
  static SyncState reported(
      @Nullable List<PvcSync.Condition> conditions, long generation, boolean disabled) {
    Map<String, PvcSync.Condition> holding =
        Stream.ofNullable(conditions)
            .flatMap(List::stream)
            .filter(
                condition ->
                    condition.status().equals("True")
                        && condition.observedGeneration() == generation)
            .collect(Collectors.toMap(PvcSync.Condition::type, condition -> condition));
    PvcSync.Condition stalled = holding.get(PvcSync.Condition.STALLED);
    if (stalled != null) {
      return new SyncState(Kind.REFUSED, stalled.reason() + ": " + stalled.message());
    }
    PvcSync.Condition working = holding.get(PvcSync.Condition.RECONCILING);
    if (working != null) {
      return new SyncState(Kind.UNDER_WAY, working.reason() + ": " + working.message());
    }
    return holding.containsKey(PvcSync.Condition.READY)
        ? DONE
        : new SyncState(
            Kind.UNDER_WAY,
            disabled ? Reasons.DISABLED : "The controller has not reported it in sync.");
  }

  private static Optional<SyncState> pending(ApiServer api, StatefulSetView view, boolean optedIn) {
    String reason = view.labels().getOrDefault(Names.PENDING, Reasons.SYNCING);
    if (view.request().isEmpty()) {
      return Optional.empty();
    }
    if (!optedIn) {
      return Optional.of(
          new SyncState(
              Kind.REFUSED,
              "An edit is pending, but it is no longer opted in. Opt in again, or remove the"
                  + " annotation "
                  + Names.REQUESTED_TEMPLATES
                  + "."));
    }
    return Optional.of(
        STALLED.contains(reason)
            ? new SyncState(
                Kind.REFUSED,
                reason + ": " + lastWarning(api, SourceId.ofStatefulSet(view.meta()), reason))
            : view.makesPodsWait()
                ? new SyncState(Kind.HELD, "Its pods wait until it has been recreated.")
                : new SyncState(Kind.UNDER_WAY, reason));
  }

  private static SyncState held(
      ApiServer api, RecordView record, Optional<StatefulSetView> statefulSet) {
    boolean failing =
        statefulSet
            .filter(
                view ->
                    view.terminating()
                        && Reasons.SYNC_FAILED.equals(view.labels().get(Names.PENDING)))
            .isPresent();
    return failing
        ? new SyncState(
            Kind.HELD,
            Reasons.SYNC_FAILED + ": " + lastWarning(api, record.source(), Reasons.SYNC_FAILED))
        : new SyncState(
            Kind.HELD, "StatefulSet %s is being recreated.".formatted(record.meta().name()));
  }

  private static String lastWarning(ApiServer api, SourceId source, String reason) {
    return warning(api, source, reason)
        .orElse("The events of %s have the cause, and pvc-sync plan shows it.".formatted(source));
  }

  private static Optional<String> warning(ApiServer api, SourceId source, String reason) {
    List<JsonObject> events = new ArrayList<>();
    Filter about =
        new Filter(
            "fieldSelector",
            "involvedObject.kind=%s,involvedObject.name=%s,reason=%s"
                .formatted(source.kind(), source.name(), reason));
    OptionalRights.permitted(
        () -> api.list(Resource.EVENTS, source.namespace(), about, events::add));
    return events.stream()
        .max(Comparator.comparing(event -> Json.string(event, "lastTimestamp")))
        .map(event -> Json.string(event, "message"));
  }
}
