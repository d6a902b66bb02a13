package dev.pvcsync.sync.views;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Streams;
import com.google.gson.JsonObject;
import dev.pvcsync.api.ClusterPvcSync;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.Template;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.cache.View;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.objects.ClassView;
import dev.pvcsync.objects.DriverError;
import dev.pvcsync.objects.Key;
import dev.pvcsync.objects.ManagedFields;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.objects.Size;
import dev.pvcsync.tools.DeploymentTools;
import dev.pvcsync.tools.OwnManagers;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What planning needs to know of a PersistentVolumeClaim.
 *
 * @param driver the CSI driver that its annotations name, or ""
 * @param classIsRevocable pvc-sync alone wrote its attributes class, and the volume neither has a
 *     class nor is getting one
 * @param appliedBy the field manager of a tool that has the claim itself in its manifests, or ""
 * @param declared the keys that its own manifest sets, each with the field manager that applies
 *     that
 * @param takenOver those labels of a ClusterPVCSync that another field manager has written since
 * @param sizeIsOurs pvc-sync wrote its request, and nobody else has asked for it since
 */
public record ClaimView(
    Meta meta,
    Template content,
    String driver,
    String volumeName,
    List<String> ownerUids,
    boolean terminating,
    boolean sizeIsOurs,
    boolean classIsRevocable,
    String appliedBy,
    Map<Key, String> declared,
    Set<Key> takenOver,
    long createdSecond,
    Volume volume)
    implements View {

  public static final Key MANAGED_KEYS = Key.annotation(Names.MANAGED_KEYS);
  public static final Key MANAGED_SPEC = Key.annotation(Names.MANAGED_SPEC);
  public static final Key REPLACED_VALUES = Key.annotation(Names.REPLACED_VALUES);
  public static final Set<Key> BOOKKEEPING = Set.of(MANAGED_KEYS, MANAGED_SPEC, REPLACED_VALUES);

  /** The index value of every claim. */
  public static final String ANY = "any";

  /** How {@link #MANAGED_KEYS} begins the name of an owner that is a ClusterPVCSync. */
  public static final String CLUSTER_OWNER = ClusterPvcSync.KIND + "/";

  // There can be many thousands of claims, and most have volumes that are alike.
  private static final Interner<Volume> SHARED = Interners.newWeakInterner();

  /**
   * What the claim's status says.
   *
   * @param allocated the size that the resizer last asked the driver for
   * @param targetClass the attributes class that the resizer last asked the driver for
   * @param awaitsNode the volume has grown, and the file system on it has not
   */
  public record Volume(
      boolean bound,
      Size capacity,
      Size allocated,
      String attributesClass,
      String targetClass,
      Optional<DriverError> resizeError,
      Optional<DriverError> modifyError,
      boolean awaitsNode) {}

  public static ClaimView of(JsonObject json) {
    Template content = Template.read(json);
    return new ClaimView(
        Meta.of(json),
        content,
        driver(json),
        Json.string(json, "spec", "volumeName"),
        RawObjects.ownerUids(json),
        RawObjects.isTerminating(json),
        content.keys().containsKey(MANAGED_SPEC)
            && managersOf(json, "f:storage", "f:spec", "f:resources", "f:requests").stream()
                .allMatch(OwnManagers::isOurs),
        !content.attributesClass().isEmpty() && isClassRevocable(json),
        DeploymentTools.claimManager(json),
        DeploymentTools.declaredKeys(json, content.keys().keySet()),
        takenOver(json, content),
        RawObjects.created(json).getEpochSecond(),
        SHARED.intern(volume(Json.object(json, "status"), content)));
  }

  private static String driver(JsonObject json) {
    return Stream.of(
            "pv.kubernetes.io/migrated-to",
            "volume.kubernetes.io/storage-provisioner",
            "volume.beta.kubernetes.io/storage-provisioner")
        .map(key -> ClassView.csiDriver(Json.string(json, "metadata", "annotations", key)))
        .filter(driver -> !driver.isEmpty())
        .findFirst()
        .orElse("");
  }

  /** The resizer finishes a change that is in progress, whatever the claim says by then. */
  private static boolean isClassRevocable(JsonObject json) {
    List<JsonObject> managers = managersOf(json, "f:volumeAttributesClassName", "f:spec");
    return Json.string(json, "status", "currentVolumeAttributesClassName").isEmpty()
        && !Json.string(json, "status", "modifyVolumeStatus", "status").equals("InProgress")
        && !managers.isEmpty()
        && managers.stream().allMatch(OwnManagers::isOurs);
  }

  private static Set<Key> takenOver(JsonObject json, Template content) {
    String noted = content.keys().getOrDefault(MANAGED_KEYS, "");
    if (!noted.contains(CLUSTER_OWNER)) {
      return Set.of();
    }
    return ManagedFields.of(json).stream()
        .filter(entry -> !OwnManagers.isOurs(entry))
        .flatMap(
            entry -> Json.object(entry, "fieldsV1", "f:metadata", "f:labels").keySet().stream())
        .filter(field -> field.startsWith("f:"))
        .map(field -> field.substring("f:".length()))
        .filter(label -> noted.contains('"' + label + "\":\"" + CLUSTER_OWNER))
        .map(Key::label)
        .collect(ImmutableSet.toImmutableSet());
  }

  private static List<JsonObject> managersOf(JsonObject json, String field, String... parents) {
    return ManagedFields.of(json).stream()
        .filter(entry -> Json.object(Json.at(entry, "fieldsV1"), parents).has(field))
        .toList();
  }

  private static Volume volume(JsonObject status, Template spec) {

    return new Volume(
        Json.string(status, "phase").equals("Bound"),
        Size.of(Json.string(status, "capacity", "storage")),
        Size.of(Json.string(status, "allocatedResources", "storage")),
        Json.string(status, "currentVolumeAttributesClassName"),
        DriverError.targetClass(status),
        DriverError.ofResize(status, spec.storage()),
        DriverError.ofModify(status, spec.attributesClass()),
        DriverError.awaitsNode(status));
  }

  public ClaimView with(Template other) {
    return new ClaimView(
        meta,
        other,
        driver,
        volumeName,
        ownerUids,
        terminating,
        sizeIsOurs,
        classIsRevocable,
        appliedBy,
        declared,
        takenOver,
        createdSecond,
        volume);
  }

  /** Its storage class, or "". */
  public String storageClass() {
    return content.storageClass().orElse("");
  }

  /** Whether a move has made it, to fill a new volume or to keep an old one. */
  public boolean isOfAMove() {
    return content.keys().containsKey(Key.label(Names.MOVE));
  }

  /** The other template of the rename that holds it, if one does. */
  public Optional<String> pairedWith() {
    return Optional.ofNullable(content.keys().get(Key.annotation(Names.PAIRED_WITH)));
  }

  /** The StatefulSet of that rename. */
  public Optional<String> renamedIn() {
    return pairedWith().map(unused -> content.keys().get(Key.label(Names.MOVE)));
  }

  /** Whether it keeps a name for a volume that another claim has. */
  public boolean isPendingOfARename() {
    return pairedWith().isPresent() && !wasEverBound();
  }

  /** The binder gives no volume to a claim that it has bound before. */
  public boolean wasEverBound() {
    return bound() || content.keys().containsKey(Key.annotation("pv.kubernetes.io/bind-completed"));
  }

  public static String renameIndexValue(String statefulSet) {
    return "renamed:" + statefulSet;
  }

  public boolean hasClusterKeys() {
    return content.keys().getOrDefault(MANAGED_KEYS, "").contains(CLUSTER_OWNER);
  }

  /** The names of the keys that are to be left as they are. */
  public List<String> ignoredKeys() {
    return Splitter.on(',')
        .trimResults()
        .omitEmptyStrings()
        .splitToList(content.keys().getOrDefault(Key.annotation(Names.IGNORE_KEYS), ""));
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

  /** The size that a quota counts. A lowered request frees nothing until the resizer follows it. */
  public Size quotaSize() {
    return content.storage().atLeast(volume.allocated);
  }

  /** The attributes classes whose quotas count it: the one it has, and any it is on its way to. */
  public List<String> quotaClasses() {
    return Stream.of(content.attributesClass(), volume.attributesClass, volume.targetClass)
        .filter(name -> !name.isEmpty())
        .toList();
  }

  public static String ownerIndexValue(String uid) {
    return "owner:" + uid;
  }

  @Override
  public List<String> indexValues() {
    return Streams.concat(
            Stream.of(ANY),
            renamedIn().map(ClaimView::renameIndexValue).stream(),
            ClaimName.parse(meta.name()).map(ClaimName::indexValue).stream(),
            ownerUids.stream().map(ClaimView::ownerIndexValue))
        .toList();
  }
}
