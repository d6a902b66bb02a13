package dev.pvcsync.change;

import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.util.stream.Stream;

/** Names a resource that says what templates should carry. */
public record SourceId(String kind, String namespace, String name) {
  /** A StatefulSet as its own source: of an edit that the webhook deferred, or of a stray hold. */
  public static SourceId ofStatefulSet(Meta meta) {
    return new SourceId(Resource.STATEFUL_SETS.kind(), meta.namespace(), meta.name());
  }

  public boolean isClusterWide() {
    return namespace.isEmpty();
  }

  public Resource resource() {
    return Stream.of(
            Resource.PVC_SYNCS, Resource.DRUIDS, Resource.CLUSTER_PVC_SYNCS, Resource.PVC_MOVES)
        .filter(resource -> resource.kind().equals(kind))
        .findFirst()
        .orElse(Resource.STATEFUL_SETS);
  }

  /** How the managed-keys annotation names this source, and the index value of its records. */
  public String owner() {
    return kind + "/" + name;
  }

  @Override
  public String toString() {
    return kind + " " + namespace + "/" + name;
  }
}
