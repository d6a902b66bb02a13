package dev.pvcsync.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import dev.pvcsync.api.Names;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.BufferedSink;

/**
 * Requests to the API server, over client-java's transport. This stands in for {@code
 * GenericKubernetesApi}, which has no timeouts, ignores Retry-After and loses error details. Every
 * method throws {@link ApiFailure}.
 */
public final class ApiServer {
  private static final String JSON = "application/json";
  private static final String MERGE_PATCH = "application/merge-patch+json";
  private static final String JSON_PATCH = "application/json-patch+json";
  private static final String STRATEGIC_MERGE_PATCH = "application/strategic-merge-patch+json";
  private static final String METADATA_ONLY =
      "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
  public static final int PAGE = 500;

  private static final int LONGEST_LOG = 1 << 16;

  private static final int THROTTLED_ATTEMPTS = 4;
  private static final int LONGEST_RETRY_AFTER = 10;

  private final HttpUrl server;
  private final OkHttpClient http;
  private final Map<String, String> writeOptions;
  private final BiConsumer<String, Integer> observer;

  /** The observer hears the method and status of each request, with 0 for no answer. */
  public ApiServer(
      HttpUrl server, OkHttpClient http, Duration timeout, BiConsumer<String, Integer> observer) {
    this(
        server,
        http.newBuilder().callTimeout(timeout).build(),
        Map.of("fieldManager", Names.FIELD_MANAGER),
        observer);
  }

  private ApiServer(
      HttpUrl server,
      OkHttpClient http,
      Map<String, String> writeOptions,
      BiConsumer<String, Integer> observer) {
    this.server = server;
    this.http = http;
    this.writeOptions = writeOptions;
    this.observer = observer;
  }

  /** The same server, but writes are authorized, admitted and validated without being stored. */
  public ApiServer dryRun() {
    return withWriteOption("dryRun", "All");
  }

  public ApiServer withWriteOption(String name, String value) {
    return new ApiServer(
        server,
        http,
        ImmutableMap.<String, String>builder()
            .putAll(writeOptions)
            .put(name, value)
            .buildKeepingLast(),
        observer);
  }

