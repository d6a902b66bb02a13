package dev.pvcsync.e2e.install;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static dev.pvcsync.e2e.support.ClusterBase.assertEverywhere;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Streams;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.Template;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

/** The chart, the plain manifests, and the rights that they grant. */
public class ChartIT extends ClusterBase {
  private static final String CONTROLLER = "system:serviceaccount:pvc-sync:pvc-sync";

  /** The objects that a chart renders, by "Kind/name". */
  public static Map<String, JsonObject> render(String tool, String values) {
    String text =
        CLUSTER
            .helmOf(tool)
            .with(
                "template",
                Cluster.RELEASE,
                Repo.chart(),
                "--namespace",
                Cluster.RELEASE,
                "--kube-version",
                Tools.KUBERNETES_VERSION,
                "--values",
                "-")
            .input(values)
            .run();
    return Streams.stream(new Yaml().loadAll(text))
        .filter(Objects::nonNull)
        .map(object -> Json.tree(object).getAsJsonObject())
        .collect(
            Collectors.toMap(
                object -> Json.string(object, "kind") + "/" + Meta.of(object).name(),
                object -> object));
  }

  static JsonObject podSpec(Map<String, JsonObject> objects) {
    return Json.object(objects.get("Deployment/pvc-sync"), "spec", "template", "spec");
  }

  @Test
  void chartManifestsAndCrdsHaveNotDriftedApart() {
    Path fresh = CLUSTER.newFolder();

    Command.of(Repo.path("controller/deploy/render"), fresh).env("HELM", Tools.find("helm")).run();

    Stream.of(
            "chart/crds/clusterpvcsyncs.yaml",
            "chart/crds/pvcsyncs.yaml",
            "chart/crds/statefulsetrecreations.yaml",
            "kustomize/pvc-sync.yaml")
        .forEach(
            file ->
                assertThat(Repo.path("controller/deploy/" + file))
                    .as("run controller/deploy/render")
                    .hasSameTextualContentAs(fresh.resolve(file)));
    assertThat(Repo.read(Repo.path("controller/deploy/chart/Chart.yaml")))
        .contains("appVersion: " + Jvm.pvcSync().with("--version").run().replace("pvc-sync ", ""));
  }

  @Test
  void thePlainManifestsAreAccepted() {
    Command.Result result =
        CLUSTER
            .kubectl(
                "apply",
                "--dry-run=server",
                "--server-side",
                "--force-conflicts",
                "-k",
                Repo.path("controller/deploy/kustomize"))
            .attempt();

    assertThat(result.err()).isEmpty();
    assertThat(result.out())
        .contains(
            "deployment.apps/pvc-sync", "pvcsyncs.pvcsync.dev", "validatingadmissionpolicybinding");
  }

