package dev.pvcsync.move.steps;

import com.google.gson.JsonObject;
import dev.pvcsync.api.PvcMove;
import dev.pvcsync.api.ReplicaMove;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.move.protocol.Rename;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.RecordView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads a replica for a step of a rename, in the way that {@link Rename} requires. */
record RenamedObjects(ApiServer api, MoveRequest request, Map<String, String> renames) {
  private static final PvcMove.Target SAME = new PvcMove.Target(null, null, null);

  /**
   * Its claims come in pairs, each with the volume as its old one and the other claim as its kept
   * one.
   */
  ReplicaObjects read() {
    Optional<JsonObject> record = ReplicaObjects.findRecord(api, request);
    List<ClaimObjects> claims = readClaims(record);
    while (true) {
      ReplicaObjects objects = readAround(record, claims);
      claims = readClaims(record);
      record = ReplicaObjects.findRecord(api, request);
      if (record.equals(objects.record()) && claims.equals(objects.claims())) {
        return objects;
      }
      claims = readClaims(record);
    }
  }

  /** The recreation's record is read on both sides of a StatefulSet that is absent. */
  private ReplicaObjects readAround(Optional<JsonObject> record, List<ClaimObjects> claims) {
    String in = request.namespace();
    Supplier<Optional<JsonObject>> inFlight =
        () ->
            api.find(Resource.RECORDS, in, request.statefulSet())
                .filter(it -> RecordView.of(it).inFlight());
    Optional<JsonObject> recreation = inFlight.get();
    Optional<JsonObject> statefulSet = api.find(Resource.STATEFUL_SETS, in, request.statefulSet());
    if (recreation.isEmpty() && statefulSet.filter(it -> !RawObjects.isTerminating(it)).isEmpty()) {
      recreation = inFlight.get();
      statefulSet = api.find(Resource.STATEFUL_SETS, in, request.statefulSet());
    }
    // Other pods matter only to the steps that take a record.
    Map<String, JsonObject> pods =
        record.isPresent()
            ? ReplicaObjects.listPods(api, request, claims)
            : api.find(Resource.PODS, in, request.podName())
                .map(pod -> Map.of(request.podName(), pod))
                .orElse(Map.of());
    return new ReplicaObjects(
        request,
        record,
        api.find(Resource.NAMESPACES, "", in).orElseGet(JsonObject::new),
        statefulSet,
        recreation,
        claims,
        pods);
  }

  static List<ReplicaMove.Rename> renamesIn(JsonObject record) {
    return Json.objects(record, "spec", "renames").stream()
        .map(it -> Json.bind(it, ReplicaMove.Rename.class))
        .toList();
  }

  private List<ClaimObjects> readClaims(Optional<JsonObject> record) {
    List<ReplicaMove.Rename> pairs =
        record
            .map(RenamedObjects::renamesIn)
            .orElseGet(
                () ->
                    new TreeMap<>(renames)
                        .entrySet().stream()
                            .map(it -> new ReplicaMove.Rename(it.getKey(), it.getValue(), "", ""))
                            .toList());
    List<ClaimObjects> claims = new ArrayList<>();
    for (ReplicaMove.Rename pair : pairs) {
      Optional<JsonObject> from =
          api.find(Resource.CLAIMS, request.namespace(), request.claimName(pair.from()));
      Optional<JsonObject> to =
          api.find(Resource.CLAIMS, request.namespace(), request.claimName(pair.to()));
      Optional<JsonObject> volume =
          Optional.of(pair.volume())
              .filter(name -> !name.isEmpty())
              .or(() -> volumeOf(Stream.concat(from.stream(), to.stream())))
              .flatMap(name -> api.find(Resource.VOLUMES, "", name));
      claims.add(claim(pair.from(), from, pair.to(), to, volume, pair));
      claims.add(claim(pair.to(), to, pair.from(), from, volume, pair));
    }
    return claims;
  }

  /** A pending claim of ours may be left from a volume that the replica no longer has. */
  private static Optional<String> volumeOf(Stream<JsonObject> claims) {
    return claims
        .map(ClaimView::of)
        .sorted(Comparator.comparing(ClaimView::isPendingOfARename))
        .map(ClaimView::volumeName)
        .filter(name -> !name.isEmpty())
        .findFirst();
  }

  private ClaimObjects claim(
      String template,
      Optional<JsonObject> claim,
      String otherTemplate,
      Optional<JsonObject> other,
      Optional<JsonObject> volume,
      ReplicaMove.Rename pair) {
    return new ClaimObjects(
        request.namespace(),
        template,
        request.claimName(template),
        Optional.of(
            new ReplicaMove.Claim("", pair.volume(), "", request.claimName(otherTemplate), SAME)),
        Optional.of(pair.reclaimPolicy())
            .filter(policy -> !policy.isEmpty())
            .map(policy -> new ReplicaMove.Swap("", "", policy, "")),
        volume,
        Optional.empty(),
        claim,
        Optional.empty(),
        other);
  }
}
