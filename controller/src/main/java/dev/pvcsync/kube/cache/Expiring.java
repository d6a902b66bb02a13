package dev.pvcsync.kube.cache;

import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Set;

/** Concurrent collections that forget each entry some time after it was written. */
public final class Expiring {
  private Expiring() {}

  public static <K, V> Map<K, V> map(Duration lifetime) {
    return CacheBuilder.newBuilder().expireAfterWrite(lifetime).<K, V>build().asMap();
  }

  public static <E> Set<E> set(Duration lifetime) {
    return Collections.newSetFromMap(map(lifetime));
  }
}
