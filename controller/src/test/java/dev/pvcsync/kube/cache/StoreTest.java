package dev.pvcsync.kube.cache;

import static dev.pvcsync.Samples.statefulSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.FakeApi;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.source.Inventory;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import okhttp3.Interceptor;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.BufferedSink;
import okio.Okio;
import okio.Pipe;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * When the watch may stand in for a read. Version 5 answers a write, and a read gives version 9.
 */
@Timeout(120)
class StoreTest {
  private static final Meta WRITTEN = Meta.of(version(5));
  private static final JsonObject READ = version(9);

  private final Pipe watch = new Pipe(1 << 20);
  private final BufferedSink events = Okio.buffer(watch.sink());
  private final Semaphore delivered = new Semaphore(0);
  private final ApiServer api = FakeApi.answering(this::answer);
  private final Store<StatefulSetView> store = new Inventory().statefulSets();

  @BeforeEach
  void watchAndFollow() throws InterruptedException {
    store.watch(api, "ns", Duration.ofHours(1), (before, after) -> delivered.release());
    delivered.acquire();
    store.follow(WRITTEN);
  }

  @Test
  void theLatestVersionAfterTheWriteIsTakenOnce() throws Exception {
    deliver("MODIFIED", version(6));
    deliver("MODIFIED", version(7));

    assertThat(store.refreshAfter(api, WRITTEN)).contains(version(7));
    assertThat(store.refreshAfter(api, WRITTEN)).contains(READ);
  }

  @Test
  void aBulkyVersionIsTakenWhole() throws Exception {
    JsonObject bulky = version(6);
    JsonObject template = Json.objects(bulky, "spec", "volumeClaimTemplates").get(0);
    Json.ensure(template, "metadata", "annotations").addProperty("a", "x".repeat(100_000));
    deliver("MODIFIED", bulky);

    assertThat(store.omitted(store.get("ns", "db").orElseThrow())).isPositive();
    assertThat(store.refreshAfter(api, WRITTEN)).contains(bulky);
  }

  @Test
  void aWatchThatHasNotPassedTheWriteIsNotTrusted() throws Exception {
    deliver("MODIFIED", version(4));
    deliver("MODIFIED", version(5));

    assertThat(store.refreshAfter(api, WRITTEN)).contains(READ);
  }

  @Test
  void whatHasBeenDeletedIsNotTakenForLive() throws Exception {
    deliver("MODIFIED", version(6));
    deliver("DELETED", version(7));

    assertThat(store.refreshAfter(api, WRITTEN)).contains(READ);
  }

  @Test
  void anotherObjectOfTheSameNameIsNotTaken() throws Exception {
    deliver("MODIFIED", statefulSet("", "metadata: {uid: other, resourceVersion: '6'}"));

    assertThat(store.refreshAfter(api, WRITTEN)).contains(READ);
  }

  @Test
  void aReadEndsTheFollowing() throws Exception {
    store.refresh(api, WRITTEN);
    deliver("MODIFIED", version(6));

    assertThat(store.refreshAfter(api, WRITTEN)).contains(READ);
  }

  private static JsonObject version(int version) {
    return statefulSet("", "metadata: {resourceVersion: '%d'}".formatted(version));
  }

  private void deliver(String type, JsonObject object) throws IOException, InterruptedException {
    events.writeUtf8(Json.of("type", type, "object", object) + "\n").flush();
    delivered.acquire();
  }

  private Response answer(Interceptor.Chain chain) {
    JsonObject list =
        Json.of("metadata", Json.of("resourceVersion", "1"), "items", List.of(version(1)));
    Response response =
        FakeApi.response(
            chain.request(),
            200,
            chain.request().url().encodedPath().endsWith("/db") ? READ : list);
    return chain.request().url().queryParameter("watch") == null
        ? response
        : response
            .newBuilder()
            .body(ResponseBody.create(Okio.buffer(watch.source()), null, -1))
            .build();
  }
}
