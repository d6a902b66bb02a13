package dev.pvcsync.move.steps;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcMove;
import dev.pvcsync.api.ReplicaMove;
import dev.pvcsync.api.ReplicaMove.Phase;
import dev.pvcsync.change.Template;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.move.protocol.Side;
import dev.pvcsync.objects.Size;
import dev.pvcsync.sync.views.RecordView;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The objects that a move creates, and what it notes in its record. */
final class Manifests {
  private Manifests() {}

  /**
   * A new record.
   *
   * @param id is in no other record's names, and is no number, so that no name looks like a
   *     replica's
   */
  static JsonObject record(ReplicaObjects objects, String id) {
    MoveRequest request = objects.request();
    Map<String, ReplicaMove.Claim> claims = new TreeMap<>();
    for (ClaimObjects claim : objects.claims()) {
      JsonObject live = claim.claim().orElseGet(JsonObject::new);
      claims.put(
          claim.template(),
          new ReplicaMove.Claim(
              Meta.of(live).uid(),
              Json.string(live, "spec", "volumeName"),
              claim.name() + "-new-" + id,
              claim.name() + "-old-" + id,
              requireNonNull(request.templates().get(claim.template()))));
    }
    String pod = objects.pod().map(it -> Meta.of(it).uid()).orElse(null);
    return record(
        objects,
        request.podName() + "-copy-" + id,
        claims,
        null,
        new ReplicaMove.Status(Phase.COPYING, pod, null, null));
  }

  static JsonObject record(
      ReplicaObjects objects,
      @Nullable String copyPod,
      @Nullable Map<String, ReplicaMove.Claim> claims,
      @Nullable List<ReplicaMove.Rename> renames,
      ReplicaMove.Status status) {
    MoveRequest request = objects.request();
    JsonObject record =
        Resource.REPLICA_MOVES.manifest(
            Json.of(
                "name",
                request.statefulSet(),
                "labels",
                Map.of(RecordView.NO_BACKUP, "true"),
                "finalizers",
                List.of(Names.MOVE)));
    record.add(
        "spec",
        Json.tree(
            new ReplicaMove.Spec(
                request.pvcMove().name(),
                request.pvcMove().uid(),
                Meta.of(objects.namespace()).uid(),
                request.ordinal(),
                copyPod,
                claims,
                renames)));
    record.add("status", Json.tree(status));
    return record;
  }

  static Map<String, ReplicaMove.Swap> swaps(ReplicaObjects objects) {
    Map<String, ReplicaMove.Swap> swaps = new TreeMap<>();
    for (ClaimObjects claim : objects.claims()) {
      swaps.put(
          claim.template(),
          new ReplicaMove.Swap(
              original(objects, claim).toString(),
              Meta.of(claim.newVolume().orElseThrow()).name(),
              ClaimObjects.policyOf(claim.oldVolume().orElseThrow()),
              ClaimObjects.policyOf(claim.newVolume().orElseThrow())));
    }
    return swaps;
  }

  /** What the original claim passes on, from the record once that has it. */
  private static JsonObject original(ReplicaObjects objects, ClaimObjects claim) {
    if (claim.swap().isPresent()) {
      return Json.parse(claim.swap().get().claim());
    }
    JsonObject live = claim.claim().orElseThrow();
    JsonObject spec = Json.object(live, "spec").deepCopy();
    spec.keySet().retainAll(Set.of("accessModes", "resources", "volumeMode"));
    return Json.of(
        "metadata", CarriedKeys.of(live, driver(claim), selector(objects)), "spec", spec);
  }

  static String driver(ClaimObjects claim) {
    return claim.oldVolume().map(it -> Json.string(it, "spec", "csi", "driver")).orElse("");
  }

  static Map<String, String> selector(ReplicaObjects objects) {
    return objects
        .statefulSet()
        .map(it -> Json.stringMap(it, "spec", "selector", "matchLabels"))
        .orElse(Map.of());
  }

  /** The original's spec, with the values that the PVCMove asks for if it is for the new volume. */
  private static JsonObject spec(ReplicaObjects objects, ClaimObjects claim, Side side) {
    JsonObject spec = Json.object(original(objects, claim), "spec");
    if (side == Side.OLD) {
      return spec;
    }
    PvcMove.Target target = claim.recorded().orElseThrow().target();
    if (target.accessModes() != null) {
      spec.add("accessModes", Json.tree(target.accessModes()));
    }
    // A volume may have more than its claim asked for, and the replica may have filled it.
    Size had =
        Size.of(Json.string(spec, "resources", "requests", "storage"))
            .atLeast(capacity(claim.oldVolume()));
    String storage = requireNonNullElse(target.storage(), had.text());
    spec.add("resources", Json.of("requests", Json.of("storage", storage)));
    return spec;
  }

  static Size newSize(ReplicaObjects objects, ClaimObjects claim) {
    return Size.of(Json.string(spec(objects, claim, Side.NEW), "resources", "requests", "storage"));
  }

  private static Size capacity(Optional<JsonObject> volume) {
    return Size.of(volume.map(it -> Json.string(it, "spec", "capacity", "storage")).orElse(""));
  }

