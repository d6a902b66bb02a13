package dev.pvcsync.engine;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Maps;
import com.google.gson.JsonObject;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Asks whether admission would let the garbage collector orphan a dependent, by a dry run of an
 * empty patch. Like the collector's, it leaves labels, annotations and spec alone. Removing the
 * owner itself would take the right to delete, wherever owner references are enforced.
 */
public final class CollectorPatches {
  /** Labels that differ between any two pods or revisions, and so single out none. */
  private static final Set<String> SERIAL_LABELS =
      Set.of(
          "statefulset.kubernetes.io/pod-name",
          "apps.kubernetes.io/pod-index",
          "controller.kubernetes.io/hash");

  private static final int MOST_PODS = 3;
  private static final int MOST_OTHERS = 2;

  private final ApiServer dryRun;

  public CollectorPatches(ApiServer api) {
    this.dryRun = api.dryRun();
  }

  /**
   * The words of a policy that refuses updates of an object. Empty if none does, if the object is
   * gone, or without the right to ask. Any other failure is thrown.
   */
  public Optional<String> refusal(Resource kind, Meta object) {
    try {
      return ask(kind, object);
    } catch (ApiFailure e) {
      if (!e.isUnpermitted()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Checks a few of each kind that differ in their labels, the rarest labels first. */
  Stream<Check> checks(Meta statefulSet, List<Dependent> orphans) {
    return Stream.of(Resource.PODS, Resource.REVISIONS, Resource.CLAIMS)
        .flatMap(kind -> sample(kind, orphans))
        .map(
            orphan ->
                new Check(
                    "patch " + orphan.kind().plural(),
                    "make sure, by a dry run, that no policy keeps them from being orphaned",
                    () ->
                        ask(orphan.kind(), orphan.meta())
                            .map(words -> blocked(statefulSet, orphan, words))));
  }

  private static Stream<Dependent> sample(Resource kind, List<Dependent> orphans) {
    Map<Map<String, String>, List<Dependent>> alike =
        orphans.stream()
            .filter(orphan -> orphan.kind().equals(kind))
            .collect(
                groupingBy(
                    orphan ->
                        Map.copyOf(
                            Maps.filterKeys(orphan.labels(), key -> !SERIAL_LABELS.contains(key))),
                    LinkedHashMap::new,
                    toList()));
    return alike.values().stream()
        .sorted(Comparator.comparingInt(List::size))
        .limit(kind.equals(Resource.PODS) ? MOST_PODS : MOST_OTHERS)
        .map(similar -> similar.get(0));
  }

  private static String blocked(Meta statefulSet, Dependent orphan, String words) {
    return "A policy refuses updates of %s, so the garbage collector could not orphan it and StatefulSet %s would stay held: %s. Bring it in line with the policy, exempt both the garbage collector and pvc-sync's dry runs, or use strategy ClaimsOnly."
        .formatted(orphan, statefulSet.name(), words);
  }

  private Optional<String> ask(Resource kind, Meta object) {
    try {
      dryRun.patch(kind, object, new JsonObject());
      return Optional.empty();
    } catch (ApiFailure e) {
      if (e.isNotFound()) {
        return Optional.empty();
      }
      if (e.isUnpermitted() || !e.isRefusal()) {
        throw e;
      }
      return Optional.of(e.getMessage());
    }
  }
}
