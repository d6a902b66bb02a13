package dev.pvcsync.kube.cache;

import com.google.common.base.CharMatcher;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/**
 * Keeps what tenants store from filling a cache. Of an object that weighs more than a limit, a
 * watch keeps only enough to tell whether it is anyone's concern.
 *
 * @param weight roughly the bytes of memory that the whole object's view takes
 * @param shorten takes the bulk out of an object, in place
 */
public record TrimRule(
    long limit, ToLongFunction<JsonObject> weight, Consumer<JsonObject> shorten) {
  public static final TrimRule NEVER = new TrimRule(0, object -> 0, object -> {});

  /** What a key and a value cost in memory, beyond their characters. */
  private static final int OVERHEAD = 100;

  private static final CharMatcher LATIN_1 = CharMatcher.inRange((char) 0, (char) 0xff);

  public static long weigh(JsonElement... parts) {
    long weight = 0;
    for (JsonElement part : parts) {
      if (part instanceof JsonObject object) {
        for (Map.Entry<String, JsonElement> entry : object.entrySet()) {
          weight += bytes(entry.getKey()) + weigh(entry.getValue());
        }
      } else if (part instanceof JsonArray array) {
        for (JsonElement element : array) {
          weight += weigh(element);
        }
      } else if (part instanceof JsonPrimitive value) {
        weight += OVERHEAD + bytes(value.getAsString());
      }
    }
    return weight;
  }

  /** Java keeps two bytes for every character of a text that has one outside Latin-1. */
  private static long bytes(String text) {
    return text.length() * (LATIN_1.matchesAllOf(text) ? 1L : 2L);
  }
}
