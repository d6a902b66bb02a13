package dev.pvcsync.engine;

import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.QuotaView;
import dev.pvcsync.plan.Growth;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The checks on sizes and attributes classes that a dry run of one claim does not make. */
final class StoragePreflight {
  private static final List<Resource> ATTRIBUTES_CLASSES =
      List.of(
          Resource.ATTRIBUTES_CLASSES,
          new Resource(
              "storage.k8s.io/v1beta1",
              Resource.ATTRIBUTES_CLASSES.kind(),
              Resource.ATTRIBUTES_CLASSES.plural()));

  private final ApiServer api;

  StoragePreflight(ApiServer api) {
    this.api = api;
  }

  void quota(String namespace, List<Growth> growth) {
    List<QuotaView> quotas = new ArrayList<>();
    api.list(Resource.QUOTAS, namespace, Filter.NONE, quota -> quotas.add(QuotaView.of(quota)));
    Optional<String> exceeded = Growth.overQuota(growth, quotas);
    if (exceeded.isPresent()) {
      throw new Refusal(exceeded.get());
    }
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
