package dev.pvcsync.engine;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.cache.CacheBuilder;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.Manifests;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.Readiness;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Text;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** No StatefulSet is recreated until every one of its group is ready, and a slot is free. */
public final class Gate {
  private final ApiServer api;
  private final Inventory inventory;
  private final Slots slots;
  private final Ticker ticker;
  private final HelmWait helm;

  /** Since when, by UID, StatefulSets have been seen with a roll call unanswered. */
  private final Map<String, Stopwatch> unanswered =
      CacheBuilder.newBuilder()
          .expireAfterAccess(Duration.ofHours(1))
          .<String, Stopwatch>build()
          .asMap();

  public Gate(ApiServer api, Inventory inventory, Slots slots, Ticker ticker) {
    this.api = api;
    this.inventory = inventory;
    this.slots = slots;
    this.ticker = ticker;
    this.helm = new HelmWait(api, ticker);
  }

  /** How the source's recreations have to wait, if they do. */
  Optional<Outcome> closedFor(Source source) {
    Source.Group group = inventory.groupOf(source);
    for (StatefulSetView member : group.members()) {
      if (member.held() || inventory.recordOf(member).filter(RecordView::inFlight).isPresent()) {
        return untilWoken(
            Obstacle.syncing("StatefulSet %s is being recreated first.".formatted(member.name())));
      }
      if (member.awaitsRollCall()) {
        return Optional.of(Outcome.Stopped.polling(silence(member)));
      }
      unanswered.remove(member.meta().uid());
      if (member.whyNotReady().isPresent()) {
        helm.forget(member);
        return untilWoken(
            waitingFor(member.name(), member.whyNotReady().get() + unreadyPods(member)));
      }
    }
    return group.missing().isEmpty()
        ? group.members().stream()
            .flatMap(member -> helm.delay(member).stream())
            .findFirst()
            .or(() -> slots.lineUp(source.id()).map(Outcome.Stopped::untilRetry))
        : untilWoken(waitingFor(group.missing().get(0), "it does not exist"));
  }

  private static Optional<Outcome> untilWoken(Obstacle why) {
    return Optional.of(Outcome.Stopped.untilWoken(why));
  }

  private Obstacle silence(StatefulSetView member) {
    Stopwatch silent =
        unanswered.computeIfAbsent(member.meta().uid(), uid -> Stopwatch.createStarted(ticker));
    return silent.elapsed().compareTo(Obstacle.OVERDUE) < 0
        ? waitingFor(member.name(), Readiness.UNANSWERED)
        : Obstacle.blocked(
            "kube-controller-manager is silent: its StatefulSet controller does not write the status of StatefulSet %s, so nothing has been deleted. Check that it runs, and that no policy refuses its writes; the change then goes ahead by itself."
                .formatted(member.name()));
  }

  static Obstacle waitingFor(String name, String why) {
    return Obstacle.waiting("Waiting for StatefulSet %s to be ready: %s.".formatted(name, why));
  }

  /** Pods are not cached, so they are read only here, and only to name them. */
  private String unreadyPods(StatefulSetView statefulSet) {
    List<String> names = new ArrayList<>();
    try {
      api.list(
          Resource.PODS,
          statefulSet.meta().namespace(),
          Filter.labels(statefulSet.podSelector()),
          pod -> {
            if (!Manifests.hasCondition(pod, "Ready")
                && Manifests.isOwnedBy(pod, statefulSet.meta().uid())) {
              names.add("pod " + Meta.of(pod).name());
            }
          });
    } catch (ApiFailure e) {
      return "";
    }
    return names.isEmpty() ? "" : " (not ready: " + Text.some(names) + ")";
  }
}
