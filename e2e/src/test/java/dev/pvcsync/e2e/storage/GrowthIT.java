package dev.pvcsync.e2e.storage;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static dev.pvcsync.e2e.support.ClusterBase.assertEverywhere;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.Template;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.faults.Admission;
import dev.pvcsync.e2e.fixtures.Manual;
import dev.pvcsync.e2e.fixtures.PrintedCommand;
import dev.pvcsync.e2e.fixtures.Release;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.standins.PrometheusOperator;
import dev.pvcsync.e2e.standins.Resizer;
import dev.pvcsync.e2e.standins.StandIns;
import dev.pvcsync.e2e.support.OptedInBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sizes and attributes classes through the webhook, under the chart's own configuration. */
@Tag("slow")
class GrowthIT extends OptedInBase {

  @ParameterizedTest
  @ValueSource(strings = {"helm3", "helm", "client-side", "server-side"})
  void growsTwiceRollsBackAndUpgradesOnceMore(String tool) {
    Release release = new Release(CLUSTER, box, tool.equals("helm3") ? tool : "helm");
    Function<Workload, Command> deploy =
        workload ->
            tool.startsWith("helm")
                ? release.upgrade(workload).with("--install")
                : apply(workload).with("--server-side=" + tool.equals("server-side"));
    deploy.apply(sized("10Gi")).run();
    box.awaitReady("db");
    Map<String, String> pods = box.uids(Resource.PODS);

    assertThat(warnings(deploy.apply(sized("20Gi"))))
        .contains("to 20Gi now, which cannot be undone");
    assertSettled("20Gi", "20Gi", "20Gi");
    deploy.apply(sized("30Gi").claimAnnotation("a", "b")).run();
    assertSettled("30Gi", "30Gi", "30Gi");
    assertEverywhere(box, "a", "b");
    assertThat(
            warnings(
                tool.startsWith("helm")
                    ? release.helm("rollback", "db", "1")
                    : deploy.apply(sized("10Gi"))))
        .contains("no volume of template data shrinks");
    assertSettled("10Gi", "30Gi", "30Gi");
    deploy.apply(sized("40Gi")).run();
    assertSettled("40Gi", "40Gi", "40Gi");

    assertThat(box.uids(Resource.PODS)).isEqualTo(pods);
    assertThat(recreations()).isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource({"helm3, --atomic", "helm, --rollback-on-failure"})
  void claimsGrowWhileAPodIsNotReadyAndAnAtomicRollbackLeavesAWayOn(String tool, String atomic) {
    Release release = new Release(CLUSTER, box, tool);
    release.install(sized("10Gi"));
    box.breakPod("db", "db-0");

    // However soon Helm gives up, its rollback arrives after the growth.
    try (Admission growthFirst =
        new Admission(
            CLUSTER,
            box,
            Resource.STATEFUL_SETS,
            request -> {
              if (Json.string(request, "options", "fieldManager").contains("helm")
                  && !StatefulSetView.of(Json.object(request, "oldObject")).request().isEmpty()) {
                eventually(() -> assertThat(sizes()).endsWith("20Gi", "20Gi"));
              }
              return Admission.allow();
            })) {
      assertThat(release.upgrade(sized("20Gi")).with(atomic, "--timeout=2s").attempt().status())
          .isNotZero();
    }
    eventually(() -> assertThat(sizes()).containsExactly("10Gi", "20Gi", "20Gi"));
    CLUSTER.standIns().crashLoop(box.namespace(), "db-0", false);
    assertSettled("10Gi", "20Gi", "20Gi");
    release.upgrade(sized("30Gi")).run();
    assertSettled("30Gi", "30Gi", "30Gi");
  }

  @Test
  void aRollbackUnsetsAnAttributesClassThatIsInfeasible() {
    assumeTrue(Cluster.isAtLeast(34), "a class can be unset from Kubernetes 1.34");
    CLUSTER.attributesClass("infeasible");
    failDriver(Resizer.Code.INVALID_ARGUMENT, "no such tier");
    apply(sized("1Gi")).run();
    box.awaitReady("db");
    apply(sized("1Gi").claimSpec("volumeAttributesClassName", "infeasible")).run();
    assertThat(box.awaitEvent(Resource.STATEFUL_SETS, "db", "Warning VolumeChangeFailed"))
        .contains("no such tier");
    assertSettled("1Gi", "1Gi", "1Gi");

    apply(sized("1Gi")).run();

    eventually(
        () ->
            assertThat(box.list(Resource.CLAIMS))
                .extracting(claim -> Template.read(claim).attributesClass())
                .containsExactly("", ""));
    assertSettled("1Gi", "1Gi", "1Gi");
  }

  @Test
  void aTypoIsWarnedOfAndMended() {
    apply(slow("1Gi")).run();
    box.awaitReady("db");
    box.kubectl("annotate", "namespace", box.namespace(), Names.ALLOW + "=largeGrowth").run();
    eventually(() -> assertThat(apply(slow("500Ti")).attempt().status()).isZero());
    assertSettled("500Ti", "500Ti", "500Ti");
    if (Cluster.isAtLeast(32)) {
      reportTooLarge("data-db-0");
      assertThat(box.awaitEvent(Resource.STATEFUL_SETS, "db", "Warning VolumeChangeFailed"))
          .contains("data-db-0", "too large", "above the present 1Gi");
    }

    apply(slow("5Gi")).run();

    if (Cluster.isAtLeast(32)) {
      assertSettled("5Gi", "5Gi", "5Gi");
    } else {
      assertThat(box.awaitEvent(Resource.STATEFUL_SETS, "db", "Warning Blocked"))
          .contains("will not lower", "RecoverVolumeExpansionFailure");
      assertSettled("5Gi", "500Ti", "500Ti");
    }
  }

  @Test
  void anUpgradeThatAlsoOptsInByLabelKeepsItsRequest() {
    Release release = new Release(CLUSTER, box, "helm");
    release.install(sized("1Gi"));
    box.breakPod("db", "db-0");
    release.upgrade(sized("2Gi")).run();

    release.upgrade(sized("2Gi").label(Names.ENABLED, "true")).run();

    CLUSTER.standIns().crashLoop(box.namespace(), "db-0", false);
    assertSettled("2Gi", "2Gi", "2Gi");
  }

  @Test
  void whatSomeoneElseAskedForIsNotLowered() {
    apply(slow("1Gi")).run();
    box.awaitReady("db");
    box.patch(Resource.CLAIMS, "data-db-0", "spec: {resources: {requests: {storage: 8Gi}}}");
    apply(slow("20Gi")).run();
    assertSettled("20Gi", "20Gi", "20Gi");
    box.patch(Resource.CLAIMS, "data-db-1", "spec: {resources: {requests: {storage: 25Gi}}}");

    apply(slow("5Gi")).run();

    assertSettled("5Gi", Cluster.isAtLeast(32) ? "8Gi" : "20Gi", "25Gi");
  }

  @ParameterizedTest
  @CsvSource({
    "fixed, 20Gi, storage class \"fixed\" must have allowVolumeExpansion",
    "standard, 60Gi, ResourceQuota limit limits requests.storage to 100Gi",
    "standard, 1e900, no size that a claim can have",
    "standard, 0, no size that a claim can have"
  })
  void growthThatCannotWorkIsDeniedAndNothingChanges(
      String storageClass, String size, String reason) {
    box.quota("requests.storage", "100Gi");
    apply(sized("10Gi").claimSpec("storageClassName", storageClass)).run();
    box.awaitReady("db");
    Command edit =
        apply(sized(size).claimSpec("storageClassName", storageClass).claimAnnotation("a", "b"));
    eventually(() -> assertThat(edit.with("--dry-run=server").attempt().err()).contains(reason));

    assertThat(edit.attempt().err()).contains("(Forbidden)", reason).doesNotContain("is invalid");

    assertSettled("10Gi", "10Gi", "10Gi");
    assertThat(box.changes()).isEmpty();
  }

  @Test
  void whatPvcSyncCannotHelpWithSaysWhy() {
    apply(sized("10Gi")).run();

    assertThat(apply(sized("20Gi").claimSpec("storageClassName", "other")).attempt().err())
        .contains("(Forbidden)", "changes storageClassName of template data");
    assertThat(apply(sized("10Gi").templates("data", "logs")).attempt().err())
        .contains("pvcsync.dev/allow=addTemplate", "(Forbidden)");
  }

  @Test
  void anOperatorThatDeletesOnKubernetesRefusalGetsOursAndThenTheWord() {
    try (PrometheusOperator operator = new PrometheusOperator(CLUSTER, box)) {
      box.awaitReady("db");
      Waiting.until("the opt-in", () -> WebhookRoute.defers(CLUSTER, box, "db"));
      Map<String, String> pods = box.uids(Resource.PODS);

      PrintedCommand.in(operator.askForClass(StandIns.SLOW)).paste(CLUSTER);

      eventually(
          () ->
              assertThat(Template.read(box.template("db")).storageClass()).contains(StandIns.SLOW));
      assertSettled("10Gi", "10Gi", "10Gi");
      assertThat(box.uids(Resource.PODS)).isEqualTo(pods);
    }
  }

  @Test
  void aMissingAttributesClassHoldsBackEvenTheGrowthUntilItExists() {
    assumeTrue(Cluster.isAtLeast(34), "VolumeAttributesClass needs Kubernetes 1.34");
    apply(sized("10Gi")).run();
    box.awaitReady("db");

    Command edit = apply(sized("20Gi").claimSpec("volumeAttributesClassName", "platinum"));

    assertThat(edit.attempt().err()).contains("no VolumeAttributesClass named platinum");
    assertThat(box.changes()).isEmpty();
    CLUSTER.attributesClass("platinum");
    eventually(() -> assertThat(edit.attempt().status()).isZero());
    assertSettled("20Gi", "20Gi", "20Gi");
    eventually(
        () ->
            assertThat(
                    Stream.concat(
                        Stream.of(box.template("db")), box.list(Resource.CLAIMS).stream()))
                .allMatch(
                    object ->
                        Json.string(object, "spec", "volumeAttributesClassName")
                            .equals("platinum")));
    assertThat(recreations()).isOne();
  }

  @Test
  void blockedGrowthThatAnOperatorTakesBackIsNotMade() {
    try (PrometheusOperator operator = new PrometheusOperator(CLUSTER, box)) {
      blockGrowth(operator);

      operator.resize("10Gi");
      box.delete(Resource.QUOTAS, "limit");

      assertSettled("10Gi", "10Gi", "10Gi");
      assertThat(box.changes()).isEmpty();
    }
  }

  @Test
  void anOperatorsBlockedGrowthDoesNotStartUntilItIsConfirmed() {
    try (PrometheusOperator operator = new PrometheusOperator(CLUSTER, box)) {
      blockGrowth(operator);

      box.delete(Resource.QUOTAS, "limit");
      box.kubectl("annotate", "statefulset/db", "unrelated=1").run();

      String confirm = "label statefulset db " + Names.PENDING + "-";
      eventually(
          () ->
              assertThat(box.events(Resource.STATEFUL_SETS, "db"))
                  .anyMatch(
                      event -> event.startsWith("Warning Blocked") && event.contains(confirm)));
      assertQuiet();
      assertThat(sizes()).containsOnly("10Gi");
      box.kubectl((Object[]) confirm.split(" ")).run();
      assertSettled("50Gi", "50Gi", "50Gi");
    }
  }

  private void blockGrowth(PrometheusOperator operator) {
    box.awaitReady("db");
    Waiting.until("the opt-in", () -> WebhookRoute.defers(CLUSTER, box, "db"));
    // The quota has to come after the edit, which would otherwise be denied.
    box.kubectl("annotate", "namespace", box.namespace(), Names.DISABLED + "=true").run();
    Command probe =
        box.kubectl(
            "patch",
            "statefulset/db",
            "--dry-run=server",
            "--type=json",
            "-p",
            "[{op: add, path: /spec/volumeClaimTemplates/0/metadata/labels, value: {a: b}}]");
    eventually(() -> assertThat(probe.attempt().err()).contains("disabled here"));
    operator.resize("50Gi");
    assertPending(Reasons.DISABLED);
    box.quota("count/statefulsets.apps", "1");
    box.kubectl("annotate", "namespace", box.namespace(), Names.DISABLED + "-").run();
    assertPending(Reasons.BLOCKED);
  }

  @Test
  void optingInGrowsNothingAndAChartMayOutgrowAPvcSync() {
    box.create(Resource.CLAIMS, Workload.template("data-db-0"));
    apply(sized("10Gi")).run();
    assertSettled("10Gi", "1Gi", "10Gi");
    assertQuiet();
    assertThat(box.changes()).isEmpty();
    box.want("db", "storage: 15Gi");
    assertSettled("10Gi", "15Gi", "15Gi");

    apply(sized("20Gi")).run();

    assertSettled("20Gi", "20Gi", "20Gi");
    box.awaitSynced("db");
  }

  @ParameterizedTest
  @ValueSource(strings = {"helm", "manifest", "gitops", "operator"})
  void theManualsCommandsGrowTheVolumes(String way) {
    Sandbox shop = newBox();
    Manual manual = new Manual(CLUSTER, shop, "docs/disk-full.md", CLUSTER.newFolder());
    String values = " --set schedulerName=" + StandIns.SCHEDULER;
    String gitOps =
        "git show HEAD:db.yaml | kubectl apply --server-side --force-conflicts"
            + " --field-manager=kustomize-controller -f - -n "
            + shop.namespace();
    manual.shell(
        "cp -r '%s' .; helm template db docs/examples/db-chart%s > db.yaml"
            .formatted(Repo.path("docs"), values));
    try (PrometheusOperator operator =
        way.equals("operator") ? new PrometheusOperator(CLUSTER, shop) : null) {
      manual.shell(
          switch (way) {
            case "helm" -> "helm install db docs/examples/db-chart -n " + shop.namespace() + values;
            case "manifest" -> "kubectl apply -f db.yaml -n " + shop.namespace();
            case "gitops" ->
                "git init -q; git config user.name tests; git config user.email ''; git add"
                    + " db.yaml; git commit -qm 'Add db'; "
                    + gitOps;
            default -> "true";
          });
      shop.awaitReady("db");
      Map<String, String> pods = shop.uids(Resource.PODS);

      manual.run("first"::equals);
      Waiting.until(
          "the API server to see the label", () -> WebhookRoute.defers(CLUSTER, shop, "db"));
      manual.run(way::equals);
      manual.shell(way.equals("gitops") ? gitOps : "true");
      manual.run("last"::equals);

      eventually(
          () -> assertThat(Template.read(shop.template("db")).storage().text()).isEqualTo("20Gi"));
      INVARIANTS.check(shop.namespace());
      String uid = Meta.of(shop.awaitReady("db")).uid();
      Waiting.steadily(() -> assertThat(shop.uid("db")).isEqualTo(uid));
      assertThat(shop.uids(Resource.PODS)).isEqualTo(pods);
      assertThat(shop.changes())
          .filteredOn("create statefulsetrecreations db"::equals)
          .isNotEmpty();
      assertThat(shop.events(Resource.STATEFUL_SETS, "db"))
          .noneMatch(event -> event.startsWith("Warning"));
    }
  }

  private static String warnings(Command command) {
    Command.Result result = command.attempt();
    assertThat(result.status()).as(result.both()).isZero();
    return result.both();
  }
}
