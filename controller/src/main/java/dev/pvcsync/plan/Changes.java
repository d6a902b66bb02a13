package dev.pvcsync.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.pvcsync.api.Strategy;
import dev.pvcsync.model.Change;
import dev.pvcsync.model.Key;
import dev.pvcsync.model.Keys;
import dev.pvcsync.model.Overlay;
import dev.pvcsync.model.Size;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import dev.pvcsync.source.PvcSyncSource;
import dev.pvcsync.source.Source;
import dev.pvcsync.source.TemplateSource;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Works out the change that a source wants. Keys retired by an earlier recreation stay retired. */
final class Changes {
  private Changes() {}

  static Change of(
      Source source, StatefulSetView statefulSet, Role role, Map<String, Set<Key>> retiredEarlier) {
    return source.match(
        keeper -> ofTemplates(keeper, statefulSet, role, retiredEarlier),
        overlay -> ofOverlay(overlay, statefulSet, role, retiredEarlier));
  }

  private static Change ofTemplates(
      TemplateSource source,
      StatefulSetView statefulSet,
      Role role,
      Map<String, Set<Key>> retiredEarlier) {
    Map<String, Template> templates = new LinkedHashMap<>(statefulSet.templates());
    templates.putAll(source.templates(statefulSet));
    return new Change(
        templates,
        "",
        Optional.of(source.claimSpecs(statefulSet)).filter(unused -> role.claims()),
        retired(statefulSet, templates, retiredEarlier));
  }

  private static Change ofOverlay(
      PvcSyncSource source,
      StatefulSetView statefulSet,
      Role role,
      Map<String, Set<Key>> retiredEarlier) {
    Map<String, Overlay> overlays = source.overlays(statefulSet);
    Map<String, Overlay> claims = new TreeMap<>(overlays);
    role.templateSource()
        .map(keeper -> keeper.vettedClaimSpecs(statefulSet))
        .orElse(Map.of())
        .forEach((name, kept) -> claims.merge(name, kept, Overlay::over));
    if (role.strategy() == Strategy.CLAIMS_ONLY) {
      return new Change(statefulSet.templates(), "", Optional.of(claims), retiredEarlier);
    }

    String owner = source.id().owner();
    Map<String, Map<Key, String>> owners =
        new TreeMap<>(Keys.parseByTemplate(statefulSet.managedKeys()).orElse(Map.of()));
    Map<String, Template> templates = new LinkedHashMap<>();
    statefulSet
        .templates()
        .forEach(
            (name, live) -> {
              Overlay overlay = overlays.getOrDefault(name, Overlay.NONE);
              Map<Key, String> removable =
                  Maps.filterKeys(
                      owners.getOrDefault(name, Map.of()),
                      key -> !KeyRules.isProtected(key, Map.of()));
              OwnedKeys keys =
                  new OwnedKeys(live.keys(), removable)
                      .merge(OwnedKeys.of(overlay.set(), owner), overlay.remove(), Set.of(owner));
              Size least = statefulSet.specSetBy(source.id(), name).floor(live);
              templates.put(
                  name,
                  overlay.applySpec(
                      overlay.storage().isUsable() ? live.withStorage(least) : live,
                      keys.values()));
              owners.put(name, keys.owners());
            });
    owners.values().removeIf(Map::isEmpty);
    return new Change(
        templates,
        Keys.formatByTemplate(owners),
        Optional.of(claims),
        retired(statefulSet, templates, retiredEarlier));
  }

  private static Map<String, Set<Key>> retired(
      StatefulSetView statefulSet, Map<String, Template> templates, Map<String, Set<Key>> earlier) {
    Map<String, Set<Key>> retired = new TreeMap<>();
    statefulSet
        .templates()
        .forEach(
            (name, live) ->
                retired.put(
                    name,
                    Set.copyOf(
                        Sets.difference(
                            Sets.union(live.keys().keySet(), earlier.getOrDefault(name, Set.of())),
                            requireNonNull(templates.get(name)).keys().keySet()))));
    retired.values().removeIf(Set::isEmpty);
    return retired;
  }

  /** Whether a source would want nothing more, had the given change taken. */
  static boolean wouldKeep(Source source, StatefulSetView statefulSet, Change change) {
    if (!change.templates().keySet().equals(statefulSet.templates().keySet())) {
      return true;
    }
    Role role = new Role(Strategy.RECREATE, "", false, Optional.empty());
    return of(source, statefulSet.with(change), role, Map.of())
        .templates()
        .equals(change.templates());
  }
}
