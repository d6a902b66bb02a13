package dev.pvcsync.recreate;

import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.Text;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.RecordView;
import dev.pvcsync.work.Obstacle;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Limits how many StatefulSets are held at once, so that a broken cluster holds a few and one
 * namespace never all. Holds are counted from the records, and so outlast a restart.
 */
public final class HoldSlots {
  /** It follows from the StatefulSet alone, so a new leader puts the line in the same order. */
  private record Place(NamespacedName name, boolean podsWait, Instant created) {}

  /** A recreation makes a StatefulSet the newest, so none is passed over for ever. */
  private static final Comparator<Place> IN_TURN =
      Comparator.comparing((Place place) -> !place.podsWait)
          .thenComparing(Place::created)
          .thenComparing(place -> place.name.namespace())
          .thenComparing(place -> place.name.name());

  private final Inventory inventory;
  private final int most;
  private final int mostInNamespace;
  private final Consumer<NamespacedName> wake;

  /** The StatefulSets that a worker is recreating, which may not have a record yet. */
  private final Set<NamespacedName> taken = new HashSet<>();

  private final NavigableSet<Place> waiting = new TreeSet<>(IN_TURN);
  private final Map<NamespacedName, Place> places = new HashMap<>();

  public HoldSlots(
      Inventory inventory, int most, int mostInNamespace, Consumer<NamespacedName> wake) {
    this.inventory = inventory;
    this.most = most;
    this.mostInNamespace = mostInNamespace;
    this.wake = wake;
  }

  /** Puts a StatefulSet in line unless it is its turn, and says which holds it then waits for. */
  public synchronized Optional<Obstacle> enqueue(NamespacedName statefulSet) {
    Set<NamespacedName> holds = holds();
    List<NamespacedName> own = in(statefulSet.namespace(), holds);
    Place place = placeOf(statefulSet);
    if (places.containsKey(statefulSet)) {
      put(place);
    }
    long ownAhead =
        waiting.headSet(place).stream()
            .takeWhile(Place::podsWait)
            .filter(other -> other.name.namespace().equals(statefulSet.namespace()))
            .count();
    long othersAhead =
        waiting.headSet(place).stream()
            .map(other -> other.name.namespace())
            .distinct()
            .filter(other -> !other.equals(statefulSet.namespace()) && hasRoom(other, holds))
            .count();
    if (own.size() + ownAhead < mostInNamespace && holds.size() + ownAhead + othersAhead < most) {
      return Optional.empty();
    }
    put(place);
    return Optional.of(
        Obstacle.queued(
            own.size() >= mostInNamespace && holds.size() < most
                ? "Waiting for the recreation of %s to end: one namespace may hold %d at once, half of --max-held."
                    .formatted(Text.some(own), mostInNamespace)
                : "Waiting for %s to end: at most %d may be held at once (--max-held)."
                    .formatted(
                        holds.isEmpty()
                            ? "earlier changes"
                            : "the recreation of " + Text.some(holds),
                        most)));
  }

  public synchronized boolean take(NamespacedName statefulSet) {
    if (enqueue(statefulSet).isPresent()) {
      return false;
    }
    remove(statefulSet);
    taken.add(statefulSet);
    return true;
  }

  public synchronized void giveBack(NamespacedName statefulSet) {
    taken.remove(statefulSet);
    wakeNext();
  }

  synchronized boolean isTaken(NamespacedName statefulSet) {
    return taken.contains(statefulSet);
  }

  /** Takes a StatefulSet that no longer waits out of the line. */
  public synchronized void leave(NamespacedName statefulSet) {
    if (remove(statefulSet)) {
      wakeNext();
    }
  }

  /** Wakes the first in line of each namespace that has room. */
  public synchronized void wakeNext() {
    Set<NamespacedName> holds = waiting.isEmpty() ? Set.of() : holds();
    Set<String> woken = new HashSet<>();
    waiting.stream()
        .map(Place::name)
        .filter(
            statefulSet ->
                holds.size() < most
                    && woken.add(statefulSet.namespace())
                    && hasRoom(statefulSet.namespace(), holds))
        .forEach(wake);
  }

  private Place placeOf(NamespacedName name) {
    Optional<StatefulSetView> view = inventory.statefulSet(name);
    return new Place(
        name,
        view.filter(StatefulSetView::makesPodsWait).isPresent(),
        view.map(StatefulSetView::created).orElse(Instant.MAX));
  }

  private void put(Place place) {
    remove(place.name);
    places.put(place.name, place);
    waiting.add(place);
  }

  private boolean remove(NamespacedName name) {
    Place place = places.remove(name);
    return place != null && waiting.remove(place);
  }

  private Set<NamespacedName> holds() {
    Set<NamespacedName> holds = new TreeSet<>(Comparator.comparing(NamespacedName::toString));
    holds.addAll(taken);
    inventory
        .records()
        .byClusterIndex(RecordView.IN_FLIGHT)
        .filter(RecordView::holds)
        .forEach(record -> holds.add(record.meta().key()));
    return holds;
  }

  private boolean hasRoom(String namespace, Set<NamespacedName> holds) {
    return in(namespace, holds).size() < mostInNamespace;
  }

  private static List<NamespacedName> in(String namespace, Set<NamespacedName> holds) {
    return holds.stream().filter(name -> name.namespace().equals(namespace)).toList();
  }
}
