package dev.pvcsync.plan;

import dev.pvcsync.api.Strategy;
import dev.pvcsync.model.Overlay;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import dev.pvcsync.source.ClusterKeysSource;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.ManifestSource;
import dev.pvcsync.source.PvcSyncSource;
import dev.pvcsync.source.Source;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What one source may do to one StatefulSet. A StatefulSet has one source for its templates, and at
 * most one PVCSync laid over its claims.
 *
 * @param why the reason for a strategy that Auto chose, or ""
 * @param claims whether this source looks after the claims
 * @param manifestSource the Druid or the webhook opt-in that keeps the templates, be it this source
 *     or another
 */
public record EffectiveStrategy(
    Strategy strategy, String why, boolean claims, Optional<ManifestSource> manifestSource) {

  static EffectiveStrategy of(Source source, StatefulSetView statefulSet, Inventory inventory) {
    if (source instanceof ClusterKeysSource) {
      return new EffectiveStrategy(Strategy.CLAIMS_ONLY, "", true, Optional.empty());
    }
    Optional<ManifestSource> manifestSource = inventory.manifestSource(statefulSet);
    if (!(source instanceof PvcSyncSource overlay)) {
      return new EffectiveStrategy(
          Strategy.RECREATE, "", inventory.overlayOf(statefulSet).isEmpty(), manifestSource);
    }
    if (overlay.strategy() != Strategy.AUTO) {
      return new EffectiveStrategy(overlay.strategy(), "", true, manifestSource);
    }
    String why =
        manifestSource
            .map(ManifestSource::keeper)
            .or(statefulSet::keeper)
            .or(
                () ->
                    Optional.of("the cluster, which updates them in place")
                        .filter(unused -> statefulSet.updatesInPlace()))
            .or(() -> inventory.recordOf(statefulSet).flatMap(RecordView::revertedBy))
            .map(who -> "The templates are kept by " + who + ", so only the claims are patched.")
            .or(() -> forReservedVolumes(overlay, statefulSet, inventory))
            .orElse("");
    Strategy chosen = why.isEmpty() ? Strategy.RECREATE : Strategy.CLAIMS_ONLY;
    return new EffectiveStrategy(chosen, why, true, manifestSource);
  }

  private static Optional<String> forReservedVolumes(
      PvcSyncSource source, StatefulSetView statefulSet, Inventory inventory) {
    ReservedVolumes volumes = new ReservedVolumes(inventory);
    if (!volumes.concern(statefulSet) || inventory.isTrimmed(source, statefulSet)) {
      return Optional.empty();
    }
    Map<String, Overlay> overlays = source.overlays(statefulSet);
    Map<String, Template> wanted = new HashMap<>(statefulSet.templates());
    wanted.replaceAll(
        (name, live) -> overlays.getOrDefault(name, Overlay.NONE).applySpec(live, live.keys()));
    return volumes
        .obstacleTo(statefulSet, wanted)
        .map(why -> "Only the claims are patched. " + why.message());
  }
}
