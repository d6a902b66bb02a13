package dev.pvcsync.api;

import com.google.gson.annotations.SerializedName;
import io.kubernetes.client.common.KubernetesObject;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The controller's durable record of one attempt to move the claims of one replica. It has the
 * StatefulSet's name and namespace, so that only one replica moves at a time. Only the controller
 * writes it.
 */
public record ReplicaMove(
    String apiVersion, String kind, V1ObjectMeta metadata, Spec spec, Status status)
    implements KubernetesObject {
  public static final String KIND = "ReplicaMove";
  public static final String PLURAL = "replicamoves";

  /**
   * What was found when the attempt began.
   *
   * @param namespaceUID differs from that of the live namespace if the record comes from a backup
   * @param claims those that are copied, by template name
   * @param renames the volumes that go to a claim of another name instead
   */
  public record Spec(
      String pvcMove,
      String pvcMoveUID,
      String namespaceUID,
      long ordinal,
      @Nullable String copyPod,
      @Nullable Map<String, Claim> claims,
      @Nullable List<Rename> renames) {}

  /** One volume, and the templates between whose claims it is handed over. */
  public record Rename(String from, String to, String volume, String reclaimPolicy) {}

  /** One claim that moves, and the names that its move uses. */
  public record Claim(
      String uid,
      String oldVolume,
      String temporaryClaim,
      String keptClaim,
      PvcMove.Target target) {}

  /**
   * How far the attempt has got.
   *
   * @param podUID the pod whose stop the copy is for
   * @param swaps by template name, from the phase {@link Phase#SWAPPING} on
   */
  public record Status(
      Phase phase,
      @Nullable String podUID,
      @Nullable Map<String, Swap> swaps,
      @Nullable Failure failure) {}

  /**
   * Why an attempt was called off.
   *
   * @param retriable the replica was not stopped for it, and another attempt may fare better
   */
  public record Failure(String message, boolean retriable) {}

  /**
   * What a swap has to remember of one claim.
   *
   * @param claim the labels, annotations and spec that are passed on, as JSON
   */
  public record Swap(
      String claim, String newVolume, String oldReclaimPolicy, String newReclaimPolicy) {}

  /** The stages of an attempt. */
  public enum Phase {
    /** The new volumes are being filled, and the replica is untouched. */
    @SerializedName("Copying")
    COPYING,
    /** The replica may be stopped, and the copy is then finished. */
    @SerializedName("Stopping")
    STOPPING,
    /** The copy is verified for the pod that the record names, and the claims may be deleted. */
    @SerializedName("Swapping")
    SWAPPING,
    /**
     * That pod still had the replica's name when every claim had been deleted. So nothing can write
     * to the old volumes again, and the copy stays valid whatever becomes of the lock.
     */
    @SerializedName("Committed")
    COMMITTED,
    /** The claims are bound to the new volumes. */
    @SerializedName("Swapped")
    SWAPPED,
    /** The copy is void, and each claim that was deleted has to come back on its old volume. */
    @SerializedName("Reverting")
    REVERTING,
    /** The claims are on their old volumes, and no request that was sent can delete one. */
    @SerializedName("Abandoned")
    ABANDONED,
    /** A claim of a rename may be deleted, and its volume be given to the other. */
    @SerializedName("Renaming")
    RENAMING,
    /** One claim of each pair has the volume, and the other is pending. */
    @SerializedName("Renamed")
    RENAMED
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
