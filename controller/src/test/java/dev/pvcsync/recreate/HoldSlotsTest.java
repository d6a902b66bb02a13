package dev.pvcsync.recreate;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Collections2;
import com.google.gson.JsonObject;
import dev.pvcsync.Samples;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.sync.source.Inventory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HoldSlotsTest {
  private static final NamespacedName HELD = new NamespacedName("first", "db");

  private final Inventory inventory = new Inventory();
  private final List<NamespacedName> woken = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(strings = {"fleet", "shop"})
  void anEditThatPodsWaitForGoesBeforeChangesThatCanWait(String namespace) {
    NamespacedName canWait = statefulSet(Samples.statefulSet("", "{}"), "fleet", "a", 1);
    NamespacedName podsWait =
        statefulSet(
            Samples.requesting("{\".spec\": {\"serviceName\": \"other\"}}"), namespace, "b", 2);

    assertThat(turns(List.of(canWait, podsWait))).containsExactly(podsWait, canWait);
  }

  /**
   * Each new leader meets them in an order of its own, and may die before the last has had a turn.
   */
  @Test
  void whateverTheOrderOfArrivalTheOneThatWasRecreatedLastGoesLast() {
    List<NamespacedName> oldestFirst =
        List.of(
            statefulSet(Samples.statefulSet("", "{}"), "c", "db", 1),
            statefulSet(Samples.statefulSet("", "{}"), "a", "db", 2),
            statefulSet(Samples.statefulSet("", "{}"), "b", "db", 3));

    assertThat(Collections2.permutations(oldestFirst))
        .allSatisfy(arrivals -> assertThat(turns(arrivals)).isEqualTo(oldestFirst));
  }

  @Test
  void oneThatLeavesTheLineKeepsNoSlotFromTheNext() {
    NamespacedName older = statefulSet(Samples.statefulSet("", "{}"), "a", "db", 1);
    NamespacedName newer = statefulSet(Samples.statefulSet("", "{}"), "b", "db", 2);
    HoldSlots slots = lineOf(List.of(older, newer));
    slots.giveBack(HELD);
    assertThat(slots.take(newer)).isFalse();
    woken.clear();

    slots.leave(older);

    assertThat(woken).containsExactly(newer);
    assertThat(slots.take(newer)).isTrue();
  }

  /** Each time that the one slot is free, all that still wait try for it, in the order given. */
  private List<NamespacedName> turns(List<NamespacedName> arrivals) {
    HoldSlots slots = lineOf(arrivals);
    List<NamespacedName> turns = new ArrayList<>();
    Optional<NamespacedName> holder = Optional.of(HELD);
    while (holder.isPresent()) {
      woken.clear();
      slots.giveBack(holder.get());
      holder = arrivals.stream().filter(it -> !turns.contains(it) && slots.take(it)).findFirst();
      holder.ifPresent(it -> assertThat(woken).contains(it));
      holder.ifPresent(turns::add);
    }
    return turns;
  }

  private HoldSlots lineOf(List<NamespacedName> arrivals) {
    HoldSlots slots = new HoldSlots(inventory, 1, 1, woken::add);
    assertThat(slots.take(HELD)).isTrue();
    arrivals.forEach(it -> assertThat(slots.enqueue(it)).isPresent());
    return slots;
  }

  private NamespacedName statefulSet(JsonObject json, String namespace, String name, int created) {
    JsonObject metadata = Json.object(json, "metadata");
    metadata.addProperty("namespace", namespace);
    metadata.addProperty("name", name);
    metadata.addProperty("creationTimestamp", Instant.ofEpochSecond(created).toString());
    inventory.statefulSets().put(json);
    return new NamespacedName(namespace, name);
  }
}
