package dev.pvcsync.e2e.fields;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.fixtures.Manual;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.standins.StandIns;
import dev.pvcsync.e2e.support.Deployer;
import dev.pvcsync.e2e.support.FixedFieldsBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.sync.views.ClaimView;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Edits that only new claims follow, and the removal of a template. */
@Tag("slow")
class StorageClassIT extends FixedFieldsBase {
  @ParameterizedTest
  @EnumSource
  void theClassChangesWithTheSizeAndTheReplicas(Deployer.Tool tool) {
    assertClassChangedAndRolledBack(tool.in(box));
  }

  @Test
  void eachClaimGrowsByItsOwnClass() {
    apply(original()).run();
    box.awaitReady("db");
    Workload moved =
        original()
            .claimSpec("storageClassName", StandIns.FIXED)
            .claimSpec("resources", Sandbox.yaml("requests: {storage: 2Gi}"));
    apply(moved).run();
    assertSettled("2Gi", "2Gi", "2Gi");
    apply(moved.replicas(3)).run();
    assertLive(moved);

    assertThat(
            apply(moved.claimSpec("resources", Sandbox.yaml("requests: {storage: 3Gi}")))
                .attempt()
                .err())
        .contains("cannot grow, and keep their size: data-db-2");
    assertSettled("3Gi", "3Gi", "3Gi", "2Gi");
    eventually(
        () ->
            assertThat(controller.metric("pvcsync_claims_differing_from_template"))
                .isGreaterThanOrEqualTo(2));
    assertThat(await("statefulset/db").status()).isZero();
    assertQuiet();
  }

  @ParameterizedTest
  @EnumSource
  void aRemovedTemplatesClaimsOutliveTheRolloutAScaleDownAndTheStatefulSet(Deployer.Tool tool) {
    Deployer deployer = tool.in(box);
    Supplier<Workload> deleting =
        () ->
            original()
                .replicas(3)
                .set("Delete", "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled");
    excuse("pod .* was deleted|claim data-.* was deleted");
    deployer.deploy().accept(deleting.get().templates("data", "logs").mounting("data", "logs"));
    box.awaitReady("db");

    Workload without = deleting.get().mounting("data");
    consentTo(without);
    deployer.deploy().accept(without);
    assertLive(without);
    assertThat(INVARIANTS.deletedPods(box.namespace())).containsExactly("db-2", "db-1", "db-0");
    assertThat(box.awaitEvent(Resource.STATEFUL_SETS, "db", "Normal StsRecreated"))
        .contains("logs-db-0, logs-db-1, logs-db-2");

    box.scale("db", 2);
    eventually(() -> assertThat(box.uids(Resource.CLAIMS)).doesNotContainKey("data-db-2"));
    box.delete(Resource.STATEFUL_SETS, "db");
    eventually(
        () ->
            assertThat(box.uids(Resource.CLAIMS))
                .containsOnlyKeys("logs-db-0", "logs-db-1", "logs-db-2"));
    assertThat(box.list(Resource.CLAIMS))
        .allMatch(claim -> ClaimView.of(claim).ownerUids().isEmpty());
  }

  @ParameterizedTest
  @EnumSource
  void theLastTemplateCanGo(Deployer.Tool tool) {
    Deployer deployer = tool.in(box);
    deployer.deploy().accept(original());
    box.awaitReady("db");
    Workload without = original().set(JsonNull.INSTANCE, "spec", "volumeClaimTemplates");

    deployer.deploy().accept(without.pruned());

    assertLive(without);
    assertThat(box.list(Resource.CLAIMS))
        .hasSize(2)
        .allMatch(claim -> ClaimView.of(claim).ownerUids().isEmpty());
  }

  @Test
  void badEditsAreRefusedWithCauseAndRemedyAndNothingIsWritten() {
    Supplier<Workload> both = () -> original().templates("data", "logs").mounting("logs");
    apply(both.get()).run();
    JsonObject before = box.awaitReady("db");

    assertThat(apply(both.get().claimSpec("storageClassName", "absent")).attempt().err())
        .contains("no StorageClass named \"absent\"");
    assertThat(apply(both.get().templates("data")).attempt().err())
        .contains("container \"main\" still mounts it");
    assertThat(apply(both.get().claimSpec("volumeMode", "Block")).attempt().err())
        .contains("denied the request", "volumeMode of template data");
    assertThat(
            apply(both.get().allowing("newClaim").claimSpec("storageClassName", StandIns.SLOW))
                .attempt()
                .err())
        .contains(
            "unknown word \"newClaim\"",
            "annotate --overwrite statefulset db pvcsync.dev/allow=newClaims",
            "denied the request");

    assertThat(Json.object(box.statefulSet("db"), "spec")).isEqualTo(Json.object(before, "spec"));
    assertThat(box.changes()).isEmpty();
  }

  @Test
  void aRequestIsBlockedWhileItsWordIsTakenAway() {
    apply(original()).run();
    box.awaitReady("db");
    box.breakPod("db", "db-0");
    Workload moved = original().claimSpec("accessModes", List.of("ReadWriteOncePod"));
    apply(moved).run();

    box.kubectl("annotate", "statefulset/db", Names.ALLOW + "-").run();
    assertPending(Reasons.BLOCKED);
    box.awaitEvent(Resource.STATEFUL_SETS, "db", "Warning Blocked");
    CLUSTER.standIns().crashLoop(box.namespace(), "db-0", false);
    box.awaitReady("db");
    assertThat(await("statefulset/db").err()).contains("pvcsync.dev/allow=newClaims");
    assertThat(box.changes()).isEmpty();

    box.kubectl("annotate", "namespace", box.namespace(), Names.ALLOW + "=newClaims").run();
    assertLive(moved);
  }