  @ParameterizedTest
  @ValueSource(strings = {"helm3", "helm"})
  void everyValueTakesEffect(String tool) {
    String pod =
        "imagePullSecrets: [{name: pull}], nodeSelector: {disk: ssd}, tolerations: [{operator:"
            + " Exists}], affinity: {nodeAffinity: {}}, priorityClassName: high";
    Map<String, JsonObject> objects =
        render(
            tool,
            "{"
                + pod
                + """
                , image: {registry: registry.example.com, repository: team/sync, tag: v9}, replicas: 3, workers: 7, logFormat: text, druid: {enabled: false},
                  resources: {limits: {memory: 1Gi}}, extraArgs: [--request-timeout=9s], extraEnv: [{name: A, value: b}], podLabels: {team: x},
                  extraVolumes: [{name: v, emptyDir: {}}], extraVolumeMounts: [{name: v, mountPath: /v}], webhook: {certSecret: mine, annotations: {inject: ca}},
                  serviceMonitor: {enabled: true, labels: {release: prom}}, guard: {enabled: true, exemptUsers: [rescuer]}}\
                """);

    JsonObject container = Json.objects(podSpec(objects), "containers").get(0);
    assertThat(podSpec(objects).asMap())
        .containsAllEntriesOf(Sandbox.yaml("{" + pod + "}").asMap());
    assertThat(Json.number(objects.get("Deployment/pvc-sync"), "spec", "replicas")).isEqualTo(3);
    assertThat(
            Json.string(
                objects.get("Deployment/pvc-sync"),
                "spec",
                "template",
                "metadata",
                "labels",
                "team"))
        .isEqualTo("x");
    assertThat(Json.string(container, "image")).isEqualTo("registry.example.com/team/sync:v9");
    assertThat(Json.string(container, "resources", "limits", "memory")).isEqualTo("1Gi");
    assertThat(Json.strings(container, "args"))
        .contains(
            "--workers=7",
            "--log-format=text",
            "--druid=false",
            "--request-timeout=9s",
            "--webhook-cert-dir=/etc/pvc-sync/tls");
    assertThat(Json.objects(container, "env")).containsExactly(Json.of("name", "A", "value", "b"));
    assertThat(
            List.of(
                Json.objects(container, "volumeMounts"), Json.objects(podSpec(objects), "volumes")))
        .allSatisfy(
            list ->
                assertThat(list)
                    .extracting(item -> Json.string(item, "name"))
                    .containsExactly("webhook-tls", "v"));
    assertThat(Json.string(objects.get("ServiceMonitor/pvc-sync"), "metadata", "labels", "release"))
        .isEqualTo("prom");
    assertThat(
            Json.string(
                objects.get("MutatingWebhookConfiguration/pvc-sync-webhook"),
                "metadata",
                "annotations",
                "inject"))
        .isEqualTo("ca");
    assertThat(Stream.of("hold", "records"))
        .map(name -> String.valueOf(objects.get("ValidatingAdmissionPolicy/pvc-sync-" + name)))
        .allMatch(policy -> policy.contains("rescuer"));
    assertThat(objects).containsKey("PodDisruptionBudget/pvc-sync");
    assertThat(objects.toString()).doesNotContain("druids", "secrets");
    assertThat(Json.objects(objects.get("ClusterRole/pvc-sync-cluster"), "rules"))
        .filteredOn(rule -> Json.strings(rule, "verbs").contains("patch"))
        .flatMap(rule -> Json.strings(rule, "resources"))
        .containsExactly("clusterpvcsyncs/status");

    String digest = "sha256:" + "0".repeat(64);
    assertThat(podSpec(render(tool, "image: {tag: v9, digest: '" + digest + "'}")).toString())
        .contains("\"pvc-sync@" + digest + "\"");
    assertThat(render(tool, "{}")).isEqualTo(render("helm", "{}"));
    assertThatThrownBy(() -> render(tool, "replicaCount: 2")).hasMessageContaining("replicaCount");
  }

  @Test
  void aksIsToldToLeaveTheWebhooksSelectorsAlone() {
    assertThat(List.of("{}", "webhook: {annotations: {inject: ca}}"))
        .map(values -> render("helm", values).get("MutatingWebhookConfiguration/pvc-sync-webhook"))
        .allMatch(
            configuration ->
                Json.isTrue(
                    configuration, "metadata", "annotations", "admissions.enforcer/disabled"));
  }

  @Test
  void onTheHostsNetworkARolloutNeedsNoSpareNodeAndTheKubeletKeepsItsPort() {
    Map<String, JsonObject> objects =
        render("helm", "{hostNetwork: true, httpPort: 9480, webhook: {port: 9444}}");

    assertThat(Json.isTrue(podSpec(objects), "hostNetwork")).isTrue();
    assertThat(Json.string(podSpec(objects), "dnsPolicy")).isEqualTo("ClusterFirstWithHostNet");
    assertThat(Json.object(objects.get("Deployment/pvc-sync"), "spec", "strategy", "rollingUpdate"))
        .isEqualTo(Json.of("maxSurge", 0, "maxUnavailable", 1));
    JsonObject pod = Json.of("metadata", Json.of("name", "pod"), "spec", podSpec(objects));
    Json.object(pod, "spec").remove("serviceAccountName");
    JsonObject admitted = CLUSTER.api().dryRun().create(Resource.PODS, box.namespace(), pod);
    assertThat(Json.objects(Json.objects(admitted, "spec", "containers").get(0), "ports"))
        .as("the ports by which the scheduler keeps replicas apart")
        .map(port -> Json.number(port, "hostPort"))
        .containsExactly(9480L, 9444L);
    assertThat(podSpec(render("helm", "webhook: {port: 10250}")).toString())
        .contains("--webhook-address=:10250")
        .doesNotContain("hostNetwork");
    assertThatThrownBy(() -> render("helm", "{hostNetwork: true, webhook: {port: 10250}}"))
        .hasMessageContaining("kubelet");
  }

