package dev.pvcsync.sync.desired;

import com.google.common.collect.MapMaker;
import com.google.common.collect.Maps;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Strategy;
import dev.pvcsync.change.RequestedChange;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.Template;
import dev.pvcsync.objects.Keys;
import dev.pvcsync.sync.rules.values.FieldRules;
import dev.pvcsync.sync.rules.values.KeyRules;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.ManifestSource;
import dev.pvcsync.sync.source.PvcSyncSource;
import dev.pvcsync.sync.source.Source;
import dev.pvcsync.work.Obstacle;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Finds what is wrong with a source in itself, so that it is left out of what is {@link Desired}
 * and stops no other.
 */
public record Validation(Inventory inventory) {
  /** The inventory gives out the same group for as long as nothing that this depends on changes. */
  private static final Map<Source.Group, Optional<Obstacle>> OF_GROUP =
      new MapMaker().weakKeys().makeMap();

  /** Why a request is never allowed, whatever the cluster would make of it. */
  public static Optional<String> ofRequest(StatefulSetView statefulSet, RequestedChange requested) {
    Optional<String> own = FieldRules.ofEdits(statefulSet.values(), requested.values());
    if (own.isPresent()) {
      return own;
    }
    Map<String, Template> asked = new TreeMap<>(requested.templates());
    asked.putAll(Maps.transformValues(requested.added(), Template::read));
    for (Map.Entry<String, Template> entry : asked.entrySet()) {
      Template live = statefulSet.templates().get(entry.getKey());
      Optional<String> fault =
          (live == null
                  ? FieldRules.ofAdded(entry.getKey(), entry.getValue())
                  : FieldRules.ofEdits(live.values(), entry.getValue().values()))
              .or(
                  () ->
                      KeyRules.checkManifest(
                          entry.getKey(), statefulSet.with(requested.values()), entry.getValue()));
      if (fault.isPresent()) {
        return Optional.of(inTemplate(entry.getKey(), statefulSet, fault.get()));
      }
    }
    return Optional.empty();
  }

  Optional<Obstacle> ofManifest(ManifestSource source, StatefulSetView statefulSet) {
    Function<StatefulSetView, Optional<String>> fault =
        member -> source.damage(member).or(() -> ofRequest(member, source.requested(member)));
    Optional<Obstacle> ofOthers =
        inventory.groupOf(source).members().size() > 1
            ? ofGroup(source, group -> Optional.empty(), fault)
            : Optional.empty();
    if (ofOthers.isPresent() || inventory.isTrimmed(statefulSet)) {
      return ofOthers;
    }
    return fault
        .apply(statefulSet)
        .map(Obstacle::invalid)
        .or(
            () ->
                inventory
                    .consentOn(statefulSet)
                    .missingFor(source.effectsToAllow(statefulSet))
                    .map(
                        why ->
                            Obstacle.blocked(
                                "StatefulSet %s has an edit waiting that is not allowed. %s"
                                    .formatted(statefulSet.name(), why))));
  }

  /** {@code winner} is the plan's own, since the caches may have lost that one since. */
  Optional<Obstacle> ofPvcSync(
      PvcSyncSource source,
      StatefulSetView statefulSet,
      Optional<ManifestSource> manifest,
      Optional<PvcSyncSource> winner) {
    return ofGroup(source, source::fault, member -> ofMember(source, member))
        .or(() -> conflict(source, statefulSet, manifest, winner).map(Obstacle::conflict))
        // The group's verdict may date from when another PVCSync won this StatefulSet.
        .or(
            () ->
                Optional.of(statefulSet)
                    .filter(this::isJudged)
                    .flatMap(own -> ofOverlays(source, own, manifest))
                    .map(Obstacle::invalid))
        .or(() -> damagedKeys(source, statefulSet, manifest).map(Obstacle::blocked));
  }

