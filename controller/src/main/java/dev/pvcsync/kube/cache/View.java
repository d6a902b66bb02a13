package dev.pvcsync.kube.cache;

import dev.pvcsync.kube.Meta;
import java.util.List;

/** The few fields of an API object that pvc-sync reasons about. Views are immutable. */
public interface View {
  Meta meta();

  /** The words under which a {@link Store} finds this object within its namespace. */
  default List<String> indexValues() {
    return List.of();
  }

  /** The words under which a {@link Store} finds this object in whichever namespace it is. */
  default List<String> clusterIndexValues() {
    return List.of();
  }

  /** Whether the object itself is to stay at hand, as far as memory allows. Few may say so. */
  default boolean keepsObject() {
    return false;
  }
}
