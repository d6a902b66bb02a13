package dev.pvcsync.run;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.move.Moves;
import dev.pvcsync.recreate.AddedVolumes;
import dev.pvcsync.recreate.BackedOffStatefulSets;
import dev.pvcsync.recreate.HoldSlots;
import dev.pvcsync.recreate.Rollouts;
import dev.pvcsync.recreate.budgets.BudgetReconciler;
import dev.pvcsync.report.Metrics;
import dev.pvcsync.report.Reporter;
import dev.pvcsync.report.events.Events;
import dev.pvcsync.sync.reconcile.Reconciler;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.RecordView;
import dev.pvcsync.tools.helm3.HelmPolls;
import dev.pvcsync.webhook.EditReview;
import dev.pvcsync.work.Share;
import dev.pvcsync.work.WorkLoop;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/** Wires the watches, the queue and the reporters together, and starts and stops them. */
public final class Controller {
  private static final Logger LOG = LogManager.getLogger(Controller.class);

  /** Every request and every pass has a far shorter limit, whether or not the server answers. */
  private static final Duration STUCK_AFTER = Duration.ofMinutes(15);

  private static final Duration LONGEST_FLUSH = Duration.ofSeconds(3);
  private static final Duration TICK = Duration.ofMillis(10);

  /**
   * What to follow.
   *
   * @param namespaces the namespaces to watch; "" stands for all of them
   * @param webhook whether to watch what only the webhook needs
   */
  public record Scope(
      List<String> namespaces,
      List<String> excluded,
      boolean druid,
      boolean webhook,
      boolean relabelsPods,
      Optional<Moves.Settings> moves,
      Optional<NamespacedName> lease) {
    boolean isClusterWide() {
      return namespaces.contains("");
    }

    boolean readsClusterWide() {
      return isClusterWide() || webhook;
    }
  }

  /**
   * How much to do at once. Where several namespaces share the controller, one gets half of each.
   *
   * @param workers StatefulSets being synced
   * @param held StatefulSets that are held or absent
   */
  public record Limits(int workers, int held, boolean shared) {
    int inNamespace(int all) {
      return shared ? Math.max(1, all / 2) : all;
    }

    int clusterWorkers() {
      return Math.max(2, workers);
    }
  }

  private final ApiServer api;
  private final Limits limits;
  private final Scope scope;
  private final Inventory inventory;
  private final Events events;
  private final Reporter reporter;
  private final Reconciler reconciler;
  private final StatefulSetQueue queue;
  private final WorkLoop<NamespacedName> holds;
  private final HoldSlots slots;
  private final HelmPolls helm;
  private final BudgetReconciler budgets;
  private final AddedVolumes addedVolumes;
  private final Rollouts rollouts;
  private final Moves moves;
  private volatile boolean watching;
  private volatile boolean working;

  public Controller(ApiServer api, Metrics metrics, Scope scope, Limits limits) {
    InstantSource clock = InstantSource.system();
    Ticker ticker = Ticker.systemTicker();

    this.api = api;
    this.limits = limits;
    this.scope = scope;
    this.inventory = new Inventory(scope.readsClusterWide(), scope.relabelsPods);
    scope.excluded.forEach(inventory.exclusions()::add);
    this.events = new Events(api, clock);
    this.slots = new HoldSlots(inventory, limits.held, limits.inNamespace(limits.held), this::wake);
    this.reporter = new Reporter(api, inventory, events, metrics, clock);
    this.helm = new HelmPolls(ticker);
    this.reconciler = new Reconciler(api, inventory, slots, helm, reporter, this::wake, ticker);
    this.queue =
        new StatefulSetQueue(inventory, reconciler.precedence(), limits, reconciler::reconcile);
    this.budgets = new BudgetReconciler(api, inventory);
    this.addedVolumes = new AddedVolumes(api, inventory);
    this.rollouts = new Rollouts(api, inventory, events, ticker);
    this.moves = new Moves(api, inventory, events, metrics, scope.moves);
    this.holds =
        new WorkLoop<>(
            "hold",
            reconciler.records()::reconcile,
            name -> List.of(new Share(name.namespace(), limits.inNamespace(limits.held))));
    metrics.gauge("queue_depth", "StatefulSets that wait for a worker.", queue.loop()::depth);
    metrics.gauge(
        "rollouts_held_back",
        "StatefulSets whose pods wait for their recreation.",
        () ->
            (double) inventory.statefulSets().all().filter(StatefulSetView::makesPodsWait).count());
    metrics.gauge(
        "pods_lacking_volumes",
        "Pods that have yet to get the volume of a claim template that was added.",
        addedVolumes::podsLackingVolumes);
    metrics.gauge(
        "rollouts_stuck",
        "StatefulSets whose rollout after a recreation waits for a pod that does not get ready.",
        () -> (double) rollouts.stuck());
    metrics.gauge(
        "leader", "1 on the replica that does the work, 0 on a standby.", () -> working ? 1 : 0);
    metrics.gauge(
        "statefulsets_held",
        "StatefulSets that are held or absent, so that their pods are not replaced.",
        () -> (double) held().count());
  }

