package dev.pvcsync.e2e.fleet;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.Template;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.faults.Admission;
import dev.pvcsync.e2e.fixtures.Release;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.support.OptedInBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.Key;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Keys for the claims that belong to no template. Each test's resource selects its own namespace.
 */
class OtherClaimsIT extends OptedInBase {
  private static final Resource KIND = Resource.CLUSTER_PVC_SYNCS;
  private static final String BOTH =
      "volumeClaimTemplates: {'*': {labels: {team: a}}}, otherClaims: {labels: {team: a}}";

  @AfterEach
  void deleteResource() {
    CLUSTER.kubectl("delete", "--ignore-not-found", "clusterpvcsync", box.namespace()).run();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "volumeClaimTemplates: {}, otherClaims: {}",
        "volumeClaimTemplates: {'*': {labels: {}}}, otherClaims: {labels: {}}",
        ""
      })
  void everyKindOfClaimIsLabelledAndTheCleanUpPutsEachBack(String emptied) {
    box.kubectl("label", "namespace", box.namespace(), Names.ENABLED + "-").run();
    box.deploy(new Workload("db").replicas(1).claimLabel("team", "chart"));
    Stream.of("uploads", "pg-main-1", "data-uninstalled-0", "logs-db-0").forEach(this::createClaim);
    box.patch(
        Resource.CLAIMS,
        "pg-main-1",
        "metadata: {ownerReferences: [{apiVersion: v1, kind: Namespace, name: %s, uid: %s, controller: true}]}"
            .formatted(
                box.namespace(),
                Meta.of(CLUSTER.api().find(Resource.NAMESPACES, "", box.namespace()).orElseThrow())
                    .uid()));
    box.kubectl("label", "--overwrite", "pvc", "uploads", "data-db-0", "team=by-hand").run();
    Map<String, Map<Key, String>> before = keys();

    want(BOTH);

    assertThat(teams()).hasSize(5).allSatisfy((claim, team) -> assertThat(team).isEqualTo("a"));
    assertThat(Json.object(resource(), "status").toString())
        .contains("\"5/5\"", "\"otherClaims\":4", "counting 4 other claims");
    assertThat(box.changes()).hasSize(5);

    want(emptied);

    assertThat(keys()).isEqualTo(before);
  }

  @Test
  void aNewClaimIsBornWithItsKeysAndASelectorIgnoresThem() {
    createClaim("early");
    want(
        "otherClaims: {selector: {matchExpressions: [{key: team, operator: DoesNotExist}]}, labels:"
            + " {team: a}}");

    JsonObject theirs = Workload.unboundClaim("theirs");
    Json.ensure(theirs, "metadata", "labels").addProperty("team", "b");
    box.create(Resource.CLAIMS, theirs);
    JsonObject born = createClaim("late");

    assertThat(Json.string(born, "metadata", "labels", "team")).isEqualTo("a");
    assertQuiet();
    assertThat(teams()).isEqualTo(Map.of("early", "a", "late", "a", "theirs", "b"));
    assertThat(box.changes()).containsExactly("patch persistentvolumeclaims early");

    box.kubectl("label", "--overwrite", "pvc", "early", "late", "team=payments").run();
    want("otherClaims: {}");
    assertThat(teams()).isEqualTo(Map.of("early", "payments", "late", "payments", "theirs", "b"));
  }

  @Test
  void aRestoredClaimKeepsWhatItsTemplateGaveIt() {
    want("otherClaims: {selector: {matchLabels: {tier: old}}, labels: {tier: new}}");
    JsonObject restored = Workload.unboundClaim("data-gone-0");
    Json.ensure(restored, "metadata", "labels").addProperty("tier", "old");
    JsonObject annotations = Json.object(restored, "metadata", "annotations");
    annotations.addProperty("backup", "daily");
    annotations.addProperty(
        Names.MANAGED_KEYS,
        Sandbox.yaml("{annotations: {backup: template}, labels: {tier: template}}").toString());

    box.create(Resource.CLAIMS, restored);

    assertQuiet();
    assertThat(keys().get("data-gone-0"))
        .contains(entry(Key.annotation("backup"), "daily"), entry(Key.label("tier"), "new"));
    want("otherClaims: {}");
    assertThat(keys().get("data-gone-0"))
        .contains(entry(Key.annotation("backup"), "daily"), entry(Key.label("tier"), "old"));
  }

  @Test
  void aClaimThatOutlivesItsTemplateLosesNoKeyThatIsStillAskedFor() {
    excuse("pod .* was deleted");
    box.deploy(new Workload("db").replicas(1));
    want("volumeClaimTemplates: {'*': {labels: {team: a, live: 'yes'}}}");
    box.delete(Resource.STATEFUL_SETS, "db");
    Waiting.steadily(
        () ->
            assertThat(keys().get("data-db-0")).containsKeys(Key.label("team"), Key.label("live")));

    want(
        "volumeClaimTemplates: {'*': {labels: {team: a, live: 'yes'}}}, otherClaims: {labels:"
            + " {team: a}}");

    assertThat(keys().get("data-db-0"))
        .containsKey(Key.label("team"))
        .doesNotContainKey(Key.label("live"));
    box.deploy(new Workload("db").replicas(1));
    eventually(
        () ->
            assertThat(keys().get("data-db-0")).containsKeys(Key.label("team"), Key.label("live")));
    assertThat(box.changes()).hasSize(3);
  }

  @Test
  void aRecreationMakesNoClaimAnOtherOne() {
    apply(sized("1Gi")).run();
    box.awaitReady("db");
    want("otherClaims: {labels: {team: a}}");

    apply(sized("1Gi").claimLabel("k", "v")).run();

    assertSettled("1Gi", "1Gi", "1Gi");
    assertThat(box.changes())
        .filteredOn(change -> change.contains("persistentvolumeclaims"))
        .hasSize(2);
    assertThat(teams().values()).containsOnly("");
  }

  @Test
  void optingOutIsCountedAndAPauseIsHeeded() {
    Stream.of("mine", "uploads").forEach(this::createClaim);
    box.kubectl("annotate", "pvc", "mine", Names.IGNORE_KEYS + "=team").run();
    want(BOTH);
    assertThat(teams()).isEqualTo(Map.of("mine", "", "uploads", "a"));
    assertThat(Json.number(resource(), "status", "claimsOptedOut")).isOne();

    box.kubectl("annotate", "namespace", box.namespace(), Names.DISABLED + "=true").run();
    Waiting.until(
        "the pause to be seen",
        () ->
            !CLUSTER
                .api()
                .dryRun()
                .create(Resource.CLAIMS, box.namespace(), Workload.unboundClaim("new"))
                .toString()
                .contains("team"));
    applySpec("otherClaims: {labels: {team: b}}").run();

    eventually(() -> assertThat(ready()).contains(Reasons.SYNCED, "Paused: 1 namespace."));
    assertThat(teams()).containsEntry("uploads", "a");
  }

  @Test
  void aClaimThatItsOwnerKeepsChangingBackIsReportedOnce() {
    createClaim("uploads");
    want(BOTH);

    eventually(
        () -> {
          box.kubectl(
                  "label",
                  "--overwrite",
                  "--field-manager=its-operator",
                  "pvc",
                  "uploads",
                  "team=theirs")
              .run();
          assertThat(ready()).contains(Reasons.CONFLICT, "its-operator", "uploads");
        });

    eventually(
        () ->
            assertThat(
                    CLUSTER
                        .kubectl(
                            "get",
                            "events",
                            "-n",
                            "default",
                            "--field-selector",
                            "involvedObject.name=" + box.namespace())
                        .run())
                .containsOnlyOnce("Warning"));
  }

  @ParameterizedTest
  @CsvSource({"helm, true", "helm, false", "helm3, false"})
  void aChartsOwnValueStaysAndIsAConflict(String helm, boolean installedFirst) {
    JsonObject claim = Workload.unboundClaim("uploads");
    claim.addProperty("apiVersion", "v1");
    claim.addProperty("kind", Resource.CLAIMS.kind());
    Json.ensure(claim, "metadata", "labels").addProperty("team", "chart");
    Command upgrade =
        new Release(CLUSTER, box, helm)
            .alongside(claim)
            .upgrade(new Workload("db").replicas(0))
            .with("--install");
    if (installedFirst) {
      upgrade.run();
      applySpec("otherClaims: {labels: {team: a, cost: b}}").run();
    } else {
      createClaim("early");
      want("otherClaims: {labels: {team: a, cost: b}}");
      upgrade.run();
    }
    eventually(() -> assertThat(keys().get("uploads")).containsKey(Key.label("cost")));

    upgrade.run();

    assertThat(teams()).containsEntry("uploads", "chart");
    eventually(() -> assertThat(ready()).contains(Reasons.CONFLICT, "helm", "team", "uploads"));
    box.kubectl("annotate", "pvc", "uploads", Names.IGNORE_KEYS + "=team").run();
    eventually(() -> assertThat(ready()).contains(Reasons.SYNCED));
  }

  @Test
  void planShowsThemAndAPolicysRefusal() {
    createClaim("uploads");
    Command plan =
        Jvm.pvcSync()
            .with("plan", "--kubeconfig", CLUSTER.kubeconfig(), "-f", "-")
            .input(manifest(BOTH));

    assertThat(plan.attempt().out())
        .contains(
            "Other claims in namespace " + box.namespace(), "claim uploads", "+ label team: \"a\"");
    try (Admission policy =
        new Admission(CLUSTER, box, Resource.CLAIMS, request -> Admission.deny("not here"))) {
      assertThat(plan.attempt().out()).contains("Blocked", "not here", "would be refused");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          otherClaims: {}                                                                   | asks for nothing
          volumeClaimTemplates: {'*': {}}                                                   | asks for nothing
          disablePVCAnnotationUpdate: false                                                 | asks for nothing
          otherClaims: {labels: {not a key: x}}                                             | spec.otherClaims.labels
          otherClaims: {labels: {a: b}, storage: 2Gi}                                       | only annotations and labels
          otherClaims: {labels: {a: b}, selector: {matchExpressions: [{key: a, operator: In}]}} | spec.otherClaims.selector
          """)
  void badInputIsRefusedWithTheFieldsName(String spec, String cause) {
    assertThat(applySpec(spec).attempt().err()).contains(cause);
    assertThat(
            Jvm.pvcSync()
                .with("plan", "--kubeconfig", CLUSTER.kubeconfig(), "-f", "-")
                .input(manifest(spec))
                .attempt()
                .err())
        .contains(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          labels: {app.kubernetes.io/instance: x}                                  | Argo CD would prune
          selector: {matchLabels: {old: x}}, labels: {new: x}, removeLabels: [old] | selector goes by label "old"
          """)
  void aKeyThatWouldCostAClaimOrItsLabelsIsBlocked(String keys, String cause) {
    createClaim("uploads");
    box.kubectl("label", "pvc", "uploads", "old=x").run();

    applySpec("otherClaims: {%s}".formatted(keys)).run();

    assertThat(await("clusterpvcsync/" + box.namespace()).err()).contains("Blocked", cause);
    assertThat(keys().get("uploads"))
        .containsKey(Key.label("old"))
        .doesNotContainKey(Key.label("app.kubernetes.io/instance"));
  }

  private JsonObject createClaim(String name) {
    return box.create(Resource.CLAIMS, Workload.unboundClaim(name));
  }

  private String manifest(String spec) {
    return "{apiVersion: pvcsync.dev/v1alpha1, kind: ClusterPVCSync, metadata: {name: %1$s}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %1$s}}, %2$s}}"
        .formatted(box.namespace(), spec)
        .replace(", }}", "}}");
  }

  private Command applySpec(String spec) {
    return CLUSTER.kubectl("apply", "--server-side", "-f", "-").input(Sandbox.yaml(manifest(spec)));
  }

  private void want(String spec) {
    applySpec(spec).run();
    eventually(
        () ->
            assertThat(ready())
                .contains(
                    Reasons.SYNCED,
                    "\"observedGeneration\":" + Json.number(resource(), "metadata", "generation")));
  }

  private JsonObject resource() {
    return CLUSTER.api().find(KIND, "", box.namespace()).orElseThrow();
  }

  private String ready() {
    return Sandbox.condition(resource(), PvcSync.Condition.READY).toString();
  }

  private Map<String, Map<Key, String>> keys() {
    return box.list(Resource.CLAIMS).stream()
        .collect(
            Collectors.toMap(claim -> Meta.of(claim).name(), claim -> Template.read(claim).keys()));
  }

  private Map<String, String> teams() {
    return Maps.transformValues(keys(), keys -> keys.getOrDefault(Key.label("team"), ""));
  }
}
