package dev.pvcsync.model;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.View;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What planning needs to know of a PersistentVolumeClaim.
 *
 * @param sizeIsOurs pvc-sync wrote its request, and nobody else has asked for it since
 */
public record ClaimView(
    Meta meta,
    Template content,
    String storageClass,
    List<String> ownerUids,
    boolean terminating,
    boolean sizeIsOurs,
    Volume volume)
    implements View {

  public static final Key MANAGED_KEYS = Key.annotation(Names.MANAGED_KEYS);
  public static final Key MANAGED_SPEC = Key.annotation(Names.MANAGED_SPEC);
  public static final Set<Key> BOOKKEEPING = Set.of(MANAGED_KEYS, MANAGED_SPEC);

  // There can be many thousands of claims, and most have volumes that are alike.
  private static final Interner<Volume> SHARED = Interners.newWeakInterner();

  /**
   * What the claim's status says.
   *
   * @param failure what the storage driver reports of a resize or a change of class, or ""
   * @param awaitsNode the volume has grown, and the file system on it has not
   */
  public record Volume(
      boolean bound, Size capacity, String attributesClass, String failure, boolean awaitsNode) {}

  public static ClaimView of(JsonObject json) {
    Template content = Template.read(json);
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
        content.keys().containsKey(MANAGED_SPEC) && isSizeOurs(json),
        SHARED.intern(volume(Json.object(json, "status"))));
  }

  private static boolean isSizeOurs(JsonObject json) {
    return Manifests.managers(json).stream()
        .filter(
            entry ->
                Json.object(entry, "fieldsV1", "f:spec", "f:resources", "f:requests")
                    .has("f:storage"))
        .allMatch(Manifests::isOurs);
  }

  private static Volume volume(JsonObject status) {
    List<JsonObject> conditions = Json.objects(status, "conditions");
    Stream<String> errors =
        conditions.stream()
            .filter(condition -> Json.string(condition, "type").endsWith("Error"))
            .map(
                condition ->
                    Json.string(condition, "type") + ": " + Json.string(condition, "message"));
    Stream<String> states =
        Stream.of(
                Json.string(status, "allocatedResourceStatuses", "storage"),
                Json.string(status, "modifyVolumeStatus", "status"))
            .filter(state -> state.endsWith("Infeasible") || state.endsWith("Failed"));
    return new Volume(
        Json.string(status, "phase").equals("Bound"),
        Size.of(Json.string(status, "capacity", "storage")),
        Json.string(status, "currentVolumeAttributesClassName"),
        Stream.concat(errors, states).findFirst().map(Text::fit).orElse(""),
        conditions.stream()
            .anyMatch(
                condition -> Json.string(condition, "type").equals("FileSystemResizePending")));
  }

  public ClaimView with(Template other) {
    return new ClaimView(meta, other, storageClass, ownerUids, terminating, sizeIsOurs, volume);
  }

  public boolean bound() {
    return volume.bound;
  }

  /** Whether the volume is smaller than the claim requests. */
  public boolean resizing() {
    return bound() && content.storage().exceeds(volume.capacity);
  }

  /** Whether the volume is not yet in the attributes class that the claim names. */
  public boolean modifying() {
    return bound()
        && !content.attributesClass().isEmpty()
        && !content.attributesClass().equals(volume.attributesClass);
  }

  /** Whether neither its request nor its volume has this size yet. */
  public boolean isSmallerThan(Size size) {
    return size.exceeds(content.storage()) && size.exceeds(volume.capacity);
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
