package dev.pvcsync.sync.reconcile;

import static dev.pvcsync.Samples.claim;
import static dev.pvcsync.Samples.pvcSync;
import static dev.pvcsync.Samples.statefulSet;
import static dev.pvcsync.Samples.yaml;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.testing.FakeTicker;
import com.google.gson.JsonObject;
import dev.pvcsync.FakeApi;
import dev.pvcsync.Samples;
import dev.pvcsync.Threads;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.cli.plan.Preview;
import dev.pvcsync.cli.plan.Previewer;
import dev.pvcsync.cli.plan.SkippedChecks;
import dev.pvcsync.cli.plan.Subjects;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.recreate.HoldSlots;
import dev.pvcsync.report.Metrics;
import dev.pvcsync.report.Reporter;
import dev.pvcsync.report.Result;
import dev.pvcsync.report.events.Events;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.Source;
import dev.pvcsync.tools.helm3.HelmPolls;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Requeue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which requests one pass makes, what it reports, and when it wants the next. */
class ReconcilerTest {
  private static final NamespacedName DB = new NamespacedName("ns", "db");
  private static final String PATCH = "PATCH persistentvolumeclaims/data-db-0";
  private static final String STATUS_RESET = "PATCH statefulsets/db/status";
  private static final String UNREADY = "status: {readyReplicas: 1}";

  private final FakeApi cluster = new FakeApi();
  private final ApiServer api = cluster.api();
  private final Inventory inventory = new Inventory();
  private final FakeTicker ticker = new FakeTicker();
  private final Metrics metrics = new Metrics();
  private Reporter reporter;
  private Reconciler reconciler;

  @BeforeEach
  void start() {
    Events events = new Events(api, InstantSource.system());
    HoldSlots slots = new HoldSlots(inventory, 2, 1, source -> {});
    reporter =
        new Reporter(api, inventory, events, metrics, () -> Instant.EPOCH.plusNanos(ticker.read()));
    reconciler =
        new Reconciler(
            api, inventory, slots, new HelmPolls(ticker), reporter, source -> {}, ticker);
    reporter.start();
    given(statefulSet("", "{}"));
    inventory
        .claims()
        .put(cluster.has(Resource.CLAIMS, claim("data-db-0", "spec: {storageClassName: fast}")));
    for (String pod : List.of("db-0", "db-1")) {
      cluster.has(
          Resource.PODS,
          yaml(
              "metadata: {name: %s, ownerReferences: [{uid: db-uid, controller: true}]}"
                  .formatted(pod)));
    }
  }

  @Test
  void whatIsInSyncCostsOneStatusAndNothingElse() {
    want("", "{}");

    assertThat(pass()).isEqualTo(Requeue.NEVER);

    assertThat(ready().reason()).isEqualTo(Reasons.SYNCED);
    assertThat(cluster.requests).containsExactly("PATCH pvcsyncs/sync/status");
  }

  @Test
  void claimsOnlyPatchesAfterADryRunAndDoesNotWaitForReadiness() {
    given(statefulSet("", UNREADY));
    want("annotations: {a: b}", "spec: {strategy: ClaimsOnly}");

    pass();

    assertThat(cluster.requests).containsSubsequence("dry " + PATCH, PATCH);
    assertThat(cluster.writes()).containsExactly(PATCH);
  }

