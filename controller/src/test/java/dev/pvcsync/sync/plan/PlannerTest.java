package dev.pvcsync.sync.plan;

import static dev.pvcsync.Samples.claim;
import static dev.pvcsync.Samples.pvcSync;
import static dev.pvcsync.Samples.statefulSet;
import static dev.pvcsync.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.gson.JsonObject;
import dev.pvcsync.Plans;
import dev.pvcsync.Samples;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.report.Outcome;
import dev.pvcsync.report.Result;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.Source;
import dev.pvcsync.work.Obstacle;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlannerTest {
  private final Inventory inventory = new Inventory();

  @BeforeEach
  void cluster() {
    inventory.statefulSets().put(statefulSet("", "{}"));
    inventory.claims().put(claim("data-db-0", "{}"));
  }

  @Test
  void aChangeIsOneRecreationAndOnePatchOfOnlyItsKeys() {
    inventory.claims().put(claim("data-db-0", "metadata: {annotations: {theirs: x}}"));

    Plan plan = plan("annotations: {a: b}", "{}");

    assertThat(plan.recreation().orElseThrow().managedKeys())
        .isEqualTo("{\"data\":{\"annotations\":{\"a\":\"PVCSync/sync\"}}}");
    assertThat(patchOf(plan))
        .isEqualTo(
            yaml(
                "metadata: {uid: data-db-0, annotations: {a: b, pvcsync.dev/managed-keys:"
                    + " '{\"annotations\":{\"a\":\"PVCSync/sync\"}}'}}"));
  }

  @Test
  void aRemovalIsANullAndTakesTheBookkeepingAlong() {
    inventory
        .claims()
        .put(
            claim(
                "data-db-0",
                "metadata: {annotations: {a: b, pvcsync.dev/managed-keys:"
                    + " '{\"annotations\":{\"a\":\"PVCSync/sync\"}}'}}"));

    assertThat(Json.object(patchOf(plan("", "{}")), "metadata", "annotations"))
        .hasToString("{\"a\":null,\"pvcsync.dev/managed-keys\":null}");
  }

  @Test
  void bookkeepingCannotBeUsedToRemoveAProtectedKey() {
    inventory
        .claims()
        .put(
            claim(
                "data-db-0",
                "metadata: {labels: {app: db}, annotations: {pv.kubernetes.io/x: '1',"
                    + " pvcsync.dev/managed-keys:"
                    + " '{\"annotations\":{\"pv.kubernetes.io/x\":\"template\"},\"labels\":{\"app\":\"template\"}}'}}"));

    assertThat(plan("", "{}").hasWork()).isFalse();
  }

  @Test
  void keysThatSitInTheTemplateButMustNotReachAClaimAreCarriedAlong() {
    inventory
        .statefulSets()
        .put(
            statefulSet(
                "annotations: {volume.beta.kubernetes.io/storage-class: x,"
                    + " argocd.argoproj.io/tracking-id: x}, labels: {app: other}",
                "{}"));

    Plan plan = plan("annotations: {volume.beta.kubernetes.io/storage-class: x}", "{}");

    assertThat(Result.of(plan, Map.of()).obstacles()).isEmpty();
  }

  @Test
  void aPvcSyncThatTakesOverIsJudgedAfresh() {
    inventory.statefulSets().put(statefulSet("", "metadata: {name: other, uid: other}"));
    String both = "spec: {strategy: ClaimsOnly, statefulSets: {names: [db, other]}}";
    inventory.pvcSyncs().put(pvcSync("a-winner", "labels: {a: b}", both));
    inventory.pvcSyncs().put(pvcSync("loser", "labels: {a: c, app: x}", both));
    assertThat(Plans.ofDb(inventory).desired().refusals().values())
        .extracting(Obstacle::reason)
        .containsExactly(Reasons.CONFLICT);

    inventory.pvcSyncs().recordDeletion(new Meta("ns", "a-winner", "a-winner", ""));

    assertThat(Plans.ofDb(inventory).desired().refusals().values())
        .extracting(Obstacle::reason)
        .containsExactly(Reasons.INVALID_SPEC);
    assertThat(Plans.ofDb(inventory).hasWork()).isFalse();
  }

  @Test
  void terminatingClaimsAreSkipped() {
    inventory
        .claims()
        .put(claim("data-db-1", "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}"));

    assertThat(plan("annotations: {a: b}", "{}").claims().patches())
        .extracting(ClaimPatch::name)
        .containsExactly("data-db-0");
  }

  @Test
  void growthIsConditionalOnTheVersionThatWasJudged() {
    assertThat(patchOf(plan("storage: 2Gi", "{}")))
        .isEqualTo(
            yaml(
                """
                metadata:
                  uid: data-db-0
                  resourceVersion: '1'
                  annotations: {pvcsync.dev/managed-spec: '{"by":"PVCSync/sync","from":"1Gi","storage":"2Gi"}'}
                spec: {resources: {requests: {storage: 2Gi}}}
                """));
  }

  @Test
  void anInvalidKeyInTheTemplateIsNamedAndCanBeRemoved() {
    inventory.statefulSets().put(statefulSet("annotations: {'bad key': x}", "{}"));

    assertThat(outcome("annotations: {a: b}").obstacle().orElseThrow().message())
        .contains("\"bad key\" is not a valid key");
    assertThat(plan("removeAnnotations: ['bad key']", "{}").desired().refusals()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ownerReferences: [{kind: Kafka, name: k, controller: true}] | Kafka k
          annotations: {meta.helm.sh/release-name: r}                 | Helm
          labels: {app.kubernetes.io/managed-by: Helm}                | Helm
          annotations: {argocd.argoproj.io/tracking-id: x}            | Argo CD
          labels: {kustomize.toolkit.fluxcd.io/name: x}               | Flux
          managedFields: [{manager: argocd-controller}]               | Argo CD
          managedFields: [{manager: p, operation: Apply, fieldsV1: {"f:spec": {"f:volumeClaimTemplates": {}}}}] | a server-side applier
          managedFields: [{manager: helm-controller}]                 | Flux
          labels: {pvcsync.dev/enabled: "true"}                       | its own manifest
          """)
  void autoLeavesTheTemplateToWhoeverKeepsApplyingIt(String sign, String who) {
    inventory.statefulSets().put(statefulSet("", "metadata: {" + sign + "}"));

    Plan plan = plan("annotations: {a: b}", "{}");

    assertThat(outcome("annotations: {a: b}").strategy().why()).contains("kept by " + who);
    assertThat(plan.recreation()).isEmpty();
    assertThat(plan.claims().patches()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {managedFields: [{manager: argocd-controller}]}                                                   | true
          {managedFields: [{manager: argocd-controller}], annotations: {argocd.argoproj.io/tracking-id: x}} | false
          {managedFields: [{manager: helm}]}                                                                | false
          """)
  void theInstanceLabelIsRefusedOnlyWhereArgoCdTracksByIt(String metadata, boolean refused) {
    inventory.statefulSets().put(statefulSet("", "metadata: " + metadata));

    assertThat(
            outcome("labels: {app.kubernetes.io/instance: x}").obstacle().orElseThrow().stalled())
        .isEqualTo(refused);
  }

  @ParameterizedTest
  @CsvSource({"2Gi, false, false", "2Gi, true, true", "512Mi, true, false"})
  void claimsGrowAtOnceOnlyForARequestThatRaisesAndHasPassed(
      String size, boolean passed, boolean grows) {
    inventory
        .claims()
        .put(
            claim(
                "data-db-0",
                "{spec: {resources: {requests: {storage: 1Mi}}}, status: {capacity: {storage:"
                    + " 1Mi}}}"));
    inventory
        .statefulSets()
        .put(Samples.requesting("{\"data\":{\"storage\":\"%s\"}}".formatted(size)));

    assertThat(plan("", "{}").patchesBeforeRecreation(passed)).hasSize(grows ? 1 : 0);
  }

  @ParameterizedTest
  @CsvSource({"StatefulSet/db, 2Gi", "PVCSync/sync, 3Gi"})
  void whereTwoSourcesAskForGrowthTheShareOfEachIsItsOwnSizeOnItsOwnBehalf(
      String asker, String size) {
    inventory.statefulSets().put(Samples.requesting("{\"data\":{\"storage\":\"2Gi\"}}"));
    List<ClaimPatch> whole = plan("storage: 3Gi", "{}").claims().patches();

    List<ClaimPatch> share = ClaimPatch.onlyFor(Set.of(asker), whole);

    assertThat(whole).extracting(patch -> patch.target().storage().text()).containsExactly("3Gi");
    assertThat(share).extracting(patch -> patch.target().storage().text()).containsExactly(size);
    assertThat(ClaimPatch.askers(share)).containsExactly(asker);
  }

  @Test
  void ofTwoPvcSyncsTheOlderWinsAndEitherCanDisable() {
    inventory
        .pvcSyncs()
        .put(pvcSync("zz-older", "", "metadata: {creationTimestamp: '2025-01-01T00:00:00Z'}"));
    assertThat(outcome("").obstacle().map(Obstacle::reason)).contains(Reasons.CONFLICT);

    inventory
        .pvcSyncs()
        .put(
            pvcSync(
                "zz-older",
                "",
                "{metadata: {creationTimestamp: '2027-01-01T00:00:00Z'}, spec:"
                    + " {disablePVCAnnotationUpdate: true}}"));
    assertThat(outcome("").obstacle().map(Obstacle::reason)).contains(Reasons.DISABLED);
  }

  @Test
  void aPvcSyncsKeysDoNotWaitForTheRecreationThatAManifestAsksFor() {
    inventory.statefulSets().put(Samples.requesting("{\"data\":{\"labels\":{\"c\":\"d\"}}}"));

    Plan plan = plan("labels: {own: x}", "{}");

    assertThat(plan.claims().patches().get(0).differences())
        .containsExactly("label \"c\"", "label \"own\"");
    assertThat(plan.patchesBeforeRecreation(true).get(0).differences())
        .containsExactly("label \"own\"");
  }

  @Test
  void theStatusOfAHugeGroupListsTheTroubledFirstAndStaysSmall() {
    IntStream.range(0, 1500)
        .forEach(
            i ->
                inventory
                    .statefulSets()
                    .put(
                        statefulSet(
                            "",
                            "metadata: {name: db-x%d, uid: u%d, finalizers: [%s]}"
                                .formatted(i, i, i == 999 ? "theirs" : ""))));
    Source source =
        inventory
            .pvcSyncs()
            .put(
                pvcSync(
                    "sync",
                    "annotations: {a: b}",
                    "spec: {statefulSets: {selector: {matchLabels: {app: db}}}}"));

    PvcSync.Status status = Plans.summary(inventory, source).toStatus();

    assertThat(status.statefulSets())
        .hasSize(200)
        .first()
        .extracting(PvcSync.StatefulSetStatus::name, PvcSync.StatefulSetStatus::reason)
        .containsExactly("db-x999", Reasons.BLOCKED);
  }

  private Plan plan(String overlay, String more) {
    inventory.pvcSyncs().put(pvcSync("sync", overlay, more));
    return Plans.ofDb(inventory);
  }

  private Outcome outcome(String overlay) {
    return Result.of(plan(overlay, "{}"), Map.of())
        .outcomes()
        .get(new SourceId(PvcSync.KIND, "ns", "sync"));
  }

  private static JsonObject patchOf(Plan plan) {
    return Iterables.getOnlyElement(plan.claims().patches()).toMergePatch(false);
  }
}
