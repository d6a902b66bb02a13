package dev.pvcsync.e2e.fields;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.faults.Admission;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.faults.Steps;
import dev.pvcsync.e2e.fixtures.PrintedCommand;
import dev.pvcsync.e2e.fixtures.Release;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.support.FixedFieldsBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * A command that was worked out from the live object never loses, or fails to undo, a waiting edit.
 */
class SecondCommandIT extends FixedFieldsBase {
  private static final String TEMPLATE = "/spec/volumeClaimTemplates/0";

  private final Steps steps = new Steps(box);

  @Test
  void aSecondPatchOfTheTemplatesDoesNotDropTheFirst() {
    box.deploy(original());
    box.breakPod("db", "db-1");
    jsonPatch(TEMPLATE + "/spec/resources/requests/storage", "2Gi").run();
    Command second = jsonPatch(TEMPLATE + "/metadata/annotations", Json.of("a", "b"));

    assertThat(second.attempt().err()).contains("would drop", "storage", "Retry");

    CLUSTER.standIns().crashLoop(box.namespace(), "db-1", false);
    assertLive(sized("2Gi"));
    second.run();
    assertLive(sized("2Gi").claimAnnotation("a", "b"));
  }

  @Test
  void aPatchBackToTheLiveSizeFailsAndNamesWhatDoesTakeItBack() {
    box.deploy(original());
    box.breakPod("db", "db-1");
    jsonPatch(TEMPLATE + "/spec/resources/requests/storage", "2Gi").run();

    assertThat(jsonPatch(TEMPLATE + "/spec/resources/requests/storage", "1Gi").attempt().err())
        .contains("annotate statefulset db " + Names.REQUESTED_TEMPLATES + "-");
  }

  @Test
  void aPatchBackToTheLiveServiceNameFailsOrStands() {
    box.deploy(original());
    Command back =
        jsonPatch("/spec/serviceName", Json.at(original().json(), "spec", "serviceName"));
    try (FaultProxy.Rule waiting = proxy.pauseBefore(steps::statusReset)) {
      jsonPatch("/spec/serviceName", "db-headless").run();
      waiting.awaitHit();
      assertThat(back.attempt().err()).contains("Retry");
    }
    assertLive(Edit.SERVICE_NAME.of(original()));

    back.run();
    assertLive(original());
  }

  /** After a denial, the API server tries again by itself if the object has changed meanwhile. */
  @Test
  void aHelm3UpgradeThatWasWorkedOutFromTheOldObjectNeverReachesTheNewOne() {
    Release release = new Release(CLUSTER, box, "helm3");
    release.install(original());
    Command upgrade = release.upgrade(original().claimAnnotation("a", "b"));
    try (FaultProxy.Rule waiting = proxy.pauseBefore(steps::statusReset);
        Admission onArrival = resumingOnRequestOf("helm", waiting)) {
      jsonPatch("/spec/serviceName", "db-headless").run();
      waiting.awaitHit();
      assertThat(upgrade.attempt().err()).contains("Retry");
    }
    assertLive(Edit.SERVICE_NAME.of(original()));

    upgrade.run();
    assertLive(original().claimAnnotation("a", "b"));
  }

  @Test
  void applyingTheUnchangedManifestTakesBackWhatAPatchAskedFor() {
    apply(original()).run();
    box.awaitReady("db");
    try (FaultProxy.Rule waiting = proxy.pauseBefore(steps::statusReset)) {
      jsonPatch("/spec/serviceName", "db-headless").run();
      waiting.awaitHit();

      apply(original()).run();
    }

    assertLive(original());
  }

  @Test
  void thatApplyNeverReachesTheNewStatefulSet() {
    apply(original()).run();
    box.awaitReady("db");
    try (FaultProxy.Rule held = proxy.pauseBefore(steps::release);
        Admission onArrival = resumingOnRequestOf("client-side", held)) {
      jsonPatch("/spec/serviceName", "db-headless").run();
      held.awaitHit();

      assertThat(apply(original()).attempt().err()).containsPattern("Retry|not found");
    }
    assertLive(Edit.SERVICE_NAME.of(original()));

    apply(original()).run();
    assertLive(original());
  }

  @Test
  void aRequestCannotBeRemovedOnceItIsBeingCarriedOut() {
    box.deploy(original());
    try (FaultProxy.Rule held = proxy.pauseBefore(steps::release)) {
      apply(sized("2Gi")).run();
      held.awaitHit();
      assertThat(
              box.kubectl("annotate", "statefulset/db", Names.REQUESTED_TEMPLATES + "-")
                  .attempt()
                  .err())
          .contains("cannot be taken back");
    }
    assertLive(sized("2Gi"));
  }

