package dev.pvcsync.e2e.support;

import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;
import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.Observed;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.auth.Connection;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.work.Background;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/** The PodDisruptionBudget {@code shared}, over the pods of several StatefulSets. */
public final class SharedBudget {
  /** The last version of a budget that the watch has shown, and the most that any has allowed. */
  private record History(Meta last, long mostAllowed) {}

  /**
   * By UID. It is followed from the start, since the API server forgets old versions within
   * minutes.
   */
  private static final Map<String, History> HISTORIES = new ConcurrentHashMap<>();

  private static final Map<Cluster, Store<Observed>> WATCHES = new ConcurrentHashMap<>();

  private final Cluster cluster;
  private final Sandbox box;

  public SharedBudget(Cluster cluster, Sandbox box) {
    this.cluster = cluster;
    this.box = box;
  }

  public static Workload covering(Workload workload) {
    return workload.set("shared", "spec", "template", "metadata", "labels", "budget");
  }

  /** Creates it, and waits until it has counted the pods. */
  public void create(String limit, int pods) {
    String manifest =
        "{metadata: {name: shared}, spec: {%s, selector: {matchLabels: {budget: shared}}}}";
    Waiting.until(
        "the watch on budgets", WATCHES.computeIfAbsent(cluster, SharedBudget::watch)::hasSynced);
    box.create(Resource.BUDGETS, Sandbox.yaml(manifest.formatted(limit)));
    Waiting.until(
        "the budget to count its pods",
        () -> status("expectedPods") == pods && status("currentHealthy") == pods);
  }

  public long status(String field) {
    return Json.number(box.get(Resource.BUDGETS, "shared"), "status", field);
  }

  /** Waits until nothing of pvc-sync's is left on it. */
  public void awaitOpen() {
    eventually(
        () ->
            assertThat(Json.objects(box.get(Resource.BUDGETS, "shared"), "status", "conditions"))
                .extracting(condition -> Json.string(condition, "type"))
                .containsExactly("DisruptionAllowed"));
  }

  /** The most disruptions that any version of it has allowed. */
  public long mostAllowed() {
    Meta live = Meta.of(box.get(Resource.BUDGETS, "shared"));
    Waiting.until(
        "the watch to reach " + live,
        () ->
            HISTORIES.containsKey(live.uid()) && !live.isNewerThan(HISTORIES.get(live.uid()).last));
    return HISTORIES.get(live.uid()).mostAllowed;
  }

  private static Store<Observed> watch(Cluster cluster) {
    return Observed.watch(
        cluster.api(),
        Resource.BUDGETS,
        (before, after) -> {
          if (after != null) {
            HISTORIES.merge(
                after.meta().uid(),
                new History(
                    after.meta(), Json.number(after.json(), "status", "disruptionsAllowed")),
                (earlier, now) ->
                    new History(now.last, Math.max(earlier.mostAllowed, now.mostAllowed)));
          }
        });
  }

  public Drain drain(String... pods) {
    return new Drain(List.of(pods));
  }

  /** Tries to evict some pods, again and again, until it is closed. */
  public final class Drain implements AutoCloseable {
    private final Set<String> evicted = ConcurrentHashMap.newKeySet();
    private final Set<Integer> refusals = ConcurrentHashMap.newKeySet();
    private final Connection connection =
        Connection.find(cluster.kubeconfig(), null, Duration.ofMinutes(1));
    private final Runnable end;
    private volatile boolean closed;

    private Drain(List<String> pods) {
      end =
          Background.run(
              () -> {
                while (!closed) {
                  pods.forEach(this::evict);
                  sleepUninterruptibly(Duration.ofMillis(20));
                }
              });
    }

    public Set<String> evicted() {
      return evicted;
    }

    /** The HTTP status of the evictions that failed. */
    public Set<Integer> refusals() {
      return refusals;
    }

    private void evict(String pod) {
      String path = Resource.PODS.path(box.namespace()) + "/" + pod + "/eviction";
      JsonObject eviction =
          Json.of("apiVersion", "policy/v1", "kind", "Eviction", "metadata", Json.of("name", pod));
      Request request =
          new Request.Builder()
              .url(connection.server().newBuilder().addPathSegments(path).build())
              .post(RequestBody.create(eviction.toString(), MediaType.get("application/json")))
              .build();
      try (Response response = Repo.io(() -> connection.http().newCall(request).execute())) {
        if (response.isSuccessful()) {
          evicted.add(pod);
        } else {
          refusals.add(response.code());
        }
      }
    }

    @Override
    public void close() {
      closed = true;
      end.run();
    }
  }
}
