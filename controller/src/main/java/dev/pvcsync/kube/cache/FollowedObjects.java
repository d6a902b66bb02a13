package dev.pvcsync.kube.cache;

import com.google.common.cache.CacheBuilder;
import com.google.gson.JsonObject;
import dev.pvcsync.kube.Meta;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * The latest version that the watch has delivered of a few objects, whole. A version that is newer
 * than the answer to a write is what a read would have returned at some moment after that write.
 */
final class FollowedObjects {
  private final Map<String, Optional<JsonObject>> byUid =
      CacheBuilder.newBuilder()
          .expireAfterWrite(Duration.ofMinutes(1))
          .<String, Optional<JsonObject>>build()
          .asMap();

  void follow(Meta object) {
    byUid.put(object.uid(), Optional.empty());
  }

  void changed(JsonObject object) {
    String uid = Meta.of(object).uid();
    if (byUid.containsKey(uid)) {
      byUid.replace(uid, Optional.of(object.deepCopy()));
    }
  }

  /** Stops following an object, and returns its latest version if that is newer than this one. */
  Optional<JsonObject> end(Meta known) {
    return Optional.ofNullable(byUid.remove(known.uid()))
        .flatMap(latest -> latest)
        .filter(latest -> Meta.of(latest).isNewerThan(known));
  }
}
