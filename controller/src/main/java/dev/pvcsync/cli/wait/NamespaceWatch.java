package dev.pvcsync.cli.wait;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.cli.plan.ClusterSnapshot;
import dev.pvcsync.cli.plan.OutdatedPods;
import dev.pvcsync.cli.plan.Subjects;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.SetupException;
import dev.pvcsync.kube.Text;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.sync.source.ClusterPvcSyncView;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.Source;
import dev.pvcsync.sync.views.NamespaceView;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.sync.views.RecordView;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Tells {@code wait} where some resources stand, and makes no request while nothing changes. */
public final class NamespaceWatch {
  /** What to follow in a namespace, or with "" in all. */
  enum Scope {
    NAMESPACED_RESOURCES,
    CLUSTER_PVC_SYNCS,
    /** Only what ClusterPVCSyncs have to do there, and not what is paused. */
    SHARES_OF_CLUSTER_PVC_SYNCS
  }

  private static final Duration WATCH_TIMEOUT = Duration.ofMinutes(5);

  /** Whoever may view a namespace may get the Namespace object, but not watch it. */
  private static final Duration NAMESPACE_POLL = Duration.ofSeconds(30);

  /** A second reading costs as much as the first, so a wait for many makes about this many. */
  private static final int CONFIRMATIONS = 10;

  private static final SyncState UNCONFIRMED =
      new SyncState(
          SyncState.Kind.UNDER_WAY, "It seems to be in sync, and is yet to be read again.");

  private final ApiServer api;
  private final Scope scope;
  private final String namespace;
  private final boolean druid;
  private final boolean volumes;
  private final ClusterSnapshot cache;
  private final Rollouts rollouts;

  private final AtomicBoolean changed = new AtomicBoolean(true);
  private final Stopwatch sincePoll = Stopwatch.createStarted();

  private boolean loaded;
  private boolean watching;
  private int mostResources;

  NamespaceWatch(ApiServer api, Scope scope, String namespace, boolean druid, boolean volumes) {
    this.scope = scope;
    this.api = api;
    this.namespace = namespace;
    this.druid = druid;
    this.volumes = volumes;
    this.cache = new ClusterSnapshot(api, druid);
    this.rollouts = new Rollouts(api);
  }

  /**
   * All that pvc-sync has to do here. What is disabled has nothing to do, unless an edit waits on
   * it.
   */
  Stream<SourceId> everything() {
    Subjects live = cache.live(namespace);
    loaded = true;
    Inventory inventory = cache.inventory();
    if (!namespace.isEmpty()
        && cache.readNamespaces()
        && inventory.namespaces().get("", namespace).isEmpty()) {
      throw new SetupException("There is no namespace %s. Correct -n.".formatted(namespace));
    }
    return Streams.concat(
        live.sources().stream()
            .filter(source -> !source.disabled() && !inventory.isPaused(source.id().namespace()))
            .map(Source::id),
        inventory
            .statefulSets()
            .all()
            .filter(view -> !view.request().isEmpty() || view.hasStandIn())
            .map(view -> SourceId.ofStatefulSet(view.meta())),
        inventory
            .records()
            .all()
            .filter(RecordView::inFlight)
            .map(record -> SourceId.ofStatefulSet(record.meta())),
        live.moves().stream()
            .filter(move -> !move.isSuspended() && !inventory.isPaused(move.meta().namespace()))
            .map(PvcMoveView::id),
        live.clusterPvcSyncs().stream()
            .filter(each -> !each.disabled())
            .map(ClusterPvcSyncView::id));
  }

  /**
   * Where the resources stand, or nothing if there is no news. Objects are not read at one instant,
   * so a verdict that ends the wait is given only once a second reading agrees. Where there are
   * many, those that are done wait for a few more, unless this is the {@code last} look.
   */
  public Map<SourceId, SyncState> news(Set<SourceId> resources, boolean last) {
    if (resources.isEmpty()) {
      return Map.of();
    }
    if (!loaded) {
      load(cache);
      loaded = true;
    } else if (scope == Scope.NAMESPACED_RESOURCES
        && !namespace.isEmpty()
        && sincePoll.elapsed().compareTo(NAMESPACE_POLL) >= 0) {
      Optional<NamespaceView> before = cache.inventory().namespaces().get("", namespace);
      cache.loadOptIn(namespace);
      sincePoll.reset().start();
      changed.compareAndSet(
          false, !before.equals(cache.inventory().namespaces().get("", namespace)));
    }
    if (!cache.inventory().hasSynced() || !(changed.getAndSet(false) || last)) {
      return Map.of();
    }
    try {
      mostResources = Math.max(mostResources, resources.size());
      Map<SourceId, SyncState> cached = upToARefusal(resources);
      Map<SourceId, SyncState> found =
          last || !watching || isWorthConfirming(cached)
              ? confirmed(cached)
              : Maps.transformValues(cached, state -> state.isFinal() ? UNCONFIRMED : state);
      if (!watching && !found.values().stream().allMatch(SyncState::isFinal)) {
        watch();
      }
      return found;
    } catch (ApiFailure e) {
      changed.set(true);
      throw e;
    }
  }