  /** Fills the caches and returns once they are full. A standby does this too. */
  public void watch(Duration watchTimeout) {
    WatchHandlers triggers =
        new WatchHandlers(
            inventory, queue, holds, slots, budgets, addedVolumes, rollouts, moves, helm, reporter);
    for (String namespace : scope.namespaces()) {
      inventory.statefulSets().watch(api, namespace, watchTimeout, triggers::statefulSet);
      inventory.claims().watch(api, namespace, watchTimeout, triggers::claim);
      inventory.pvcSyncs().watch(api, namespace, watchTimeout, triggers::source);
      inventory.records().watch(api, namespace, watchTimeout, triggers::record);
      budgets.watch(namespace, watchTimeout);
      moves.watch(namespace, watchTimeout);
      if (scope.druid()) {
        inventory.druids().watch(api, namespace, watchTimeout, triggers::source);
      }
      if (scope.webhook()) {
        inventory.quotas().watch(api, namespace, watchTimeout, (before, after) -> {});
      }
    }
    watchClusterWide(watchTimeout, triggers);
    while (!inventory.hasSynced()) {
      Uninterruptibles.sleepUninterruptibly(TICK);
    }
    watching = true;
  }

  /**
   * An install that is confined to namespaces may read cluster-wide objects only as far as its
   * chart's values say.
   */
  private void watchClusterWide(Duration watchTimeout, WatchHandlers triggers) {
    if (scope.isClusterWide()) {
      inventory.clusterPvcSyncs().watch(api, "", watchTimeout, triggers::clusterPvcSync);
    } else {
      LOG.info("Ignoring ClusterPVCSyncs, since only some namespaces are watched");
    }
    if (mayList(Resource.NAMESPACES)) {
      inventory.namespaces().watch(api, "", watchTimeout, triggers::namespace);
    } else {
      new NamespacePoll(api, inventory.namespaces(), triggers::namespace).start(scope.namespaces());
    }
    if (mayList(Resource.STORAGE_CLASSES)) {
      inventory.storageClasses().watch(api, "", watchTimeout, (before, after) -> {});
      inventory
          .attributesClasses()
          .storesToFill(api)
          .forEach(store -> store.watch(api, "", watchTimeout, (before, after) -> {}));
    }
    if (mayList(Resource.VOLUMES)) {
      inventory.reservedVolumes().watch(api, "", watchTimeout, triggers::volume);
    } else {
      inventory.hideVolumes();
    }
  }

  private boolean mayList(Resource resource) {
    return scope.readsClusterWide() || OptionalRights.runIfPermitted(() -> api.probe(resource, ""));
  }

  /** Judges edits for the webhook, on a standby too. */
  public EditReview editReview() {
    return new EditReview(
        api,
        inventory,
        OptionalRights.ofController(),
        name ->
            new HoldSlots(inventory, limits.held, limits.inNamespace(limits.held), woken -> {})
                .enqueue(name));
  }

  /** Events are sent only once this replica works. */
  public Events events() {
    return events;
  }

  public void work() {
    reporter.start();
    holds.start(limits.held);
    queue.start();
    budgets.start();
    addedVolumes.start();
    rollouts.start();
    moves.loop().start(limits.workers);
    new BackedOffStatefulSets(api, inventory).start();
    working = true;
    LOG.info("Syncing with {} workers", limits.workers);
  }

  private void wake(NamespacedName statefulSet) {
    queue.addAfresh(statefulSet);
  }

  public boolean isReady() {
    return watching;
  }

  public boolean isAlive() {
    return Stream.of(queue.loop(), holds, moves.loop())
        .noneMatch(each -> each.isStuck(STUCK_AFTER));
  }

  /** Starts nothing new, and finishes the recreations in hand if that can be done in time. */
  public void stop(Duration grace) {
    Stopwatch stopping = Stopwatch.createStarted();
    reconciler.startNothingNew();
    LOG.info("Stopping");
    if (!working) {
      return;
    }
    Predicate<RecordView> unfinished = record -> record.inFlight() && record.damage().isEmpty();
    waitUntil(() -> inventory.records().all().noneMatch(unfinished), grace);
    queue.loop().stop(grace.minus(stopping.elapsed()));
    holds.stop(grace.minus(stopping.elapsed()));
    moves.loop().stop(grace.minus(stopping.elapsed()));
    held()
        .forEach(
            record ->
                LOG.warn(
                    "StatefulSet {} is still held; the next controller will finish it",
                    record.meta()));
    waitUntil(reporter::isIdle, LONGEST_FLUSH);
  }

  private Stream<RecordView> held() {
    return inventory.records().all().filter(record -> record.phase() == Phase.HELD);
  }

  private static void waitUntil(BooleanSupplier condition, Duration most) {
    Stopwatch waited = Stopwatch.createStarted();
    while (!condition.getAsBoolean() && waited.elapsed().compareTo(most) < 0) {
      Uninterruptibles.sleepUninterruptibly(TICK);
    }
  }
}
