package dev.pvcsync.e2e.recreate;

import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;
import static dev.pvcsync.e2e.process.Waiting.eventually;
import static dev.pvcsync.e2e.support.ClusterBase.assertEverywhere;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.faults.Admission;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.support.RaceBase;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Something keeps a recreation from ending. It finishes if it can, and otherwise says why not. */
@Tag("slow")
class LongHoldIT extends RaceBase {
  @AutoClose static final FaultProxy PROXY = new FaultProxy(CLUSTER);

  @AutoClose
  static final ControllerProcess CONTROLLER = ControllerProcess.start(PROXY.kubeconfig());

  private static final String TEAM = "metadata: {labels: {team: storage}}";

  private final String old = Meta.of(box.deploy(new Workload("db").deletingClaims())).uid();

  @Test
  void aPolicyThatStartsRefusingAPodIsQuotedUntilThePodIsMended() {
    box.patch(Resource.PODS, "db-0", TEAM);

    try (FaultProxy.Rule pause = pausedAt(PROXY.pauseBefore(steps::delete));
        Admission policy =
            new Admission(
                CLUSTER,
                box,
                Resource.PODS,
                request ->
                    Json.object(request, "object", "metadata", "labels").has("team")
                        ? Admission.allow()
                        : Admission.deny("every pod needs a team"))) {
      pause.close();

      String message = awaitStalled();
      assertThat(message).contains("db-1").doesNotContain("db-0");
      assertThat(message).contains("every pod needs a team");
      box.patch(Resource.PODS, "db-1", TEAM);
      assertNothingIsLeftTo(old);
    }
  }

  @Test
  void aWebhookThatFailsTheCreateIsQuoted() {
    try (Admission broken =
        new Admission(
            CLUSTER,
            box,
            Resource.STATEFUL_SETS,
            request ->
                Admission.isReal(request, "CREATE")
                    ? Admission.fail(500, "the policy store is down")
                    : Admission.allow())) {
      box.want("db", "annotations: {a: b}");

      assertThat(awaitStalled()).contains("the policy store is down");
      assertThat(box.find(Resource.STATEFUL_SETS, "db")).isEmpty();
    }

    assertNothingIsLeftTo(old);
  }

  @Test
  void waitShowsItsProgressOnATerminalAndGivesUpOnAHoldThatLasts() {
    try (FaultProxy.Rule failing =
        PROXY.on(steps::orphan, Integer.MAX_VALUE, call -> call.fail(500))) {
      pausedAt(failing);

      Command.Result result =
          Jvm.plain()
              .with("-Dpicocli.ansi=true", "-jar", Repo.jar(), "wait", "statefulset/db")
              .with("--kubeconfig", CLUSTER.kubeconfig(), "-n", box.namespace())
              .attempt();

      assertThat(result.status()).as(result.both()).isEqualTo(2);
      assertThat(result.err())
          .containsPattern("\r\u001b\\[K\\d+s statefulset/db: ")
          .containsPattern("\r\u001b\\[Kpvc-sync: statefulset/db: .* That has stalled");
    }

    assertNothingIsLeftTo(old);
  }

  @Test
  void claimsThatTakeLongMakeWayForTheRecreationAndFollowIt() {
    box.scale("db", 20);
    box.awaitReady("db");
    try (FaultProxy.Rule slowClaims =
            PROXY.on(
                call -> steps.concerns(call) && call.isWrite("PATCH", Resource.CLAIMS),
                Integer.MAX_VALUE,
                call -> {
                  sleepUninterruptibly(Duration.ofMillis(1100));
                  call.relay(call.forward());
                });
        FaultProxy.Rule pause = pausedAt(PROXY.pauseBefore(steps::release))) {
      assertQuiet();

      assertThat(box.changes())
          .filteredOn(change -> change.startsWith("patch persistentvolumeclaims"))
          .hasSizeBetween(1, 16);
    }

    assertNothingIsLeftTo(old);
    assertEverywhere(box, "a", "b");
  }

  @Test
  void annotationsThatComeFasterThanItCanVerifyDoNotStopItAndAreKept() {
    AtomicInteger beats = new AtomicInteger();
    try (FaultProxy.Rule pause = pausedAt(PROXY.pauseAfter(steps::delete));
        FaultProxy.Rule slowLists =
            PROXY.on(
                call ->
                    steps.concerns(call)
                        && call.method().equals("GET")
                        && call.resource().equals(Resource.PODS.plural()),
                Integer.MAX_VALUE,
                call -> {
                  sleepUninterruptibly(Duration.ofSeconds(2));
                  call.relay(call.forward());
                })) {
      pause.close();
      Waiting.until("the old StatefulSet to go", () -> !annotateTheOld(beats));
    }

    assertNothingIsLeftTo(old);
    assertThat(Json.stringMap(box.statefulSet("db"), "metadata", "annotations"))
        .containsEntry("beat", beats.toString());
  }

  /** Counts a beat and waits for the time of the next, or returns false if it is gone. */
  private boolean annotateTheOld(AtomicInteger beats) {
    try {
      box.patch(
          Resource.STATEFUL_SETS,
          "db",
          "metadata: {uid: '%s', annotations: {beat: '%d'}}".formatted(old, beats.get() + 1));
    } catch (ApiFailure e) {
      assertThat(box.uids(Resource.STATEFUL_SETS)).as(e.getMessage()).doesNotContainValue(old);
      return false;
    }
    beats.incrementAndGet();
    sleepUninterruptibly(Duration.ofMillis(1500));
    return true;
  }

  private String awaitStalled() {
    eventually(
        () ->
            assertThat(Json.stringMap(stalled()))
                .containsEntry("status", "True")
                .containsEntry("reason", Reasons.SYNC_FAILED));
    return Json.string(stalled(), "message");
  }

  private JsonObject stalled() {
    return Sandbox.condition(box.get(Resource.PVC_SYNCS, "db"), PvcSync.Condition.STALLED);
  }
}