  @Test
  void theManualsCommandsChangeTheClassReplaceAClaimAndAddATemplate() {
    Sandbox shop = newBox();
    Manual manual = new Manual(CLUSTER, shop, "docs/storage-class.md", CLUSTER.newFolder());
    CLUSTER
        .api()
        .create(
            Resource.STORAGE_CLASSES,
            "",
            Json.of("metadata", Json.of("name", "gp3"), "provisioner", StandIns.DRIVER));
    manual.installExample();
    manual.run("allow"::equals);
    Waiting.until(
        "pvc-sync to see the consent",
        () ->
            shop.kubectl(
                        "patch",
                        "statefulset/db",
                        "--dry-run=server",
                        "-p",
                        new Workload("db")
                            .claimSpec("storageClassName", "gp3")
                            .claimSpec("resources", Sandbox.yaml("requests: {storage: 10Gi}"))
                            .set("OrderedReady", "spec", "podManagementPolicy"))
                    .attempt()
                    .status()
                == 0);

    manual.assertPrinted(manual.run("change"::equals), "only new claims");
    shop.awaitReady("db");
    manual.assertPrinted(manual.run("drift"::equals), "from the claims to the template");

    INVARIANTS.excuse(
        shop.namespace(), "pod .* was deleted|claim data-db-0 was deleted|another pod template");
    manual.run("replace"::equals);
    assertThat(shop.list(Resource.CLAIMS))
        .map(claim -> ClaimView.of(claim).storageClass())
        .containsExactly("gp3", StandIns.STANDARD, "gp3");

    Map<String, String> claims = shop.uids(Resource.CLAIMS);
    manual.run("words"::equals);
    eventually(
        () ->
            assertThat(
                    shop.kubectl(
                            "patch",
                            "statefulset/db",
                            "--dry-run=server",
                            "--type=json",
                            "-p",
                            List.of(
                                Json.of(
                                    "op",
                                    "add",
                                    "path",
                                    "/spec/volumeClaimTemplates/-",
                                    "value",
                                    Workload.template("x"))))
                        .attempt()
                        .status())
                .isZero());
    manual.assertPrinted(manual.run("add"::equals), "is added");
    shop.awaitReady("db");
    assertThat(shop.uids(Resource.CLAIMS))
        .containsAllEntriesOf(claims)
        .containsKeys("logs-db-0", "logs-db-1", "logs-db-2");
  }

  @Test
  void aRemovalIsDeniedWhileAPodOwnsAClaimOfTheTemplate() {
    apply(original().templates("data", "logs")).run();
    box.awaitReady("db");
    box.create(Resource.CLAIMS, Workload.unboundClaim("logs-db-5"));
    box.patch(
        Resource.CLAIMS,
        "logs-db-5",
        "metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: db-1, uid: %s}]}"
            .formatted(box.uids(Resource.PODS).get("db-1")));

    assertThat(apply(original()).attempt().err()).contains("logs-db-5 owned by a pod", "Retry");

    box.patch(Resource.CLAIMS, "logs-db-5", "{\"metadata\": {\"ownerReferences\": null}}");
    apply(original()).run();
    assertLive(original());
  }

  @Test
  void aRemovalOfWhatThePodsStillMountIsBlockedHoweverItWasAskedFor() {
    box.deploy(original().mounting("data"));
    box.kubectl("annotate", "statefulset/db", Names.REQUESTED_TEMPLATES + "={\"data\": null}")
        .run();

    assertThat(box.awaitEvent(Resource.STATEFUL_SETS, "db", "Warning Blocked"))
        .contains("still mounts it");
    assertThat(box.changes()).isEmpty();
  }

  @Test
  void withNoWordAnEditIsDeniedAndWithNoOptInItGetsKubernetesRefusal() {
    Sandbox other = newBox();
    Supplier<Workload> optedIn = () -> new Workload("db").label(Names.ENABLED, "true");
    other.deploy(optedIn.get());
    other.deploy(new Workload("plain"));
    other.deploy(new Workload("off").label(Names.ENABLED, "false"));

    Stream.of(
            optedIn.get().claimSpec("storageClassName", "other"),
            optedIn.get().claimSpec("accessModes", List.of("ReadWriteMany")),
            optedIn.get().templates("data", "logs"),
            optedIn.get().templates("logs"),
            optedIn.get().set("other", "spec", "serviceName"),
            optedIn.get().set("OrderedReady", "spec", "podManagementPolicy"),
            optedIn.get().selecting(Map.of("app", "other")),
            new Workload("plain"),
            new Workload("off").label(Names.ENABLED, "false"))
        .forEach(
            edit ->
                assertThatThrownBy(
                        () ->
                            other.patch(
                                Resource.STATEFUL_SETS,
                                edit.name(),
                                edit.claimAnnotation("a", "b").toString()))
                    .hasMessageFindingMatch(
                        edit.name().equals("db")
                            ? "\\(403\\).*pvcsync.dev/allow="
                            : Workload.REFUSAL));
    assertThat(other.requests())
        .as("one edit looks like a rename")
        .allMatch(request -> request.toString().startsWith("list pvcmoves"));
  }
}