  @Test
  void aStatefulSetThatOptsOutWhileItsEditWaitsIsToldTheWayBack() {
    box.deploy(original().label(Names.ENABLED, "true"));
    try (FaultProxy.Rule waiting = proxy.pauseBefore(steps::statusReset)) {
      jsonPatch("/spec/serviceName", "db-headless").run();
      waiting.awaitHit();
      box.kubectl("label", "statefulset/db", "--overwrite", Names.ENABLED + "=false").run();
      Command.Result answer =
          jsonPatch("/spec/template/spec/containers/0/image", "database:2")
              .with("--dry-run=server")
              .attempt();
      assertThat(answer.err()).contains("opts out", "To take the edit back");
    }
  }

  @Test
  void aStatefulSetThatPvcSyncMayNotCreateAgainCanBeCreatedByItsManifest() {
    box.deploy(original());
    try (Admission policy =
        new Admission(
            CLUSTER,
            box,
            Resource.STATEFUL_SETS,
            request ->
                Json.string(request, "operation").equals("CREATE")
                        && box.find(Resource.STATEFUL_SETS, "db").isEmpty()
                        && !Json.object(request, "object", "metadata", "labels").has("team")
                    ? Admission.deny("no team")
                    : Admission.allow())) {
      apply(sized("2Gi")).run();
      Waiting.until("it to be gone", () -> box.find(Resource.STATEFUL_SETS, "db").isEmpty());

      apply(sized("2Gi").label("team", "a")).run();

      assertLive(sized("2Gi"));
    }
  }

  @Test
  void deletingItsOwnerLeavesTheClaimsOfATemplateThatIsBeingRemoved() {
    excuse("pod .* was deleted|claim data-.* was deleted");
    JsonObject owner = box.create(Resource.SECRETS, Sandbox.yaml("{metadata: {name: owner}}"));
    apply(original().deletingClaims().templates("data", "logs")).run();
    box.awaitReady("db");
    box.patch(
        Resource.STATEFUL_SETS,
        "db",
        "metadata: {ownerReferences: [{apiVersion: v1, kind: Secret, name: owner, uid: %s}]}"
            .formatted(Meta.of(owner).uid()));
    try (FaultProxy.Rule waiting = proxy.pauseBefore(steps::statusReset)) {
      apply(original().deletingClaims()).run();
      waiting.awaitHit();
      assertThat(
              box.kubectl(
                      "delete",
                      "statefulset/db",
                      "--dry-run=server",
                      "--as=system:serviceaccount:kube-system:generic-garbage-collector")
                  .attempt()
                  .err())
          .contains("Retry");
    }
    assertLive(original().deletingClaims());

    box.delete(Resource.SECRETS, "owner");
    eventually(
        () -> assertThat(box.uids(Resource.CLAIMS)).containsOnlyKeys("logs-db-0", "logs-db-1"));
  }

  @Test
  void kubernetesIsWokenWhenAPodThatItCouldNotAdoptIsGone() {
    excuse("pod db-1 was deleted");
    box.deploy(original());
    box.patch(Resource.PODS, "db-1", "metadata: {finalizers: [example.com/stopping]}");
    box.delete(Resource.PODS, "db-1");
    String before = box.uid("db");
    jsonPatch("/spec/serviceName", "db-headless").run();
    box.awaitEvent(Resource.STATEFUL_SETS, "db", "Normal StsRecreated");
    assertThat(box.uid("db")).isNotEqualTo(before);

    try (FaultProxy.Rule wake = proxy.pauseBefore(steps::statusReset)) {
      box.patch(Resource.PODS, "db-1", "metadata: {finalizers: []}");
      wake.awaitHit();
    }
    assertLive(Edit.SERVICE_NAME.of(original()));
  }

  @Test
  void planSeesWhatAManifestLeavesOut() {
    apply(original().mounting("data")).run();
    box.awaitReady("db");
    Workload diskless = original().set(JsonNull.INSTANCE, "spec", "volumeClaimTemplates").pruned();
    Workload ordered =
        sized("1Gi")
            .mounting("data")
            .withKinds()
            .set(JsonNull.INSTANCE, "spec", "podManagementPolicy")
            .pruned();

    PrintedCommand.in(planAsAPerson(diskless).out()).paste(CLUSTER);
    assertThat(apply(diskless).with("--dry-run=server").attempt().status()).isZero();
    assertThat(planAsAPerson(ordered).out()).contains("podManagementPolicy");
    assertThat(apply(ordered).with("--dry-run=server").attempt().status()).isOne();
  }

  private Command jsonPatch(String path, Object value) {
    return box.kubectl(
        "patch",
        "statefulset/db",
        "--type=json",
        "-p",
        Json.tree(List.of(Json.of("op", "add", "path", path, "value", value))));
  }

  private Admission resumingOnRequestOf(String manager, FaultProxy.Rule pause) {
    return new Admission(
        CLUSTER,
        box,
        Resource.STATEFUL_SETS,
        request -> {
          if (Json.string(request, "options", "fieldManager").contains(manager)) {
            pause.close();
          }
          return Admission.allow();
        });
  }
}
