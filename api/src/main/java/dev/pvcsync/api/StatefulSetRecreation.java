package dev.pvcsync.api;

import com.google.gson.annotations.SerializedName;
import io.kubernetes.client.common.KubernetesObject;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The controller's durable record of one recreation. It has the StatefulSet's name and namespace
 * and no owner. Only the controller writes it.
 */
public record StatefulSetRecreation(
    String apiVersion, String kind, V1ObjectMeta metadata, Spec spec, Status status)
    implements KubernetesObject {
  public static final String KIND = "StatefulSetRecreation";
  public static final String PLURAL = "statefulsetrecreations";

  /**
   * The StatefulSet and the change.
   *
   * @param statefulSet the StatefulSet as it was, in JSON that {@code kubectl create} accepts
   * @param replicas how many pods it had when it was deleted
   * @param volumeClaimTemplates what each template of the new StatefulSet carries
   * @param managedKeys the new StatefulSet's {@link Names#MANAGED_KEYS} annotation
   * @param claims what the source lays over the claims, beyond the templates; null if another
   *     source looks after them
   * @param retiredKeys keys that left a template and are to leave its claims
   */
  public record Spec(
      Source source,
      String statefulSetUID,
      String statefulSet,
      int replicas,
      Map<String, Template> volumeClaimTemplates,
      @Nullable String managedKeys,
      @Nullable Map<String, TemplateOverlay> claims,
      @Nullable Map<String, Keys> retiredKeys) {}

  /** The resource, in the record's namespace, that asked for the change. */
  public record Source(String kind, String name, String uid) {}

  /** The parts of a claim template that pvc-sync changes. */
  public record Template(
      @Nullable Map<String, String> annotations,
      @Nullable Map<String, String> labels,
      @Nullable String storage,
      @Nullable String volumeAttributesClassName) {}

  /** Names of annotations and labels. */
  public record Keys(@Nullable List<String> annotations, @Nullable List<String> labels) {}

  /** How far the recreation got. {@code currentUID} is the StatefulSet that came out of it. */
  public record Status(Phase phase, @Nullable String currentUID, @Nullable String message) {}

  /** The stages of a recreation. */
  public enum Phase {
    /** The StatefulSet is saved, and has not been deleted. */
    @SerializedName("Recorded")
    RECORDED,
    /** The StatefulSet may have been deleted. If it is absent, it will be created. */
    @SerializedName("Held")
    HELD,
    /** The recreation was called off before its delete. The StatefulSet will not be created. */
    @SerializedName("Abandoned")
    ABANDONED,
    /** The new StatefulSet exists and is adopting its pods. */
    @SerializedName("Created")
    CREATED,
    /** The recreation is over. The record stays until the retired keys have left every claim. */
    @SerializedName("Finished")
    FINISHED,
    /** The new StatefulSet lacks the change. The record stays so that it is not tried again. */
    @SerializedName("Failed")
    FAILED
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