  @Test
  void aChangeThatWaitsIsCheckedOnceAndLeftToTheWatches() {
    given(statefulSet("", UNREADY));
    want("annotations: {a: b}", "{}");

    assertThat(List.of(pass(), pass())).containsOnly(Requeue.NEVER);

    assertThat(ready().reason()).isEqualTo(Reasons.WAITING_FOR_READINESS);
    assertThat(cluster.requests).containsOnlyOnce("dry DELETE statefulsets/db");
    assertThat(cluster.writes()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"b, 1, 1", "other, 1, 2", "b, 2, 2"})
  void anEditThatTheWebhookHasJudgedIsCheckedAgainOnlyToBeMade(
      String judged, int ready, int checks) {
    Function<String, JsonObject> edited =
        value ->
            Samples.merge(
                Samples.requesting("{\"data\":{\"annotations\":{\"a\":\"%s\"}}}".formatted(value)),
                yaml("status: {readyReplicas: %d}".formatted(ready)));
    given(edited.apply("b"));
    LiveStatefulSet live = new LiveStatefulSet(edited.apply(judged));
    cluster.fails(STATUS_RESET, 500);

    assertThat(
            new PlanAssessor(api, inventory, OptionalRights.ofController())
                .objectionTo(new LiveStatefulSet(edited.apply("b")), live, Optional.empty()))
        .isEmpty();
    pass();

    assertThat(cluster.requests).filteredOn("dry DELETE statefulsets/db"::equals).hasSize(checks);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "dry " + PATCH,
        "dry PATCH statefulsets/db",
        "dry DELETE statefulsets/db",
        "dry POST statefulsets"
      })
  void aRefusalStopsEvenGrowthAndPlanSaysTheSame(String request) {
    given(statefulSet("", UNREADY));
    Source source = want("storage: 2Gi", "{}");
    cluster.fails(request, 403);

    assertThat(pass()).isEqualTo(Requeue.BACK_OFF);

    Preview.OfSource planned =
        new Previewer(api, inventory, new SkippedChecks())
            .preview(new Subjects(List.of(source), List.of(), List.of(), List.of()))
            .sources()
            .get(0);
    assertThat(List.of(ready().reason(), planned.reason())).containsOnly(Reasons.BLOCKED);
    assertThat(planned.message()).isEqualTo(ready().message());
    assertThat(cluster.writes()).isEmpty();
  }

  @Test
  void aFailureIsReportedAndRetried() {
    want("annotations: {a: b}", "{}");
    cluster.fails("GET statefulsets/db", 500);

    assertThat(pass()).isEqualTo(Requeue.BACK_OFF);

    assertThat(ready().reason()).isEqualTo(Reasons.SYNC_FAILED);
  }

  @Test
  void nothingIsBegunOnAVersionThatThePlanHasNotSeen() {
    want("annotations: {a: b}", "{}");
    cluster.has(Resource.STATEFUL_SETS, statefulSet("", "metadata: {resourceVersion: '2'}"));

    assertThat(pass()).isEqualTo(Requeue.BACK_OFF);

    assertThat(cluster.writes()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"'', Blocked", "'argocd.argoproj.io/instance: app', WaitingForReadiness"})
  void argoCdStopsARecreationOnlyIfThePodsHaveTheLabelThatItTracksBy(String label, String reason) {
    given(
        statefulSet(
            "",
            """
            metadata: {managedFields: [{manager: argocd-controller}], labels: {app.kubernetes.io/instance: app, %s}}
            spec: {template: {metadata: {labels: {app.kubernetes.io/instance: app}}}}
            status: {readyReplicas: 1}
            """
                .formatted(label)));
    want("annotations: {a: b}", "spec: {strategy: Recreate}");

    pass();

    assertThat(ready().reason()).isEqualTo(reason);
  }

  @Test
  void aRecreationBeginsWithGrowthAndThenTheStatusReset() {
    want("storage: 2Gi", "{}");
    cluster.fails("PATCH statefulsets/db/status", 400);

    pass();

    assertThat(cluster.writes()).containsExactly(PATCH, "PATCH statefulsets/db/status");
  }

  @ParameterizedTest
  @CsvSource({
    "ns, , 'the recreation of ns/x to end: one namespace may hold 1'",
    "one, two, 'one/x, two/x to end: at most 2'"
  })
  void withNoSlotItSaysWhichHoldsItWaitsFor(String first, String second, String message) {
    Stream.of(first, second)
        .filter(Objects::nonNull)
        .forEach(
            namespace ->
                inventory
                    .records()
                    .put(
                        yaml(
                            "{metadata: {namespace: %s, name: x}, status: {phase: Held}, spec: {source: {kind: PVCSync, name: x}, volumeClaimTemplates: {}}}"
                                .formatted(namespace))));
    want("annotations: {a: b}", "{}");

    pass();

    assertThat(ready().reason()).isEqualTo(Reasons.WAITING_FOR_SLOT);
    assertThat(ready().message()).contains(message);
    assertThat(cluster.writes()).isEmpty();
  }

  @Test
  void aHoldCountsBeforeTheWatchHasShownIt() {
    inventory
        .records()
        .recordResponse(
            yaml(
                "{metadata: {namespace: ns, name: x, uid: x}, status: {phase: Held}, spec: {source:"
                    + " {kind: PVCSync, name: x}, volumeClaimTemplates: {}}}"));
    want("annotations: {a: b}", "{}");
    cluster.fails(STATUS_RESET, 400);

    pass();

    assertThat(ready().reason()).isEqualTo(Reasons.WAITING_FOR_SLOT);
    assertThat(cluster.writes()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"'', b, 2", "'annotations: {a: b}', c, 2", "'annotations: {a: b}', b, 1"})
  void aStatusResetServesOnlyTheChangeThatItWasMadeFor(String meanwhile, String then, int resets) {
    JsonObject silent = statefulSet("", "status: {observedGeneration: 0}");
    cluster.after(
        STATUS_RESET,
        () -> {
          given(silent);
          cluster.after("GET statefulsets/db", () -> ticker.advance(Duration.ofSeconds(6)));
        });
    want("annotations: {a: b}", "{}");
    assertThat(pass()).isEqualTo(Requeue.POLL);
    want(meanwhile, "{}");
    pass();

    cluster.recovers();
    cluster.fails("POST statefulsetrecreations", 403);
    given(statefulSet("", "{}"));
    want("annotations: {a: %s}".formatted(then), "{}");
    pass();

    assertThat(cluster.writes())
        .endsWith("POST statefulsetrecreations")
        .filteredOn(STATUS_RESET::equals)
        .hasSize(resets);
  }

  @Test
  void aPatchThatNeverLastsIsMadeEverMoreSeldom() {
    want("annotations: {a: b}", "spec: {strategy: ClaimsOnly}");

    for (int tenths = 0; tenths < 200; tenths++) {
      pass();
      ticker.advance(Duration.ofMillis(100));
    }

    assertThat(cluster.writes()).hasSize(6);
    assertThat(ready().reason()).isEqualTo(Reasons.CONFLICT);
  }

  @Test
  void aPatchThatFallsDueDuringAPassIsNotForgotten() {
    ticker.setAutoIncrementStep(Duration.ofMillis(1));

    for (int millis = 400; millis <= 500; millis++) {
      want("annotations: {a: b%d}".formatted(millis), "spec: {strategy: ClaimsOnly}");
      pass();
      ticker.advance(Duration.ofMillis(millis));

      assertThat(pass()).as("after %d ms", millis).isEqualTo(Requeue.BACK_OFF);
    }
  }

  @Test
  void aFileSystemThatWaitsForItsNodeFailsOnlyOnceThatHasLasted() throws IOException {
    inventory
        .claims()
        .put(
            claim(
                "data-db-0",
                "{spec: {resources: {requests: {storage: 2Gi}}}, status: {conditions: [{type:"
                    + " FileSystemResizePending}]}}"));
    want("", "{}");
    pass();
    assertThat(metricsOnceReported()).contains("pvcsync_volume_changes_failed 0.0");

    ticker.advance(Duration.ofMinutes(3));
    reporter.wake(new SourceId(PvcSync.KIND, "ns", "sync"));

    assertThat(metricsOnceReported()).contains("pvcsync_volume_changes_failed 1.0");
  }

  @Test
  void whatOneSourceIsRefusedHoldsUpNoOther() {
    inventory.namespaces().put(yaml("metadata: {name: ns}"));
    inventory
        .clusterPvcSyncs()
        .put(
            yaml(
                "{metadata: {name: all, uid: all}, spec: {namespaceSelector: {},"
                    + " volumeClaimTemplates: {'*': {labels: {a: b}}}}}"));
    want("storage: 2Gi", "spec: {strategy: ClaimsOnly}");
    inventory.storageClasses().put(yaml("metadata: {name: fast}"));

    Result result = reconciler.reconcile(DB);

    assertThat(result.obstacles().filter(Obstacle::stalled))
        .singleElement()
        .extracting(Obstacle::message)
        .asString()
        .contains("allowVolumeExpansion");
    assertThat(cluster.writes()).containsExactly(PATCH);
  }

  private String metricsOnceReported() throws IOException {
    Threads.await("the report", reporter::isIdle);
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    metrics.write(text);
    return text.toString(UTF_8);
  }

  @Test
  void onceStoppingItBeginsNothing() {
    want("annotations: {a: b}", "{}");
    reconciler.startNothingNew();

    assertThat(pass()).isEqualTo(Requeue.NEVER);

    assertThat(cluster.requests).noneMatch(request -> request.contains("statefulsets"));
  }

  private void given(JsonObject statefulSet) {
    inventory.statefulSets().put(cluster.has(Resource.STATEFUL_SETS, statefulSet));
  }

  private Source want(String overlay, String more) {
    return inventory
        .pvcSyncs()
        .put(cluster.has(Resource.PVC_SYNCS, pvcSync("sync", overlay, more)));
  }

  private Requeue pass() {
    return reconciler.reconcile(DB).requeue();
  }

  private PvcSync.Condition ready() {
    Threads.await("the status", () -> reporter.isIdle() && !cluster.statuses.isEmpty());
    return Json.bind(
            Iterables.getLast(
                Iterables.filter(cluster.statuses, status -> status.has("conditions"))),
            PvcSync.Status.class)
        .conditions()
        .get(0);
  }
}
