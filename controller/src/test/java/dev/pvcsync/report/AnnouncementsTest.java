package dev.pvcsync.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.FakeApi;
import dev.pvcsync.Threads;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.report.events.Events;
import dev.pvcsync.report.events.InvolvedObject;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Requeue;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AnnouncementsTest {
  private final List<String> types = new CopyOnWriteArrayList<>();
  private volatile Instant now = Instant.EPOCH;

  @Test
  void aWaitThatLastsBecomesAWarning() {
    Events events =
        new Events(
            FakeApi.answering(
                chain -> {
                  types.add(Json.string(FakeApi.body(chain.request()), "type"));
                  return FakeApi.response(chain.request(), 201, new JsonObject());
                }),
            () -> now);
    events.start();
    Announcements<SourceId> announcements = new Announcements<>(events, () -> now);
    Meta db = new Meta("shop", "db", "uid", "");

    for (int minutes : List.of(0, 24, 25)) {
      now = Instant.EPOCH.plus(Duration.ofMinutes(minutes));
      assertThat(
              announcements.announce(
                  SourceId.ofStatefulSet(db),
                  new InvolvedObject(Resource.STATEFUL_SETS, db),
                  Stream.of(Obstacle.waiting("For a pod."))))
          .isEqualTo(Requeue.REMIND);
      Threads.await("the events", events::isIdle);
    }

    assertThat(types).containsExactly("Normal", "Warning");
  }
}
