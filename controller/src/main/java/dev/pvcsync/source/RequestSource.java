package dev.pvcsync.source;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Store;
import dev.pvcsync.model.Key;
import dev.pvcsync.model.Keys;
import dev.pvcsync.model.Overlay;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import dev.pvcsync.model.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A StatefulSet that is opted in to the webhook. It asks for the edit that the webhook deferred, or
 * else for the templates that it has.
 */
public record RequestSource(StatefulSetView statefulSet) implements TemplateSource {
  @Override
  public Meta meta() {
    return statefulSet.meta();
  }

  @Override
  public SourceId id() {
    return SourceId.ofStatefulSet(meta());
  }

  // The wish is read from the StatefulSet being planned, so there is nothing here to go stale.
  @Override
  public long generation() {
    return 0;
  }

  @Override
  public boolean disabled() {
    return statefulSet.disabled();
  }

  @Override
  public boolean selects(StatefulSetView other) {
    return other.name().equals(statefulSet.name());
  }

  @Override
  public Group group(Store<StatefulSetView> statefulSets) {
    return Group.named(List.of(statefulSet.name()), meta().namespace(), statefulSets);
  }

  @Override
  public String keeper() {
    return "its own manifest (" + Names.ENABLED + ")";
  }

  @Override
  public Map<String, Template> templates(StatefulSetView live) {
    return Maps.transformEntries(
        requested(live).orElse(Map.of()),
        (name, keys) ->
            Overlay.NONE.applySpec(
                requireNonNull(live.templates().get(name)), requireNonNull(keys)));
  }

  @Override
  public Map<String, Overlay> claimSpecs(StatefulSetView live) {
    return Map.of();
  }

  @Override
  public Optional<String> fault(Group group) {
    return group.members().stream()
        .filter(live -> requested(live).isEmpty())
        .findFirst()
        .map(
            live ->
                "The annotation %s must be JSON that maps claim templates (%s) to their annotations and labels. Remove it, and apply the manifest again."
                    .formatted(Names.REQUESTED_TEMPLATES, Text.some(live.templates().keySet())));
  }

  private static Optional<Map<String, Map<Key, String>>> requested(StatefulSetView live) {
    return Keys.parseByTemplate(live.request())
        .filter(asked -> live.templates().keySet().containsAll(asked.keySet()));
  }
}
