package dev.pvcsync.e2e.standins;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.gson.JsonObject;
import dev.pvcsync.e2e.cluster.Observed;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.objects.PodVolumes;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.work.Requeue;
import dev.pvcsync.work.WorkLoop;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Does what a kubelet and a CSI driver would: makes pods ready, binds claims and resizes them. On
 * k3s it serves the pods that name its scheduler, so tests behave alike on both kinds of cluster.
 */
public final class StandIns {
  public static final String SCHEDULER = "stand-in";

  /** Binds, and has a {@link Resizer}. */
  public static final String STANDARD = "standard";

  /** Binds, and does not allow expansion. */
  public static final String FIXED = "fixed";

  /** Binds and allows expansion, but never carries it out. */
  public static final String SLOW = "slow";

  /** Allows expansion, and binds only when {@link #bind} is called. */
  public static final String MANUAL = "manual";

  public static final String DRIVER = "stand-in.pvcsync.dev";

  private static final Resource CLASSES =
      new Resource("storage.k8s.io/v1", "StorageClass", "storageclasses");

  private record Name(String namespace, String name) {}

  private final ApiServer api;
  private final boolean everyPod;
  private final boolean hostPaths;
  private final Set<Name> crashing = ConcurrentHashMap.newKeySet();

  /**
   * In the namespaces whose pods wait for their claims: the volumes that each pod's name has been
   * started on.
   */
  private final Map<String, SetMultimap<String, String>> starts = new ConcurrentHashMap<>();

  private final Set<String> provisioned = ConcurrentHashMap.newKeySet();
  private final WorkLoop<Name> kubelet =
      new WorkLoop<>(
          "kubelet", name -> isTerminating(name) ? reap(name) : retrying(() -> runPod(name)));
  private final WorkLoop<Name> driver =
      new WorkLoop<>("driver", name -> retrying(() -> serveClaim(name)));
  private final Store<Observed> pods;
  private final Store<Observed> claims;
  private final Resizer resizer;

  public StandIns(ApiServer api, boolean everyPod, boolean hostPaths) {
    this.api = api;
    this.everyPod = everyPod;
    this.hostPaths = hostPaths;
    for (String name : List.of(STANDARD, FIXED, SLOW, MANUAL)) {
      api.create(
          CLASSES,
          "",
          Json.of(
              "provisioner",
              DRIVER,
              "allowVolumeExpansion",
              !name.equals(FIXED),
              "metadata",
              Json.of(
                  "name",
                  name,
                  "annotations",
                  Map.of(
                      "storageclass.kubernetes.io/is-default-class",
                      Boolean.toString(name.equals(STANDARD))))));
    }
    pods = Observed.watch(api, Resource.PODS, enqueue(kubelet));
    resizer = new Resizer(api, pods);
    claims =
        Observed.watch(
            api,
            Resource.CLAIMS,
            (before, after) -> {
              if (after != null) {
                driver.add(new Name(after.meta().namespace(), after.meta().name()));
                wakePodsOf(after.meta());
                if (ClaimView.of(after.json()).storageClass().equals(STANDARD)) {
                  resizer.changed(before, after);
                }
              }
            });
    resizer.start();
    kubelet.start(4);
    driver.start(4);
  }

  public Resizer resizer() {
    return resizer;
  }

  /** Keeps a pod, present or future, from being ready, or lets it be ready again. */
  public void crashLoop(String namespace, String pod, boolean on) {
    Name name = new Name(namespace, pod);
    if (on) {
      crashing.add(name);
    } else {
      crashing.remove(name);
    }
    kubelet.add(name);
  }

  /**
   * From now on a pod of the namespace starts only on bound claims, as under a scheduler and a
   * kubelet.
   */
  public void waitForClaimsIn(String namespace) {
    starts.put(namespace, Multimaps.synchronizedSetMultimap(HashMultimap.create()));
  }

  /** The volumes on which the pods of a name have been started since then. */
  public Set<String> volumesOf(String namespace, String pod) {
    SetMultimap<String, String> started = requireNonNull(starts.get(namespace));
    synchronized (started) {
      return Set.copyOf(started.get(pod));
    }
  }

  private void wakePodsOf(Meta claim) {
    if (starts.containsKey(claim.namespace())) {
      pods.all()
          .map(Observed::meta)
          .filter(
              pod -> pod.namespace().equals(claim.namespace()) && claim.name().endsWith(pod.name()))
          .forEach(pod -> kubelet.add(new Name(pod.namespace(), pod.name())));
    }
  }

  /** The volumes of a pod that has yet to start, unless it has to wait for one. */
  private Optional<List<String>> mountable(Observed pod) {
    String namespace = pod.meta().namespace();
    if (!starts.containsKey(namespace)
        || !Json.string(pod.json(), "status", "phase").equals("Pending")) {
      return Optional.of(List.of());
    }
    List<String> volumes = new ArrayList<>();
    for (String name : new PodVolumes(Json.object(pod.json(), "spec")).claims().values()) {
      if (!name.isEmpty()) {
        Optional<ClaimView> claim =
            api.find(Resource.CLAIMS, namespace, name)
                .map(ClaimView::of)
                .filter(it -> it.bound() && !it.terminating())
                .filter(
                    it ->
                        api.find(Resource.VOLUMES, "", it.volumeName())
                            .filter(
                                volume ->
                                    Json.string(volume, "spec", "claimRef", "uid")
                                        .equals(it.meta().uid()))
                            .isPresent());
        if (claim.isEmpty()) {
          return Optional.empty();
        }
        volumes.add(claim.get().volumeName());
      }
    }
    return Json.objects(pod.json(), "spec", "schedulingGates").isEmpty()
        ? Optional.of(volumes)
        : Optional.empty();
  }

