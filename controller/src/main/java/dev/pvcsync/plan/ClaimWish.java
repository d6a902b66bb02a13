package dev.pvcsync.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.pvcsync.model.Change;
import dev.pvcsync.model.ClaimView;
import dev.pvcsync.model.Key;
import dev.pvcsync.model.Keys;
import dev.pvcsync.model.Overlay;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the claims of one template should carry. {@link #desired} is the one place that says what
 * becomes of a claim.
 *
 * @param keys the keys to set, and on whose behalf
 * @param acting the owners whose keys go once they are no longer wanted
 */
public record ClaimWish(
    OwnedKeys keys,
    Set<Key> remove,
    Set<String> acting,
    Overlay overlay,
    Map<String, String> selector) {

  public static ClaimWish of(
      StatefulSetView statefulSet, SourceId source, Change change, String template) {
    Overlay overlay = change.claims().orElse(Map.of()).getOrDefault(template, Overlay.NONE);
    Map<String, String> selector = statefulSet.selectorLabels();
    Map<Key, String> values =
        new HashMap<>(requireNonNull(change.templates().get(template)).keys());
    values.keySet().removeAll(overlay.remove());
    values.putAll(overlay.set());
    Set<Key> remove =
        Sets.union(overlay.remove(), change.retired().getOrDefault(template, Set.of())).stream()
            .filter(key -> !values.containsKey(key) && !KeyRules.isProtected(key, selector))
            .collect(toSet());
    values.keySet().removeIf(key -> KeyRules.isProtected(key, selector) || KeyRules.isDeadly(key));
    return new ClaimWish(
        new OwnedKeys(
            values,
            Maps.asMap(
                values.keySet(),
                key -> overlay.set().containsKey(key) ? source.owner() : OwnedKeys.TEMPLATE)),
        remove,
        Set.of(OwnedKeys.TEMPLATE, source.owner()),
        overlay,
        selector);
  }

  /** The claim once it is in sync, or empty if its bookkeeping is unreadable. */
  public Optional<Template> desired(ClaimView claim) {
    Template live = claim.content();
    return Keys.parse(live.keys().getOrDefault(ClaimView.MANAGED_KEYS, ""))
        .map(owners -> overlay.applySpec(live, merged(live.keys(), owners)));
  }

  private Map<Key, String> merged(Map<Key, String> live, Map<Key, String> owners) {
    OwnedKeys before =
        new OwnedKeys(live, Maps.filterKeys(owners, key -> !KeyRules.isProtected(key, selector)));
    OwnedKeys after = before.merge(keys, remove, acting);
    if (after.equals(before)) {
      return live;
    }
    after
        .values()
        .compute(
            ClaimView.MANAGED_KEYS,
            (key, old) -> after.owners().isEmpty() ? null : Keys.toJson(after.owners()).toString());
    return after.values();
  }
}
