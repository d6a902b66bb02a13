package dev.pvcsync.e2e.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.gson.JsonObject;
import com.sun.net.httpserver.HttpExchange;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.auth.Connection;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.Call;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/** One request at the {@link FaultProxy}, and what can be done with it. */
public final class ProxiedCall {
  private static final Pattern PATH =
      Pattern.compile(
          "/(?:api/v1|apis/[^/]+/[^/]+)(?:/namespaces/([^/]+))?/([^/]+)(?:/([^/]+))?(/status|/eviction)?");

  /** Answers are relayed as lines of text, so a client's offer to take protobuf is dropped. */
  private static final Pattern PROTOBUF =
      Pattern.compile("application/vnd.kubernetes.protobuf[^,]*,");

  private final HttpExchange exchange;
  private final ClockSkew skew;
  private final Call upstream;
  private final String body;
  private final String namespace;
  private final String resource;
  private volatile int status;
  private volatile UnaryOperator<String> lineFilter = line -> line;

  ProxiedCall(Connection connection, HttpExchange exchange, ClockSkew skew) throws IOException {
    this.skew = skew;
    this.exchange = exchange;
    this.body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    Matcher path = PATH.matcher(exchange.getRequestURI().getPath());
    boolean known = path.matches();
    this.namespace = known ? Strings.nullToEmpty(path.group(1)) : "";
    this.resource = known ? path.group(2) + Strings.nullToEmpty(path.group(4)) : "";
    RequestBody content =
        body.isEmpty()
            ? null
            : RequestBody.create(
                skew.toCluster(body).getBytes(UTF_8),
                MediaType.get(exchange.getRequestHeaders().getFirst("Content-Type")));
    this.upstream =
        connection
            .http()
            .newCall(
                new Request.Builder()
                    .url(
                        requireNonNull(
                            connection.server().resolve(exchange.getRequestURI().toString())))
                    .header(
                        "Accept",
                        PROTOBUF
                            .matcher(
                                requireNonNullElse(
                                    exchange.getRequestHeaders().getFirst("Accept"),
                                    "application/json"))
                            .replaceAll(""))
                    .method(method(), content)
                    .build());
  }

  public String method() {
    return exchange.getRequestMethod();
  }

  public String namespace() {
    return namespace;
  }

  /** The plural, with "/status" for that subresource. */
  public String resource() {
    return resource;
  }

  public String body() {
    return body;
  }

  /** Whether it reads only the objects that a label or a field selects. */
  public boolean hasSelector() {
    return Strings.nullToEmpty(exchange.getRequestURI().getQuery()).matches(".*Selector=[^&].*");
  }

  public boolean isWatch() {
    return exchange.getRequestURI().toString().contains("watch=true");
  }

  public boolean isWrite() {
    return !method().equals("GET") && !exchange.getRequestURI().toString().contains("dryRun=All");
  }

  public boolean isWrite(String method, Resource to) {
    return isWrite() && method().equals(method) && resource.equals(to.plural());
  }

  /** The API server's answer, or 0 before there is one. */
  public int status() {
    return status;
  }

  public Response forward() throws IOException {
    Response response = upstream.execute();
    status = response.code();
    return response;
  }

  /** Passes an answer on, line by line as a watch needs it. */
  public void relay(Response response) throws IOException {
    try (response) {
      for (String header : List.of("Retry-After", "Content-Type")) {
        response.headers(header).forEach(value -> exchange.getResponseHeaders().add(header, value));
      }
      exchange.sendResponseHeaders(response.code(), 0);
      exchange.getResponseBody().flush();
      for (String line = response.body().source().readUtf8Line();
          line != null;
          line = response.body().source().readUtf8Line()) {
        send(lineFilter.apply(skew.toClient(line) + "\n"));
      }
    }
  }

  /** Answers in the API server's place. */
  public void fail(int code) throws IOException {
    answer(code, status(code));
  }

  /** Answers as RBAC does. */
  public void forbid() throws IOException {
    JsonObject status = status(403);
    status.addProperty("message", "User \"pvc-sync\" cannot use resource " + resource);
    answer(403, status);
  }

  private void answer(int code, JsonObject status) throws IOException {
    if (code == 429) {
      exchange.getResponseHeaders().add("Retry-After", "1");
    }
    exchange.sendResponseHeaders(code, 0);
    send(status.toString());
  }

  /** Delays or swallows what an open watch delivers from now on. */
  public void filterLines(UnaryOperator<String> filter) {
    lineFilter = filter;
  }

  /** Ends an open watch as the API server does when its version is too old. */
  public void expire() throws IOException {
    send(Json.of("type", "ERROR", "object", status(410)) + "\n");
    cancel();
  }

  void cancel() {
    upstream.cancel();
  }

  private synchronized void send(String text) throws IOException {
    if (!text.isEmpty()) {
      exchange.getResponseBody().write(text.getBytes(UTF_8));
      exchange.getResponseBody().flush();
    }
  }

  private static JsonObject status(int code) {
    return Json.of(
        "kind", "Status", "status", "Failure", "code", code, "message", "injected fault");
  }

  @Override
  public String toString() {
    return method() + " " + resource;
  }
}
