package dev.pvcsync.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import dev.pvcsync.report.Metrics;
import dev.pvcsync.work.HttpServers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.BooleanSupplier;

/** Serves /healthz, /readyz and /metrics. */
public final class ProbeServer {
  private static final String TEXT = "text/plain; charset=utf-8";

  private ProbeServer() {}

  public static void start(
      InetSocketAddress address, BooleanSupplier alive, BooleanSupplier ready, Metrics metrics) {
    HttpServers.serve(
        address,
        null,
        exchange -> {
          switch (exchange.getRequestURI().getPath()) {
            case "/healthz" -> check(exchange, alive, "a worker is stuck");
            case "/readyz" -> check(exchange, ready, "starting or stopping");
            case "/metrics" -> {
              ByteArrayOutputStream text = new ByteArrayOutputStream();
              metrics.write(text);
              HttpServers.reply(exchange, 200, Metrics.CONTENT_TYPE, text.toString(UTF_8));
            }
            default ->
                HttpServers.reply(exchange, 404, TEXT, "try /healthz, /readyz or /metrics\n");
          }
        });
  }

  private static void check(HttpExchange exchange, BooleanSupplier passes, String otherwise)
      throws IOException {
    boolean ok = passes.getAsBoolean();
    HttpServers.reply(exchange, ok ? 200 : 503, TEXT, (ok ? "ok" : otherwise) + "\n");
  }
}
