package dev.pvcsync.cli.plan;

import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.objects.PodVolumes;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.ClaimView;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the claims whose template or StatefulSet is gone. Only their names still show what made
 * them.
 */
final class UnusedClaims {
  private UnusedClaims() {}

  /** {@code namespace} is "" for all. */
  static List<Preview.UnusedClaim> in(ApiServer api, String namespace, Inventory inventory) {
    List<ClaimView> candidates =
        inventory
            .claims()
            .all()
            .filter(
                claim ->
                    !claim.terminating()
                        && claim.ownerUids().isEmpty()
                        && claim.pairedWith().isEmpty())
            .filter(
                claim ->
                    ClaimName.parse(claim.meta().name())
                        .filter(name -> name.stem().contains("-"))
                        .isPresent())
            .filter(claim -> !inventory.hasTemplateFor(claim.meta().key()))
            .sorted(Comparator.comparing(claim -> claim.meta().toString()))
            .toList();
    Set<NamespacedName> mounted = new HashSet<>();
    if (!candidates.isEmpty()) {
      api.list(
          Resource.PODS,
          namespace,
          Filter.NONE,
          pod ->
              new PodVolumes(Json.object(pod, "spec"))
                  .claims()
                  .values()
                  .forEach(
                      claim -> mounted.add(new NamespacedName(Meta.of(pod).namespace(), claim))));
    }
    return candidates.stream()
        .filter(claim -> !mounted.contains(claim.meta().key()))
        .map(
            claim ->
                new Preview.UnusedClaim(
                    claim.meta().namespace(),
                    claim.meta().name(),
                    claim.content().storage().atLeast(claim.volume().capacity()).text()))
        .toList();
  }
}