  public void bind(JsonObject claim) {
    Meta meta = Meta.of(claim);
    JsonObject spec = Json.object(claim, "spec");
    JsonObject volume =
        Json.of(
            "capacity",
            Json.object(spec, "resources", "requests"),
            hostPaths ? "hostPath" : "csi",
            hostPaths
                ? Json.of("path", "/var/lib/volumes/" + meta.uid(), "type", "DirectoryOrCreate")
                : Json.of("driver", DRIVER, "volumeHandle", meta.uid()),
            "claimRef",
            Json.of("namespace", meta.namespace(), "name", meta.name(), "uid", meta.uid()));
    Stream.of("accessModes", "volumeMode", "storageClassName", "volumeAttributesClassName")
        .filter(spec::has)
        .forEach(field -> volume.add(field, spec.get(field)));
    api.create(
        Resource.VOLUMES,
        "",
        Json.of("metadata", Json.of("name", "pv-" + meta.uid()), "spec", volume));
    provisioned.add(meta.uid());
  }

  private boolean isTerminating(Name name) {
    return pods.get(name.namespace, name.name)
        .filter(pod -> RawObjects.isTerminating(pod.json()))
        .isPresent();
  }

  /**
   * The API server deletes a pod in two writes, and makes only the first if its client dies in
   * between. The second goes by name, so overtaking it could get the pod's replacement deleted.
   */
  private Requeue reap(Name name) {
    Optional<Observed> left =
        pods.get(name.namespace, name.name)
            .filter(
                pod ->
                    RawObjects.isTerminating(pod.json())
                        && RawObjects.finalizers(pod.json()).isEmpty());
    if (left.isEmpty() || Json.object(left.get().json(), "spec").has("nodeName")) {
      return Requeue.NEVER;
    }
    Instant deleted =
        Instant.parse(Json.string(left.get().json(), "metadata", "deletionTimestamp"));
    return deleted.plusSeconds(20).isAfter(Instant.now())
        ? Requeue.RECHECK
        : retrying(
            () ->
                api.delete(
                    Resource.PODS,
                    left.get().meta(),
                    Json.of("preconditions", Json.of("uid", left.get().meta().uid()))));
  }

  private void runPod(Name name) {
    pods.get(name.namespace, name.name)
        .filter(
            pod -> everyPod || Json.string(pod.json(), "spec", "schedulerName").equals(SCHEDULER))
        .ifPresent(
            pod -> {
              Optional<List<String>> volumes = mountable(pod);
              if (volumes.isEmpty()) {
                return;
              }
              String ready = crashing.contains(name) ? "False" : "True";
              if (Json.objects(pod.json(), "status", "conditions").stream()
                  .noneMatch(
                      condition ->
                          Json.string(condition, "type").equals("Ready")
                              && Json.string(condition, "status").equals(ready))) {
                api.patchStatus(
                    Resource.PODS,
                    pod.meta(),
                    Json.of(
                        "phase",
                        "Running",
                        "conditions",
                        List.of(
                            Json.of(
                                "type",
                                "Ready",
                                "status",
                                ready,
                                "lastTransitionTime",
                                Instant.now().minusSeconds(1).toString()))));
                Optional.ofNullable(starts.get(name.namespace))
                    .ifPresent(started -> started.putAll(name.name, volumes.get()));
              }
            });
  }

  private void serveClaim(Name name) {
    claims
        .get(name.namespace, name.name)
        .map(Observed::json)
        .ifPresent(
            json -> {
              ClaimView claim = ClaimView.of(json);
              if (!claim.bound()
                  && !claim.storageClass().equals(MANUAL)
                  && (isAskedToProvision(json) || (!isOurs(claim.storageClass()) && !hostPaths))
                  && !provisioned.contains(claim.meta().uid())) {
                bind(json);
              }
            });
  }

  private static boolean isOurs(String storageClass) {
    return Set.of(STANDARD, FIXED, SLOW).contains(storageClass);
  }

  /** The binder names a provisioner only once it has found no volume for the claim. */
  private static boolean isAskedToProvision(JsonObject claim) {
    return !Set.of("", Provisioner.NAME).contains(Provisioner.askedOf(claim));
  }

  private static Store.Listener<Observed> enqueue(WorkLoop<Name> loop) {
    return (before, after) -> {
      if (after != null) {
        loop.add(new Name(after.meta().namespace(), after.meta().name()));
      }
    };
  }

  private static Requeue retrying(Runnable work) {
    try {
      work.run();
      return Requeue.NEVER;
    } catch (ApiFailure e) {
      return Requeue.BACK_OFF;
    }
  }
}
