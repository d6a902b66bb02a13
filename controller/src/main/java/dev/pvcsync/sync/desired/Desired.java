package dev.pvcsync.sync.desired;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.pvcsync.change.Change;
import dev.pvcsync.change.Overlay;
import dev.pvcsync.change.RequestedChange;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.objects.Key;
import dev.pvcsync.objects.Size;
import dev.pvcsync.sync.source.ClusterPvcSyncView;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.ManifestSource;
import dev.pvcsync.sync.source.PvcSyncSource;
import dev.pvcsync.sync.source.Source;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.work.Obstacle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * All that is asked of one StatefulSet. The manifest, or else a PVCSync, decides its templates. Its
 * claims get the keys of their template, over those the keys of the ClusterPVCSyncs, and over those
 * the PVCSync's.
 *
 * @param manifest the Druid resource or the opt-in that keeps the templates
 * @param pvcSync the one PVCSync that has its way
 * @param sources the manifest and every PVCSync that selects the StatefulSet, with what each may do
 * @param refusals why some of those have no say
 */
public record Desired(
    StatefulSetView statefulSet,
    Optional<ManifestSource> manifest,
    Optional<PvcSyncSource> pvcSync,
    ClusterPvcSyncs cluster,
    List<Selecting> sources,
    Map<SourceId, Obstacle> refusals) {
  /**
   * A source that selects the StatefulSet, with its {@link ManifestSource#caveat} and what it
   * leaves {@link ManifestSource#unmet}.
   */
  public record Selecting(
      Source source,
      EffectiveStrategy strategy,
      Optional<String> caveat,
      Optional<Obstacle> unmet) {}

  public static Desired of(Inventory inventory, StatefulSetView statefulSet) {
    return of(inventory, statefulSet, inventory.manifestSource(statefulSet));
  }

  /** For an edit that is being judged, whose opt-in the caches may not show. */
  public static Desired of(
      Inventory inventory, StatefulSetView statefulSet, Optional<ManifestSource> manifest) {
    Validation validation = new Validation(inventory);
    List<Selecting> sources = new ArrayList<>();
    Map<SourceId, Obstacle> refusals = new HashMap<>();
    manifest.ifPresent(
        source -> {
          sources.add(
              new Selecting(
                  source,
                  EffectiveStrategy.RECREATE,
                  source.caveat(inventory.consentOn(statefulSet)),
                  inventory.isTrimmed(statefulSet)
                      ? Optional.empty()
                      : source.unmet(statefulSet, inventory)));
          validation
              .ofManifest(source, statefulSet)
              .ifPresent(why -> refusals.put(source.id(), why));
        });
    List<PvcSyncSource> selecting = inventory.pvcSyncsOf(statefulSet);
    Optional<PvcSyncSource> won = Validation.winner(selecting, manifest);
    for (PvcSyncSource source : selecting) {
      sources.add(
          new Selecting(
              source,
              EffectiveStrategy.of(source, statefulSet, manifest, inventory),
              Optional.empty(),
              Optional.empty()));
      validation
          .ofPvcSync(source, statefulSet, manifest, won)
          .ifPresent(why -> refusals.put(source.id(), why));
    }
    return new Desired(
        statefulSet, manifest, won, ClusterPvcSyncs.of(inventory, statefulSet), sources, refusals);
  }

  /** The same, for an edit that the webhook has judged already. */
  public Desired accepting(SourceId source) {
    return new Desired(
        statefulSet,
        manifest,
        pvcSync,
        cluster,
        sources,
        Maps.filterKeys(refusals, id -> !id.equals(source)));
  }

  public boolean asksNothing() {
    return sources.isEmpty() && !cluster.affectsStatefulSet();
  }

  /**
   * The source that the templates follow. The keys that claims get from them are synced on its
   * behalf.
   */
  public Optional<Source> templateSource() {
    return Stream.<Source>concat(manifest.stream(), pvcSync.stream())
        .filter(this::hasASay)
        .findFirst();
  }

  /** The source in whose name claims are noted to have grown, and that reports on their volumes. */
  public Optional<Source> claimSource() {
    return Stream.<Source>concat(pvcSync.stream(), manifest.stream()).findFirst();
  }

  /** The sources that have a say, by their names as owners. */
  public Set<String> askers() {
    return Stream.concat(
            sources.stream()
                .map(Selecting::source)
                .filter(this::hasASay)
                .map(source -> source.id().owner()),
            cluster.acting().stream())
        .collect(toSet());
  }

  /**
   * Where the templates should end up. Keys that an earlier recreation has retired stay retired.
   */
  public Change change(Map<String, Set<Key>> retiredEarlier) {
    Optional<Map<String, Overlay>> claims =
        Optional.of(pvcSync.map(this::overlays).orElseGet(this::manifestSpecs));
    if (manifest.isPresent()) {
      return Changes.ofManifest(requested(), statefulSet, claims, retiredEarlier);
    }
    return pvcSync
        .filter(this::hasASay)
        .filter(this::recreates)
        .map(source -> Changes.ofPvcSync(source, statefulSet, retiredEarlier))
        .orElseGet(() -> Change.none(statefulSet, claims, retiredEarlier));
  }

  /** What the claims of one template should carry once a change is made. */
  public DesiredClaim claims(Change change, String template) {
    Map<String, Overlay> specs = new LinkedHashMap<>();
    pvcSync.ifPresent(
        source ->
            Optional.ofNullable(overlays(source).get(template))
                .ifPresent(found -> specs.put(source.id().owner(), found)));
    manifest.ifPresent(
        source ->
            Optional.ofNullable(manifestSpecs().get(template))
                .ifPresent(found -> specs.put(source.id().owner(), found)));
    return DesiredClaim.of(
        cluster, change, template, owner(claimSource()), owner(templateSource()), specs);
  }

  /** Why a ClusterPVCSync does not get some of its keys, on all of these claims or on one. */
  public Stream<Obstacle> obstaclesTo(ClusterPvcSyncView resource, List<ClaimView> claims) {
    return Stream.concat(
        cluster.obstaclesTo(resource),
        claims.stream()
            .filter(claim -> !claim.declared().isEmpty())
            .flatMap(claim -> clusterKeysOf(claim).conflictOn(claim, resource.owner()).stream()));
  }

  private ClusterKeys clusterKeysOf(ClaimView claim) {
    String name = claim.meta().name();
    String template = name.substring(0, name.lastIndexOf("-" + statefulSet.name() + "-"));
    return cluster
        .keysFor(template)
        .without(
            pvcSync.map(source -> overlays(source).get(template)).orElse(Overlay.NONE).named());
  }

  /** Whether the source of the templates would want nothing more, had the given change taken. */
  public boolean wouldKeep(Change change) {
    if (!Sets.union(statefulSet.templates().keySet(), change.added().keySet())
        .containsAll(change.templates().keySet())) {
      return true;
    }
    StatefulSetView changed = statefulSet.with(change);
    return new Desired(changed, manifest, pvcSync, cluster, sources, refusals)
        .change(Map.of())
        .differencesFrom(changed)
        .isEmpty();
  }

  private RequestedChange requested() {
    return manifest
        .filter(this::hasASay)
        .map(source -> source.requested(statefulSet))
        .orElse(RequestedChange.NONE);
  }

  private Map<String, Overlay> manifestSpecs() {
    return manifest.map(source -> source.claimSpecs(statefulSet, requested())).orElse(Map.of());
  }

  /**
   * The keys that a refused PVCSync names stay as they are, since they are still its own to change.
   */
  private Map<String, Overlay> overlays(PvcSyncSource source) {
    return Maps.transformValues(
        source.overlays(statefulSet),
        overlay ->
            hasASay(source)
                ? overlay
                : new Overlay(overlay.set(), overlay.remove(), Size.NONE, ""));
  }

  private boolean recreates(Source source) {
    return sources.stream()
        .anyMatch(each -> each.source.id().equals(source.id()) && each.strategy.recreates());
  }

  private boolean hasASay(Source source) {
    return !refusals.containsKey(source.id());
  }

  private static String owner(Optional<Source> source) {
    return source.map(found -> found.id().owner()).orElse("");
  }
}
