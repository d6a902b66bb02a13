package dev.pvcsync.model;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.gson.JsonObject;
import dev.pvcsync.api.StatefulSetRecreation;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Where a StatefulSet and its claims should end up. It is all that a recreation needs to know of
 * its source, which may be gone or disabled by the time the recreation is resumed.
 *
 * @param templates what each template carries in the end
 * @param managedKeys the StatefulSet's managed-keys annotation, or "" to leave it as it is
 * @param claims what lies over the claims of each template; empty if they are another source's job
 * @param retired keys that left a template, and so leave its claims whoever put them there
 */
public record Change(
    Map<String, Template> templates,
    String managedKeys,
    Optional<Map<String, Overlay>> claims,
    Map<String, Set<Key>> retired) {

  static Change of(StatefulSetRecreation.Spec spec) {
    return new Change(
        ImmutableMap.copyOf(
            Maps.transformValues(
                spec.volumeClaimTemplates(),
                template ->
                    new Template(
                        Keys.read(Json.tree(template).getAsJsonObject()),
                        Size.of(Strings.nullToEmpty(template.storage())),
                        Strings.nullToEmpty(template.volumeAttributesClassName())))),
        Strings.nullToEmpty(spec.managedKeys()),
        Optional.ofNullable(spec.claims())
            .map(claims -> ImmutableMap.copyOf(Maps.transformValues(claims, Overlay::of))),
        ImmutableMap.copyOf(
            Maps.transformValues(
                requireNonNullElse(
                    spec.retiredKeys(), Map.<String, StatefulSetRecreation.Keys>of()),
                keys -> Keys.named(keys.annotations(), keys.labels()))));
  }

  /** The spec of a record of this change to the given StatefulSet. */
  public StatefulSetRecreation.Spec toSpec(
      StatefulSetRecreation.Source source, SavedStatefulSet saved, Meta original, int replicas) {
    return new StatefulSetRecreation.Spec(
        source,
        original.uid(),
        saved.json().toString(),
        replicas,
        Maps.transformValues(templates, Change::toSpec),
        Strings.emptyToNull(managedKeys),
        claims.map(overlays -> Maps.transformValues(overlays, Overlay::toSpec)).orElse(null),
        Maps.transformValues(
            retired,
            keys ->
                new StatefulSetRecreation.Keys(
                    Keys.names(keys, Key.Kind.ANNOTATION), Keys.names(keys, Key.Kind.LABEL))));
  }

  private static StatefulSetRecreation.Template toSpec(Template template) {
    JsonObject keys = Keys.toJson(template.keys());
    return new StatefulSetRecreation.Template(
        Json.stringMap(keys, "annotations"),
        Json.stringMap(keys, "labels"),
        Strings.emptyToNull(template.storage().text()),
        Strings.emptyToNull(template.attributesClass()));
  }

  /** Names, without values, how the given templates differ from those of this change. */
  public String differencesFrom(Map<String, Template> others) {
    return templates.entrySet().stream()
        .filter(entry -> !entry.getValue().equals(others.get(entry.getKey())))
        .map(
            entry ->
                "template %s (%s)"
                    .formatted(
                        entry.getKey(),
                        Optional.ofNullable(others.get(entry.getKey()))
                            .map(other -> Text.some(other.differences(entry.getValue())))
                            .orElse("missing")))
        .collect(joining(", "));
  }

  /** Whether a retired key is in fact missing from the given templates. */
  public boolean retiresKeysOf(Map<String, Template> live) {
    return live.entrySet().stream()
        .anyMatch(
            entry ->
                !entry
                    .getValue()
                    .keys()
                    .keySet()
                    .containsAll(retired.getOrDefault(entry.getKey(), Set.of())));
  }
}
