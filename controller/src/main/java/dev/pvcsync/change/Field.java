package dev.pvcsync.change;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.pvcsync.kube.Json;
import dev.pvcsync.objects.PodSelector;
import dev.pvcsync.objects.Size;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The one table of the fields that Kubernetes will not let anyone edit in a StatefulSet, beside the
 * annotations and labels of its claim templates, and of those whose edits have to wait for them.
 * Reading, comparing, storing and showing them all go by it.
 */
public enum Field {
  STORAGE(Place.TEMPLATE, "resources.requests.storage", Form.QUANTITY, "", Effect.CLAIMS_FOLLOW),
  ATTRIBUTES_CLASS(
      Place.TEMPLATE, "volumeAttributesClassName", Form.TEXT, "", Effect.CLAIMS_FOLLOW),
  STORAGE_CLASS(Place.TEMPLATE, "storageClassName", Form.TEXT, null, Effect.NEW_CLAIMS),
  ACCESS_MODES(Place.TEMPLATE, "accessModes", Form.LIST, null, Effect.NEW_CLAIMS),
  DATA_SOURCE(Place.TEMPLATE, "dataSource", Form.OBJECT, null, Effect.NEW_CLAIMS),
  DATA_SOURCE_REF(Place.TEMPLATE, "dataSourceRef", Form.OBJECT, null, Effect.NEW_CLAIMS),
  VOLUME_SELECTOR(Place.TEMPLATE, "selector", Form.OBJECT, null, Effect.NEW_CLAIMS),
  LIMITS(Place.TEMPLATE, "resources.limits", Form.QUANTITIES, null, Effect.NEW_CLAIMS),
  VOLUME_MODE(Place.TEMPLATE, "volumeMode", Form.TEXT, "Filesystem", Effect.REFUSED),
  POD_MANAGEMENT_POLICY(
      Place.STATEFUL_SET,
      "podManagementPolicy",
      Form.TEXT,
      "OrderedReady",
      Effect.POD_MANAGEMENT_POLICY),
  SERVICE_NAME(Place.STATEFUL_SET, "serviceName", Form.TEXT, "", Effect.SERVICE_NAME),
  SELECTOR(Place.STATEFUL_SET, "selector", Form.POD_SELECTOR, null, Effect.SELECTOR),
  POD_LABELS(Place.STATEFUL_SET, "template.metadata.labels", Form.OBJECT, null, Effect.POSTPONED),
  UPDATE_STRATEGY(Place.STATEFUL_SET, "updateStrategy", Form.OBJECT, null, Effect.POSTPONED),
  RETENTION_POLICY(
      Place.STATEFUL_SET,
      "persistentVolumeClaimRetentionPolicy",
      Form.OBJECT,
      null,
      Effect.POSTPONED);

  /** The object in whose spec a field is. */
  public enum Place {
    TEMPLATE,
    STATEFUL_SET
  }

  private enum Form {
    TEXT,
    QUANTITY,
    LIST,
    OBJECT,
    QUANTITIES,
    POD_SELECTOR
  }

  private static final ImmutableListMultimap<Place, Field> BY_PLACE =
      Multimaps.index(List.of(values()), field -> field.place);

  private final Place place;
  private final ImmutableList<String> path;
  private final Form form;
  private final @Nullable String unset;
  private final Effect effect;

  /** {@code unset} is the text that stands for no value, if any does. */
  Field(Place place, String path, Form form, @Nullable String unset, Effect effect) {
    this.place = place;
    this.path = ImmutableList.copyOf(("spec." + path).split("\\.", -1));
    this.form = form;
    this.unset = unset;
    this.effect = effect;
  }

  public static List<Field> in(Place place) {
    return BY_PLACE.get(place);
  }

  public Effect effect() {
    return effect;
  }

  public boolean isRefused() {
    return effect == Effect.REFUSED;
  }

  public boolean isPostponed() {
    return effect == Effect.POSTPONED;
  }

  /** Its value in an object, with the API server's default. */
  JsonElement read(JsonObject object) {
    JsonElement value = Json.pruned(Json.at(object, path.toArray(String[]::new)));
    return value.isJsonNull() || (form == Form.QUANTITIES && Json.object(value).isEmpty())
        ? Json.tree(unset)
        : value;
  }

  /** Adds a value to a merge patch, and returns the part of the patch that has it. */
  public JsonObject addTo(JsonObject patch, JsonElement value) {
    JsonObject parent = Json.ensure(patch, path.subList(0, path.size() - 1).toArray(String[]::new));
    parent.add(toString(), show(value) == null ? JsonNull.INSTANCE : value.deepCopy());
    return parent;
  }

  void write(JsonElement value, JsonObject object) {
    addTo(object, value).asMap().remove(toString(), JsonNull.INSTANCE);
  }

  /** What two values are compared by. */
  Object meaning(JsonElement value) {
    return switch (form) {
      case QUANTITY -> Size.of(Json.string(value));
      case QUANTITIES -> Map.copyOf(Maps.transformValues(Json.stringMap(value), Size::of));
      default -> value;
    };
  }

  /** Whether a value that anyone may have written is of this field's form. */
  boolean accepts(JsonElement value) {
    return (value.isJsonNull() && unset == null && this != SELECTOR)
        || switch (form) {
          case TEXT -> value instanceof JsonPrimitive text && text.isString();
          case QUANTITY -> Size.of(Json.string(value)).isUsable();
          case LIST -> value.isJsonArray();
          case OBJECT, QUANTITIES -> value.isJsonObject();
          case POD_SELECTOR -> new PodSelector(Json.object(value)).isValid();
        };
  }

  /** A value as text, or null if it is unset. */
  public @Nullable String show(JsonElement value) {
    String text = value.isJsonPrimitive() ? value.getAsString() : value.toString();
    return value.isJsonNull() || (text.isEmpty() && text.equals(unset)) ? null : text;
  }

  /** Its name in requests, plans and messages. */
  @Override
  public String toString() {
    return path.get(path.size() - 1);
  }
}