  static JsonObject temporaryClaim(ReplicaObjects objects, ClaimObjects claim) {
    ReplicaMove.Claim recorded = claim.recorded().orElseThrow();
    JsonObject spec = spec(objects, claim, Side.NEW);
    String present = Template.read(claim.claim().orElseThrow()).storageClass().orElse("");
    spec.addProperty(
        "storageClassName", requireNonNullElse(recorded.target().storageClassName(), present));
    // A provisioner reads these only when it makes the volume.
    JsonObject template =
        Template.byName(Template.listIn(objects.statefulSet().orElseGet(JsonObject::new)), it -> it)
            .getOrDefault(claim.template(), new JsonObject());
    spec.add("volumeAttributesClassName", Json.at(template, "spec", "volumeAttributesClassName"));
    JsonObject metadata = ownedByRecord(objects, recorded.temporaryClaim());
    metadata.add("annotations", Json.object(CarriedKeys.of(template, "", Map.of()), "annotations"));
    return Json.of("metadata", metadata, "spec", spec);
  }

  /** The claim that the replica mounts, on one of the two volumes. */
  static JsonObject claim(ReplicaObjects objects, ClaimObjects claim, Side side) {
    JsonObject metadata = keys(objects, claim);
    metadata.addProperty("name", claim.name());
    return Json.of("metadata", metadata, "spec", boundSpec(objects, claim, side));
  }

  /** The labels and annotations of the claim that the replica mounts. */
  static JsonObject keys(ReplicaObjects objects, ClaimObjects claim) {
    JsonObject metadata = Json.object(original(objects, claim), "metadata");
    Json.ensure(metadata, "annotations")
        .addProperty(Names.MOVED_BY, objects.request().pvcMove().name());
    return metadata;
  }

  /**
   * A claim that Kubernetes made from the template has the new values, and yet binds to the old
   * volume if that is reserved for it.
   */
  static JsonObject adoption(ReplicaObjects objects, ClaimObjects claim, Side side) {
    JsonObject metadata = keys(objects, claim);
    if (side == Side.OLD) {
      Json.object(metadata, "annotations").addProperty(Names.UNMOVED, "true");
    }
    return metadata;
  }

  static JsonObject keptClaim(ReplicaObjects objects, ClaimObjects claim) {
    JsonObject metadata = labelled(objects, claim.recorded().orElseThrow().keptClaim());
    return Json.of("metadata", metadata, "spec", boundSpec(objects, claim, Side.OLD));
  }

  private static JsonObject boundSpec(ReplicaObjects objects, ClaimObjects claim, Side side) {
    return boundTo(claim.volume(side).orElseThrow(), spec(objects, claim, side));
  }

  /**
   * Adds a volume to a claim's spec. The classes come from that, so that admission fills in no
   * default.
   */
  static JsonObject boundTo(JsonObject volume, JsonObject spec) {
    spec.addProperty("volumeName", Meta.of(volume).name());
    spec.addProperty("storageClassName", Json.string(volume, "spec", "storageClassName"));
    String attributesClass = Json.string(volume, "spec", "volumeAttributesClassName");
    if (!attributesClass.isEmpty()) {
      spec.addProperty("volumeAttributesClassName", attributesClass);
    }
    return spec;
  }

  /** It passes the {@code restricted} Pod Security level, and a quota that requires limits. */
  static JsonObject placeholder(ReplicaObjects objects, String image) {
    JsonObject metadata = labelled(objects, objects.request().podName());
    metadata.add("finalizers", Json.tree(List.of(Names.MOVE)));
    JsonObject security =
        Json.of(
            "runAsNonRoot",
            true,
            "allowPrivilegeEscalation",
            false,
            "capabilities",
            Json.of("drop", List.of("ALL")),
            "seccompProfile",
            Json.of("type", "RuntimeDefault"));
    JsonObject container =
        Json.of(
            "name",
            "placeholder",
            "image",
            image,
            "securityContext",
            security,
            "resources",
            Json.of("limits", Map.of("cpu", "1m", "memory", "1Mi")));
    JsonObject spec =
        Json.of(
            "schedulingGates", List.of(Json.of("name", Names.MOVE)),
            "automountServiceAccountToken", false,
            "containers", List.of(container));
    return Json.of("metadata", metadata, "spec", spec);
  }

  /** The garbage collector deletes what a late request creates once the record is gone. */
  static JsonObject ownedByRecord(ReplicaObjects objects, String name) {
    Meta record = Meta.of(objects.record().orElseThrow());
    JsonObject owner =
        Json.of(
            "apiVersion",
            Names.API_VERSION,
            "kind",
            ReplicaMove.KIND,
            "name",
            record.name(),
            "uid",
            record.uid());
    JsonObject metadata = labelled(objects, name);
    metadata.add("ownerReferences", Json.tree(List.of(owner)));
    return metadata;
  }

  private static JsonObject labelled(ReplicaObjects objects, String name) {
    return Json.of("name", name, "labels", Json.of(Names.MOVE, objects.request().statefulSet()));
  }
}
