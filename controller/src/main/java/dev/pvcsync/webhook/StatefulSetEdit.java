package dev.pvcsync.webhook;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import dev.pvcsync.kube.Json;
import dev.pvcsync.model.Field;
import dev.pvcsync.model.FieldValues;
import dev.pvcsync.model.InterimSpec;
import dev.pvcsync.model.Keys;
import dev.pvcsync.model.RequestedChange;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import dev.pvcsync.model.Text;
import dev.pvcsync.source.RequestSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What an update asks of a StatefulSet's fixed fields.
 *
 * @param pending the request that was waiting before it
 * @param templates all of them, as they are to be
 * @param values all of the StatefulSet's own fields, likewise
 */
record StatefulSetEdit(
    JsonObject before,
    JsonObject after,
    StatefulSetView live,
    RequestedChange pending,
    Map<String, Template> templates,
    FieldValues values) {
  static StatefulSetEdit of(JsonObject before, JsonObject after, UpdateKind kind) {
    StatefulSetView live = StatefulSetView.of(before);
    RequestedChange pending = new RequestSource(live).requested(live);
    Map<String, Template> templates = Template.allIn(after);
    FieldValues values = FieldValues.read(Field.Place.STATEFUL_SET, after);
    boolean edited =
        !templates.equals(live.templates()) || !live.values().fixedEditsTo(values).isEmpty();
    // A patch of one fixed field adds to the edit that waits, where a manifest takes its place.
    if (kind == UpdateKind.PARTIAL && edited && templates.equals(live.templates())) {
      templates = pending.appliedTo(templates);
    }
    return new StatefulSetEdit(before, after, live, pending, templates, values);
  }

  boolean isEmpty() {
    return templates.equals(live.templates()) && live.values().fixedEditsTo(values).isEmpty();
  }

  boolean removesRequest() {
    return !live.request().isEmpty() && StatefulSetView.of(after).request().isEmpty();
  }

  /** Names what the waiting request asks of the templates, and this edit leaves as it is live. */
  List<String> unrestated() {
    Map<String, Template> waiting = pending.appliedTo(live.templates());
    List<String> names = new ArrayList<>();
    templates.forEach(
        (name, asked) -> {
          Template old = oldTemplate(name);
          List<String> edits =
              waiting.containsKey(name)
                  ? old.differences(waiting.get(name))
                  : List.of("the removal");
          edits.stream()
              .filter(Predicate.not(old.differences(asked)::contains))
              .forEach(what -> names.add("%s of template %s".formatted(what, name)));
        });
    return names;
  }

  /** Names what it changes of all that takes the user's consent. */
  List<String> beyondKeysAndSizes() {
    List<String> names = new ArrayList<>();
    live.values().fixedEditsTo(values).forEach(field -> names.add("spec." + field));
    live.templates()
        .forEach(
            (name, old) -> {
              List<String> what =
                  templates.containsKey(name)
                      ? old.newClaimDifferences(templates.get(name))
                      : List.of("the presence");
              what.forEach(field -> names.add("%s of template %s".formatted(field, name)));
            });
    return names;
  }

  /** What it changes that pvc-sync does not, with the way to do it by hand. */
  Optional<String> beyondHelp() {
    Set<String> added = Sets.difference(templates.keySet(), live.templates().keySet());
    if (!added.isEmpty()) {
      return Optional.of(
          "a template is added or renamed (%s), and running pods cannot gain a volume: they would have to be deleted, from ordinal 0 upward, which pvc-sync never does. docs/storage-class.md shows how to add one by hand"
              .formatted(Text.some(added)));
    }
    if (!List.copyOf(Sets.intersection(live.templates().keySet(), templates.keySet()))
        .equals(List.copyOf(templates.keySet()))) {
      return Optional.of(
          "the templates are in another order, which changes nothing. Put them back in the order"
              + " that they have");
    }
    Map<String, JsonObject> was = Template.byName(Template.listIn(before), StatefulSetEdit::rest);
    Map<String, JsonObject> is = Template.byName(Template.listIn(after), StatefulSetEdit::rest);
    for (String name : templates.keySet()) {
      List<Field> refused =
          oldTemplate(name).values().editsTo(templates.get(name).values()).fields().stream()
              .filter(Field::isRefused)
              .toList();
      if (!refused.isEmpty() || !Objects.equals(was.get(name), is.get(name))) {
        return Optional.of(
            "%s of template %s changes, and one pod template cannot use both the existing claims and such new ones. Take that back, or move the data to a new StatefulSet"
                .formatted(refused.isEmpty() ? "a field" : Text.some(refused), name));
      }
    }
    return Optional.empty();
  }

  /**
   * The request for it. A held StatefulSet is about to get the earlier one, so this one is measured
   * against that too.
   */
  RequestedChange request() {
    RequestedChange fixed =
        RequestedChange.between(
            live, templates, values, live.held() ? pending : RequestedChange.NONE);
    return fixed.withValues(
        fixed
            .values()
            .with(
                values.only(
                    field -> field == Field.POD_LABELS && fixed.values().has(Field.SELECTOR))));
  }

  /** The spec that the StatefulSet has until the request is carried out. */
  JsonObject interimSpec() {
    JsonObject interim = Json.of("spec", Json.object(after, "spec").deepCopy());
    Json.object(interim, "spec").add("volumeClaimTemplates", Json.tree(Template.listIn(before)));
    InterimSpec.of(live.values(), values).writeTo(interim);
    return Json.object(interim, "spec");
  }

  /** Whether a spec differs from the live one in nothing but the number of replicas. */
  boolean onlyScalesTo(JsonObject spec) {
    return Set.of("replicas").containsAll(Json.differences("", Json.object(before, "spec"), spec));
  }

  Template oldTemplate(String name) {
    return requireNonNull(live.templates().get(name));
  }

  /** What is left of a template without its keys and the fields of the table. */
  private static JsonObject rest(JsonObject original) {
    JsonObject template = Json.pruned(original).getAsJsonObject();
    template.keySet().retainAll(Set.of("metadata", "spec"));
    Keys.write(Map.of(), Json.ensure(template, "metadata"));
    Field.in(Field.Place.TEMPLATE).forEach(field -> field.addTo(template, JsonNull.INSTANCE));
    return template;
  }
}
