package dev.pvcsync.e2e.sync;

import static dev.pvcsync.e2e.support.ClusterBase.assertEverywhere;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.cli.PlanIT;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.move.Move;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Bad input and unsafe changes are refused, with cause and remedy, before the first write. */
class RefusalIT extends ClusterBase {
  @AutoClose
  static final ControllerProcess CONTROLLER =
      ControllerProcess.start(CLUSTER.controllerKubeconfig());

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          annotations: {"not a key": x}                                 | annotation "not a key" is not a valid key
          annotations: {"line\\nbreak ${jndi:x} %s": x}                 | annotation "line\\nbreak ${jndi:x} %s" is not a valid key
          annotations: {volume.beta.kubernetes.io/storage-class: other} | "volume.beta.kubernetes.io/storage-class" is protected
          removeAnnotations: [pv.kubernetes.io/bind-completed]          | "pv.kubernetes.io/bind-completed" is protected
          annotations: {argocd.argoproj.io/tracking-id: x}              | Argo CD would prune the claims
          labels: {argocd.argoproj.io/instance: x}                      | Argo CD would prune the claims
          labels: {app: other}                                          | label "app" is in the StatefulSet's selector
          labels: {team: "two words"}                                   | label "team" has an invalid value
          storage: 512Mi                                                | storage 512Mi is less than the template's 1Gi
          """)
  void refusesAnInvalidSpec(String overlay, String cause) {
    box.deploy(new Workload("db").replicas(1));
    awaitCachesCurrent();

    box.want("db", overlay);

    assertThat(assertRefused("db", Reasons.INVALID_SPEC)).contains(cause);
    assertThat(
            Json.string(Sandbox.condition(box.get(Resource.PVC_SYNCS, "db"), "Stalled"), "status"))
        .isEqualTo("True");
    assertThat(CONTROLLER.log().lines().filter(line -> line.contains(box.namespace())))
        .singleElement()
        .asString()
        .contains(cause);
  }

  @Test
  void refusesAnnotationsOverTheLimitOfATemplateOrOfOneClaim() {
    String half = "x".repeat(140_000);
    box.deploy(new Workload("db"));
    box.patch(Resource.CLAIMS, "data-db-1", "metadata: {annotations: {theirs: " + half + "}}");
    awaitCachesCurrent();

    box.want("db", "annotations: {a: " + half + ", b: " + half + "}");
    assertThat(assertRefused("db", Reasons.INVALID_SPEC)).contains("280002 bytes", "262144");

    box.want("db", "annotations: {a: " + half + "}");
    assertThat(assertRefused("db", Reasons.BLOCKED)).contains("Claim data-db-1", "262144");
  }

  @Test
  void refusesAStatefulSetTooLargeToRecord() {
    box.deploy(
        new Workload("db")
            .replicas(0)
            .set(
                List.of("x".repeat(1_100_000)),
                "spec",
                "template",
                "spec",
                "containers",
                0,
                "args"));

    box.want("db", "annotations: {a: b}");

    assertThat(assertRefused("db", Reasons.BLOCKED))
        .contains("too large to record", "1048576", "ClaimsOnly");
  }

  @Test
  void refusesASpecThatLeavesNoRoomForItsStatus() {
    box.deploy(new Workload("db").replicas(0).templates("a", "b", "c"));
    JsonObject overlay = Json.of("annotations", Map.of("large", "x".repeat(200_000)));

    box.pvcSync(
        "db",
        Json.of(
            "statefulSets",
            Json.of("names", List.of("db")),
            "volumeClaimTemplates",
            Json.of("a", overlay, "b", overlay, "c", overlay)));

    assertThat(assertRefused("db", Reasons.INVALID_SPEC)).contains("the limit is 524288");
  }

  @Test
  void listsTheTemplatesThatExistAndHoldsUpNoOtherResource() {
    box.deploy(new Workload("db").templates("data", "logs"));
    box.deploy(new Workload("cache"));

    box.pvcSync(
        "typo",
        "{statefulSets: {names: [db]}, volumeClaimTemplates: {date: {annotations: {a: b}}}}");
    assertThat(assertRefused("typo", Reasons.INVALID_SPEC))
        .contains("named \"date\"", "data, logs");
    box.want("cache", "annotations: {a: b}");
    box.awaitSynced("cache");

    box.delete(Resource.PVC_SYNCS, "cache");
    box.pvcSync(
        "typo",
        "{statefulSets: {names: [db, cache]}, volumeClaimTemplates: {logs: {annotations: {c:"
            + " d}}}}");
    box.awaitSynced("typo");
    assertThat(box.annotations("logs-db-0")).containsEntry("c", "d");
  }

  @Test
  void onlyStatefulSetsHaveClaimTemplates() {
    box.kubectl("create", "deployment", "web", "--image=web:1", "--replicas=0").run();

    box.pvcSync("by-name", "statefulSets: {names: [web]}");
    box.pvcSync("by-label", "statefulSets: {selector: {matchLabels: {app: web}}}");

    Stream.of("by-name", "by-label")
        .forEach(
            name ->
                assertThat(assertRefused(name, Reasons.NO_STATEFUL_SETS))
                    .contains("Only StatefulSets have claim templates"));
  }

  @ParameterizedTest
  @MethodSource("dev.pvcsync.e2e.cli.PlanIT#mistakes")
  void kubectlRejectsMistakes(String spec, String cause) {
    Command.Result result = box.kubectl("apply", "-f", "-").input(PlanIT.manifest(spec)).attempt();

    assertThat(result.status()).isOne();
    assertThat(result.err()).contains(cause);
  }

  @Test
  void ambiguousClaimsAreReportedAndSkipped() {
    box.deploy(new Workload("c").replicas(1).templates("a-b"));
    box.deploy(new Workload("b-c").replicas(1).templates("a"));
    awaitCachesCurrent();

    box.pvcSync(
        "c",
        "{strategy: ClaimsOnly, statefulSets: {names: [c]}, volumeClaimTemplates: {a-b:"
            + " {annotations: {k: v}}}}");

    assertThat(assertRefused("c", Reasons.BLOCKED))
        .contains("a-b-c-<ordinal> are ambiguous", "StatefulSet b-c");
  }

  @Test
  void aMoveIsBlockedInAnInstallThatLacksTheRights() {
    box.deploy(new Workload("db"));

    assertThat(Move.rename(box).create().await(Reasons.BLOCKED)).contains("moveVolumes=true");
    assertThat(box.changes()).allMatch(change -> change.contains("pvcmoves"));
  }

  @Test
  void someonesFinalizerBlocksWithoutALoop() {
    excuse("pod .* was deleted");
    box.deploy(new Workload("db").set(List.of("example.com/cleanup"), "metadata", "finalizers"));

    box.want("db", "annotations: {a: b}");
    assertThat(assertRefused("db", Reasons.BLOCKED)).contains("example.com/cleanup", "ClaimsOnly");
    assertQuiet();

    box.delete(Resource.STATEFUL_SETS, "db");
    box.await("db", Reasons.BLOCKED, "already being deleted");
    assertQuiet();
    assertThat(box.changes()).isEmpty();
  }

  @Test
  void aFullQuotaBlocksUntilItIsRaised() {
    box.deploy(new Workload("db"));
    box.quota("count/statefulsets.apps", "1");

    box.want("db", "annotations: {a: b}");

    assertThat(assertRefused("db", Reasons.BLOCKED)).contains("exceeded quota");
    box.delete(Resource.QUOTAS, "limit");
    box.awaitSynced("db");
  }

  @Test
  void damagedBookkeepingIsReportedAndHarmsNothingElse() {
    box.deploy(new Workload("db"));
    box.patch(
        Resource.STATEFUL_SETS, "db", "metadata: {annotations: {pvcsync.dev/managed-keys: '[1'}}");
    box.patch(
        Resource.CLAIMS,
        "data-db-0",
        "metadata: {annotations: {pvcsync.dev/managed-keys: '{\"annotations\": 1}'}}");

    box.want("db", "annotations: {a: b}");
    assertThat(assertRefused("db", Reasons.BLOCKED)).contains("StatefulSet db has a damaged");

    box.kubectl("annotate", "statefulset/db", Names.MANAGED_KEYS + "-").run();
    box.await("db", Reasons.BLOCKED, "Claim data-db-0 has a damaged");
    assertThat(box.annotations("data-db-1")).containsKey("a");
    box.kubectl("annotate", "pvc/data-db-0", Names.MANAGED_KEYS + "-").run();
    box.awaitSynced("db");
    assertEverywhere(box, "a", "b");
  }
}
