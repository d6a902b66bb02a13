package dev.pvcsync.model;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.pvcsync.kube.Json;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What an edit that the webhook deferred asks of one template: exactly these keys, and perhaps
 * another size or class. A class of "" takes the template's away.
 */
public record Request(
    Map<Key, String> keys, Optional<Size> storage, Optional<String> attributesClass) {
  private static final String STORAGE = "storage";
  private static final String CLASS = "volumeAttributesClassName";

  /**
   * The annotation that asks for some templates. A size or class is left out where it is the live
   * one, unless the request that is {@code underWay} is about to change it.
   */
  public static String format(
      Map<String, Template> asked, Map<String, Template> live, Map<String, Request> underWay) {
    JsonObject all = new JsonObject();
    new TreeMap<>(asked)
        .forEach(
            (name, template) -> {
              Template old = requireNonNull(live.get(name));
              Optional<Request> earlier = Optional.ofNullable(underWay.get(name));
              JsonObject json = Keys.toJson(template.keys());
              if (earlier.flatMap(Request::storage).isPresent()
                  || !template.storage().equals(old.storage())) {
                json.addProperty(STORAGE, template.storage().text());
              }
              if (earlier.flatMap(Request::attributesClass).isPresent()
                  || !template.attributesClass().equals(old.attributesClass())) {
                json.addProperty(CLASS, template.attributesClass());
              }
              all.add(name, json);
            });
    return all.toString();
  }

  /** Reads the annotation, which anyone may have edited. Empty if it is not of this form. */
  public static Optional<Map<String, Request>> parse(String text) {
    return Json.tryParse(text.isEmpty() ? "{}" : text)
        .flatMap(
            all -> {
              Map<String, Request> requests = new TreeMap<>();
              all.asMap()
                  .forEach(
                      (name, json) -> of(json).ifPresent(request -> requests.put(name, request)));
              return Optional.of(requests).filter(read -> read.size() == all.size());
            });
  }

  private static Optional<Request> of(JsonElement element) {
    if (!(element instanceof JsonObject json)) {
      return Optional.empty();
    }
    Optional<Size> storage = take(json, STORAGE).map(Size::of);
    Optional<String> attributesClass = take(json, CLASS);
    return Keys.parse(json.toString())
        .filter(keys -> storage.map(Size::isUsable).orElse(true))
        .map(keys -> new Request(keys, storage, attributesClass));
  }

  /** What is no text stays behind, and makes the rest unreadable. */
  private static Optional<String> take(JsonObject json, String field) {
    return json.get(field) instanceof JsonPrimitive value && value.isString()
        ? Optional.of(json.remove(field).getAsString())
        : Optional.empty();
  }

  /** Whether there is an annotation, and the templates are all that it asks. */
  public static boolean isFulfilled(String text, Map<String, Template> templates) {
    return !text.isEmpty()
        && parse(text)
            .filter(asked -> templates.keySet().containsAll(asked.keySet()))
            .filter(asked -> templates.entrySet().containsAll(applied(asked, templates).entrySet()))
            .isPresent();
  }

  /** The templates that some requests ask for. Each must name a live one. */
  public static Map<String, Template> applied(
      Map<String, Request> asked, Map<String, Template> live) {
    Map<String, Template> templates = new TreeMap<>();
    asked.forEach(
        (name, request) -> {
          Template old = requireNonNull(live.get(name));
          templates.put(
              name,
              new Template(
                  request.keys,
                  request.storage.orElse(old.storage()),
                  request.attributesClass.orElse(old.attributesClass())));
        });
    return templates;
  }
}
