package dev.pvcsync.move;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.FakeApi;
import dev.pvcsync.Samples;
import dev.pvcsync.Threads;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.report.StatusWriter;
import dev.pvcsync.report.events.Events;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.work.Obstacle;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import okhttp3.Interceptor;
import okhttp3.Response;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MoveReporterTest {
  private final JsonObject stored =
      Samples.yaml(
          """
          metadata:
            {namespace: shop, name: to-gp3, uid: a, resourceVersion: "1", generation: 1,
             creationTimestamp: "2026-01-01T00:00:00Z"}
          spec: {statefulSet: db, volumeClaimTemplates: {data: {storageClassName: gp3}}}
          """);

  /** Each as "MINUTE TYPE". One that is counted in an earlier event is "MINUTE again". */
  private final List<String> sent = new CopyOnWriteArrayList<>();

  private volatile int minute;

  static Stream<Arguments> obstacles() {
    return Stream.of(
        Arguments.of(Obstacle.waiting("For a budget."), List.of("0 Normal", "25 Warning")),
        Arguments.of(MoveMessages.NO_RIGHTS, List.of("0 Warning", "25 again")),
        Arguments.of(MoveMessages.failed("It does not fit."), List.of("0 Warning", "25 again")),
        Arguments.of(Obstacle.disabled("It is suspended."), List.of("0 Normal")),
        Arguments.of(Obstacle.syncing("It is copying."), List.of()));
  }

  @ParameterizedTest
  @MethodSource("obstacles")
  void whatHoldsAMoveUpForLongHasAWarningThatKubernetesHasNotForgotten(
      Obstacle obstacle, List<String> expected) {
    ApiServer api = FakeApi.answering(this::answer);
    Events events = new Events(api, this::now);
    events.start();
    Inventory inventory = new Inventory();
    PvcMoveView move = inventory.pvcMoves().recordResponse(stored);
    MoveReporter reporter = new MoveReporter(inventory, new StatusWriter(api, this::now), events);

    for (int at : List.of(0, 24, 25)) {
      minute = at;
      reporter.report(move, Optional.of(obstacle), List.of(), List.of());
      reporter.announceObstacle(move);
      Threads.await("the events", events::isIdle);
    }

    assertThat(sent).isEqualTo(expected);
  }

  private Instant now() {
    return Instant.EPOCH.plus(Duration.ofMinutes(minute));
  }

  private Response answer(Interceptor.Chain chain) throws IOException {
    JsonObject body = FakeApi.body(chain.request());
    if (chain.request().url().encodedPath().endsWith("/status")) {
      stored.add("status", body.get("status"));
      Json.object(stored, "metadata").addProperty("resourceVersion", "2");
      return FakeApi.response(chain.request(), 200, stored);
    }
    boolean isNew = chain.request().method().equals("POST");
    sent.add(minute + " " + (isNew ? Json.string(body, "type") : "again"));
    return FakeApi.response(chain.request(), 200, body);
  }
}
