package dev.pvcsync.webhook;

import static dev.pvcsync.webhook.ConnectionDrain.LONGEST;
import static dev.pvcsync.webhook.ConnectionDrain.QUIET;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.pvcsync.work.HttpServers;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class ConnectionDrainTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final AtomicLong now = new AtomicLong();
  private final ConnectionDrain drain = new ConnectionDrain(now::get);
  private final Semaphore arrived = new Semaphore(0);
  private final Semaphore mayAnswer = new Semaphore(0);
  private final Semaphore answered = new Semaphore(0);
  private HttpServer server;

  @BeforeEach
  void serve() throws IOException {
    HttpHandler handler =
        drain.around(
            exchange -> {
              arrived.release();
              mayAnswer.acquireUninterruptibly();
              HttpServers.reply(exchange, 200, "text/plain", "ok");
            });
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/",
        exchange -> {
          handler.handle(exchange);
          answered.release();
        });
    server.start();
  }

  @AfterEach
  void stop() {
    mayAnswer.release();
    server.stop(0);
  }

  @Test
  void answersCloseTheirConnectionsOnlyOnceItHasBegun() {
    assertThat(finish(send()).headers().allValues("Connection")).isEmpty();

    drain.begin();

    assertThat(finish(send()).headers().allValues("Connection")).containsExactly("close");
  }

  @Test
  void aReplicaThatWasIdleWaitsToo() {
    pass(LONGEST);
    assertThat(drain.hasEnded()).isFalse();

    drain.begin();
    assertThat(drain.hasEnded()).isFalse();

    pass(QUIET);
    assertThat(drain.hasEnded()).isTrue();
  }

  @Test
  void itWaitsForARequestInFlightAndForQuietAfterIt() {
    drain.begin();
    CompletableFuture<HttpResponse<String>> response = send();
    pass(QUIET);
    assertThat(drain.hasEnded()).isFalse();

    finish(response);
    assertThat(drain.hasEnded()).isFalse();

    pass(QUIET);
    assertThat(drain.hasEnded()).isTrue();
  }

  @Test
  void requestsThatNeverCeaseDoNotKeepItForEver() {
    drain.begin();
    send();

    pass(LONGEST);

    assertThat(drain.hasEnded()).isTrue();
  }

  private void pass(Duration time) {
    now.addAndGet(time.toNanos());
  }

  private CompletableFuture<HttpResponse<String>> send() {
    URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    CompletableFuture<HttpResponse<String>> response =
        HTTP.sendAsync(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
    arrived.acquireUninterruptibly();
    return response;
  }

  private HttpResponse<String> finish(CompletableFuture<HttpResponse<String>> response) {
    mayAnswer.release();
    answered.acquireUninterruptibly();
    return response.join();
  }
}