  /** The first refusal ends the wait, and the cause of each takes a request. */
  private Map<SourceId, SyncState> upToARefusal(Set<SourceId> resources) {
    Reports reports = reports(cache);
    Map<SourceId, SyncState> states = new HashMap<>();
    for (SourceId id : resources) {
      SyncState state = reports.of(id);
      states.put(id, state);
      if (state.kind() == SyncState.Kind.REFUSED) {
        break;
      }
    }
    return states;
  }

  private boolean isWorthConfirming(Map<SourceId, SyncState> cached) {
    long ended = cached.values().stream().filter(SyncState::isFinal).count();
    return ended >= Math.min(cached.size(), mostResources / CONFIRMATIONS)
        || cached.values().stream().anyMatch(state -> state.kind() == SyncState.Kind.REFUSED);
  }

  private Reports reports(ClusterSnapshot snapshot) {
    return new Reports(
        api,
        snapshot.inventory(),
        rollouts,
        Optional.of(namespace).filter(unused -> scope == Scope.SHARES_OF_CLUSTER_PVC_SYNCS),
        volumes);
  }

  private void load(ClusterSnapshot snapshot) {
    if (scope != Scope.NAMESPACED_RESOURCES) {
      snapshot.inventory().clusterPvcSyncs().load(api, "");
    } else {
      snapshot.load(namespace);
    }
  }

  private Map<SourceId, SyncState> confirmed(Map<SourceId, SyncState> cached) {
    if (cached.values().stream().noneMatch(SyncState::isFinal)) {
      return cached;
    }
    ClusterSnapshot fresh = new ClusterSnapshot(api, druid);
    load(fresh);
    Supplier<OutdatedPods> pods = Suppliers.memoize(() -> new OutdatedPods(api, namespace));
    Map<SourceId, SyncState> agreed = new HashMap<>(cached);
    Maps.filterValues(cached, SyncState::isFinal)
        .forEach(
            (id, first) -> {
              SyncState second = reports(fresh).of(id);
              boolean stands = second.kind() == first.kind();
              agreed.put(
                  id,
                  stands
                      ? withOutdatedPods(second, id, fresh.inventory(), pods)
                      : new SyncState(SyncState.Kind.UNDER_WAY, second.message()));
              changed.compareAndSet(false, !stands);
            });
    return agreed;
  }

  /** They keep no StatefulSet from being in sync, so only the second reading looks for them. */
  private static SyncState withOutdatedPods(
      SyncState state, SourceId id, Inventory inventory, Supplier<OutdatedPods> pods) {
    if (state.kind() != SyncState.Kind.DONE || !id.resource().equals(Resource.STATEFUL_SETS)) {
      return state;
    }
    StatefulSetView view =
        inventory.statefulSet(new NamespacedName(id.namespace(), id.name())).orElseThrow();
    if (Reasons.ROLLOUT_STUCK.equals(view.labels().get(Names.ROLLOUT))) {
      return new SyncState(
          SyncState.Kind.DONE,
          "in sync, but its rollout is stuck. Run: pvc-sync status -n " + id.namespace());
    }
    Set<String> outdated = pods.get().of(view).keySet();
    return outdated.isEmpty()
        ? state
        : new SyncState(
            SyncState.Kind.DONE,
            "in sync. These pods have their old DNS name or volumes until they are next replaced: "
                + Text.some(outdated));
  }

  private void watch() {
    Inventory inventory = cache.inventory();
    if (scope != Scope.NAMESPACED_RESOURCES) {
      watch(inventory.clusterPvcSyncs());
    } else {
      Stream.of(
              inventory.statefulSets(),
              inventory.claims(),
              inventory.pvcSyncs(),
              inventory.pvcMoves(),
              inventory.records())
          .forEach(this::watch);
      if (druid) {
        watch(inventory.druids());
      }
    }
    watching = true;
    changed.set(true);
  }

  private void watch(Store<?> store) {
    store.watch(
        api,
        scope != Scope.NAMESPACED_RESOURCES ? "" : namespace,
        WATCH_TIMEOUT,
        (before, after) -> changed.set(true));
  }
}
