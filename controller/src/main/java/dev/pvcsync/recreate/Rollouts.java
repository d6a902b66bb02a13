package dev.pvcsync.recreate;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.cache.Expiring;
import dev.pvcsync.recreate.clients.StatefulSetClient;
import dev.pvcsync.report.events.Events;
import dev.pvcsync.report.events.InvolvedObject;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.RecordView;
import dev.pvcsync.work.Requeue;
import dev.pvcsync.work.WorkLoop;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/**
 * Follows each StatefulSet that has the label {@link Names#ROLLOUT} until it is ready, and reports
 * it if it is stuck.
 */
public final class Rollouts {
  private static final Logger LOG = LogManager.getLogger(Rollouts.class);

  /** How long one pod may take to get ready, unless its state shows sooner that it will not. */
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  /** The UID of the pod that a rollout has been waiting for, or "" for one that is missing. */
  private record Wait(String pod, Stopwatch since) {}

  private final ApiServer api;
  private final Inventory inventory;
  private final Events events;
  private final Ticker ticker;
  private final StatefulSetClient statefulSets;
  private final WorkLoop<NamespacedName> loop = new WorkLoop<>("rollouts", this::reconcile);
  private final Map<NamespacedName, Wait> waits = new ConcurrentHashMap<>();

  /** Events expire after an hour, so each is sent again before that. */
  private final Set<List<String>> warned = Expiring.set(Duration.ofMinutes(25));

  public Rollouts(ApiServer api, Inventory inventory, Events events, Ticker ticker) {
    this.api = api;
    this.inventory = inventory;
    this.events = events;
    this.ticker = ticker;
    this.statefulSets = new StatefulSetClient(api, inventory.statefulSets());
  }

  public void start() {
    loop.start(1);
  }

  public void changed(StatefulSetView view) {
    if (view.labels().containsKey(Names.ROLLOUT)) {
      loop.add(view.meta().key());
    }
  }

  public long stuck() {
    return inventory
        .statefulSets()
        .all()
        .filter(view -> Reasons.ROLLOUT_STUCK.equals(view.labels().get(Names.ROLLOUT)))
        .count();
  }

  Requeue reconcile(NamespacedName name) {
    StatefulSetView view =
        inventory
            .statefulSets()
            .get(name.namespace(), name.name())
            .filter(it -> it.labels().containsKey(Names.ROLLOUT))
            .orElse(null);
    if (view == null) {
      waits.remove(name);
      return Requeue.NEVER;
    }
    // A write between the hold and the delete would call a recreation off.
    if (view.held()
        || view.makesPodsWait()
        || inventory.recordOf(view).filter(RecordView::inFlight).isPresent()) {
      return Requeue.SOON;
    }
    try {
      if (view.whyNotReady().isEmpty()) {
        statefulSets.label(view.meta(), Names.ROLLOUT, null);
        return Requeue.NEVER;
      }
      // A trimmed view has no selector.
      return follow(
          inventory.statefulSets().trimmedWeight(view) == 0
              ? view
              : statefulSets.read(view.meta()).map(LiveStatefulSet::view).orElse(view));
    } catch (ApiFailure e) {
      LOG.debug("Cannot follow the rollout of StatefulSet {}", name, e);
      return Requeue.BACK_OFF;
    }
  }

  private Requeue follow(StatefulSetView view) {
    Optional<UnreadyPod> pod = UnreadyPod.of(api, view);
    String uid = pod.map(it -> it.meta().uid()).orElse("");
    boolean wasStuck = Reasons.ROLLOUT_STUCK.equals(view.labels().get(Names.ROLLOUT));
    Wait before = waits.get(view.meta().key());
    boolean samePod = before == null || before.pod.equals(uid);
    Wait wait = before != null && samePod ? before : new Wait(uid, Stopwatch.createStarted(ticker));
    waits.put(view.meta().key(), wait);
    // A container that crashes shows other states between its starts.
    boolean stuck =
        (wasStuck && samePod)
            || pod.filter(UnreadyPod::failing).isPresent()
            || wait.since.elapsed().compareTo(PATIENCE) >= 0;
    if (stuck && warned.add(List.of(view.meta().uid(), uid))) {
      events.warning(
          new InvolvedObject(Resource.STATEFUL_SETS, view.meta()),
          Reasons.ROLLOUT_STUCK,
          UnreadyPod.cause(view, pod) + " " + UnreadyPod.remedy(view, pod));
    }
    if (stuck != wasStuck) {
      statefulSets.label(
          view.meta(), Names.ROLLOUT, stuck ? Reasons.ROLLOUT_STUCK : Reasons.SYNCING);
    }
    return Requeue.RECHECK;
  }
}
