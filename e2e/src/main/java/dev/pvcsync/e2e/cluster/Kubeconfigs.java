package dev.pvcsync.e2e.cluster;

import com.google.gson.JsonObject;
import dev.pvcsync.kube.Json;
import java.util.List;

/** Writes kubeconfigs, as JSON. */
public final class Kubeconfigs {
  private Kubeconfigs() {}

  public static String of(JsonObject cluster, String token, String namespace) {
    return Json.of(
            "apiVersion",
            "v1",
            "kind",
            "Config",
            "current-context",
            "throwaway",
            "clusters",
            List.of(Json.of("name", "throwaway", "cluster", cluster)),
            "users",
            List.of(Json.of("name", "throwaway", "user", Json.of("token", token))),
            "contexts",
            List.of(
                Json.of(
                    "name",
                    "throwaway",
                    "context",
                    Json.of("cluster", "throwaway", "user", "throwaway", "namespace", namespace))))
        .toString();
  }
}
