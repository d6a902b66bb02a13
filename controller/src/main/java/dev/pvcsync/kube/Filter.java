package dev.pvcsync.kube;

import com.google.gson.JsonObject;
import java.util.function.Predicate;

/**
 * Narrows a list or a watch, by one query parameter.
 *
 * @param cached narrows a cache further, where the API server has no selector for it
 */
public record Filter(String parameter, String value, Predicate<JsonObject> cached) {
  @SuppressWarnings("UnnecessaryLambda") // One instance, so that filters compare equal.
  private static final Predicate<JsonObject> ALL = object -> true;

  public static final Filter NONE = labels("");

  public Filter(String parameter, String value) {
    this(parameter, value, ALL);
  }

  public static Filter labels(String selector) {
    return new Filter("labelSelector", selector);
  }

  /** One object. RBAC allows this to whoever may list that name alone. */
  public static Filter name(String name) {
    return fields("metadata.name=" + name);
  }

  public static Filter fields(String selector) {
    return new Filter("fieldSelector", selector);
  }

  public static Filter caching(Predicate<JsonObject> cached) {
    return new Filter(NONE.parameter, NONE.value, cached);
  }
}