  public Optional<JsonObject> find(Resource resource, String namespace, String name) {
    try {
      return Optional.of(
          read(new Request.Builder().url(url(resource, namespace, name).build()).build()));
    } catch (ApiFailure e) {
      if (e.isNotFound()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Hands over each object as it arrives, page by page, and returns the list's version. */
  public String list(
      Resource resource, String namespace, Filter filter, Consumer<JsonObject> each) {
    return list(resource, namespace, filter, PAGE, each);
  }

  public String list(
      Resource resource, String namespace, Filter filter, int page, Consumer<JsonObject> each) {
    return pages(resource, namespace, filter, JSON, page, each);
  }

  /** Like {@link #list}, for only the {@code metadata}, which is small enough for one request. */
  public void listMetadata(
      Resource resource, String namespace, Filter filter, Consumer<JsonObject> each) {
    pages(resource, namespace, filter, METADATA_ONLY, 0, each);
  }

  /** The last lines of a container's log. */
  public List<String> log(Meta pod, String container, int lines) {
    HttpUrl url =
        url(Resource.PODS, pod.namespace(), pod.name())
            .addPathSegment("log")
            .addQueryParameter("container", container)
            .addQueryParameter("tailLines", Integer.toString(lines))
            .addQueryParameter("limitBytes", Integer.toString(LONGEST_LOG))
            .build();
    Request request = new Request.Builder().url(url).build();
    try (Response response = send(http, request)) {
      return response.body().string().lines().toList();
    } catch (IOException e) {
      throw unanswered(request, e);
    }
  }

  /** Throws unless the resource exists and may be listed. */
  public void probe(Resource resource, String namespace) {
    read(
        new Request.Builder()
            .url(url(resource, namespace, "").addQueryParameter("limit", "1").build())
            .header("Accept", METADATA_ONLY)
            .build());
  }

  /** The OpenAPI schemas of a resource's group and version, which any user may read. */
  public JsonObject schemas(Resource of) {
    HttpUrl url = server.newBuilder().addPathSegments("openapi/v3/apis/" + of.apiVersion()).build();
    return Json.object(read(new Request.Builder().url(url).build()), "components", "schemas");
  }

  public JsonObject create(Resource resource, String namespace, JsonObject object) {
    return write("POST", url(resource, namespace, ""), JSON, object);
  }

  public JsonObject replace(Resource resource, JsonObject object) {
    Meta meta = Meta.of(object);
    return write("PUT", url(resource, meta.namespace(), meta.name()), JSON, object);
  }

  public JsonObject patch(Resource resource, Meta target, JsonObject mergePatch) {
    return write(
        "PATCH", url(resource, target.namespace(), target.name()), MERGE_PATCH, mergePatch);
  }

  /** Replaces whole parts of an object, each named by its JSON pointer. */
  public JsonObject replaceParts(Resource resource, Meta target, Map<String, JsonElement> parts) {
    return write(
        "PATCH", url(resource, target.namespace(), target.name()), JSON_PATCH, Json.patchOf(parts));
  }

  public void scale(Resource resource, Meta target, long replicas) {
    write(
        "PATCH",
        url(resource, target.namespace(), target.name()).addPathSegment("scale"),
        MERGE_PATCH,
        Json.of("spec", Json.of("replicas", replicas)));
  }

  /** Evicts exactly this version of a pod, if its disruption budgets allow that. */
  public void evict(Meta pod) {
    JsonObject eviction =
        Json.of(
            "apiVersion", "policy/v1", "kind", "Eviction", "metadata", Json.of("name", pod.name()));
    eviction.add("deleteOptions", Json.of("preconditions", pod.precondition()));
    write(
        "POST",
        url(Resource.PODS, pod.namespace(), pod.name()).addPathSegment("eviction"),
        JSON,
        eviction);
  }

  public JsonObject patchStatus(Resource resource, Meta target, JsonElement status) {
    return write(
        "PATCH",
        url(resource, target.namespace(), target.name()).addPathSegment("status"),
        MERGE_PATCH,
        Json.of("metadata", Json.of("uid", target.uid()), "status", status));
  }

  /**
   * A strategic merge patch, which merges conditions by their type. Only built-in kinds take one.
   */
  public JsonObject mergeStatus(Resource resource, Meta target, JsonObject patch) {
    return write(
        "PATCH",
        url(resource, target.namespace(), target.name()).addPathSegment("status"),
        STRATEGIC_MERGE_PATCH,
        patch);
  }

  /** Deletes with the given DeleteOptions. The request is never sent twice unless it got a 429. */
  public JsonObject delete(Resource resource, Meta target, JsonObject options) {
    JsonObject body = options.deepCopy();
    // A delete that has a body ignores its query, dryRun included.
    if (writeOptions.containsKey("dryRun")) {
      body.add("dryRun", Json.tree(List.of("All")));
    }
    return write("DELETE", url(resource, target.namespace(), target.name()), JSON, body);
  }

  /** Opens a watch that the server ends after {@code lifetime}, and the client soon after. */
  public Response watch(
      Resource resource,
      String namespace,
      Filter filter,
      String resourceVersion,
      Duration lifetime) {
    HttpUrl url =
        url(resource, namespace, "")
            .addQueryParameter("watch", "true")
            .addQueryParameter("allowWatchBookmarks", "true")
            .addQueryParameter(filter.parameter(), filter.value())
            .addQueryParameter("resourceVersion", resourceVersion)
            .addQueryParameter("timeoutSeconds", Long.toString(Math.max(1, lifetime.toSeconds())))
            .build();
    return send(
        http.newBuilder().callTimeout(lifetime.plusMillis(http.callTimeoutMillis())).build(),
        new Request.Builder().url(url).build());
  }

  private String pages(
      Resource resource,
      String namespace,
      Filter filter,
      String accept,
      int limit,
      Consumer<JsonObject> each) {
    JsonObject page = new JsonObject();
    do {
      HttpUrl url =
          url(resource, namespace, "")
              .addQueryParameter("limit", Integer.toString(limit))
              .addQueryParameter(filter.parameter(), filter.value())
              .addQueryParameter("continue", Json.string(page, "continue"))
              .build();
      Request request = new Request.Builder().url(url).header("Accept", accept).build();
      try (Response response = send(http, request);
          JsonReader reader = new JsonReader(response.body().charStream())) {
        page = readPage(reader, each);
      } catch (IOException | JsonParseException e) {
        throw unanswered(request, e);
      }
    } while (!Json.string(page, "continue").isEmpty());
    return Json.string(page, "resourceVersion");
  }

  private static JsonObject readPage(JsonReader reader, Consumer<JsonObject> each)
      throws IOException {
    JsonObject metadata = new JsonObject();
    reader.beginObject();
    while (reader.hasNext()) {
      String field = reader.nextName();
      if (field.equals("items") && reader.peek() == JsonToken.BEGIN_ARRAY) {
        reader.beginArray();
        while (reader.hasNext()) {
          each.accept(JsonParser.parseReader(reader).getAsJsonObject());
        }
        reader.endArray();
      } else if (field.equals("metadata")) {
        metadata = JsonParser.parseReader(reader).getAsJsonObject();
      } else {
        reader.skipValue();
      }
    }
    return metadata;
  }

  private HttpUrl.Builder url(Resource resource, String namespace, String name) {
    HttpUrl.Builder url = server.newBuilder().addPathSegments(resource.path(namespace));
    return name.isEmpty() ? url : url.addPathSegment(name);
  }

  private JsonObject write(String method, HttpUrl.Builder url, String type, JsonElement json) {
    writeOptions.forEach(url::addQueryParameter);
    byte[] bytes = json.toString().getBytes(UTF_8);
    RequestBody body =
        new RequestBody() {
          @Override
          public MediaType contentType() {
            return MediaType.get(type);
          }

          @Override
          public long contentLength() {
            return bytes.length;
          }

          @Override
          public void writeTo(BufferedSink sink) throws IOException {
            sink.write(bytes);
          }

          // OkHttp resends a request whose answer was lost. A 409 to the second copy would make our
          // own delete look like someone else's.
          @Override
          public boolean isOneShot() {
            return method.equals("DELETE");
          }
        };
    return read(new Request.Builder().url(url.build()).method(method, body).build());
  }

  private JsonObject read(Request request) {
    try (Response response = send(http, request)) {
      return Json.parse(response.body().string());
    } catch (IOException | JsonParseException e) {
      throw unanswered(request, e);
    }
  }

  private Response send(OkHttpClient client, Request request) {
    for (int attempt = 1; ; attempt++) {
      Response response;
      try {
        response =
            client
                .newCall(request.newBuilder().header("User-Agent", Names.FIELD_MANAGER).build())
                .execute();
      } catch (IOException e) {
        observer.accept(request.method(), 0);
        throw unanswered(request, e);
      }
      observer.accept(request.method(), response.code());
      if (response.isSuccessful()) {
        return response;
      }
      JsonObject status = status(response);
      Integer retryAfter = Ints.tryParse(Strings.nullToEmpty(response.header("Retry-After")));
      // Only a 429 promises that a write was not carried out.
      boolean repeatable =
          response.code() == 429 || (retryAfter != null && request.method().equals("GET"));
      if (!repeatable || attempt == THROTTLED_ATTEMPTS) {
        throw new ApiFailure(describe(request), response.code(), status);
      }
      Uninterruptibles.sleepUninterruptibly(
          Duration.ofSeconds(Math.min(requireNonNullElse(retryAfter, 1), LONGEST_RETRY_AFTER)));
    }
  }

  private static JsonObject status(Response response) {
    try (response) {
      return Json.parse(response.body().string());
    } catch (IOException | JsonParseException e) {
      return Json.of(
          "message",
          response.code() == 404 ? "the server has no such resource" : "the answer gave no reason");
    }
  }

  private static ApiFailure unanswered(Request request, Exception cause) {
    return new ApiFailure(
        describe(request),
        cause instanceof IOException io ? io : new IOException(cause.getMessage(), cause));
  }

  private static String describe(Request request) {
    List<String> path = request.url().pathSegments();
    int namespaces = path.indexOf("namespaces");
    int from = namespaces >= 0 && namespaces + 2 < path.size() ? namespaces + 2 : 0;
    return request.method() + " " + String.join("/", path.subList(from, path.size()));
  }
}
