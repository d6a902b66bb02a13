package dev.pvcsync.e2e.fields;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.Template;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.faults.Steps;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.support.Deployer;
import dev.pvcsync.e2e.support.FixedFieldsBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A claim template is added, or the templates change their order. */
@Tag("slow")
class AddTemplateIT extends FixedFieldsBase {
  private static final Map<String, Object> EMPTY_DIR = Map.of("name", "logs", "emptyDir", Map.of());

  @BeforeEach
  void expectRollouts() {
    excuse("pod .* was deleted");
  }

  @ParameterizedTest
  @CsvSource({
    "HELM_3, OrderedReady",
    "HELM_4, Parallel",
    "CLIENT_SIDE_APPLY, Parallel",
    "SERVER_SIDE_APPLY, OrderedReady"
  })
  void isMadeAndRolledBack(Deployer.Tool tool, String policy) {
    assertTemplateAddedAndRolledBack(tool.in(box), policy);
  }

  @ParameterizedTest
  @EnumSource
  void anEmptyDirBecomesATemplateAlsoAfterATakeBack(Deployer.Tool tool) {
    Deployer deployer = tool.in(box);
    Workload old =
        original()
            .mounting("data", "logs")
            .set(List.of(EMPTY_DIR), "spec", "template", "spec", "volumes");
    deployer.deploy().accept(old);
    assertLive(old);
    try (FaultProxy.Rule waiting = proxy.pauseBefore(new Steps(box)::statusReset)) {
      deployer.deploy().accept(withLogs());
      waiting.awaitHit();
      deployer.rollBack().run();
    }
    assertLive(old);
    assertThat(box.changes()).noneMatch(change -> change.startsWith("delete statefulsets"));

    deployer.deploy().accept(withLogs());

    assertLive(withLogs());
    assertThat(podsWith("logs")).containsExactly("db-0", "db-1");
    // As after any rollback, the first edit's rollout may have reached the top pod.
    assertThat(INVARIANTS.deletedPods(box.namespace()))
        .isIn(List.of("db-1", "db-0"), List.of("db-1", "db-1", "db-0"));
  }

  @Test
  void comesWithASizeAKeyARemovalAndAnImageInOneRollout() {
    deploy(original().adding("cache").mounting("data", "cache"));
    Workload next =
        sized("2Gi")
            .allowing("all")
            .claimAnnotation("a", "b")
            .image("database:2")
            .adding("logs")
            .mounting("data", "logs");
    consentTo(next);
    apply(next).run();

    assertLive(next);
    assertThat(INVARIANTS.deletedPods(box.namespace())).containsExactly("db-1", "db-0");
    assertThat(box.uids(Resource.CLAIMS)).hasSize(6);
    assertThat(box.annotations("data-db-0")).containsEntry("a", "b");
    assertThat(Template.read(box.get(Resource.CLAIMS, "data-db-0")).storage()).hasToString("2Gi");
  }

  @Test
  void persistenceIsTurnedOn() {
    deploy(
        original()
            .templates()
            .mounting("logs")
            .set(List.of(EMPTY_DIR), "spec", "template", "spec", "volumes"));
    Workload persistent = original().templates("logs").mounting("logs");

    apply(persistent).run();

    assertLive(persistent);
    assertThat(podsWith("logs")).containsExactly("db-0", "db-1");
  }