  @Test
  void thePodMeetsTheRestrictedLevel() {
    box.kubectl(
            "label", "namespace", box.namespace(), "pod-security.kubernetes.io/enforce=restricted")
        .run();
    JsonObject pod =
        Json.of("metadata", Json.of("name", "pod"), "spec", podSpec(render("helm", "{}")));
    Json.object(pod, "spec").remove("serviceAccountName");
    ApiServer dryRun = CLUSTER.api().dryRun();

    dryRun.create(Resource.PODS, box.namespace(), pod);

    Json.object(pod, "spec").remove("securityContext");
    eventually(
        () ->
            assertThatThrownBy(() -> dryRun.create(Resource.PODS, box.namespace(), pod))
                .hasMessageContaining("violates PodSecurity"));
  }

  @Test
  void theControllerCannotDeleteOrReadWhatItHasNoBusinessWith() {
    assertThat(can(CONTROLLER, "patch pvc")).isTrue();
    assertThat(
            List.of(
                "delete pvc",
                "deletecollection pvc",
                "delete pods",
                "deletecollection pods",
                "update pods",
                "create pods --subresource=eviction",
                "get secrets",
                "list secrets",
                "patch pvcsyncs",
                "patch druids",
                "patch mutatingwebhookconfigurations/other"))
        .noneMatch(request -> can(CONTROLLER, request));
  }

