package dev.pvcsync.model;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.View;
import java.util.List;
import java.util.stream.Stream;

/**
 * What planning needs to know of a PersistentVolumeClaim.
 *
 * @param resizing the volume is smaller than the claim requests
 * @param modifying the volume is not yet in the attributes class that the claim names
 * @param driverFailure what the storage driver reports about either, or ""
 */
public record ClaimView(
    Meta meta,
    Template content,
    String storageClass,
    List<String> ownerUids,
    boolean terminating,
    boolean bound,
    boolean resizing,
    boolean modifying,
    String driverFailure)
    implements View {
  public static final Key MANAGED_KEYS = Key.annotation(Names.MANAGED_KEYS);

  public static ClaimView of(JsonObject json) {
    Template content = Template.read(json);
    JsonObject status = Json.object(json, "status");
    boolean bound = Json.string(status, "phase").equals("Bound");
    return new ClaimView(
        Meta.of(json),
        content,
        content
            .keys()
            .getOrDefault(
                Key.annotation("volume.beta.kubernetes.io/storage-class"),
                Json.string(json, "spec", "storageClassName"))
            .intern(),
        Manifests.ownerUids(json),
        Manifests.isTerminating(json),
        bound,
        bound && content.storage().exceeds(Size.of(Json.string(status, "capacity", "storage"))),
        bound
            && !content.attributesClass().isEmpty()
            && !content
                .attributesClass()
                .equals(Json.string(status, "currentVolumeAttributesClassName")),
        driverFailure(status));
  }

  private static String driverFailure(JsonObject status) {
    Stream<String> conditions =
        Json.objects(status, "conditions").stream()
            .filter(condition -> Json.string(condition, "type").endsWith("Error"))
            .map(
                condition ->
                    Json.string(condition, "type") + ": " + Json.string(condition, "message"));
    Stream<String> states =
        Stream.of(
                Json.string(status, "allocatedResourceStatuses", "storage"),
                Json.string(status, "modifyVolumeStatus", "status"))
            .filter(state -> state.endsWith("Infeasible") || state.endsWith("Failed"));
    return Stream.concat(conditions, states).findFirst().map(Text::fit).orElse("");
  }

  public static String ownerTag(String uid) {
    return "owner:" + uid;
  }

  @Override
  public List<String> tags() {
    return Stream.concat(
            ClaimName.parse(meta.name()).map(ClaimName::tag).stream(),
            ownerUids.stream().map(ClaimView::ownerTag))
        .toList();
  }
}
