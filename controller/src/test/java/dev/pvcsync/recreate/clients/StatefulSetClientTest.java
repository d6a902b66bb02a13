package dev.pvcsync.recreate.clients;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.FakeApi;
import dev.pvcsync.Samples;
import dev.pvcsync.Threads;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.sync.source.Inventory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatefulSetClientTest {
  @ParameterizedTest
  @CsvSource({
    "db-uid, 6, pvcsync.dev/hold, true",
    "db-uid, 5, pvcsync.dev/hold, false",
    "db-uid, 4, pvcsync.dev/hold, false",
    "another, 6, pvcsync.dev/hold, false",
    "db-uid, 6, example.com/other, false"
  })
  void aWaitDeliversOnlyALaterVersionOfTheSameHeldStatefulSet(
      String uid, int version, String finalizer, boolean delivered) {
    JsonObject watched = statefulSet(uid, version, finalizer);
    JsonObject list =
        Json.of("metadata", Json.of("resourceVersion", "9"), "items", List.of(watched));
    ApiServer api = FakeApi.answering(chain -> FakeApi.response(chain.request(), 200, list));
    Store<StatefulSetView> store = new Inventory().statefulSets();
    store.watch(api, "ns", Duration.ofMinutes(1), (before, after) -> {});
    Threads.await("the list", store::hasSynced);

    Optional<LiveStatefulSet> found =
        new StatefulSetClient(api, store)
            .await(new LiveStatefulSet(statefulSet("db-uid", 5, "pvcsync.dev/hold")), view -> true);

    assertThat(found)
        .isEqualTo(Optional.of(new LiveStatefulSet(watched)).filter(unused -> delivered));
  }

  private static JsonObject statefulSet(String uid, int version, String finalizer) {
    return Samples.statefulSet(
        "",
        "metadata: {uid: %s, resourceVersion: '%d', finalizers: [%s]}"
            .formatted(uid, version, finalizer));
  }
}
