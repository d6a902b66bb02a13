package dev.pvcsync.sync.desired;

import dev.pvcsync.api.Strategy;
import dev.pvcsync.change.Overlay;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.Template;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.ManifestSource;
import dev.pvcsync.sync.source.PvcSyncSource;
import dev.pvcsync.sync.views.RecordView;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What one source may do to one StatefulSet.
 *
 * @param why the reason for a strategy that Auto chose, or ""
 */
public record EffectiveStrategy(Strategy strategy, String why) {
  public static final EffectiveStrategy RECREATE = new EffectiveStrategy(Strategy.RECREATE, "");
  public static final EffectiveStrategy CLAIMS_ONLY =
      new EffectiveStrategy(Strategy.CLAIMS_ONLY, "");

  static EffectiveStrategy of(
      PvcSyncSource source,
      StatefulSetView statefulSet,
      Optional<ManifestSource> manifest,
      Inventory inventory) {
    if (source.strategy() != Strategy.AUTO) {
      return new EffectiveStrategy(source.strategy(), "");
    }
    return manifest
        .map(ManifestSource::templateManager)
        .or(statefulSet::templateManager)
        .or(
            () ->
                Optional.of("the cluster, which updates them in place")
                    .filter(unused -> statefulSet.updatesInPlace()))
        .or(() -> inventory.recordOf(statefulSet).flatMap(RecordView::revertedBy))
        .map(who -> "The templates are kept by " + who + ", so only the claims are patched.")
        .or(() -> forReservedVolumes(source, statefulSet, inventory))
        .map(why -> new EffectiveStrategy(Strategy.CLAIMS_ONLY, why))
        .orElse(RECREATE);
  }

  public boolean recreates() {
    return strategy == Strategy.RECREATE;
  }

  /** For a PVCSync that insists on recreating templates which another keeps. */
  public static String keptBy(String statefulSet, String who) {
    return "The templates of StatefulSet %s are kept by %s. Edit them there, or use strategy Auto or ClaimsOnly."
        .formatted(statefulSet, who);
  }

  private static Optional<String> forReservedVolumes(
      PvcSyncSource source, StatefulSetView statefulSet, Inventory inventory) {
    if (inventory.isTrimmed(statefulSet)) {
      return Optional.empty();
    }
    Map<String, Overlay> overlays = source.overlays(statefulSet);
    Map<String, Template> wanted = new HashMap<>(statefulSet.templates());
    wanted.replaceAll(
        (name, live) -> overlays.getOrDefault(name, Overlay.NONE).applySpec(live, live.keys()));
    return new ReservedVolumes(inventory)
        .obstacleTo(statefulSet, wanted)
        .map(why -> "Only the claims are patched. " + why.message());
  }
}