  @Test
  void theControllerCanChangeOnlyTheCaBundleOfItsWebhooks() {
    ApiServer api = Cluster.connect(CLUSTER.controllerKubeconfig()).dryRun();
    BiConsumer<String, JsonElement> change =
        (path, value) ->
            api.replaceParts(
                Resource.WEBHOOKS,
                WebhookRoute.CONFIGURATION,
                Map.of("/webhooks/0/" + path, value));

    change.accept("clientConfig/caBundle", Json.tree("YQ=="));
    Map.of(
            "rules/0/resources",
            Json.tree(List.of("deployments")),
            "clientConfig/service/name",
            Json.tree("other"),
            "failurePolicy",
            Json.tree("Fail"),
            "matchConditions",
            Json.tree(List.of()),
            "name",
            Json.tree("other.pvcsync.dev"))
        .forEach(
            (path, value) ->
                assertThatThrownBy(() -> change.accept(path, value))
                    .as(path)
                    .hasMessageContaining("only the CA bundle"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"helm3", "helm"})
  void theUninstallJobCanBeAskedForWhereLookupFindsNothing(String tool) {
    assertThat(render(tool, "uninstallHook: true")).containsKey("Job/pvc-sync-uninstall");
    assertThat(render(tool, "{}")).doesNotContainKey("Job/pvc-sync-uninstall");
    assertThat(
            CLUSTER
                .helmOf(tool)
                .with(
                    "upgrade",
                    Cluster.RELEASE,
                    Repo.chart(),
                    "-n",
                    Cluster.RELEASE,
                    "--dry-run=server",
                    "--set=uninstallHook=false")
                .run())
        .doesNotContain("pvc-sync-uninstall");
    assertThatThrownBy(() -> render(tool, "uninstallHook: maybe"))
        .hasMessageContaining("uninstallHook");
  }

  @Test
  void editorsGetPvcSyncsAndNeverRecords() {
    Stream.of("view", "edit")
        .forEach(
            role ->
                box.kubectl(
                        "create", "rolebinding", role, "--clusterrole", role, "--user", role + "er")
                    .run());

    eventually(
        () ->
            assertThat(List.of(can("viewer", "list pvcsyncs"), can("editer", "create pvcsyncs")))
                .containsOnly(true));
    assertThat(can("viewer", "create pvcsyncs")).isFalse();
    assertThat(List.of("create", "update", "patch", "delete"))
        .noneMatch(verb -> can("editer", verb + " statefulsetrecreations"));
  }

  @Test
  void aNamespacedInstallFromThePackagedChartNeedsOnlyRoles() throws IOException {
    Sandbox home = newBox();
    Sandbox unwatched = newBox();
    Path outside = CLUSTER.newFolder();
    CLUSTER.helm("package", Repo.chart(), "--destination", outside, "--version", "1.0.0").run();

    Sandbox paused = newBox();
    paused.kubectl("annotate", "namespace", paused.namespace(), Names.DISABLED + "=true").run();
    Command helm = CLUSTER.helmOf("helm3").with("--namespace", home.namespace());
    helm.with(
            "install",
            "team",
            outside.resolve("pvc-sync-1.0.0.tgz"),
            "--set",
            "replicas=0,namespaces={%s,%s}".formatted(box.namespace(), paused.namespace()))
        .run();
    exemptFromTheSuitesGuard();
    try (ControllerProcess controller =
        new ControllerProcess(
                Jvm.plain().with("-jar", Files.copy(Repo.jar(), outside.resolve("pvc-sync.jar"))),
                CLUSTER.kubeconfigOf(home.namespace(), "team-pvc-sync"),
                "--namespace",
                box.namespace(),
                "--namespace",
                paused.namespace(),
                "--leader-elect",
                "--lease-name=team-pvc-sync")
            .awaitReady()) {
      for (Sandbox each : List.of(unwatched, paused, box)) {
        each.deploy(new Workload("db"));
        each.want("db", "annotations: {a: b}");
      }

      box.awaitSynced("db");

      assertEverywhere(box, "a", "b");
      box.want("db", "annotations: {a: b}, storage: 2Gi");
      box.awaitSynced("db");
      assertThat(box.list(Resource.CLAIMS))
          .allMatch(claim -> Template.read(claim).storage().text().equals("2Gi"));
      assertThat(Template.read(box.template("db")).storage())
          .as("since a reserved volume could not be seen")
          .hasToString("1Gi");
      assertThat(Json.string(box.memberStatus("db"), "strategyReason"))
          .contains("rbac.readVolumes");
      assertThat(render("helm", "{namespaces: [one], rbac: {readVolumes: true}}"))
          .containsKey("ClusterRole/pvc-sync-volumes");
      assertThat(unwatched.requests()).isEmpty();
      assertThat(paused.await("db", Reasons.DISABLED)).contains("Namespace " + paused.namespace());
      assertThat(helm.with("get", "manifest", "team").run())
          .contains("kind: Role\n")
          .doesNotContain("ClusterRole");
      assertThat(controller.log()).doesNotContain("WARN");
    } finally {
      helm.with("uninstall", "team", "--no-hooks").run();
    }
  }

  /** That guard knows only the suite's ServiceAccount. The namespaced install brings its own. */
  private void exemptFromTheSuitesGuard() {
    CLUSTER
        .kubectl(
            "patch",
            "validatingadmissionpolicybindings",
            "pvc-sync-hold",
            "pvc-sync-records",
            "--type=merge",
            "-p",
            Sandbox.yaml(
                "spec: {matchResources: {namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [%s]}]}}}"
                    .formatted(box.namespace())))
        .run();
  }

  private boolean can(String user, String request) {
    return box.kubectl("auth", "can-i", "--as", user)
        .with((Object[]) request.split(" "))
        .attempt()
        .out()
        .startsWith("yes");
  }
}
