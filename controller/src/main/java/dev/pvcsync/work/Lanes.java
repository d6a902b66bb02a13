package dev.pvcsync.work;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multiset;
import com.google.common.collect.SetMultimap;
import java.util.Optional;
import java.util.function.Function;

/**
 * Sets keys aside while their lane has its share of the workers. They rejoin the queue at its end.
 */
final class Lanes<K> {
  private final Function<K, String> laneOf;
  private final int mostInLane;
  private final Multiset<String> running = HashMultiset.create();
  private final SetMultimap<String, K> parked = LinkedHashMultimap.create();

  Lanes(Function<K, String> laneOf, int mostInLane) {
    this.laneOf = laneOf;
    this.mostInLane = mostInLane;
  }

  /** Returns whether a worker may take the key. If not, it is set aside. */
  synchronized boolean enter(K key) {
    String lane = laneOf.apply(key);
    if (running.count(lane) >= mostInLane) {
      parked.put(lane, key);
      return false;
    }
    parked.remove(lane, key);
    running.add(lane);
    return true;
  }

  /** Returns the key of the same lane that has been set aside for longest. */
  synchronized Optional<K> leave(K key) {
    String lane = laneOf.apply(key);
    running.remove(lane);
    Optional<K> next = parked.get(lane).stream().findFirst();
    next.ifPresent(found -> parked.remove(lane, found));
    return next;
  }

  synchronized int parked() {
    return parked.size();
  }
}
