package dev.pvcsync.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Sets;
import dev.pvcsync.kube.Json;
import dev.pvcsync.model.ClaimView;
import dev.pvcsync.model.QuotaView;
import dev.pvcsync.model.Size;
import dev.pvcsync.model.Text;
import dev.pvcsync.source.Inventory;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

/** That one claim is to request more. */
public record Growth(String claim, String storageClass, Size from, Size to) {
  public static Growth of(ClaimView claim, Size to) {
    return new Growth(claim.meta().name(), claim.storageClass(), claim.content().storage(), to);
  }

  /** Why its storage class rules this out, as far as the inventory shows, with the remedy. */
  public Optional<String> unexpandable(Inventory inventory) {
    if (storageClass.isEmpty()) {
      return Optional.of(
          "Claim %s cannot grow to %s: it has no storage class, and Kubernetes resizes only volumes that have one. Keep the size, or move the data to a larger volume."
              .formatted(claim, to));
    }
    return inventory
        .storageClasses()
        .get("", storageClass)
        .filter(found -> !found.allowsExpansion())
        .map(
            found ->
                "Claim %s cannot grow to %s: storage class %s must have allowVolumeExpansion. Set that if its driver can expand volumes, or keep the size."
                    .formatted(claim, to, Json.quote(storageClass)));
  }

  /** Why some growth does not fit the quotas as a whole, with the remedy. */
  public static Optional<String> overQuota(List<Growth> all, List<QuotaView> quotas) {
    ListMultimap<String, Growth> byResource = MultimapBuilder.treeKeys().arrayListValues().build();
    all.forEach(
        growth ->
            QuotaView.resourcesOf(growth.storageClass)
                .forEach(resource -> byResource.put(resource, growth)));
    for (QuotaView quota : quotas) {
      for (String resource : Sets.intersection(byResource.keySet(), quota.limits().keySet())) {
        List<Growth> counted = byResource.get(resource);
        QuotaView.Limit limit = requireNonNull(quota.limits().get(resource));
        BigDecimal more =
            counted.stream()
                .map(growth -> growth.to.bytes().subtract(growth.from.bytes()))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
        if (limit.used().bytes().add(more).compareTo(limit.hard().bytes()) > 0) {
          return Optional.of(
              "Growing %s takes %s more, but ResourceQuota %s limits %s to %s and %s is in use. The first is %s, of storage class %s. Raise the quota, or ask for less."
                  .formatted(
                      Text.count(counted.size(), "claim"),
                      Size.ofBytes(more),
                      quota.meta().name(),
                      resource,
                      limit.hard(),
                      limit.used(),
                      counted.get(0).claim,
                      Json.quote(counted.get(0).storageClass)));
        }
      }
    }
    return Optional.empty();
  }
}
