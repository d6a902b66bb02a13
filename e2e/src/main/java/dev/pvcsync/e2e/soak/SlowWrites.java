package dev.pvcsync.e2e.soak;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.gson.JsonObject;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.faults.Admission;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Keeps some writes of the StatefulSet controller and the garbage collector in admission. */
final class SlowWrites {
  private static final int ONE_IN = 40;
  private static final int LONGEST_MILLIS = 10_000;
  private static final List<String> RESOURCES =
      List.of("pods", "persistentvolumeclaims", "controllerrevisions", "statefulsets/status");
  private static final Set<String> WRITERS =
      Set.of(
          "system:serviceaccount:kube-system:statefulset-controller",
          "system:serviceaccount:kube-system:generic-garbage-collector");

  private final Map<String, String> deleters = new ConcurrentHashMap<>();
  private final AtomicInteger seen = new AtomicInteger();
  private final AtomicInteger slowed = new AtomicInteger();

  /** Slows writes in one namespace, until the result is closed. */
  Admission in(Cluster cluster, Sandbox box, long seed) {
    Random random = new Random(seed);
    return new Admission(cluster, box, RESOURCES, request -> admit(request, random));
  }

  private JsonObject admit(JsonObject request, Random random) {
    if (Admission.isReal(request, "DELETE")) {
      JsonObject doomed = Json.object(request, "oldObject");
      deleters.put(Meta.of(doomed).uid(), Json.string(request, "userInfo", "username"));
    }
    if (WRITERS.contains(Json.string(request, "userInfo", "username"))) {
      seen.incrementAndGet();
      if (random.nextInt(ONE_IN) == 0) {
        slowed.incrementAndGet();
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(random.nextInt(LONGEST_MILLIS)));
      }
    }
    return Admission.allow();
  }

  /** Who asked for the deletes of the objects whose UIDs a text mentions. */
  Map<String, String> deletersIn(String text) {
    return Maps.filterKeys(deleters, text::contains);
  }

  int slowed() {
    return slowed.get();
  }

  int seen() {
    return seen.get();
  }
}
