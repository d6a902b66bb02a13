package dev.pvcsync.e2e.move;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcMove;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.standins.StandIns;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.move.protocol.Observation.Intent;
import dev.pvcsync.move.protocol.State;
import dev.pvcsync.move.protocol.Step.Write;
import dev.pvcsync.move.steps.ClaimObjects;
import dev.pvcsync.move.steps.CopyPods;
import dev.pvcsync.move.steps.MoveExecutor;
import dev.pvcsync.move.steps.MoveExecutor.Outcome;
import dev.pvcsync.move.steps.MoveRequest;
import dev.pvcsync.move.steps.ReplicaObjects;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Takes the steps of one replica's move as an administrator, and between them stands in for the
 * kubelet and for the copy. No data is copied.
 */
final class StepDriver implements CopyPods {
  final List<State> taken = new ArrayList<>();
  Intent intent = Intent.MOVE;
  String refusal = "";

  private final ApiServer api;
  private final Sandbox box;
  private final int ordinal;

  private final Map<String, PvcMove.Target> templates;

  StepDriver(ApiServer api, Sandbox box, int ordinal, Map<String, PvcMove.Target> templates) {
    this.api = api;
    this.box = box;
    this.ordinal = ordinal;

    this.templates = templates;
  }

  /** Goes on until the step of that state has been taken. */
  void through(State last) {
    eventually(
        () -> {
          State state;
          do {
            state = step();
          } while (state != last && state.step() instanceof Write);
          assertThat(state).as("after %s", taken).isEqualTo(last);
        });
  }

  /** Goes on until the record is gone. Closing it takes two requests. */
  void toTheEnd(State last) {
    through(last);
    through(last);
    assertThat(box.list(Resource.REPLICA_MOVES)).isEmpty();
  }

  private State step() {
    Set<String> claims = Set.copyOf(box.uids(Resource.CLAIMS).values());
    MoveRequest request =
        new MoveRequest(box.meta("move"), "db", ordinal, templates, claims, intent);
    try {
      box.list(Resource.PODS).forEach(this::run);
      Outcome outcome = new MoveExecutor(api, this, "pvc-sync").step(request, false, next -> {});
      refusal = outcome.refusal();
      if (taken.isEmpty() || taken.get(taken.size() - 1) != outcome.state()) {
        taken.add(outcome.state());
      }
      return outcome.state();
    } catch (ApiFailure e) {
      if (e.isConflict() || e.isNotFound() || e.isNamespaceGone()) {
        throw new AssertionError("The step has to be taken again.", e);
      }
      throw e;
    }
  }

  /** Ends a pod that was deleted, and a copy that has been told of the stop or only checks. */
  private void run(JsonObject pod) {
    Meta meta = Meta.of(pod);
    String stopped = Json.string(pod, "metadata", "annotations", Names.STOPPED_POD);
    boolean checks = Json.isTrue(pod, "metadata", "annotations", "checks");
    boolean deleted = Json.number(pod, "metadata", "deletionGracePeriodSeconds") > 0;
    boolean running = Json.string(pod, "status", "phase").equals("Running");
    if (running && (deleted || checks || !stopped.isEmpty())) {
      List<JsonObject> statuses = new ArrayList<>();
      for (JsonObject container : Json.objects(pod, "spec", "containers")) {
        JsonObject verdict =
            Json.of(
                "phase",
                checks ? "Checked" : "Verified",
                "id",
                String.join("", Json.strings(container, "args")),
                "stoppedPod",
                stopped);
        JsonObject end = Json.of("exitCode", 0, "message", verdict.toString());
        statuses.add(Json.of("name", container.get("name"), "state", Json.of("terminated", end)));
      }
      api.patchStatus(
          Resource.PODS, meta, Json.of("phase", "Succeeded", "containerStatuses", statuses));
    }
    if (deleted && !Json.string(pod, "status", "phase").equals("Pending")) {
      api.delete(
          Resource.PODS,
          meta,
          Json.of("gracePeriodSeconds", 0, "preconditions", Json.of("uid", meta.uid())));
    }
  }

  @Override
  public JsonObject manifest(ReplicaObjects objects, boolean checkOnly) {
    List<JsonObject> containers = new ArrayList<>();
    for (ClaimObjects claim : objects.claims()) {
      String id = Meta.of(claim.temporary().orElseThrow()).uid();
      containers.add(Json.of("name", claim.template(), "image", "pvc-sync", "args", List.of(id)));
    }
    return Json.of(
        "metadata", Json.of("annotations", Json.of("checks", Boolean.toString(checkOnly))),
        "spec",
            Json.of(
                "schedulerName",
                StandIns.SCHEDULER,
                "restartPolicy",
                "Never",
                "containers",
                containers));
  }

  /** A first pass ends as soon as its volumes are there. */
  @Override
  public boolean isWaiting(JsonObject pod) {
    List<JsonObject> temporary =
        box.list(Resource.CLAIMS).stream()
            .filter(it -> Meta.of(it).name().contains("-new-"))
            .toList();
    boolean bound =
        temporary.stream().allMatch(it -> Json.string(it, "status", "phase").equals("Bound"));
    return bound && !Json.isTrue(pod, "metadata", "annotations", "checks");
  }
}
