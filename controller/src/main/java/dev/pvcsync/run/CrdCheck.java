package dev.pvcsync.run;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.BundledYaml;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Compares the cluster's CRDs with the jar's, since Helm never upgrades them. It goes by the
 * published OpenAPI schemas, so that pvc-sync needs no right to read CRDs.
 */
final class CrdCheck {
  private CrdCheck() {}

  /**
   * What is missing, and the command that mends it. The API server would drop a field that its CRD
   * lacks in silence.
   */
  static Optional<String> fault(ApiServer api, boolean moves) {
    List<Resource> kinds =
        new ArrayList<>(List.of(Resource.PVC_SYNCS, Resource.CLUSTER_PVC_SYNCS, Resource.RECORDS));
    if (moves) {
      kinds.addAll(List.of(Resource.PVC_MOVES, Resource.REPLICA_MOVES));
    }
    JsonObject published = api.schemas(Resource.PVC_SYNCS);
    List<String> lacking = new ArrayList<>();
    for (Resource kind : kinds) {
      published.asMap().entrySet().stream()
          .filter(schema -> schema.getKey().endsWith("." + kind.kind()))
          .findFirst()
          .map(schema -> lacking(kind.kind() + ".", BundledYaml.schemaOf(kind), schema.getValue()))
          .orElseGet(() -> Stream.of(kind.kind()))
          .forEach(lacking::add);
    }
    return lacking.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "The CRDs are older than this pvc-sync, and lack %s. Upgrade them with: helm show crds CHART | kubectl apply --server-side --force-conflicts -f -"
                .formatted(Text.some(lacking)));
  }

  private static Stream<String> lacking(String path, JsonElement ours, JsonElement theirs) {
    return Stream.concat(
        Json.object(ours, "properties").asMap().entrySet().stream()
            .flatMap(
                field -> {
                  JsonElement installed = Json.at(theirs, "properties", field.getKey());
                  return installed.isJsonNull()
                      ? Stream.of(path + field.getKey())
                      : lacking(path + field.getKey() + ".", field.getValue(), installed);
                }),
        Stream.of("items", "additionalProperties")
            .filter(inner -> Json.at(ours, inner).isJsonObject())
            .flatMap(inner -> lacking(path, Json.at(ours, inner), Json.at(theirs, inner))));
  }
}
