package dev.pvcsync.e2e.fields;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.fixtures.Manual;
import dev.pvcsync.e2e.fixtures.PrintedCommand;
import dev.pvcsync.e2e.fixtures.Release;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.standins.StandIns;
import dev.pvcsync.e2e.support.Deployer;
import dev.pvcsync.e2e.support.FixedFieldsBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * No replica leaves its data, unless that very edit has consent or takes back an addition that
 * never started.
 */
@Tag("slow")
class LeaveDataIT extends FixedFieldsBase {
  private static final String QUESTION = "Does this edit forget a value?";

  @BeforeEach
  void expectRollouts() {
    excuse("pod .* was deleted");
  }

  @ParameterizedTest
  @ValueSource(strings = {"helm3", "helm"})
  void aForgottenValueIsDeniedAndThePrintedCommandAllowsThatEditAlone(String tool) {
    Release release = new Release(CLUSTER, box, tool);
    release.install(persistent().allowing("addTemplate"));
    Map<String, String> claims = box.uids(Resource.CLAIMS);
    Workload forgetful = ephemeral().allowing("addTemplate");

    String denial =
        assertDenied(release.upgrade(forgetful), "template \"data\" at \"/data\"", "an emptyDir");
    assertThat(denial).doesNotContain("removeTemplate");
    assertThat(box.changes()).isEmpty();

    PrintedCommand.in(denial).paste(CLUSTER);
    release.upgrade(forgetful).run();
    assertLive(forgetful);
    assertThat(box.uids(Resource.CLAIMS)).isEqualTo(claims);

    release.upgrade(persistent().allowing("addTemplate")).run();
    assertLive(persistent());
    assertDenied(release.upgrade(forgetful), "is stale");
  }

  @Test
  void eachWayOffAVolumeIsDeniedUnderEveryWord() {
    deploy(withLog(mounts(original(), "{name: data, mountPath: /data, subPath: pg}")));
    Workload lostSubPath = withLog(sized("2Gi").allowing("all").mounting("data"));
    Workload copying =
        withLog(mounts(original().adding("store"), "{name: store, mountPath: /data, subPath: pg}"))
            .set(
                List.of(
                    Sandbox.yaml(
                        "{name: chown, image: busybox, volumeMounts: [{name: data, mountPath:"
                            + " /old}, {name: store, mountPath: /new}]}")),
                "spec",
                "template",
                "spec",
                "initContainers");

    String denial = assertDenied(apply(lostSubPath), "the subPath \"pg\"");
    assertThat(PrintedCommand.in(planAsAPerson(lostSubPath).out()))
        .isEqualTo(PrintedCommand.in(denial));
    assertDenied(apply(copying), "would have the subPath \"pg\" of template \"store\"");
    assertDenied(
        apply(withLog(original().templates("store").mounting("store"))), "no volume there");
    assertDenied(
        apply(withLog(original().templates("store").mounting("store")).replicas(0)),
        "no volume there");
    assertDenied(
        apply(
            withLog(
                mounts(
                    original().adding("wal"),
                    "{name: data, mountPath: /data, subPath: pg}",
                    "{name: wal, mountPath: /data/pg_wal}"))),
        "which hides the files there");
    assertThat(box.changes()).isEmpty();
  }

  @Test
  void oneCommandAlsoGivesTheWordsThatAreMissing() {
    deploy(withLog(persistent()).allowing(""));
    Workload moved = original().allowing("").adding("log").mounting("data", "log");
    Command edit =
        box.kubectl(
            "patch",
            "statefulset/db",
            "--type=merge",
            "-p",
            Json.of(
                "spec",
                Json.at(
                    moved.set(List.of(), "spec", "template", "spec", "volumes").json(), "spec")));

    PrintedCommand.in(assertDenied(edit, "hostPath \"/var/log\"", "allow=addTemplate"))
        .paste(CLUSTER);
    edit.run();

    eventually(() -> assertThat(podsWith("log")).containsExactly("db-0", "db-1"));
  }

