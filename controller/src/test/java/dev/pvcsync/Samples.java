package dev.pvcsync;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import org.yaml.snakeyaml.Yaml;

/** Small objects for tests that need no cluster. */
public final class Samples {
  private Samples() {}

  public static JsonObject yaml(String text) {
    return Json.tree(new Yaml().<Object>load(text)).getAsJsonObject();
  }

  /**
   * A ready StatefulSet {@code db} with a template {@code data}, and then the given YAML merged in.
   */
  public static JsonObject statefulSet(String templateMetadata, String more) {
    return merge(
        yaml(
            """
            metadata: {namespace: ns, name: db, uid: db-uid, resourceVersion: '1', generation: 1, labels: {app: db}}
            spec:
              replicas: 2
              selector: {matchLabels: {app: db}}
              template: {spec: {containers: [{name: main}]}}
              volumeClaimTemplates: [{metadata: {name: data, %s}, spec: {resources: {requests: {storage: 1Gi}}}}]
            status: {observedGeneration: 1, replicas: 2, readyReplicas: 2, updatedReplicas: 2, currentRevision: r1, updateRevision: r1}
            """
                .formatted(templateMetadata)),
        yaml(more));
  }

  /** The same StatefulSet, opted in, with a request that the webhook has stored. */
  public static JsonObject requesting(String request) {
    JsonObject json = statefulSet("", "metadata: {labels: {pvcsync.dev/enabled: 'true'}}");
    Json.ensure(json, "metadata", "annotations").addProperty(Names.REQUESTED_TEMPLATES, request);
    return json;
  }

  public static JsonObject claim(String name, String more) {
    return merge(
        yaml(
            "{metadata: {namespace: ns, name: %s, uid: %s, resourceVersion: '1'}, spec: {resources: {requests: {storage: 1Gi}}}, status: {phase: Bound, capacity: {storage: 1Gi}}}"
                .formatted(name, name)),
        yaml(more));
  }

  public static JsonObject pvcSync(String name, String overlay, String more) {
    return merge(
        yaml(
            "{metadata: {namespace: ns, name: %s, uid: %s, creationTimestamp: '2026-01-01T00:00:00Z'}, spec: {statefulSets: {names: [db]}, volumeClaimTemplates: {data: {%s}}}}"
                .formatted(name, name, overlay)),
        yaml(more));
  }

  public static JsonObject merge(JsonObject into, JsonObject more) {
    more.asMap()
        .forEach(
            (key, value) ->
                into.add(
                    key,
                    value instanceof JsonObject nested
                        ? merge(Json.object(into, key), nested)
                        : value));
    return into;
  }
}
