package dev.pvcsync.e2e.bench;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.Template;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** What the webhook adds to other people's requests. */
record WebhookCost(Bench bench, WebhookRoute route, int rounds) {

  void updates(Sandbox box) {
    box.deploy(new Workload("plain"));
    Stream.of("opted", "edited")
        .forEach(name -> box.deploy(new Workload(name).label(Names.ENABLED, "true")));
    // It is never ready, so its requests stay requests.
    box.breakPod("edited", "edited-0");
    List<Samples> times =
        inTurns(
            List.of(
                i -> box.patch(Resource.STATEFUL_SETS, "plain", unrelatedEdit(i)),
                i -> box.patch(Resource.STATEFUL_SETS, "opted", unrelatedEdit(i)),
                i -> box.patch(Resource.STATEFUL_SETS, "edited", templateEdit(i))));
    box.delete(Resource.STATEFUL_SETS, "edited");
    bench.results.figure(
        "Update: not opted in; opted in; a template edit, deferred",
        times.stream().map(Samples::toString).collect(joining("; ")));
    bench.results.ratio("opted in / not", times.get(1), times.get(0));
    bench.results.ratio("deferred / not opted in", times.get(2), times.get(0));
  }

  /**
   * Dry runs, as the StatefulSet controller. The webhook is called only in a namespace that has
   * opted in.
   */
  void pods() {
    ApiServer controller =
        Cluster.connect(bench.cluster.kubeconfigOf("kube-system", "statefulset-controller"))
            .dryRun();
    List<Sandbox> boxes =
        Stream.generate(() -> new Sandbox(bench.cluster, Sandbox.uniqueName())).limit(2).toList();
    bench
        .cluster
        .kubectl("label", "namespace", boxes.get(1).namespace(), Names.ENABLED + "=true")
        .run();
    List<IntConsumer> creates = new ArrayList<>();
    for (Sandbox box : boxes) {
      box.deploy(new Workload("db").replicas(1));
      JsonObject pod = box.get(Resource.PODS, "db-0");
      Json.object(pod, "metadata").keySet().retainAll(Set.of("labels", "ownerReferences"));
      Json.object(pod, "metadata").addProperty("name", "db-1");
      creates.add(i -> controller.create(Resource.PODS, box.namespace(), pod));
    }
    List<Samples> times = inTurns(creates);
    bench.results.figure(
        "Creating a replica's pod: without the webhook; with", times.get(0) + "; " + times.get(1));
  }

  /** Dry runs of a claim whose StatefulSet has a PVCSync. */
  void claimOf(Sandbox box, String template, String statefulSet) {
    ApiServer api = bench.cluster.api().dryRun();
    JsonObject claim = Workload.template("%s-%s-9999".formatted(template, statefulSet));
    bench.results.figure(
        "Creating a claim that a PVCSync concerns",
        inTurns(List.of(i -> api.create(Resource.CLAIMS, box.namespace(), claim))).get(0));
  }

  /** The claims are named like a StatefulSet's, or the webhook would not be called for them. */
  void claims() {
    Sandbox without = new Sandbox(bench.cluster, Sandbox.uniqueName());
    Sandbox with = new Sandbox(bench.cluster, Sandbox.uniqueName());
    List<JsonObject> webhooks = route.webhooks();
    webhooks.forEach(
        webhook ->
            webhook.add(
                "namespaceSelector",
                Sandbox.yaml(
                    "matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [%s]}]"
                        .formatted(without.namespace()))));
    bench
        .cluster
        .api()
        .patch(Resource.WEBHOOKS, WebhookRoute.CONFIGURATION, Json.of("webhooks", webhooks));
    List<Samples> times =
        inTurns(
            Stream.of(without, with)
                .<IntConsumer>map(
                    box ->
                        i -> box.create(Resource.CLAIMS, Workload.unboundClaim("data-other-" + i)))
                .toList());
    bench.results.figure(
        "Creating a claim that no source concerns: without the webhook; with",
        times.get(0) + "; " + times.get(1));
    Stream.of(without, with).forEach(Sandbox::deleteNamespace);
    Stream.of(without, with).forEach(Sandbox::awaitNamespaceGone);
  }

  /** Times each request in each round, after as many rounds to warm up. */
  private List<Samples> inTurns(List<IntConsumer> requests) {
    List<Samples> times = requests.stream().map(unused -> new Samples()).toList();
    for (int i = 0; i < 2 * rounds; i++) {
      for (int kind = 0; kind < requests.size(); kind++) {
        // What a request sets off must be over before the next one is timed.
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(8));
        Stopwatch watch = Stopwatch.createStarted();
        requests.get(kind).accept(i);
        if (i >= rounds) {
          times.get(kind).add(watch.elapsed());
        }
      }
    }
    return times;
  }

  private static String unrelatedEdit(int serial) {
    return Json.of("metadata", Json.of("annotations", Map.of("n", "v" + serial))).toString();
  }

  private static String templateEdit(int serial) {
    JsonObject edited = new Workload("edited").claimAnnotation("n", "v" + serial).json();
    return Json.of("spec", Json.of("volumeClaimTemplates", Template.listIn(edited))).toString();
  }
}
