package dev.pvcsync.sync.desired;

import dev.pvcsync.change.Field;
import dev.pvcsync.change.FieldValues;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.Template;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.objects.Key;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.ReservedVolume;
import dev.pvcsync.work.Obstacle;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps a change from making a replica miss the {@link ReservedVolume} that has its data. */
public record ReservedVolumes(Inventory inventory) {
  /**
   * Why a StatefulSet cannot have these templates yet. The webhook would make the claim fit, but
   * claims are also created while it is down.
   */
  public Optional<Obstacle> obstacleTo(
      StatefulSetView statefulSet, Map<String, Template> templates) {
    for (Map.Entry<String, Template> entry : templates.entrySet()) {
      Template live = statefulSet.templates().get(entry.getKey());
      if (live == null || !mayFitFewerVolumes(live, entry.getValue())) {
        continue;
      }
      if (inventory.areVolumesHidden()) {
        return Optional.of(
            Obstacle.blocked(
                "Template %s of StatefulSet %s stays as it is, since pvc-sync may not list PersistentVolumes and a new claim could miss one that is reserved for it. Upgrade pvc-sync's chart with rbac.readVolumes=true, and restart it."
                    .formatted(entry.getKey(), statefulSet.name())));
      }
      for (ReservedVolume volume :
          reservedFor(
              statefulSet.meta().namespace(),
              ClaimName.indexValue(entry.getKey(), statefulSet.name()))) {
        if (volume.fits(live) && !volume.fits(entry.getValue())) {
          return Optional.of(
              Obstacle.waiting(
                  "Template %s of StatefulSet %s stays as it is until claim %s is bound, which would otherwise miss PersistentVolume %s and start empty. Scale up, or remove that volume's claimRef."
                      .formatted(
                          entry.getKey(),
                          statefulSet.name(),
                          volume.claim().name(),
                          volume.meta().name())));
        }
      }
    }
    return Optional.empty();
  }

  /**
   * What a new claim has to be, with the keys of {@code wanted}, to get the volume that is reserved
   * for it. The rest of {@code wanted} is patched in once it is bound.
   */
  public Optional<Template> fitting(ClaimView claim, Template wanted) {
    Map<Key, String> keys = new HashMap<>(wanted.keys());
    keys.compute(ClaimView.MANAGED_SPEC, (key, other) -> claim.content().keys().get(key));
    keys.compute(Template.BETA_CLASS, (key, other) -> claim.content().keys().get(key));
    return ClaimName.parse(claim.meta().name()).stream()
        .flatMap(name -> reservedFor(claim.meta().namespace(), name.indexValue()).stream())
        .filter(volume -> volume.claim().equals(claim.meta().key()))
        .findFirst()
        .map(volume -> volume.fitted(claim.content().withKeys(keys)));
  }

  private static boolean mayFitFewerVolumes(Template live, Template wanted) {
    FieldValues edits = live.values().editsTo(wanted.values());
    return wanted.storage().exceeds(live.storage())
        || edits.has(Field.ATTRIBUTES_CLASS)
        || edits.has(Field.ACCESS_MODES);
  }

  private List<ReservedVolume> reservedFor(String namespace, String claimIndexValue) {
    return inventory
        .reservedVolumes()
        .byIndex("", ReservedVolume.indexValue(namespace, claimIndexValue));
  }
}
