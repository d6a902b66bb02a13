package dev.pvcsync.api;

import io.kubernetes.client.common.KubernetesObject;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Asks for the claims of a StatefulSet to be moved to other volumes, or to other names, with their
 * data.
 */
public record PvcMove(
    String apiVersion, String kind, V1ObjectMeta metadata, Spec spec, @Nullable Status status)
    implements KubernetesObject {
  public static final String KIND = "PVCMove";
  public static final String PLURAL = "pvcmoves";

  /**
   * The move, which has one of the two maps.
   *
   * @param volumeClaimTemplates by template name
   * @param rename the new name of each template, by its present one
   */
  public record Spec(
      String statefulSet,
      @Nullable Map<String, Target> volumeClaimTemplates,
      @Nullable Map<String, String> rename,
      @Nullable Boolean suspend) {}

  /** The values that each claim of a template ends with. One that is null stays as it is. */
  public record Target(
      @Nullable String storageClassName,
      @Nullable String storage,
      @Nullable List<String> accessModes) {}

  /** The observed state. {@code moved} reads "moved/total", and counts claims. */
  public record Status(
      long observedGeneration,
      @Nullable List<PvcSync.Condition> conditions,
      @Nullable String moved,
      @Nullable List<ClaimStatus> claims) {}

  /** Where one claim stands. */
  public record ClaimStatus(
      String name, String step, long bytesCopied, long secondsDown, @Nullable String keptClaim) {
    public static final String PENDING = "Pending";
    public static final String COPYING = "Copying";
    public static final String MOVED = "Moved";
  }

  @Override
  public V1ObjectMeta getMetadata() {
    return metadata;
  }

  @Override
  public String getApiVersion() {
    return apiVersion;
  }

  @Override
  public String getKind() {
    return kind;
  }
}
