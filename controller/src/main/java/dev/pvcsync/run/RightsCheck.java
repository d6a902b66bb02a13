package dev.pvcsync.run;

import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import com.google.gson.JsonObject;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.Text;
import dev.pvcsync.work.Background;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Asks the API server whether the controller has the rights that its chart grants.
 * docs/permissions.md has the reasons.
 */
final class RightsCheck {
  /** Each as a group, a resource and its verbs. */
  private static final List<String> IN_WATCHED_NAMESPACES =
      List.of(
          "pvcsync.dev pvcsyncs get list watch",
          "pvcsync.dev pvcsyncs/status patch",
          "pvcsync.dev statefulsetrecreations get list watch create update delete",
          "apps statefulsets get list watch create patch delete",
          "apps statefulsets/status patch",
          "apps controllerrevisions list patch",
          "apps daemonsets list",
          "apps replicasets list",
          "policy poddisruptionbudgets list watch",
          "batch jobs list",
          "core persistentvolumeclaims list watch patch",
          "core pods list create patch",
          "core replicationcontrollers list",
          "core resourcequotas list",
          "core limitranges list",
          "core events create patch");

  private static final List<String> CLUSTER_WIDE =
      List.of(
          "core namespaces list watch",
          "core persistentvolumes list watch",
          "storage.k8s.io storageclasses list watch",
          "storage.k8s.io volumeattributesclasses get list watch");

  private static final List<String> FOR_MOVES =
      List.of(
          "pvcsync.dev pvcmoves get list watch",
          "pvcsync.dev pvcmoves/status patch",
          "pvcsync.dev replicamoves get list watch create patch delete",
          "core persistentvolumeclaims get create delete",
          "core pods get watch delete",
          "core pods/eviction create",
          "core pods/log get");

  private static final Resource REVIEWS =
      new Resource(
          "authorization.k8s.io/v1", "SelfSubjectAccessReview", "selfsubjectaccessreviews");

  private record Right(String namespace, String group, String resource, String name, String verb) {
    @Override
    public String toString() {
      return verb + " " + resource + (namespace.isEmpty() ? "" : " in " + namespace);
    }
  }

  private RightsCheck() {}

  /** What is missing, and the command that mends it. */
  static Optional<String> fault(ApiServer api, Controller.Scope scope) {
    List<Right> needed = needed(scope);
    Set<Right> granted = ConcurrentHashMap.newKeySet();
    Background.forEach(
        needed,
        right -> {
          if (isGranted(api, right)) {
            granted.add(right);
          }
        });
    List<Right> missing = needed.stream().filter(right -> !granted.contains(right)).toList();
    return missing.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "pvc-sync may not %s. Upgrade its chart or manifests, and not the image alone: helm upgrade pvc-sync CHART --reset-then-reuse-values"
                .formatted(Text.some(missing)));
  }

  private static List<Right> needed(Controller.Scope scope) {
    List<String> watched = new ArrayList<>(IN_WATCHED_NAMESPACES);
    List<String> clusterWide = new ArrayList<>(scope.readsClusterWide() ? CLUSTER_WIDE : List.of());
    if (scope.webhook()) {
      watched.add("core resourcequotas watch");
    }
    if (scope.moves().isPresent()) {
      watched.addAll(FOR_MOVES);
      clusterWide.addAll(
          List.of("core persistentvolumes get patch", "storage.k8s.io storageclasses list watch"));
    }
    if (scope.isClusterWide()) {
      clusterWide.addAll(
          List.of(
              "pvcsync.dev clusterpvcsyncs list watch",
              "pvcsync.dev clusterpvcsyncs/status patch"));
    }
    Stream<Right> ofLease =
        scope.lease().stream()
            .flatMap(
                lease ->
                    Stream.of("create", "get", "patch")
                        .map(
                            verb ->
                                new Right(
                                    lease.namespace(),
                                    "coordination.k8s.io",
                                    "leases",
                                    verb.equals("create") ? "" : lease.name(),
                                    verb)));
    return Streams.concat(
            scope.namespaces().stream().flatMap(namespace -> rights(namespace, watched)),
            rights("", clusterWide),
            ofLease)
        .toList();
  }

  private static Stream<Right> rights(String namespace, List<String> rules) {
    return rules.stream()
        .map(Splitter.on(' ')::splitToList)
        .flatMap(
            words ->
                words.stream()
                    .skip(2)
                    .map(verb -> new Right(namespace, words.get(0), words.get(1), "", verb)));
  }

  private static boolean isGranted(ApiServer api, Right right) {
    List<String> parts = Splitter.on('/').splitToList(right.resource + "/");
    JsonObject attributes =
        Json.of(
            "namespace",
            right.namespace,
            "group",
            right.group.equals("core") ? "" : right.group,
            "resource",
            parts.get(0),
            "subresource",
            parts.get(1),
            "name",
            right.name,
            "verb",
            right.verb);
    JsonObject review = REVIEWS.manifest(new JsonObject());
    review.add("spec", Json.of("resourceAttributes", attributes));
    return Json.isTrue(api.create(REVIEWS, "", review), "status", "allowed");
  }
}
