package dev.pvcsync.sync;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.ContiguousSet;
import com.google.common.collect.DiscreteDomain;
import com.google.gson.JsonObject;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.Store;
import dev.pvcsync.model.ClaimName;
import dev.pvcsync.model.ClaimView;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.model.Manifests;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.report.Subject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What the API server, and no cache, says of a held StatefulSet's pods, claims and revisions. The
 * garbage collector orphans only the dependents it has already seen, and deletes the others once
 * their owner is gone.
 *
 * @param stragglers those that still name the old StatefulSet as their owner
 * @param pods its pods that are not terminating, by UID
 */
record Dependents(List<Subject> stragglers, Map<String, Pod> pods, boolean orphanRevisions) {
  /** A namespace with more claims than this is crowded, for a StatefulSet with a small share. */
  private static final int CROWD = 1000;

  /** Reading one claim by name costs the API server about as much as listing this many. */
  private static final int LISTED_PER_READ = 40;

  record Pod(String name, boolean orphan) {}

  /** {@code replicas} is how many it had when it was deleted. */
  static Dependents read(
      ApiServer api, LiveStatefulSet held, int replicas, Store<ClaimView> known, Executor threads) {
    StatefulSetView view = held.view();
    CompletableFuture<Dependents> revisions =
        CompletableFuture.supplyAsync(() -> revisions(api, view), threads);
    Dependents ofPods = pods(api, view);
    List<Subject> stragglers = new ArrayList<>(ofPods.stragglers);
    Stream<String> podNames =
        Stream.concat(
            ofPods.pods.values().stream().map(Pod::name),
            ContiguousSet.create(held.ordinals(replicas), DiscreteDomain.longs()).stream()
                .map(ordinal -> view.name() + "-" + ordinal));
    for (Filter filter : claimFilters(view, podNames, known)) {
      list(api, Resource.CLAIMS, view, filter, stragglers, claim -> {});
    }
    Dependents ofRevisions = join(revisions);
    stragglers.addAll(ofRevisions.stragglers);
    return new Dependents(stragglers, ofPods.pods, ofRevisions.orphanRevisions);
  }

  static Dependents pods(ApiServer api, StatefulSetView owner) {
    Dependents found = new Dependents(new ArrayList<>(), new HashMap<>(), false);
    list(
        api,
        Resource.PODS,
        owner,
        Filter.labels(owner.podSelector()),
        found.stragglers,
        pod -> {
          Meta meta = Meta.of(pod);
          if (!Manifests.isTerminating(pod)
              && ClaimName.parse(meta.name())
                  .filter(name -> name.stem().equals(owner.name()))
                  .isPresent()) {
            found.pods.put(meta.uid(), new Pod(meta.name(), Manifests.controller(pod).isEmpty()));
          }
        });
    return found;
  }

  private static Dependents revisions(ApiServer api, StatefulSetView owner) {
    List<Subject> stragglers = new ArrayList<>();
    Set<Boolean> orphans = new HashSet<>();
    list(
        api,
        Resource.REVISIONS,
        owner,
        Filter.labels(owner.podSelector()),
        stragglers,
        revision -> orphans.add(Manifests.controller(revision).isEmpty()));
    return new Dependents(stragglers, Map.of(), orphans.contains(true));
  }

  /**
   * Where to look for claims. Labels will not do: one restored from a backup may have none and
   * still have been given an owner. So it is the whole namespace, unless listing that would prolong
   * the hold. Then it is, by name, the claims of each pod that there is or should be, which are
   * those that the StatefulSet controller gives an owner, and any that the watch has shown to be
   * this StatefulSet's by name or by owner.
   */
  static List<Filter> claimFilters(
      StatefulSetView owner, Stream<String> pods, Store<ClaimView> known) {
    String namespace = owner.meta().namespace();
    Stream<String> ofPods =
        pods.flatMap(
            pod -> owner.templates().keySet().stream().map(template -> template + "-" + pod));
    Stream<String> seen =
        Stream.concat(owner.claimTags(), Stream.of(ClaimView.ownerTag(owner.meta().uid())))
            .flatMap(tag -> known.tagged(namespace, tag).stream())
            .map(claim -> claim.meta().name());
    List<Filter> byName = Stream.concat(ofPods, seen).distinct().map(Filter::name).toList();
    return known.count(namespace) > Math.max(CROWD, byName.size() * LISTED_PER_READ)
        ? byName
        : List.of(Filter.NONE);
  }

  private static void list(
      ApiServer api,
      Resource resource,
      StatefulSetView owner,
      Filter filter,
      List<Subject> owned,
      Consumer<JsonObject> each) {
    api.listMetadata(
        resource,
        owner.meta().namespace(),
        filter,
        object -> {
          if (Manifests.isOwnedBy(object, owner.meta().uid())) {
            owned.add(new Subject(resource, Meta.of(object)));
          }
          each.accept(object);
        });
  }

  private static <T> T join(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw e;
    }
  }
}
