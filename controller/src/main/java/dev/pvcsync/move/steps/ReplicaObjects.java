package dev.pvcsync.move.steps;

import com.google.gson.JsonObject;
import dev.pvcsync.api.ReplicaMove;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.move.protocol.Observation;
import dev.pvcsync.objects.PodVolumes;
import dev.pvcsync.objects.RawObjects;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * All that one step of a move goes by, read in the order that {@link Observation} requires.
 *
 * @param record the StatefulSet's record, if that is about this replica
 * @param pods the StatefulSet's, the copy's and any other that names one of the claims, by name
 */
public record ReplicaObjects(
    MoveRequest request,
    Optional<JsonObject> record,
    JsonObject namespace,
    Optional<JsonObject> statefulSet,
    Optional<JsonObject> recreation,
    List<ClaimObjects> claims,
    Map<String, JsonObject> pods) {

  static ReplicaObjects read(ApiServer api, MoveRequest request) {
    Optional<JsonObject> record = findRecord(api, request);
    while (true) {
      ReplicaObjects objects = readUnder(api, request, record);
      record = findRecord(api, request);
      if (record.map(Meta::of).equals(objects.record.map(Meta::of))) {
        return objects;
      }
    }
  }

  static Optional<JsonObject> findRecord(ApiServer api, MoveRequest request) {
    return api.find(Resource.REPLICA_MOVES, request.namespace(), request.statefulSet())
        .filter(record -> Json.number(record, "spec", "ordinal") == request.ordinal());
  }

  private static ReplicaObjects readUnder(
      ApiServer api, MoveRequest request, Optional<JsonObject> record) {
    String in = request.namespace();
    JsonObject namespace = api.find(Resource.NAMESPACES, "", in).orElseGet(JsonObject::new);
    Optional<JsonObject> statefulSet = api.find(Resource.STATEFUL_SETS, in, request.statefulSet());
    Optional<JsonObject> recreation = api.find(Resource.RECORDS, in, request.statefulSet());
    Set<String> templates =
        record
            .map(it -> Json.object(it, "spec", "claims").keySet())
            .orElse(request.templates().keySet());
    List<ClaimObjects> claims =
        templates.stream().sorted().map(it -> readClaim(api, request, record, it)).toList();
    return new ReplicaObjects(
        request,
        record,
        namespace,
        statefulSet,
        recreation,
        claims,
        listPods(api, request, claims));
  }

  static Map<String, JsonObject> listPods(
      ApiServer api, MoveRequest request, List<ClaimObjects> claims) {
    Map<String, JsonObject> pods = new HashMap<>();
    Set<String> names =
        claims.stream().flatMap(ClaimObjects::mountable).collect(Collectors.toSet());
    api.list(
        Resource.PODS,
        request.namespace(),
        Filter.NONE,
        pod -> {
          String name = Meta.of(pod).name();
          if (name.matches(Pattern.quote(request.statefulSet()) + "-[0-9]+(-copy-.*)?")
              || new PodVolumes(Json.object(pod, "spec"))
                  .claims().values().stream().anyMatch(names::contains)) {
            Json.object(pod, "metadata").remove("managedFields");
            pods.put(name, pod);
          }
        });
    return pods;
  }

  private static ClaimObjects readClaim(
      ApiServer api, MoveRequest request, Optional<JsonObject> record, String template) {
    Function<String, Optional<JsonObject>> claim =
        name -> api.find(Resource.CLAIMS, request.namespace(), name);
    Function<String, Optional<JsonObject>> volume =
        name -> name.isEmpty() ? Optional.empty() : api.find(Resource.VOLUMES, "", name);
    Optional<ReplicaMove.Claim> recorded =
        record.map(
            it -> Json.bind(Json.at(it, "spec", "claims", template), ReplicaMove.Claim.class));
    Optional<ReplicaMove.Swap> swap =
        record
            .map(it -> Json.object(it, "status", "swaps").get(template))
            .map(it -> Json.bind(it, ReplicaMove.Swap.class));
    Optional<String> temporary = recorded.map(ReplicaMove.Claim::temporaryClaim);
    Optional<String> newVolume =
        swap.map(ReplicaMove.Swap::newVolume)
            .or(() -> temporary.flatMap(claim).map(it -> Json.string(it, "spec", "volumeName")));
    return new ClaimObjects(
        request.namespace(),
        template,
        request.claimName(template),
        recorded,
        swap,
        recorded.map(ReplicaMove.Claim::oldVolume).flatMap(volume),
        newVolume.flatMap(volume),
        claim.apply(request.claimName(template)),
        temporary.flatMap(claim),
        recorded.map(ReplicaMove.Claim::keptClaim).flatMap(claim));
  }

  Optional<JsonObject> liveStatefulSet() {
    return statefulSet.filter(it -> !RawObjects.isTerminating(it));
  }

  boolean isNamespaceTerminating() {
    return namespace.isEmpty() || RawObjects.isTerminating(namespace);
  }

  /** Whichever pod has the replica's name. */
  public Optional<JsonObject> pod() {
    return Optional.ofNullable(pods.get(request.podName()));
  }

  String copyPodName() {
    return record.map(it -> Json.string(it, "spec", "copyPod")).orElse("");
  }

  public Optional<JsonObject> copyPod() {
    return Optional.ofNullable(pods.get(copyPodName()));
  }

  /** Why the attempt was called off, once the record says so. */
  public Optional<ReplicaMove.Failure> failure() {
    return record
        .map(it -> Json.object(it, "status").get("failure"))
        .map(it -> Json.bind(it, ReplicaMove.Failure.class));
  }

  /** The UID of the pod that the record names, or "". */
  String recordedPod() {
    return record.map(it -> Json.string(it, "status", "podUID")).orElse("");
  }
}
