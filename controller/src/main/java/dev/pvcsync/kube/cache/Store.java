package dev.pvcsync.kube.cache;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.gson.JsonObject;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import io.kubernetes.client.common.KubernetesObject;
import io.kubernetes.client.informer.ResourceEventHandler;
import io.kubernetes.client.informer.cache.Cache;
import io.kubernetes.client.informer.cache.Caches;
import io.kubernetes.client.informer.impl.DefaultSharedIndexInformer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The views of one resource: kept current by informers, or loaded once. It also shows this
 * process's own writes until the watch has delivered them, so that none is decided on twice.
 */
public final class Store<T extends View> {
  private static final Logger LOG = LogManager.getLogger(Store.class);

  private static final String INDEX = "tags";
  private static final String ANY_NAMESPACE = "*/";
  private static final Duration LONGEST_LAG = Duration.ofMinutes(5);

  /** What to store. An optional resource that is absent or forbidden counts as empty. */
  public record Query<T>(
      Resource resource,
      Filter filter,
      Function<JsonObject, T> view,
      boolean optional,
      TrimRule trimRule) {
    public Query(Resource resource, Filter filter, Function<JsonObject, T> view, boolean optional) {
      this(resource, filter, view, optional, TrimRule.NEVER);
    }

    boolean tolerates(ApiFailure failure) {
      return optional && (failure.isNotFound() || failure.isForbidden());
    }
  }

  /** Hears of each change. A side is null where the object did not exist. */
  public interface Listener<T> {
    void changed(@Nullable T before, @Nullable T after);
  }

  private final Query<T> query;
  private final ViewFactory<T> views;
  private final Map<String, Cache<CacheEntry<T>>> observed = new ConcurrentHashMap<>();
  private final List<BooleanSupplier> synced = new CopyOnWriteArrayList<>();
  private final Cache<CacheEntry<T>> written = newCache();
  private final Set<String> freshlyWritten = Expiring.set(LONGEST_LAG);
  private final Set<String> deletedUids = Expiring.set(LONGEST_LAG);
  private final AtomicLong changes = new AtomicLong();

  public Store(Query<T> query) {
    this.query = query;
    this.views = new ViewFactory<>(query);
  }

  /** Starts following a namespace, or with "" all of them. The informer runs until the exit. */
  public void watch(ApiServer api, String namespace, Duration watchTimeout, Listener<T> listener) {
    @SuppressWarnings("unchecked") // There is no class literal for a generic type.
    Class<CacheEntry<T>> type = (Class<CacheEntry<T>>) (Class<?>) CacheEntry.class;
    var informer =
        new DefaultSharedIndexInformer<>(
            type,
            new PagedListWatch<>(api, query, views, namespace, watchTimeout),
            0,
            observed.computeIfAbsent(namespace, unused -> newCache()),
            (unused, failure) -> {
              if (!(failure instanceof ApiFailure)) {
                LOG.warn(
                    "Listing {} again after {}", query.resource().plural(), failure.toString());
              }
            });
    informer.addEventHandler(
        new ResourceEventHandler<>() {
          @Override
          public void onAdd(CacheEntry<T> entry) {
            caughtUp(entry.meta());
            listener.changed(null, entry.view());
          }

          @Override
          public void onUpdate(CacheEntry<T> before, CacheEntry<T> after) {
            caughtUp(after.meta());
            listener.changed(before.view(), after.view());
          }

          @Override
          public void onDelete(CacheEntry<T> entry, boolean finalStateUnknown) {
            // What stops matching the selector, or may no longer be read, is not gone for good.
            if (query.filter().equals(Filter.NONE) && !(finalStateUnknown && query.optional())) {
              deletedUids.add(entry.meta().uid());
            }
            caughtUp(entry.meta());
            listener.changed(entry.view(), null);
          }
        });
    synced.add(informer::hasSynced);
    informer.run();
  }

  /** Reads a namespace, or with "" all of them, once. */
  public void load(ApiServer api, String namespace) {
    try {
      api.list(
          query.resource(),
          namespace,
          query.filter(),
          object -> Optional.of(object).filter(query.filter().cached()).ifPresent(this::put));
    } catch (ApiFailure e) {
      if (!query.tolerates(e)) {
        throw e;
      }
    }
  }

  /** Adds an object to a store that is not watched, or replaces the one of its name. */
  public T put(JsonObject object) {
    T view = query.view().apply(object);
    observed.computeIfAbsent("", unused -> newCache()).update(new CacheEntry<>(view));
    caughtUp(view.meta());
    return view;
  }

  public boolean hasSynced() {
    return synced.stream().allMatch(BooleanSupplier::getAsBoolean);
  }

  public Optional<T> get(String namespace, String name) {
    return asIndexed(namespace, name).map(views::best);
  }

  /** That of a bulky object is trimmed, also while the whole one is at hand. */
  private Optional<T> asIndexed(String namespace, String name) {
    String key = namespace + "/" + name;
    // In this order, since an entry leaves the first only after it has reached the second.
    CacheEntry<T> own = freshlyWritten.contains(key) ? written.getByKey(key) : null;
    CacheEntry<T> seen = cacheOf(namespace).map(cache -> cache.getByKey(key)).orElse(null);
    CacheEntry<T> newest =
        own != null && (seen == null || own.meta().isNewerThan(seen.meta())) ? own : seen;
    return Optional.ofNullable(newest)
        .filter(entry -> !deletedUids.contains(entry.meta().uid()))
        .map(CacheEntry::view);
  }

