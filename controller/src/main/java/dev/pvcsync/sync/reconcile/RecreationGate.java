package dev.pvcsync.sync.reconcile;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.cache.CacheBuilder;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.Text;
import dev.pvcsync.kube.cache.Expiring;
import dev.pvcsync.move.steps.HeldReplicas;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.objects.Readiness;
import dev.pvcsync.recreate.HoldSlots;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.Source;
import dev.pvcsync.sync.views.RecordView;
import dev.pvcsync.tools.helm3.HelmWait;
import dev.pvcsync.work.Obstacle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** No StatefulSet is recreated until every one of its group is ready, and a slot is free. */
final class RecreationGate {
  private final ApiServer api;
  private final Inventory inventory;
  private final HoldSlots slots;
  private final Ticker ticker;
  private final HelmWait helm;

  /** Since when, by UID, StatefulSets have been seen with a reset status unanswered. */
  private final Map<String, Stopwatch> unanswered =
      CacheBuilder.newBuilder()
          .expireAfterAccess(Duration.ofHours(1))
          .<String, Stopwatch>build()
          .asMap();

  /** By the version of their StatefulSet, since every member of its group asks. */
  private final Map<Meta, String> unreadyPods = Expiring.map(Duration.ofSeconds(1));

  RecreationGate(ApiServer api, Inventory inventory, HoldSlots slots, Ticker ticker) {
    this.api = api;
    this.inventory = inventory;
    this.slots = slots;
    this.ticker = ticker;
    this.helm = new HelmWait(api, ticker);
  }

  /**
   * Why a recreation for a source has to wait, if it does. With {@code skipsReadiness}, a
   * StatefulSet only has to have been seen by its controller.
   */
  Optional<Obstacle> closedFor(StatefulSetView statefulSet, Source source, boolean skipsReadiness) {
    Source.Group group = inventory.groupOf(source);
    for (StatefulSetView member : group.members()) {
      if (member.held() || inventory.recordOf(member).filter(RecordView::inFlight).isPresent()) {
        return Optional.of(
            Obstacle.syncing("StatefulSet %s is being recreated first.".formatted(member.name())));
      }
      if (member.hasResetStatus()) {
        return Optional.of(silence(member).polled());
      }
      unanswered.remove(member.meta().uid());
      if (member.whyNotReady().isPresent() && !(skipsReadiness && member.observed())) {
        helm.forget(member);
        return Optional.of(
            Obstacle.notReady(
                member.name(),
                member.whyNotReady().get()
                    + unreadyPods.computeIfAbsent(member.meta(), version -> unreadyPods(member))));
      }
    }
    if (!group.missing().isEmpty()) {
      return Optional.of(Obstacle.notReady(group.missing().get(0), "it does not exist"));
    }
    Optional<Obstacle> forHelm =
        group.members().stream().flatMap(member -> helm.delay(member).stream()).findFirst();
    return forHelm
        .or(
            () ->
                inventory.movesOf(statefulSet.meta().key()).isEmpty() || !inventory.movesVolumes()
                    ? Optional.empty()
                    : new HeldReplicas(api).obstacleTo(statefulSet.meta()))
        .or(() -> slots.enqueue(statefulSet.meta().key()).map(Obstacle::retried));
  }

  private Obstacle silence(StatefulSetView member) {
    Stopwatch silent =
        unanswered.computeIfAbsent(member.meta().uid(), uid -> Stopwatch.createStarted(ticker));
    return silent.elapsed().compareTo(Obstacle.OVERDUE) < 0
        ? Obstacle.notReady(member.name(), Readiness.UNANSWERED)
        : Obstacle.blocked(
            "kube-controller-manager is silent: its StatefulSet controller does not write the status of StatefulSet %s, so nothing has been deleted. Check that it runs, and that no policy refuses its writes; the change then goes ahead by itself."
                .formatted(member.name()));
  }

  /** Pods are not cached, so they are read only here, and only to name them. */
  private String unreadyPods(StatefulSetView statefulSet) {
    List<String> names = new ArrayList<>();
    try {
      api.list(
          Resource.PODS,
          statefulSet.meta().namespace(),
          Filter.labels(statefulSet.selector().toString()),
          pod -> {
            if (!RawObjects.hasCondition(pod, "Ready")
                && RawObjects.isOwnedBy(pod, statefulSet.meta().uid())) {
              names.add("pod " + Meta.of(pod).name());
            }
          });
    } catch (ApiFailure e) {
      return "";
    }
    return names.isEmpty() ? "" : " (not ready: " + Text.some(names) + ")";
  }
}
