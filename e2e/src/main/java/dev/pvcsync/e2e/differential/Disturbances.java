package dev.pvcsync.e2e.differential;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.MoveRights;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.faults.ProxiedCall;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Runs pvc-sync with its recreations slowed, and kills and restarts it when asked to. */
final class Disturbances implements AutoCloseable {
  private static final int LONGEST_DELAY_MILLIS = 500;

  /** Long enough for another command or two to meet an edit that waits. */
  private static final int LATEST_START_MILLIS = 4000;

  private final Cluster cluster;
  private final FaultProxy proxy;
  private final WebhookRoute route;
  private final Map<String, Lock> releases = new ConcurrentHashMap<>();

  private final Map<String, Lock> endings = new ConcurrentHashMap<>();
  private final Map<String, CompletableFuture<Boolean>> rests = new ConcurrentHashMap<>();

  /** Odd while pvc-sync is down. */
  private final AtomicInteger epoch = new AtomicInteger();

  private ControllerProcess controller;

  /** The UIDs of the records whose StatefulSets were held when pvc-sync last died. */
  private Set<String> inherited = Set.of();

  Disturbances(Cluster cluster) {
    this.cluster = cluster;
    proxy = new FaultProxy(cluster);
    route = new WebhookRoute(cluster);
    proxy.on(
        call -> call.isWrite() && call.resource().startsWith("statefulset"),
        Integer.MAX_VALUE,
        this::delay);
    controller = start();
  }

  /** While this is locked, no StatefulSet of the namespace is released. */
  Lock releasesIn(String namespace) {
    return releases.computeIfAbsent(namespace, unused -> new ReentrantLock());
  }

  /** While this is locked, no recreation in the namespace gets from its create to its end. */
  Lock endingsIn(String namespace) {
    return endings.computeIfAbsent(namespace, unused -> new ReentrantLock());
  }

  /** Recreations in a namespace start late from now on. */
  void delayStartsIn(String namespace) {
    rests.putIfAbsent(namespace, new CompletableFuture<>());
  }

  void stopDelayingStartsIn(String namespace) {
    Optional.ofNullable(rests.remove(namespace)).ifPresent(rest -> rest.complete(true));
  }

  /** Something to give {@link #wasDownSince}. */
  int now() {
    return epoch.get();
  }

  boolean wasDownSince(int earlier) {
    return earlier % 2 == 1 || epoch.get() != earlier;
  }

  void awaitRunning() {
    Waiting.until("pvc-sync to run", () -> epoch.get() % 2 == 0);
  }

  /**
   * Returns false, and spares pvc-sync, while it has a hold left from its last death. That may be
   * in the wait by time, which takes a minute and which each new process begins again.
   */
  boolean restart() {
    if (!Collections.disjoint(inherited, held())) {
      return false;
    }
    epoch.incrementAndGet();
    controller.close();
    inherited = held();
    controller = start();
    epoch.incrementAndGet();
    return true;
  }

  private Set<String> held() {
    Set<String> uids = new HashSet<>();
    cluster
        .api()
        .list(
            Resource.RECORDS,
            "",
            Filter.NONE,
            record -> {
              if (Json.string(record, "status", "phase").equals("Held")) {
                uids.add(Meta.of(record).uid());
              }
            });
    return uids;
  }

  private ControllerProcess start() {
    ControllerProcess started =
        ControllerProcess.start(
            proxy.kubeconfig(),
            route.flag(),
            "--relabel-pods",
            MoveRights.FLAG,
            "--workers=16",
            "--max-held=16");
    route.awaitAnswering();
    return started;
  }

  private void delay(ProxiedCall call) throws IOException {
    CompletableFuture<Boolean> rest = rests.get(call.namespace());
    if (rest != null && call.resource().equals("statefulsets/status")) {
      int millis = ThreadLocalRandom.current().nextInt(LATEST_START_MILLIS);
      rest.copy().completeOnTimeout(false, millis, TimeUnit.MILLISECONDS).join();
    } else if (ThreadLocalRandom.current().nextInt(3) == 0) {
      Uninterruptibles.sleepUninterruptibly(
          Duration.ofMillis(ThreadLocalRandom.current().nextInt(LONGEST_DELAY_MILLIS)));
    }
    Lock lock = lockFor(call);
    lock.lock();
    try {
      call.relay(call.forward());
    } finally {
      lock.unlock();
    }
  }

  private Lock lockFor(ProxiedCall call) {
    if (call.resource().equals(Resource.RECORDS.plural())
        && (call.method().equals("DELETE") || call.body().contains("\"phase\":\"Finished\""))) {
      return endingsIn(call.namespace());
    }
    return call.body().contains("\"finalizers\":[]")
        ? releasesIn(call.namespace())
        : new ReentrantLock();
  }

  @Override
  public void close() {
    controller.close();
    route.close();
    proxy.close();
  }
}
