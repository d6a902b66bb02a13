package dev.pvcsync.e2e.standins;

import com.google.gson.JsonObject;
import dev.pvcsync.change.Template;
import dev.pvcsync.e2e.cluster.Observed;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.work.Requeue;
import dev.pvcsync.work.WorkLoop;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Provisions and deletes volumes on the test node, when external-provisioner would. Each is a tmpfs
 * of the size that its claim asks for, and its classes wait for the first consumer.
 */
public final class Provisioner {
  public static final String NAME = "tmpfs.pvcsync.dev";
  public static final String OLD = "old-disk";
  public static final String NEW = "new-disk";

  private static final String PROVISIONED_BY = "pv.kubernetes.io/provisioned-by";

  /** For the benchmark: a folder in which the volumes are plain folders, of no particular size. */
  private static final String ON_DISK = System.getProperty("pvcsync.volumes", "");

  private final ApiServer api;
  private final WorkLoop<NamespacedName> loop = new WorkLoop<>("provisioner", this::serve);
  private final Store<Observed> claims;
  private final Store<Observed> volumes;
  private final Set<String> provisioned = ConcurrentHashMap.newKeySet();

  public Provisioner(ApiServer api) {
    this.api = api;
    for (String name : List.of(OLD, NEW)) {
      api.create(
          Resource.STORAGE_CLASSES,
          "",
          Json.of(
              "metadata",
              Json.of("name", name),
              "provisioner",
              NAME,
              "volumeBindingMode",
              "WaitForFirstConsumer"));
    }
    Store.Listener<Observed> enqueue =
        (before, after) -> Optional.ofNullable(after).ifPresent(it -> loop.add(it.meta().key()));
    claims = Observed.watch(api, Resource.CLAIMS, enqueue);
    volumes = Observed.watch(api, Resource.VOLUMES, enqueue);
    loop.start(2);
  }

  /** The provisioner that the binder has named on a claim, or "". */
  static String askedOf(JsonObject claim) {
    return Json.string(
        claim, "metadata", "annotations", "volume.kubernetes.io/storage-provisioner");
  }

  /** Where the files of a claim's volume are. */
  public static Path folderOf(JsonObject claim) {
    return folder(Json.string(claim, "spec", "volumeName"));
  }

  private static Path folder(String volume) {
    return Path.of(ON_DISK.isEmpty() ? "/var/lib/volumes" : ON_DISK, volume);
  }

  private Requeue serve(NamespacedName name) {
    if (name.namespace().isEmpty()) {
      volumes
          .get("", name.name())
          .map(Observed::json)
          .filter(Provisioner::isToBeDeleted)
          .ifPresent(this::delete);
    } else {
      claims
          .get(name.namespace(), name.name())
          .map(Observed::json)
          .filter(Provisioner::isToBeProvisioned)
          .ifPresent(this::provision);
    }
    return Requeue.NEVER;
  }

  private static boolean isToBeProvisioned(JsonObject claim) {
    return Json.string(claim, "spec", "volumeName").isEmpty()
        && askedOf(claim).equals(NAME)
        && Json.object(claim, "metadata", "annotations").has("volume.kubernetes.io/selected-node");
  }

  /** It goes by its cache, and pays no heed to {@code claimRef}. */
  private static boolean isToBeDeleted(JsonObject volume) {
    return Json.string(volume, "metadata", "annotations", PROVISIONED_BY).equals(NAME)
        && Json.string(volume, "status", "phase").equals("Released")
        && Json.string(volume, "spec", "persistentVolumeReclaimPolicy").equals("Delete");
  }

  private void provision(JsonObject claim) {
    Meta meta = Meta.of(claim);
    String name = "pvc-" + meta.uid();
    if (provisioned.contains(name)) {
      return;
    }
    JsonObject spec = Json.object(claim, "spec");
    Command.of(
            "sh",
            "-ec",
            "mkdir -p \"$0\""
                + (ON_DISK.isEmpty()
                    ? "; mount --no-mtab -t tmpfs -o size=\"$1\" tmpfs \"$0\""
                    : ""),
            folder(name),
            Template.read(claim).storage().bytes().toBigInteger())
        .run();
    api.create(
        Resource.VOLUMES,
        "",
        Json.of(
            "metadata",
            Json.of("name", name, "annotations", Json.of(PROVISIONED_BY, NAME)),
            "spec",
            Json.of(
                "capacity",
                Json.object(spec, "resources", "requests"),
                "accessModes",
                spec.get("accessModes"),
                "storageClassName",
                spec.get("storageClassName"),
                "persistentVolumeReclaimPolicy",
                "Delete",
                "hostPath",
                Json.of("path", folder(name).toString()),
                "claimRef",
                Json.of("namespace", meta.namespace(), "name", meta.name(), "uid", meta.uid()))));
    provisioned.add(name);
  }

  /** The data goes first, and also from under a pod that has it mounted. */
  private void delete(JsonObject volume) {
    Meta meta = Meta.of(volume);
    if (provisioned.contains(meta.name()) && Files.exists(folder(meta.name()))) {
      Command.of(
              "sh",
              "-ec",
              "find \"$0\" -mindepth 1 -delete; %s rmdir \"$0\""
                  .formatted(ON_DISK.isEmpty() ? "umount --no-mtab --lazy \"$0\";" : ""),
              folder(meta.name()))
          .run();
      api.delete(Resource.VOLUMES, meta, new JsonObject());
    }
  }
}
