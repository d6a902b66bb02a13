package dev.pvcsync.kube.cache;

import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import com.google.gson.JsonObject;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.NamespacedName;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Makes the views of one resource. A bulky object is cached {@link TrimRule trimmed}, and its whole
 * view is kept aside, for a while, only if this process has asked for that very object.
 */
final class ViewFactory<T extends View> {
  /** A last resort. Whoever reads whole objects keeps to a smaller budget. */
  private static final long MOST_WHOLE = 64L << 20;

  private record Whole<T>(T view, long weight) {}

  private record Watched(View view, JsonObject object) {}

  private final Store.Query<T> query;

  /** By identity, with the weight of the whole. */
  private final Cache<View, Long> trimmed = CacheBuilder.newBuilder().weakKeys().build();

  /** Only the latest version of each. */
  private final Cache<NamespacedName, Watched> objects =
      CacheBuilder.newBuilder().expireAfterWrite(Duration.ofMinutes(1)).softValues().build();

  private final Cache<String, Whole<T>> wholes =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .expireAfterAccess(Duration.ofMinutes(5))
          .maximumWeight(MOST_WHOLE)
          .<String, Whole<T>>weigher((name, whole) -> Ints.saturatedCast(whole.weight))
          .build();

  ViewFactory(Store.Query<T> query) {
    this.query = query;
  }

  /** The view to cache, of an object that nobody else uses. */
  T ofWatched(JsonObject object) {
    long weight = query.trimRule().weight().applyAsLong(object);
    if (weight <= query.trimRule().limit()) {
      T view = query.view().apply(object);
      if (view.keepsObject()) {
        objects.put(view.meta().key(), new Watched(view, object));
      } else {
        objects.invalidate(view.meta().key());
      }
      return view;
    }
    query.trimRule().shorten().accept(object);
    T view = query.view().apply(object);
    trimmed.put(view, weight);
    return view;
  }

  /** The view to cache, of an object that this process has read or written. */
  T ofOwn(JsonObject object, T whole) {
    long weight = query.trimRule().weight().applyAsLong(object);
    if (weight <= query.trimRule().limit()) {
      return whole;
    }
    wholes.put(whole.meta().toString(), new Whole<>(whole, weight));
    return ofWatched(object.deepCopy());
  }

  /** The whole of a cached view, if that is at hand. */
  T best(T cached) {
    Whole<T> whole =
        trimmedWeight(cached) == 0 ? null : wholes.getIfPresent(cached.meta().toString());
    return whole != null && whole.view.meta().equals(cached.meta()) ? whole.view : cached;
  }

  Optional<JsonObject> objectOf(View view) {
    return Optional.ofNullable(objects.getIfPresent(view.meta().key()))
        .filter(found -> found.view.equals(view))
        .map(Watched::object);
  }

  long trimmedWeight(View view) {
    return requireNonNullElse(trimmed.getIfPresent(view), 0L);
  }

  /** The weight of some of the whole views at hand. */
  long wholeWeight(Predicate<Meta> counted) {
    return wholes.asMap().values().stream()
        .filter(whole -> counted.test(whole.view.meta()))
        .mapToLong(Whole::weight)
        .sum();
  }
}