  /** The objects of a namespace that have an index value, in order of name. */
  public List<T> byIndex(String namespace, String indexValue) {
    String prefix = namespace + "/";
    SortedSet<String> keys = new TreeSet<>(written.indexKeys(INDEX, prefix + indexValue));
    cacheOf(namespace).ifPresent(cache -> keys.addAll(cache.indexKeys(INDEX, prefix + indexValue)));
    return keys.stream()
        .flatMap(key -> asIndexed(namespace, key.substring(prefix.length())).stream())
        .filter(view -> view.indexValues().contains(indexValue))
        .map(views::best)
        .toList();
  }

  /** The objects of every namespace that have a {@link View#clusterIndexValues} value. */
  public Stream<T> byClusterIndex(String indexValue) {
    return newest(cache -> cache.byIndex(INDEX, ANY_NAMESPACE + indexValue))
        .filter(view -> view.clusterIndexValues().contains(indexValue));
  }

  /** The object as the watch delivered it, if its view {@link View#keepsObject keeps} that. */
  public Optional<JsonObject> watched(Meta of) {
    return asIndexed(of.namespace(), of.name()).flatMap(views::objectOf);
  }

  /** Grows whenever the store may show something else. */
  public long changes() {
    return changes.get();
  }

  /** The weight of the whole object, if this is an {@link TrimRule trimmed} view, or else 0. */
  public long trimmedWeight(View view) {
    return views.trimmedWeight(view);
  }

  /** The weight of the bulky objects that are at hand whole. */
  public long wholeWeight(Predicate<Meta> counted) {
    return views.wholeWeight(counted);
  }

  /** Makes an object's view a whole one. It lists, since that is the right that a watch takes. */
  public void readWhole(ApiServer api, Meta of) {
    api.list(query.resource(), of.namespace(), Filter.name(of.name()), this::recordResponse);
  }

  /** Every object, those that only this process's own writes have shown included. */
  public Stream<T> all() {
    return newest(Cache::list);
  }

  private Stream<T> newest(Function<Cache<CacheEntry<T>>, List<CacheEntry<T>>> entries) {
    // In this order, since an entry leaves the first only after it has reached the others.
    return Stream.concat(Stream.of(written), observed.values().stream())
        .flatMap(cache -> entries.apply(cache).stream())
        .map(entry -> entry.meta().key())
        .distinct()
        .flatMap(name -> get(name.namespace(), name.name()).stream());
  }

  /** Takes note of an object that the API server has just returned. */
  public synchronized T recordResponse(JsonObject object) {
    T view = query.view().apply(object);
    Meta meta = view.meta();
    T cached = views.ofOwn(object, view);
    if (!deletedUids.contains(meta.uid())
        && get(meta.namespace(), meta.name())
            .map(known -> meta.isNewerThan(known.meta()))
            .orElse(true)) {
      written.update(new CacheEntry<>(cached));
      freshlyWritten.add(meta.toString());
    }
    changes.incrementAndGet();
    return view;
  }

  /** Reads the object of this name from the API server, and takes note of the answer. */
  public Optional<JsonObject> refresh(ApiServer api, Meta of) {
    Optional<T> known = get(of.namespace(), of.name());
    Optional<JsonObject> found = api.find(query.resource(), of.namespace(), of.name());
    found.ifPresentOrElse(
        this::recordResponse, () -> known.map(View::meta).ifPresent(this::recordDeletion));
    return found;
  }

  /** Waits until the object of this name meets a condition, or the time is up. */
  public void await(Meta of, Predicate<Optional<T>> condition, Duration timeout) {
    await(() -> condition.test(get(of.namespace(), of.name())), timeout);
  }

  /** Waits until a condition on this store holds, or the time is up. */
  public synchronized void await(BooleanSupplier condition, Duration timeout) {
    Stopwatch waited = Stopwatch.createStarted();
    try {
      while (!condition.getAsBoolean() && waited.elapsed().compareTo(timeout) < 0) {
        wait(Math.max(1, timeout.minus(waited.elapsed()).toMillis()));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Takes note that the API server no longer has an object. */
  public void recordDeletion(Meta meta) {
    deletedUids.add(meta.uid());
    changes.incrementAndGet();
  }

  private synchronized void caughtUp(Meta meta) {
    CacheEntry<T> own = written.getByKey(meta.toString());
    if (own != null && !own.meta().isNewerThan(meta)) {
      written.delete(own);
      freshlyWritten.remove(meta.toString());
    }
    changes.incrementAndGet();
    notifyAll();
  }

  private Optional<Cache<CacheEntry<T>>> cacheOf(String namespace) {
    return Optional.ofNullable(observed.getOrDefault(namespace, observed.get("")));
  }

  private static <T extends View> Cache<CacheEntry<T>> newCache() {
    return new Cache<>(
        INDEX,
        entry -> {
          T view = requireNonNull(entry.view());
          return Stream.concat(
                  view.indexValues().stream().map(value -> view.meta().namespace() + "/" + value),
                  view.clusterIndexValues().stream().map(value -> ANY_NAMESPACE + value))
              .toList();
        },
        keys());
  }

  /** Generic, so that it makes no cast: the informer passes its own tombstones through it too. */
  @SuppressWarnings("UnnecessaryLambda")
  private static <E extends KubernetesObject> Function<E, String> keys() {
    return object ->
        object instanceof CacheEntry<?> entry
            ? entry.meta().toString()
            : Caches.deletionHandlingMetaNamespaceKeyFunc(object);
  }
}
