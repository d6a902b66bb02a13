package dev.pvcsync.e2e.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.gson.JsonObject;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.e2e.Script;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.sync.views.ClaimView;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * How long a ClusterPVCSync takes to give every claim of some namespaces a key, and what that costs
 * a recreation elsewhere.
 */
record Fleet(Bench bench, List<Sandbox> boxes, boolean otherClaims) {
  private static final String NAME = "fleet";
  private static final int ROUNDS = 7;

  /** For 10,000 claims that belong to no StatefulSet, in 100 namespaces. */
  static Fleet ofOtherClaims(Bench bench) {
    Script.step("Creating 10,000 claims");
    List<Sandbox> boxes =
        Stream.generate(() -> new Sandbox(bench.cluster, Sandbox.uniqueName())).limit(100).toList();
    bench.inParallel(
        10_000, i -> boxes.get(i % 100).create(Resource.CLAIMS, Workload.template("claim" + i)));
    for (Sandbox box : boxes) {
      Waiting.until(
          "the claims to be bound",
          () -> box.list(Resource.CLAIMS).stream().allMatch(claim -> ClaimView.of(claim).bound()));
    }
    return new Fleet(bench, boxes, true);
  }

  void run() {
    Script.step("Giving every claim a key");
    ApiServer api = bench.cluster.api();
    List<Meta> claims = new ArrayList<>();
    for (Sandbox box : boxes) {
      api.patch(
          Resource.NAMESPACES,
          new Meta("", box.namespace(), "", ""),
          Sandbox.yaml("metadata: {labels: {fleet: 'true'}}"));
      api.listMetadata(
          Resource.CLAIMS, box.namespace(), Filter.NONE, claim -> claims.add(Meta.of(claim)));
    }
    Sandbox elsewhere = new Sandbox(bench.cluster, Sandbox.uniqueName());
    elsewhere.deploy(new Workload("db").replicas(3));
    bench.awaitIdle();
    ProcessorTime before = ProcessorTime.soFar();
    Stopwatch watch = Stopwatch.createStarted();
    bench.inParallel(
        claims.size(),
        i ->
            api.patch(
                Resource.CLAIMS, claims.get(i), Sandbox.yaml("metadata: {labels: {bare: x}}")));
    Duration bare = watch.elapsed();
    bench.awaitIdle();
    String bareUse = ProcessorTime.soFar().since(before).forEachOf(claims.size());
    try (ControllerProcess controller =
        ControllerProcess.start(bench.cluster.controllerKubeconfig())) {
      bench.awaitIdle();
      before = ProcessorTime.soFar();
      Instant start = Instant.now();
      watch.reset().start();
      JsonObject resource = Resource.CLUSTER_PVC_SYNCS.manifest(Json.of("name", NAME));
      resource.add("spec", spec("one"));
      api.create(Resource.CLUSTER_PVC_SYNCS, "", resource);
      Waiting.until("the keys", this::isReady);
      Duration time = watch.elapsed();
      bench.results.figure(
          "A key on %d %s in %d namespaces; bare patches"
              .formatted(claims.size(), otherClaims ? "other claims" : "claims", boxes.size()),
          time.toMillis() + "; " + bare.toMillis());
      bench.results.ratio("controller / bare", time, bare);
      bench.results.figure(
          "  processor time for each claim; bare",
          ProcessorTime.soFar().since(before).forEachOf(claims.size()) + "; " + bareUse);
      bench.results.figure(
          "  events; bytes of status",
          bench.requestsSince(start).filter(entry -> entry.resource().equals("events")).count()
              + "; "
              + Json.object(resource(), "status").toString().length());
      beside(elsewhere);
      bench.results.memory("  peak RSS", controller, "VmHWM");
    }
  }

  private void beside(Sandbox elsewhere) {
    Bench.ask(elsewhere, "db", true, List.of("data"), "first");
    elsewhere.awaitSynced("db");
    Samples usual = new Samples();
    Samples beside = new Samples();
    for (int round = -ROUNDS; round < ROUNDS; round++) {
      bench.awaitIdle();
      Duration time = bench.timeRecreation(elsewhere, "usual" + round);
      if (round >= 0) {
        usual.add(time);
      }
    }
    bench
        .cluster
        .api()
        .patch(
            Resource.CLUSTER_PVC_SYNCS, new Meta("", NAME, "", ""), Json.of("spec", spec("two")));
    for (int round = 0; round < ROUNDS; round++) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1));
      beside.add(bench.timeRecreation(elsewhere, "beside" + round));
    }
    checkState(!isReady(), "the claims were patched before the last recreation");
    Waiting.until("the keys", this::isReady);
    bench.results.figure(
        "  a sync of 3 claims elsewhere: usually; meanwhile", usual + "; " + beside);
    bench.results.ratio("meanwhile / usually", beside, usual);
  }

  private JsonObject spec(String value) {
    String keys = "{labels: {fleet: %s}}".formatted(value);
    return Sandbox.yaml(
        "{namespaceSelector: {matchLabels: {fleet: 'true'}}, %s}"
            .formatted(
                otherClaims
                    ? "otherClaims: " + keys
                    : "volumeClaimTemplates: {'*': " + keys + "}"));
  }

  private JsonObject resource() {
    return bench.cluster.api().find(Resource.CLUSTER_PVC_SYNCS, "", NAME).orElseThrow();
  }

  private boolean isReady() {
    JsonObject resource = resource();
    return RawObjects.hasCondition(resource, PvcSync.Condition.READY)
        && RawObjects.isObserved(resource);
  }
}
