package dev.pvcsync.source;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.model.FieldValues;
import dev.pvcsync.model.InterimSpec;
import dev.pvcsync.model.ManagedSpec;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.Overlay;
import dev.pvcsync.model.RequestedChange;
import dev.pvcsync.model.Size;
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
public record RequestSource(StatefulSetView statefulSet) implements ManifestSource {
  @Override
  public Meta meta() {
    return statefulSet.meta();
  }

  @Override
  public SourceId id() {
    return SourceId.ofStatefulSet(meta());
  }

  // The request is read from the StatefulSet being planned, so there is nothing here to go stale.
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
  public RequestedChange requested(StatefulSetView live) {
    return parse(live)
        .map(asked -> asked.withValues(InterimSpec.resolve(live.values(), asked)))
        .orElse(RequestedChange.NONE);
  }

  @Override
  public Map<String, Overlay> claimSpecs(StatefulSetView live) {
    return claimSpecs(live, requested(live).templates());
  }

  @Override
  public Map<String, Overlay> vettedClaimSpecs(StatefulSetView live) {
    boolean vetted =
        !live.isRequestRefused() && !Reasons.REQUESTED.equals(live.labels().get(Names.PENDING));
    return vetted ? claimSpecs(live) : claimSpecs(live, Map.of());
  }

  /**
   * Opting in alone grows nothing: claims follow only a size or class that came through the
   * webhook.
   */
  private Map<String, Overlay> claimSpecs(StatefulSetView live, Map<String, Template> pending) {
    return Maps.toMap(
        live.templates().keySet(),
        name -> {
          ManagedSpec earlier = live.specSetBy(id(), name);
          Template asked =
              new Template(Map.of(), FieldValues.NONE)
                  .withStorage(earlier.storage())
                  .withAttributesClass(earlier.attributesClass());
          asked = asked.with(pending.getOrDefault(name, asked));
          return Overlay.ofSpec(
              raises(name, asked.storage(), live) ? asked.storage() : Size.NONE,
              asked.attributesClass());
        });
  }

  /**
   * Whether a size is more than a template had before any request raised it. Only then do claims
   * follow.
   */
  public boolean raises(String template, Size size, StatefulSetView live) {
    return size.exceeds(
        live.specSetBy(id(), template).floor(requireNonNull(live.templates().get(template))));
  }

  /**
   * Why growth that nothing else stops any more must not start. An operator whose resource has gone
   * back to the live size may send no update, so that its request outlives what was wanted.
   */
  public Optional<Obstacle> objectionToGrowth() {
    if (statefulSet.controllerUid().isEmpty() || !statefulSet.isRequestRefused()) {
      return Optional.empty();
    }
    return Optional.of(
        Obstacle.blocked(
            "The growth of StatefulSet %1$s was blocked, and its operator may have taken it back since, so it does not start by itself. To grow the claims, run: kubectl -n %2$s label statefulset %1$s %3$s- (or, to drop the request, remove the annotation %4$s)."
                .formatted(
                    statefulSet.name(),
                    meta().namespace(),
                    Names.PENDING,
                    Names.REQUESTED_TEMPLATES)));
  }

  /** How to take back a request that makes pods wait. */
  public String wayBack() {
    return requested(statefulSet).unsetsAnything(statefulSet)
        ? "To take the edit back, run: kubectl -n %s annotate statefulset %s %s- and then apply the earlier manifest."
            .formatted(meta().namespace(), statefulSet.name(), Names.REQUESTED_TEMPLATES)
        : "To take the edit back, apply the earlier manifest again.";
  }

  @Override
  public Optional<String> fault(Group group) {
    return group.members().stream()
        .filter(live -> parse(live).isEmpty())
        .findFirst()
        .map(
            live ->
                "The annotation %s must be JSON that maps claim templates (%s) to their annotations, labels and changed fields. Remove it, and apply the manifest again."
                    .formatted(Names.REQUESTED_TEMPLATES, Text.some(live.templates().keySet())));
  }

  private static Optional<RequestedChange> parse(StatefulSetView live) {
    return RequestedChange.parse(live.request()).filter(asked -> asked.fits(live));
  }
}
