package dev.pvcsync.kube;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and builds JSON trees. A path that is absent, or of another type, reads as empty. */
public final class Json {
  private static final Gson GSON = new GsonBuilder().disableHtmlEscaping().create();

  private Json() {}

  /** An object from alternating keys and values. A null value stays, as a merge patch needs. */
  public static JsonObject of(@Nullable Object... keysAndValues) {
    JsonObject object = new JsonObject();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      object.add(String.valueOf(keysAndValues[i]), tree(keysAndValues[i + 1]));
    }
    return object;
  }

  /** The JSON form of a value, without its null fields. */
  public static JsonElement tree(@Nullable Object value) {
    if (value instanceof String text) {
      return new JsonPrimitive(text);
    }
    return value == null
        ? JsonNull.INSTANCE
        : value instanceof JsonElement element ? element : GSON.toJsonTree(value);
  }

  /** The JSON patch that sets the value at each of some JSON pointers. */
  public static JsonElement patchOf(Map<String, JsonElement> values) {
    JsonArray operations = new JsonArray();
    values.forEach((path, value) -> operations.add(of("op", "add", "path", path, "value", value)));
    return operations;
  }

  public static <T> T bind(JsonElement json, Class<T> type) {
    return GSON.fromJson(GSON.toJsonTree(json), type); // That leaves out the members that are null.
  }

  /** Parses text that must be an object, or throws {@link JsonParseException}. */
  public static JsonObject parse(String text) {
    if (JsonParser.parseString(text) instanceof JsonObject object) {
      return object;
    }
    throw new JsonParseException("not a JSON object");
  }

  public static Optional<JsonObject> tryParse(String text) {
    try {
      return Optional.of(parse(text));
    } catch (JsonParseException e) {
      return Optional.empty();
    }
  }

  /** Text in quotes and on one line, for messages that repeat what a user wrote. */
  public static String quote(String text) {
    return new JsonPrimitive(Ascii.truncate(text, 320, "...")).toString();
  }

  /**
   * A copy without the nulls and the empty lists of its objects, which the API server takes as
   * absent.
   */
  public static JsonElement pruned(JsonElement json) {
    if (!(json instanceof JsonObject object)) {
      return json.deepCopy();
    }
    JsonObject copy = new JsonObject();
    object.asMap().forEach((key, value) -> copy.add(key, pruned(value)));
    copy.asMap().values().removeIf(value -> value.isJsonNull() || value.equals(new JsonArray()));
    return copy;
  }

  public static JsonElement at(JsonElement root, String... path) {
    JsonElement current = root;
    for (String field : path) {
      current = current instanceof JsonObject object ? object.get(field) : null;
      if (current == null) {
        return JsonNull.INSTANCE;
      }
    }
    return current;
  }

  public static JsonObject object(JsonElement root, String... path) {
    return at(root, path) instanceof JsonObject object ? object : new JsonObject();
  }

  /** The object at a path, added to the tree if it is absent. */
  public static JsonObject ensure(JsonObject root, String... path) {
    JsonObject current = root;
    for (String field : path) {
      JsonObject next = object(current, field);
      current.add(field, next);
      current = next;
    }
    return current;
  }

  public static List<JsonObject> objects(JsonElement root, String... path) {
    return elements(root, path)
        .filter(JsonElement::isJsonObject)
        .map(JsonElement::getAsJsonObject)
        .toList();
  }

  public static String string(JsonElement root, String... path) {
    return at(root, path) instanceof JsonPrimitive value ? value.getAsString() : "";
  }

  public static List<String> strings(JsonElement root, String... path) {
    return elements(root, path).map(Json::string).toList();
  }

  public static Map<String, String> stringMap(JsonElement root, String... path) {
    Map<String, String> map = new TreeMap<>();
    object(root, path).asMap().forEach((key, value) -> map.put(key, string(value)));
    return map;
  }

  public static long number(JsonElement root, String... path) {
    return at(root, path) instanceof JsonPrimitive value && value.isNumber()
        ? value.getAsLong()
        : 0;
  }

  public static boolean isTrue(JsonElement root, String... path) {
    return string(root, path).equals("true");
  }

  private static Stream<JsonElement> elements(JsonElement root, String... path) {
    return at(root, path) instanceof JsonArray array ? array.asList().stream() : Stream.empty();
  }

  /** The paths at which two trees differ. What is empty counts as absent. */
  public static List<String> differences(String path, JsonElement one, JsonElement other) {
    if (one.equals(other)) {
      return List.of();
    }
    if (one instanceof JsonArray ones
        && other instanceof JsonArray others
        && ones.size() == others.size()) {
      return IntStream.range(0, ones.size())
          .boxed()
          .flatMap(i -> differences(path + "[" + i + "]", ones.get(i), others.get(i)).stream())
          .toList();
    }
    if (Stream.of(one, other)
        .allMatch(
            side -> side.isJsonObject() || side.isJsonNull() || side.equals(new JsonArray()))) {
      return Sets.union(object(one).keySet(), object(other).keySet()).stream()
          .flatMap(
              field ->
                  differences(
                      path.isEmpty() ? field : path + "." + field, at(one, field), at(other, field))
                      .stream())
          .toList();
    }
    return List.of(path);
  }
}
