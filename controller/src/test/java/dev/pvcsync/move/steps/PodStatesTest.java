package dev.pvcsync.move.steps;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.move.protocol.Observation.Copy;
import dev.pvcsync.move.protocol.Observation.Intent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodStatesTest {
  private static final CopyPods NEVER_WAITING =
      new CopyPods() {
        @Override
        public JsonObject manifest(ReplicaObjects objects, boolean checkOnly) {
          throw new AssertionError("Reading creates no pod.");
        }

        @Override
        public boolean isWaiting(JsonObject pod) {
          return false;
        }
      };

  @ParameterizedTest
  @CsvSource({
    "Succeeded, terminated, true",
    "Failed, waiting, true",
    "Failed, running, false",
    "Running, terminated, false"
  })
  void aPodHasStoppedOnlyIfItsPhaseAndItsContainersSaySo(
      String phase, String state, boolean ended) {
    JsonObject container = Json.of("state", Json.of(state, Map.of()));
    JsonObject pod =
        Json.of(
            "spec", Json.of("nodeName", "node"),
            "status", Json.of("phase", phase, "containerStatuses", List.of(container)));

    assertThat(PodStates.haveContainersEnded(pod)).isEqualTo(ended);
  }

  @ParameterizedTest
  @CsvSource({
    "held, 0, Verified, held, temporary, VERIFIED",
    "held, 1, Verified, held, temporary, FAILED",
    "held, 0, Checked, held, temporary, FAILED",
    "held, 0, Verified, earlier, temporary, FAILED",
    "earlier, 0, Verified, earlier, temporary, FAILED",
    "held, 0, Verified, held, another, FAILED",
    "'', 0, Checked, '', temporary, CHECKED",
    "'', 0, Verified, '', temporary, FAILED"
  })
  void aVerdictCountsOnlyForTheRecordedPodAndTheTemporaryClaim(
      String signal, int exitCode, String phase, String stoppedPod, String id, Copy expected) {
    JsonObject verdict = Json.of("phase", phase, "stoppedPod", stoppedPod, "id", id);

    assertThat(PodStates.copy(withCopy(signal, exitCode, verdict), NEVER_WAITING))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "'', DestinationNotEmpty, true",
    "held, DestinationNotEmpty, false",
    "held, SameVolume, true",
    "'', DoesNotFit, false"
  })
  void aVolumeIsOccupiedIfItHasDataThatNoCopyWrote(String signal, String reason, boolean occupied) {
    ReplicaObjects objects = withCopy(signal, 1, Json.of("phase", "Failed", "reason", reason));

    assertThat(PodStates.foundOccupied(objects, objects.claims().get(0))).isEqualTo(occupied);
  }

  private static ReplicaObjects withCopy(String signal, int exitCode, JsonObject verdict) {
    JsonObject end = Json.of("exitCode", exitCode, "message", verdict.toString());
    JsonObject container = Json.of("name", "data", "state", Json.of("terminated", end));
    JsonObject pod = Json.of("status", Json.of("containerStatuses", List.of(container)));
    if (!signal.isEmpty()) {
      Json.ensure(pod, "metadata", "annotations").addProperty(Names.STOPPED_POD, signal);
    }
    Optional<JsonObject> none = Optional.empty();
    Optional<JsonObject> temporary = Optional.of(Json.of("metadata", Json.of("uid", "temporary")));
    return new ReplicaObjects(
        new MoveRequest(new Meta("shop", "move", "", ""), "db", 0, Map.of(), Set.of(), Intent.MOVE),
        Optional.of(
            Json.of("spec", Json.of("copyPod", "copy"), "status", Json.of("podUID", "held"))),
        new JsonObject(),
        none,
        none,
        List.of(
            new ClaimObjects(
                "shop",
                "data",
                "data-db-0",
                Optional.empty(),
                Optional.empty(),
                none,
                none,
                none,
                temporary,
                none)),
        Map.of("copy", pod));
  }
}
