package dev.pvcsync.engine;

import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.Size;
import dev.pvcsync.model.Text;
import dev.pvcsync.plan.ClaimPatch;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The checks on sizes and attributes classes that a dry run of one claim does not make. */
final class StoragePreflight {
  private static final List<Resource> ATTRIBUTES_CLASSES =
      Stream.of("v1", "v1beta1")
          .map(
              version ->
                  new Resource(
                      "storage.k8s.io/" + version,
                      "VolumeAttributesClass",
                      "volumeattributesclasses"))
          .toList();

  private final ApiServer api;

  StoragePreflight(ApiServer api) {
    this.api = api;
  }

  void quota(String namespace, List<ClaimPatch> growth) {
    Map<String, BigDecimal> needed = new TreeMap<>();
    for (ClaimPatch patch : growth) {
      BigDecimal more =
          patch.target().storage().bytes().subtract(patch.claim().content().storage().bytes());
      needed.merge("requests.storage", more, BigDecimal::add);
      needed.merge(
          patch.claim().storageClass() + ".storageclass.storage.k8s.io/requests.storage",
          more,
          BigDecimal::add);
    }

    api.list(
        Resource.QUOTAS,
        namespace,
        Filter.NONE,
        quota -> {
          // A quota with scopes counts only some claims. The API server still applies it to each
          // patch.
          boolean scoped =
              Json.object(quota, "spec").has("scopes")
                  || Json.object(quota, "spec").has("scopeSelector");
          needed.forEach(
              (resource, more) -> {
                Size hard = Size.of(Json.string(quota, "spec", "hard", resource));
                Size used = Size.of(Json.string(quota, "status", "used", resource));
                if (!scoped
                    && !hard.text().isEmpty()
                    && used.bytes().add(more).compareTo(hard.bytes()) > 0) {
                  throw new Refusal(
                      "Growing %s takes %s more, but ResourceQuota %s limits %s to %s and %s is in use. Raise the quota, or ask for less."
                          .formatted(
                              Text.count(growth.size(), "claim"),
                              Size.ofBytes(more),
                              Meta.of(quota).name(),
                              resource,
                              hard,
                              used));
                }
              });
        });
  }

  /** The API server accepts a class that does not exist, and the claim then waits for ever. */
  void attributesClass(String name) {
    for (Resource resource : ATTRIBUTES_CLASSES) {
      try {
        if (api.find(resource, "", name).isPresent()) {
          return;
        }
        api.probe(resource, "");
        throw new Refusal(
            "There is no VolumeAttributesClass named %s. Create it, or correct the name."
                .formatted(name));
      } catch (ApiFailure e) {
        // An install that is confined to namespaces may not read cluster-wide objects.
        if (e.isForbidden()) {
          return;
        }
        if (!e.isNotFound()) {
          throw e;
        }
      }
    }
    throw new Refusal(
        "This cluster does not serve VolumeAttributesClass, which is on by default from"
            + " Kubernetes 1.34. Enable it, or leave volumeAttributesClassName out.");
  }
}
