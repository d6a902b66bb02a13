package dev.pvcsync.sync;

import static java.util.stream.Collectors.toSet;

import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.kube.cache.View;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads whole the objects that a source concerns and that the watches keep trimmed, as far as a
 * budget of memory goes. What does not fit is refused by name, and nothing else is affected.
 */
public record LargeObjectReader(ApiServer api, Inventory inventory) {
  private static final long FOR_NAMESPACE = 16L << 20;
  private static final long FOR_ALL = 48L << 20;

  private record Unread(Store<?> store, Meta meta, long weight) {}

  /** Returns the StatefulSets that cannot be planned for, by name. */
  public Map<String, Obstacle> read(Source source) {
    Map<String, Obstacle> refused = new HashMap<>();
    String namespace = source.meta().namespace();
    for (StatefulSetView member : inventory.groupOf(source).members()) {
      try {
        // A StatefulSet comes first, since it names the claims.
        if (!read(
                namespace,
                Stream.concat(
                    unread(inventory.statefulSets(), member), unreadSources(source, member)))
            || !read(namespace, unreadClaims(member))
            || !read(namespace, unread(inventory.records(), member))) {
          refused.put(
              member.name(),
              Obstacle.blocked(
                      "StatefulSet %s, its claims, its source or its StatefulSetRecreation carry more annotations and labels than pvc-sync keeps in memory: %d MiB for the bulky objects of a namespace, and %d MiB in all. Remove or shorten some."
                          .formatted(member.name(), FOR_NAMESPACE >> 20, FOR_ALL >> 20))
                  .retried());
        }
      } catch (ApiFailure e) {
        refused.put(member.name(), Obstacle.failedOn(member.name(), e));
      }
    }
    return refused;
  }

  private Stream<Unread> unreadSources(Source source, StatefulSetView member) {
    return inventory
        .readWith(source, member)
        .flatMap(
            each -> inventory.storeOf(each.id()).stream().flatMap(store -> unread(store, each)));
  }

  private Stream<Unread> unreadClaims(StatefulSetView member) {
    String namespace = member.meta().namespace();
    return inventory
        .statefulSets()
        .get(namespace, member.name())
        .orElse(member)
        .claimIndexValues()
        .flatMap(indexValue -> inventory.claims().byIndex(namespace, indexValue).stream())
        .flatMap(claim -> unread(inventory.claims(), claim));
  }

  private static Stream<Unread> unread(Store<?> store, View view) {
    return store.get(view.meta().namespace(), view.meta().name()).stream()
        .map(cached -> new Unread(store, cached.meta(), store.omitted(cached)))
        .filter(unread -> unread.weight > 0);
  }

  private boolean read(String namespace, Stream<Unread> wanted) {
    List<Unread> unread = wanted.distinct().toList();
    if (unread.isEmpty()) {
      return true;
    }
    long more = unread.stream().mapToLong(Unread::weight).sum();
    Set<String> replaced = unread.stream().map(each -> each.meta.uid()).collect(toSet());
    Predicate<Meta> stays = meta -> !replaced.contains(meta.uid());
    if (more + inventory.wholeWeight(stays.and(meta -> meta.namespace().equals(namespace)))
            > FOR_NAMESPACE
        || more + inventory.wholeWeight(stays) > FOR_ALL) {
      return false;
    }
    unread.forEach(each -> each.store.readWhole(api, each.meta));
    return true;
  }
}
