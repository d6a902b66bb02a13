package dev.pvcsync.sync.source;

import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.objects.ClassView;
import java.util.List;
import java.util.Optional;

/** The cluster's VolumeAttributesClasses, in whichever version it serves them. */
public record AttributesClasses(Store<ClassView> stable, Store<ClassView> beta) {
  public Optional<ClassView> get(String name) {
    return stable.get("", name).or(() -> beta.get("", name));
  }

  /** The stable store is always among them, since an upgrade of the cluster brings that version. */
  public List<Store<ClassView>> storesToFill(ApiServer api) {
    try {
      api.probe(Resource.ATTRIBUTES_CLASSES, "");
      return List.of(stable);
    } catch (ApiFailure e) {
      return List.of(stable, beta);
    }
  }

  boolean hasSynced() {
    return stable.hasSynced() && beta.hasSynced();
  }
}