  @Test
  void turningPersistenceOnWarnsThatPodsStartEmptyAndIsFinalOnceItHasRolledOut() {
    deploy(ephemeral());

    assertThat(apply(persistent()).attempt().err()).contains("each pod starts empty at \"/data\"");
    assertLive(persistent());

    eventually(
        () ->
            assertThat(Json.object(box.statefulSet("db"), "metadata", "labels").keySet())
                .containsExactly("app"));
    box.breakPod("db", "db-0");
    box.breakPod("db", "db-1");
    assertDenied(apply(ephemeral()));
  }

  @ParameterizedTest
  @EnumSource(names = {"HELM_3", "HELM_4"})
  void anAdditionThatNeverStartsIsRolledBackWithItsOwnWordAlone(Deployer.Tool tool) {
    Deployer deployer = tool.in(box);
    deployer.deploy().accept(ephemeral().allowing("addTemplate"));
    box.awaitReady("db");
    box.breakPod("db", "db-1");
    deployer
        .deploy()
        .accept(
            persistent().allowing("addTemplate").claimSpec("storageClassName", StandIns.MANUAL));
    box.awaitEvent(Resource.STATEFUL_SETS, "db", "Normal StsRecreated");
    eventually(() -> assertThat(podsWith("data")).containsExactly("db-1"));

    deployer.rollBack().run();

    CLUSTER.standIns().crashLoop(box.namespace(), "db-1", false);
    assertLive(ephemeral());
  }

  @Test
  void podsOfAnOlderTemplateCountForAnEditAndForAPvcSync() {
    deploy(persistent().set("OnDelete", "spec", "updateStrategy", "type"));
    Workload unmounted = original().mounting().set("OnDelete", "spec", "updateStrategy", "type");
    apply(unmounted).run();

    assertDenied(apply(unmounted.templates()), "in pod db-0, which has yet to be replaced");

    box.kubectl("label", "statefulset/db", Names.ENABLED + "=false").run();
    box.want("db", "annotations: {a: b}");
    PrintedCommand.in(box.await("db", Reasons.BLOCKED, QUESTION)).paste(CLUSTER);
    box.awaitSynced("db");
  }

  @Test
  void aRequestThatIsWrittenByHandIsHeldToTheSameRule() {
    box.deploy(
        persistent()
            .set(
                List.of(Sandbox.yaml("{name: data, emptyDir: {}}")),
                "spec",
                "template",
                "spec",
                "volumes"));

    box.kubectl("annotate", "statefulset/db", Names.REQUESTED_TEMPLATES + "={\"data\":null}").run();

    assertThat(box.awaitEvent(Resource.STATEFUL_SETS, "db", "Warning Blocked")).contains(QUESTION);
    assertThat(box.changes()).isEmpty();
  }

  @Test
  void aClaimOfTheSameReleaseIsKeptBeforeItIsLeft() {
    Release release = new Release(CLUSTER, box, "helm");
    JsonObject claim = Workload.template("mine");
    Resource.CLAIMS.manifest(Json.object(claim, "metadata")).asMap().forEach(claim::add);
    release
        .alongside(claim)
        .install(
            ephemeral()
                .set(
                    List.of(Sandbox.yaml("{name: data, persistentVolumeClaim: {claimName: mine}}")),
                    "spec",
                    "template",
                    "spec",
                    "volumes"));
    box.kubectl(
            "patch",
            "pv",
            Json.string(box.get(Resource.CLAIMS, "mine"), "spec", "volumeName"),
            "-p",
            "spec: {persistentVolumeReclaimPolicy: Delete}")
        .run();
    Command upgrade = release.alongside("").upgrade(persistent());

    PrintedCommand.in(assertDenied(upgrade, "same Helm release", "Retain")).paste(CLUSTER);
    upgrade.run();

    assertLive(persistent());
    assertThat(Json.object(box.get(Resource.CLAIMS, "mine"), "metadata").keySet())
        .doesNotContain("deletionTimestamp");
  }

