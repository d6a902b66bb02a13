package dev.pvcsync.e2e.fleet;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.cli.plan.manifest.ManifestFile;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.faults.Admission;
import dev.pvcsync.e2e.fixtures.Manual;
import dev.pvcsync.e2e.fixtures.Release;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.support.OptedInBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Keys for the claims of many namespaces. Each test's resources select its namespaces by a label of
 * their own.
 */
class ClusterPvcSyncIT extends OptedInBase {
  private static final Resource KIND = Resource.CLUSTER_PVC_SYNCS;

  @AfterAll
  static void deleteAll() {
    CLUSTER.kubectl("delete", "clusterpvcsyncs", "--all").run();
  }

  @Test
  void twoOfThemAPvcSyncAndATemplateShareOneWriteForEachClaim() {
    Release release = new Release(CLUSTER, box, "helm");
    release.install(new Workload("db").claimLabel("chart", "1").claimLabel("k", "chart"));
    String uid = box.uid("db");
    label(box, "fleet=" + box.namespace());
    pause(true);
    Waiting.until(
        "the pause to be seen",
        () ->
            box.kubectl(
                    "patch",
                    "statefulset/db",
                    "--dry-run=server",
                    "-p",
                    new Workload("db").claimLabel("a", "b"))
                .attempt()
                .err()
                .contains("is disabled here"));
    want("a", "labels: {a: first, k: first, own: first}");
    want("b", "labels: {b: second, k: second}");
    box.want("db", "labels: {own: team}");
    awaitReason("a", Reasons.SYNCED);
    awaitReason("b", Reasons.CONFLICT);
    box.await("db", Reasons.DISABLED);

    pause(false);

    assertThat(await("clusterpvcsync/" + name("a"), "pvcsync/db").status()).isZero();
    assertQuiet();
    assertThat(labels(box))
        .isEqualTo(
            Map.of(
                "app", "db", "chart", "1", "k", "first", "a", "first", "b", "second", "own",
                "team"));
    assertThat(box.changes())
        .containsExactlyInAnyOrder(
            "patch persistentvolumeclaims data-db-0", "patch persistentvolumeclaims data-db-1");
    assertThat(box.uid("db")).isEqualTo(uid);
    assertThat(await("clusterpvcsync/" + name("b")).err()).contains("Conflict", "label \"k\"");
    assertThat(controller.metric("pvcsync_clusterpvcsyncs_failing")).isPositive();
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
                            "involvedObject.name=" + name("b"))
                        .run())
                .containsOnlyOnce("Warning"));
  }

  @Test
  void claimsFollowTheirNamespaceAndANewOnesAreBornWithTheirKeys() {
    Sandbox plain = newBox();
    label(plain, "fleet=" + box.namespace(), "team=x");
    plain.deploy(new Workload("db").replicas(1));
    plain.breakPod("db", "db-0");
    want("a", "labelsFromNamespace: [team]");
    awaitReason("a", Reasons.SYNCED);
    assertThat(labels(plain)).containsEntry("team", "x");

    label(plain, "team=y");
    eventually(() -> assertThat(labels(plain)).containsEntry("team", "y"));
    label(plain, "fleet-");
    eventually(() -> assertThat(labels(plain)).doesNotContainKey("team"));

    Sandbox fresh = newBox();
    label(fresh, "fleet=" + box.namespace(), "team=z");
    fresh.deploy(new Workload("witness").replicas(0));
    Waiting.until(
        "the namespace's labels to be seen",
        () ->
            CLUSTER
                .api()
                .dryRun()
                .create(Resource.CLAIMS, fresh.namespace(), Workload.template("data-witness-0"))
                .toString()
                .contains("\"team\":\"z\""));
    fresh.deploy(new Workload("db"));
    assertThat(labels(fresh)).containsEntry("team", "z");
    assertThat(fresh.changes()).isEmpty();

    CLUSTER.kubectl("delete", "clusterpvcsync", name("a")).run();
    Waiting.steadily(() -> assertThat(labels(fresh)).containsEntry("team", "z"));
  }

  @Test
  void aTeamsChangeThatWaitsDoesNotHoldTheKeysUp() {
    label(box, "fleet=" + box.namespace());
    apply(sized("1Gi")).run();
    box.awaitReady("db");
    box.breakPod("db", "db-0");
    apply(sized("1Gi").claimLabel("later", "x")).run();
    assertPending(Reasons.WAITING_FOR_READINESS);

    want("a", "labels: {a: b}");

    awaitReason("a", Reasons.SYNCED);
    assertThat(labels(box)).containsEntry("a", "b").doesNotContainKey("later");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNamespaceWhoseAdmissionRefusesOrHangsIsNamedAndDelaysNoOther(boolean hangs) {
    Sandbox broken = newBox();
    Sandbox well = newBox();
    CountDownLatch mended = new CountDownLatch(hangs ? 1 : 0);
    for (Sandbox each : List.of(broken, well)) {
      label(each, "fleet=" + box.namespace());
      each.deploy(new Workload("db").replicas(1));
    }

    try (Admission policy =
        new Admission(
            CLUSTER,
            broken,
            Resource.CLAIMS,
            request -> {
              Uninterruptibles.awaitUninterruptibly(mended);
              return Json.object(request, "object", "metadata", "labels").has("a")
                  ? Admission.deny("no such label here")
                  : Admission.allow();
            })) {
      want("a", "labels: {a: b}");

      eventually(
          () ->
              assertThat(Json.objects(resource("a"), "status", "notInSync"))
                  .map(
                      entry -> Json.string(entry, "namespace") + " " + Json.string(entry, "reason"))
                  .containsExactly(broken.namespace() + (hangs ? " Syncing" : " Blocked")));
      assertThat(labels(well)).containsEntry("a", "b");
      mended.countDown();
      assertThat(awaitReason("a", Reasons.BLOCKED))
          .contains(broken.namespace(), "no such label here");
      broken.scale("db", 2);
      broken.awaitReady("db");
    }
    awaitReason("a", Reasons.SYNCED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {}                                                       | labels: {not a key: x}                | a key is not valid
          {}                                                       | annotations: {pv.kubernetes.io/x: b}  | a key is protected
          {}                                                       | labelsFromNamespace: [toBeDeleted]    | a key is protected
          {}                                                       | labels: {a: not a value}              | match
          {}                                                       | storage: 2Gi                          | sets only annotations and labels
          {}                                                       | volumeAttributesClassName: gold       | sets only annotations and labels
          {matchExpressions: [{key: env, operator: In}]}           | labels: {a: b}                        | In and NotIn need values
          """)
  void badInputIsRefusedWhenAppliedAndByPlan(String selector, String keys, String cause) {
    String manifest =
        "{apiVersion: pvcsync.dev/v1alpha1, kind: ClusterPVCSync, metadata: {name: bad}, spec: {namespaceSelector: %s, volumeClaimTemplates: {'*': {%s}}}}"
            .formatted(selector, keys);

    assertThatThrownBy(() -> CLUSTER.api().create(KIND, "", Sandbox.yaml(manifest)))
        .hasMessageContaining(cause);
    assertThatThrownBy(() -> ManifestFile.read(CLUSTER.file("bad.yaml", manifest).toString()))
        .hasMessageContaining(cause);
  }

  @Test
  void theManualsCommandsAndTheRecipeLabelEveryVolume() {
    Sandbox shop = newBox();
    Manual manual = new Manual(CLUSTER, shop, "docs/label-every-volume.md", CLUSTER.newFolder());
    manual.installExample();
    manual.run("namespace"::equals);

    manual.assertPrinted(manual.run("plan"::equals), "are to change");
    manual.assertPrinted(manual.run("apply"::equals), "in sync");

    assertThat(manual.shell("pvc-sync wait -n %s --all".formatted(shop.namespace())).out())
        .contains("clusterpvcsync/cost-labels: in sync");
    manual.run("clean up"::equals);
    assertThat(labels(shop)).doesNotContainKey("team");

    manual.shell("kubectl apply -f docs/examples/backup-everything.yaml");
    eventually(
        () -> assertThat(shop.annotations("data-db-0")).containsEntry("k8up.io/backup", "true"));
  }

  private String name(String suffix) {
    return box.namespace() + "-" + suffix;
  }

  private JsonObject resource(String suffix) {
    return CLUSTER.api().find(KIND, "", name(suffix)).orElseThrow();
  }

  private void want(String suffix, String keys) {
    JsonObject resource = KIND.manifest(Json.of("name", name(suffix)));
    resource.add(
        "spec",
        Sandbox.yaml(
            "{namespaceSelector: {matchLabels: {fleet: %s}}, volumeClaimTemplates: {'*': {%s}}}"
                .formatted(box.namespace(), keys)));
    CLUSTER.api().create(KIND, "", resource);
  }

  private String awaitReason(String suffix, String reason) {
    Supplier<JsonObject> ready = () -> Sandbox.condition(resource(suffix), PvcSync.Condition.READY);
    eventually(
        () ->
            assertThat(Json.string(ready.get(), "reason")).as("%s", ready.get()).isEqualTo(reason));
    return Json.string(ready.get(), "message");
  }

  private void pause(boolean on) {
    box.kubectl("annotate", "--overwrite", "namespace", box.namespace(), Names.DISABLED + "=" + on)
        .run();
  }

  private static void label(Sandbox in, Object... labels) {
    in.kubectl("label", "--overwrite", "namespace", in.namespace()).with(labels).run();
  }

  private static Map<String, String> labels(Sandbox in) {
    return Json.stringMap(in.get(Resource.CLAIMS, "data-db-0"), "metadata", "labels");
  }
}
