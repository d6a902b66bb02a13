package dev.pvcsync.recreate;

import static dev.pvcsync.Samples.merge;
import static dev.pvcsync.Samples.statefulSet;
import static dev.pvcsync.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.FakeApi;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.source.Inventory;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import okhttp3.Interceptor;
import okhttp3.Request;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.BufferedSink;
import okio.Okio;
import okio.Pipe;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** When the watch may stand in for a read. Every request is answered with version 5. */
@Timeout(120)
class StatefulSetClientTest {
  private final Pipe watch = new Pipe(1 << 20);
  private final BufferedSink events = Okio.buffer(watch.sink());
  private final Semaphore delivered = new Semaphore(0);
  private final ApiServer api = FakeApi.answering(this::answer);
  private final Store<StatefulSetView> store = new Inventory().statefulSets();
  private final StatefulSetClient client = new StatefulSetClient(api, store);
  private final LiveStatefulSet live = new LiveStatefulSet(version(1));

  @BeforeEach
  void startWatching() throws InterruptedException {
    store.watch(api, "ns", Duration.ofHours(1), (before, after) -> delivered.release());
    delivered.acquire();
  }

  @Test
  void theLatestVersionAfterADeleteIsTakenOnce() throws Exception {
    LiveStatefulSet deleted = delete();
    deliver("MODIFIED", version(6));
    deliver("MODIFIED", version(7));

    assertThat(awaited(deleted)).contains(version(7));
    assertThat(awaited(deleted)).isEmpty();
  }

  @Test
  void aBulkyVersionIsTakenWhole() throws Exception {
    LiveStatefulSet deleted = delete();
    JsonObject bulky = version(6);
    JsonObject template = Json.objects(bulky, "spec", "volumeClaimTemplates").get(0);
    Json.ensure(template, "metadata", "annotations").addProperty("a", "x".repeat(100_000));
    deliver("MODIFIED", bulky);

    assertThat(store.omitted(store.get("ns", "db").orElseThrow())).isPositive();
    assertThat(awaited(deleted)).contains(bulky);
  }

  @Test
  void aWatchThatHasNotPassedTheDeleteIsNotTrusted() throws Exception {
    LiveStatefulSet deleted = delete();
    deliver("MODIFIED", version(4));
    deliver("MODIFIED", version(5));

    assertThat(awaited(deleted)).isEmpty();
  }

  @Test
  void aWatchThatStallsShortOfWhatIsAwaitedIsNotTrusted() throws Exception {
    LiveStatefulSet deleted = delete();
    deliver("MODIFIED", merge(version(6), yaml("metadata: {generation: 2}")));

    assertThat(awaited(deleted)).isEmpty();
  }

  @Test
  void theVersionThatIsToBeHeldNeverComesFromTheWatch() throws Exception {
    LiveStatefulSet reset = client.resetStatus(live);
    deliver("MODIFIED", version(6));

    assertThat(awaited(reset)).isEmpty();
  }

  @Test
  void whatIsGoneIsNotTakenForLive() throws Exception {
    LiveStatefulSet deleted = delete();
    deliver("MODIFIED", version(6));
    deliver("DELETED", version(7));

    assertThat(awaited(deleted)).isEmpty();
  }

  @Test
  void anotherStatefulSetOfTheSameNameIsNotTaken() throws Exception {
    LiveStatefulSet deleted = delete();
    deliver("MODIFIED", merge(version(6), yaml("metadata: {uid: other}")));

    assertThat(awaited(deleted)).isEmpty();
  }

  @Test
  void afterAReadTheWatchIsNoLongerUsed() throws Exception {
    LiveStatefulSet read = client.read(delete().meta()).orElseThrow();
    deliver("MODIFIED", version(6));

    assertThat(awaited(read)).isEmpty();
  }

  private LiveStatefulSet delete() {
    return client.delete(live).orElseThrow();
  }

  private Optional<JsonObject> awaited(LiveStatefulSet known) {
    return client.await(known, StatefulSetView::observed).map(LiveStatefulSet::json);
  }

  private static JsonObject version(int version) {
    return statefulSet(
        "", "{kind: StatefulSet, metadata: {resourceVersion: '%d'}}".formatted(version));
  }

  private void deliver(String type, JsonObject object) throws IOException, InterruptedException {
    events.writeUtf8(Json.of("type", type, "object", object) + "\n").flush();
    delivered.acquire();
  }

  private Response answer(Interceptor.Chain chain) {
    Request request = chain.request();
    JsonObject list =
        Json.of("metadata", Json.of("resourceVersion", "1"), "items", List.of(version(1)));
    Response response =
        FakeApi.response(
            request, 200, request.url().pathSegments().contains("db") ? version(5) : list);
    return request.url().queryParameter("watch") == null
        ? response
        : response
            .newBuilder()
            .body(ResponseBody.create(Okio.buffer(watch.source()), null, -1))
            .build();
  }
}