  @Test
  void theManualsCommandsTurnPersistenceOffAndOn() {
    Manual manual = new Manual(CLUSTER, box, "docs/leave-data.md", CLUSTER.newFolder());
    manual.installExample();
    Waiting.until("the opt-in", () -> WebhookRoute.defers(CLUSTER, box, "db"));

    Command.Result denied = manual.shell("! " + manual.script("forget"::equals));
    manual.assertPrinted(denied, QUESTION);
    PrintedCommand.in(denied.err()).paste(CLUSTER);
    manual.run("forget"::equals);
    eventually(() -> assertThat(podsWith("data")).isEmpty());
    assertThat(await("statefulset/db").status()).isZero();

    assertThat(manual.run("persist"::equals).err()).contains("each pod starts empty");
    eventually(() -> assertThat(podsWith("data")).containsExactly("db-0", "db-1"));
    assertThat(await("statefulset/db").status()).isZero();
  }

  @ResourceLock("the webhook's memory")
  @ParameterizedTest
  @CsvSource({
    "1500, for 1450 more, template logs is added",
    "7000, for 6950 more, template logs is added",
    "15000, too large, too large"
  })
  void anEditWithManyMountsGetsItsVerdict(int count, String ofLeaving, String ofKeeping) {
    box.deploy(new Workload("probe").replicas(0));
    Waiting.until("the opt-in", () -> WebhookRoute.defers(CLUSTER, box, "probe"));
    String[] many =
        IntStream.range(0, count)
            .mapToObj("{name: data, mountPath: /%d}"::formatted)
            .toArray(String[]::new);
    box.deploy(mounts(original().replicas(0), many));
    Command replace = box.kubectl("replace", "--dry-run=server", "-f", "-");

    Workload keeping = mounts(original().replicas(0).adding("logs"), many);
    String leaving = keeping.toString().replace("\"data\"", "\"store\"");

    // On a busy machine the API server's timeout can pass, and its error then says to retry.
    eventually(() -> assertThat(replace.input(leaving).attempt().err()).contains(ofLeaving));
    eventually(
        () ->
            assertThat(replace.input(keeping).attempt().err())
                .containsAnyOf(ofKeeping, "took too long"));
    assertThat(controller.process().isAlive()).isTrue();
    box.delete(Resource.STATEFUL_SETS, "db");
  }

  private String assertDenied(Command edit, String... words) {
    JsonObject before = Json.object(box.statefulSet("db"), "spec");
    String denial = edit.attempt().err();
    assertThat(denial).contains("denied the request: " + QUESTION);
    Stream.of(words).forEach(assertThat(denial)::contains);
    assertThat(Json.object(box.statefulSet("db"), "spec")).isEqualTo(before);
    return denial;
  }

  private void deploy(Workload manifest) {
    apply(manifest).run();
    box.awaitReady("db");
  }

  private static Workload persistent() {
    return original().mounting("data");
  }

  private static Workload ephemeral() {
    return persistent()
        .templates()
        .set(
            List.of(Sandbox.yaml("{name: data, emptyDir: {}}")),
            "spec",
            "template",
            "spec",
            "volumes");
  }

  private static Workload withLog(Workload workload) {
    List<JsonObject> mounts =
        Json.objects(
            Json.objects(workload.json(), "spec", "template", "spec", "containers").get(0),
            "volumeMounts");
    return mounts(
            workload,
            Stream.concat(
                    mounts.stream().map(String::valueOf), Stream.of("{name: log, mountPath: /log}"))
                .toArray(String[]::new))
        .set(
            List.of(Sandbox.yaml("{name: log, hostPath: {path: /var/log}}")),
            "spec",
            "template",
            "spec",
            "volumes");
  }

  private static Workload mounts(Workload workload, String... mounts) {
    return workload.set(
        Stream.of(mounts).map(Sandbox::yaml).toList(),
        "spec",
        "template",
        "spec",
        "containers",
        0,
        "volumeMounts");
  }
}