  @Test
  void rolloutUndoGoesBackToWhatTheUserHad() {
    deploy(original().mounting("data"));
    apply(withLogs().image("database:2")).run();
    assertLive(withLogs().image("database:2"));

    box.kubectl("rollout", "undo", "statefulset/db").run();

    assertLive(withLogs().mounting("data"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void podsThatDoNotRollAreNamedUntilEachIsReplaced(boolean onDelete) {
    UnaryOperator<Workload> strategy =
        workload ->
            onDelete
                ? workload.set("OnDelete", "spec", "updateStrategy", "type")
                : workload.mounting("data");
    deploy(strategy.apply(original().mounting("data")));

    apply(strategy.apply(withLogs())).run();

    assertThat(await("statefulset/db").out()).contains("in sync", "db-0, db-1");
    assertThat(box.awaitEvent(Resource.STATEFUL_SETS, "db", "Normal StsRecreated"))
        .contains("get the volume logs when they are next replaced: db-0, db-1");
    assertThat(plan("--drift").attempt().out())
        .contains("pod db-0", "+ volume logs: \"logs-db-0\"");
    eventually(
        () ->
            assertThat(controller.metric("pvcsync_pods_lacking_volumes"))
                .isGreaterThanOrEqualTo(2));
    assertThat(INVARIANTS.deletedPods(box.namespace())).isEmpty();

    box.breakPod("db", "db-0");
    box.delete(Resource.PODS, "db-1");
    eventually(() -> assertThat(podsWith("logs")).containsExactly("db-1"));
    box.delete(Resource.PODS, "db-0");
    eventually(() -> assertThat(podsWith("logs")).containsExactly("db-0", "db-1"));
    eventually(
        () ->
            assertThat(Json.object(box.statefulSet("db"), "metadata", "labels").keySet())
                .doesNotContain(Names.VOLUMES_PENDING));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void podsAreStillReplacedAfterOptingOut(boolean wholeNamespace) {
    deploy(original().mounting("data"));
    apply(withLogs().mounting("data")).run();
    box.awaitEvent(Resource.STATEFUL_SETS, "db", "Normal StsRecreated");

    String what = wholeNamespace ? "namespace/" + box.namespace() : "statefulset/db";
    box.kubectl("label", "--overwrite", what, Names.ENABLED + "=false").run();
    Waiting.until("the opt-out", () -> !WebhookRoute.defers(CLUSTER, box, "db"));
    box.kubectl("set", "image", "statefulset/db", "*=database:2").run();

    eventually(() -> assertThat(podsWith("logs")).containsExactly("db-0", "db-1"));
  }

  @Test
  void thePodsStayAndWaitFailsIfTheRequestIsTakenAwayByHand() {
    deploy(original().mounting("data"));
    try (FaultProxy.Rule waiting = proxy.pauseBefore(new Steps(box)::statusReset)) {
      apply(withLogs()).run();
      waiting.awaitHit();
      box.kubectl("annotate", "statefulset/db", Names.REQUESTED_TEMPLATES + "-").run();
    }

    Command.Result waited = await("statefulset/db");

    assertThat(waited.status()).as(waited.both()).isNotZero();
    assertThat(waited.both()).contains("stand-in", "earlier manifest");
    assertThat(stop().err()).contains("stand-in");
    apply(original().mounting("data")).run();
    assertLive(original().mounting("data"));
    assertThat(INVARIANTS.deletedPods(box.namespace())).isEmpty();
    eventually(() -> assertThat(labels()).doesNotContainKey(Names.VOLUMES_PENDING));
  }

  @Test
  void stopStillRefusesAfterAReplaceWhilePodsLackTheVolume() {
    deploy(original().mounting("data"));
    Workload unmounted = withLogs().mounting("data");
    apply(unmounted).run();
    assertLive(unmounted);

    box.kubectl("replace", "-f", "-").input(unmounted).run();

    assertThat(labels()).containsKey(Names.VOLUMES_PENDING);
    assertThat(stop().err()).contains("has pods that lack a new volume");
  }

  @Test
  void claimsThatExistAreUsedAndTheWarningSaysSo() {
    deploy(original().mounting("data"));
    String uid = Meta.of(box.create(Resource.CLAIMS, Workload.template("logs-db-1"))).uid();
    eventually(
        () ->
            assertThat(apply(withLogs()).with("--dry-run=server").attempt().err())
                .contains("exist already", "logs-db-1"));

    apply(withLogs()).run();

    assertLive(withLogs());
    assertThat(box.uids(Resource.CLAIMS)).hasSize(4).containsEntry("logs-db-1", uid);
  }

  @Test
  void anotherOrderTakesNoWordAndRestartsNothing() {
    deploy(sized("1Gi").templates("data", "logs"));
    Workload reordered = sized("1Gi").templates("logs", "data");

    apply(reordered).run();

    assertLive(reordered);
    assertThat(INVARIANTS.deletedPods(box.namespace())).isEmpty();
  }

  @Test
  void whatCouldNeverBeProvisionedIsDeniedAndNothingIsTouched() {
    deploy(original().mounting("data"));
    JsonObject before = Json.object(box.statefulSet("db"), "spec");

    assertDenied(
        withLogs().set("absent", "spec", "volumeClaimTemplates", 1, "spec", "storageClassName"),
        "no StorageClass named \"absent\"");
    assertDenied(
        withLogs().set("x", "spec", "volumeClaimTemplates", 1, "metadata", "labels", "bad key"),
        "Template logs",
        "is not a valid key");
    box.quota("requests.storage", "3Gi");
    assertDenied(withLogs(), "Creating 2 claims takes 2Gi more");

    assertThat(Json.object(box.statefulSet("db"), "spec")).isEqualTo(before);
    assertThat(box.changes()).isEmpty();
  }

  private void assertDenied(Workload manifest, String... words) {
    assertThat(apply(manifest).attempt().err()).contains("denied the request").contains(words);
  }

  private Map<String, String> labels() {
    return Json.stringMap(box.statefulSet("db"), "metadata", "labels");
  }

  private Command.Result stop() {
    return Jvm.pvcSync()
        .with("stop", "--kubeconfig", CLUSTER.kubeconfig(), "--timeout=1s")
        .with("--watched", box.namespace())
        .attempt();
  }

  private void deploy(Workload manifest) {
    apply(manifest).run();
    box.awaitReady("db");
  }

  private static Workload withLogs() {
    return original().adding("logs").withKinds().mounting("data", "logs");
  }
}