  /**
   * The oldest has its way. One that insists on recreating templates which a manifest keeps does
   * not count.
   */
  static Optional<PvcSyncSource> winner(
      List<PvcSyncSource> oldestFirst, Optional<ManifestSource> manifest) {
    return oldestFirst.stream()
        .filter(source -> source.strategy() != Strategy.RECREATE || manifest.isEmpty())
        .findFirst();
  }

  /** A fault for one member keeps a source from all of them. */
  private Optional<Obstacle> ofGroup(
      Source source,
      Function<Source.Group, Optional<String>> ofWhole,
      Function<StatefulSetView, Optional<String>> ofMember) {
    return OF_GROUP.computeIfAbsent(
        inventory.groupOf(source),
        group ->
            ofWhole
                .apply(group)
                .or(
                    () ->
                        group.members().stream()
                            .filter(this::isJudged)
                            .flatMap(member -> ofMember.apply(member).stream())
                            .findFirst())
                .map(Obstacle::invalid));
  }

  private boolean isJudged(StatefulSetView member) {
    return !member.disabled() && !inventory.isTrimmed(member);
  }

  /** What a PVCSync asks of a StatefulSet for which it has no say does not count. */
  private Optional<String> ofMember(PvcSyncSource source, StatefulSetView member) {
    Optional<ManifestSource> manifest = inventory.manifestSource(member);
    return conflict(source, member, manifest, winner(inventory.pvcSyncsOf(member), manifest))
            .isPresent()
        ? Optional.empty()
        : ofOverlays(source, member, manifest);
  }

  /** Where a manifest keeps the templates, they may outgrow the least that a PVCSync asks for. */
  private static Optional<String> ofOverlays(
      PvcSyncSource source, StatefulSetView statefulSet, Optional<ManifestSource> manifest) {
    return new TreeMap<>(source.overlays(statefulSet))
        .entrySet().stream()
            .flatMap(
                entry ->
                    KeyRules.check(entry.getKey(), statefulSet, entry.getValue())
                        .or(
                            () ->
                                KeyRules.shrinking(
                                        source.id(),
                                        statefulSet,
                                        entry.getKey(),
                                        entry.getValue().storage())
                                    .filter(unused -> manifest.isEmpty()))
                        .map(fault -> inTemplate(entry.getKey(), statefulSet, fault))
                        .stream())
            .findFirst();
  }

  private Optional<String> conflict(
      PvcSyncSource source,
      StatefulSetView statefulSet,
      Optional<ManifestSource> manifest,
      Optional<PvcSyncSource> winner) {
    if (manifest.isPresent() && source.strategy() == Strategy.RECREATE) {
      return Optional.of(
          EffectiveStrategy.keptBy(statefulSet.name(), manifest.get().templateManager()));
    }
    Optional<String> ofSizes =
        manifest.flatMap(found -> found.objectionTo(source.overlays(statefulSet), statefulSet));
    return ofSizes.isPresent()
        ? ofSizes
        : winner
            .filter(other -> !other.id().equals(source.id()))
            .map(
                other ->
                    "The older PVCSync %s also selects StatefulSet %s, and wins. Merge the two, or narrow one's selection."
                        .formatted(other.meta().name(), statefulSet.name()));
  }

  private Optional<String> damagedKeys(
      PvcSyncSource source, StatefulSetView statefulSet, Optional<ManifestSource> manifest) {
    return Keys.parseByTemplate(statefulSet.managedKeys()).isEmpty()
            && EffectiveStrategy.of(source, statefulSet, manifest, inventory).recreates()
        ? Optional.of(
            "StatefulSet %s has a damaged %s annotation. Remove that annotation; keys set earlier then stay until they are listed for removal."
                .formatted(statefulSet.name(), Names.MANAGED_KEYS))
        : Optional.empty();
  }

  private static String inTemplate(String template, StatefulSetView statefulSet, String fault) {
    return "Template %s of StatefulSet %s: %s".formatted(template, statefulSet.name(), fault);
  }
}
