package dev.pvcsync.e2e.node;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonObject;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.fixtures.Manual;
import dev.pvcsync.e2e.fixtures.PrintedCommand;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.support.NodeBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A new user's way through the manual, by its own commands and on one release of its chart. */
class TourIT extends NodeBase {
  private final Path home = CLUSTER.newFolder();
  private final Manual walkthrough = page("walkthrough");

  @Test
  void fromInstallToUninstall() {
    NODE.tagImage("postgres:test", "busybox:1");
    walkthrough.shell("cp -r '%s' .".formatted(Repo.path("docs")));
    walkthrough.run("database"::equals);
    inEachPod("echo kept > /data/file");

    growAndAnnotate();
    runTheCommandsInTheImage();
    INVARIANTS.excuse(box.namespace(), "pod .* was deleted");
    addAVolume();
    failAMajorUpgrade();
    labelEveryVolume();

    Command.Result uninstalled = PVC_SYNC.uninstall();
    assertThat(uninstalled.status()).as(uninstalled.both()).isZero();
    walkthrough.shell(
        "helm upgrade db docs/examples/db-chart --reuse-values --wait -n " + box.namespace());
    assertThat(inEachPod("cat /data/file")).containsExactly("kept\n", "kept\n");
  }

  private void growAndAnnotate() {
    walkthrough.run("opt in"::equals);
    Waiting.until("the webhook", () -> WebhookRoute.defers(CLUSTER, box, "db"));
    assertThat(walkthrough.run(Set.of("grow", "look")::contains).out())
        .contains("data-db-1   20Gi");
    box.awaitEvent(Resource.STATEFUL_SETS, "db", "Normal StsRecreated");
    walkthrough.assertPrinted(walkthrough.run("template"::equals), "BACKUP");
    // The namespaces of earlier tests may take a moment to go.
    Command all = Jvm.pvcSync().with("wait", "--kubeconfig", CLUSTER.kubeconfig(), "-A");
    eventually(
        () ->
            assertThat(all.attempt().out()).contains(box.namespace() + " statefulset/db: in sync"));
    walkthrough.shell("pvc-sync wait --all -n " + box.namespace());
    assertThat(INVARIANTS.deletedPods(box.namespace())).isEmpty();
  }

  private void runTheCommandsInTheImage() {
    Manual page = page("command");
    String alias = "shopt -s expand_aliases; unset -f pvc-sync\n" + page.script("alias"::equals);
    String namespace = box.namespace();
    eventually(
        () ->
            assertThat(
                    page.shell(alias + "pvc-sync status -n %s || true".formatted(namespace)).both())
                .isEqualTo("Nothing is unfinished in namespace " + namespace + ".\n"));
    assertThat(page.shell(alias + "pvc-sync wait --all -n " + namespace).out())
        .contains("statefulset/db: in sync");
    String edit =
        "helm get values db -n %s -o yaml | helm template db docs/examples/db-chart -f - --set"
            + " persistence.annotations.new=key | pvc-sync plan -n %1$s -f - --fail-on=refusal";
    assertThat(page.shell(alias + edit.formatted(namespace)).out())
        .contains("needs recreating", "new");
  }

  private void addAVolume() {
    Manual page = page("storage-class");
    page.run("words"::equals);
    page.assertPrinted(page.run("add"::equals), "template logs is added");
    awaitRollout();
    assertThat(inEachPod("grep -c ' /logs ' /proc/mounts")).containsOnly("1\n");
  }

  /** The node does not have the image of the chart's second version. */
  private void failAMajorUpgrade() {
    JsonObject before = Json.object(box.statefulSet("db"), "spec");
    PVC_SYNC.upgrade(Build.current(), "--set=relabelPods=true");
    Manual page = page("major-upgrade");
    page.run("allow"::equals);

    String upgrade =
        page.script("upgrade"::equals).replace("--wait", "--rollback-on-failure --timeout=20s");
    // That version has no template for the logs.
    assertThatThrownBy(() -> page.shell(upgrade))
        .hasMessageContaining("template \"logs\"")
        .satisfies(denial -> PrintedCommand.in(denial.getMessage()).paste(CLUSTER));
    assertThatThrownBy(() -> page.shell(upgrade)).hasMessageContaining("while rolling back");

    eventually(() -> assertThat(Json.object(box.statefulSet("db"), "spec")).isEqualTo(before));
    assertThat(Json.object(box.get(Resource.PODS, "db-1"), "spec").toString())
        .contains("busybox:1.37");
    page.run("unstick"::equals);
    awaitRollout();
    assertThat(INVARIANTS.deletedPods(box.namespace()))
        .containsExactly("db-1", "db-0", "db-1", "db-1");
  }

  private void labelEveryVolume() {
    box.create(Resource.CLAIMS, Workload.unboundClaim("uploads"));
    Manual page = page("label-every-volume");
    Command labelled = box.kubectl("get", "pvc", "-l", "team=payments", "-o", "name");

    page.run(Set.of("namespace", "plan", "apply")::contains);
    eventually(() -> assertThat(labelled.run()).hasLineCount(5));

    page.run("clean up"::equals);
    assertThat(labelled.run()).isEmpty();
  }

  private void awaitRollout() {
    walkthrough.shell(
        "pvc-sync wait -n %s statefulset/db; kubectl -n %1$s rollout status statefulset/db --timeout=3m"
            .formatted(box.namespace()));
  }

  private List<String> inEachPod(String script) {
    return Stream.of("db-0", "db-1")
        .map(pod -> box.kubectl("exec", pod, "--", "sh", "-c", script).run())
        .toList();
  }

  private Manual page(String name) {
    return new Manual(CLUSTER, box, "docs/%s.md".formatted(name), home);
  }
}
