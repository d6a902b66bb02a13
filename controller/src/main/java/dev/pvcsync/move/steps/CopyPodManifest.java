package dev.pvcsync.move.steps;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.Template;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The pod that runs {@code pvc-sync copy}, beside the replica or in its place.
 *
 * @param replica the spec of the replica's pod, or of its template where it has none
 */
record CopyPodManifest(
    ReplicaObjects objects, JsonObject replica, String image, boolean checkOnly) {
  private static final List<String> INHERITED =
      List.of("tolerations", "imagePullSecrets", "priorityClassName", "schedulerName");

  /**
   * What it takes to give files their owners, modes and attributes. The baseline level allows them
   * all.
   */
  private static final List<String> CAPABILITIES =
      List.of("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "MKNOD", "SETFCAP");

  private static final String SIGNAL = "pvc-sync-signal";
  private static final String SCRATCH = "pvc-sync-scratch";

  static CopyPodManifest of(ReplicaObjects objects, String image, boolean checkOnly) {
    JsonObject replica =
        objects
            .pod()
            .filter(pod -> !PodStates.replica(pod, "").placeholder())
            .map(pod -> Json.object(pod, "spec"))
            .orElseGet(
                () ->
                    Json.object(
                        objects.statefulSet().orElseGet(JsonObject::new),
                        "spec",
                        "template",
                        "spec"));
    return new CopyPodManifest(objects, replica, image, checkOnly);
  }

  /** It runs as root, or else as the replica's user and with no capability. */
  JsonObject json(boolean asRoot) {
    JsonObject spec =
        Json.of(
            "restartPolicy",
            "Never",
            "automountServiceAccountToken",
            false,
            "enableServiceLinks",
            false,
            "terminationGracePeriodSeconds",
            1);
    INHERITED.forEach(field -> spec.add(field, Json.at(replica, field)));
    place(spec);
    spec.add(
        "securityContext",
        asRoot
            ? pick(Json.object(replica, "securityContext"), "seLinuxOptions")
            : pick(
                Json.object(replica, "securityContext"),
                "seLinuxOptions",
                "fsGroup",
                "supplementalGroups"));
    List<JsonObject> volumes = new ArrayList<>();
    List<JsonObject> containers = new ArrayList<>();
    for (ClaimObjects claim : objects.claims()) {
      String index = Integer.toString(containers.size());
      volumes.add(
          Json.of(
              "name",
              "new-" + index,
              "persistentVolumeClaim",
              Json.of("claimName", claim.recorded().orElseThrow().temporaryClaim())));
      if (!checkOnly) {
        // The kubelet neither relabels a read-only volume nor changes its group.
        volumes.add(
            Json.of(
                "name",
                "old-" + index,
                "persistentVolumeClaim",
                Json.of("claimName", claim.name(), "readOnly", true)));
      }
      containers.add(container(claim, index, asRoot));
    }
    JsonObject stopped =
        Json.of(
            "path",
            "stopped",
            "fieldRef",
            Json.of("fieldPath", "metadata.annotations['" + Names.STOPPED_POD + "']"));
    volumes.add(Json.of("name", SIGNAL, "downwardAPI", Json.of("items", List.of(stopped))));
    volumes.add(
        Json.of("name", SCRATCH, "emptyDir", Json.of("medium", "Memory", "sizeLimit", "16Mi")));
    spec.add("volumes", Json.tree(volumes));
    spec.add("containers", Json.tree(containers));
    JsonObject annotations =
        Json.of(
            "linkerd.io/inject",
            "disabled",
            "cluster-autoscaler.kubernetes.io/safe-to-evict",
            "false",
            "karpenter.sh/do-not-disrupt",
            "true");
    return Json.of(
        "metadata",
        Json.of("labels", Json.of("sidecar.istio.io/inject", "false"), "annotations", annotations),
        "spec",
        Json.pruned(spec));
  }

  /** With {@code nodeName}, no volume that waits for its first consumer would be provisioned. */
  private void place(JsonObject spec) {
    String node = Json.string(replica, "nodeName");
    if (node.isEmpty()) {
      spec.add("nodeSelector", Json.at(replica, "nodeSelector"));
      spec.add("affinity", pick(Json.object(replica, "affinity"), "nodeAffinity"));
      // A check mounts no old volume, and the new one must still be within reach of that.
      objects.claims().stream()
          .flatMap(claim -> claim.oldVolume().stream())
          .map(volume -> Json.object(volume, "spec", "nodeAffinity", "required"))
          .filter(required -> checkOnly && !required.isEmpty())
          .findFirst()
          .ifPresent(
              required ->
                  Json.ensure(spec, "affinity", "nodeAffinity")
                      .add("requiredDuringSchedulingIgnoredDuringExecution", required));
      return;
    }
    JsonObject term =
        Json.of(
            "matchFields",
            List.of(Json.of("key", "metadata.name", "operator", "In", "values", List.of(node))));
    Json.ensure(spec, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
        .add("nodeSelectorTerms", Json.tree(List.of(term)));
  }

  private JsonObject container(ClaimObjects claim, String index, boolean asRoot) {
    JsonObject temporary = claim.temporary().orElseThrow();
    List<String> args =
        new ArrayList<>(List.of("copy", "--destination=/new", "--id=" + Meta.of(temporary).uid()));
    List<JsonObject> mounts =
        new ArrayList<>(
            List.of(
                mount("new-" + index, "/new", false),
                mount(SCRATCH, "/tmp", false),
                mount(SIGNAL, "/signal", true)));
    if (checkOnly) {
      args.add("--check");
    } else {
      args.addAll(
          List.of(
              "--source=/old",
              "--stop-file=/signal/stopped",
              "--capacity=" + Template.read(temporary).storage().bytes().toBigInteger()));
      mounts.add(mount("old-" + index, "/old", true));
    }
    // The heap is sized from the limit, which is enough for a million files.
    JsonObject resources =
        Json.of(
            "requests",
            Json.of("cpu", "100m", "memory", "128Mi"),
            "limits",
            Json.of("cpu", "4", "memory", "512Mi"));
    return Json.of(
        "name",
        claim.template(),
        "image",
        image,
        "imagePullPolicy",
        "IfNotPresent",
        "args",
        args,
        "volumeMounts",
        mounts,
        "resources",
        resources,
        "securityContext",
        securityContext(claim, asRoot));
  }

  private JsonObject securityContext(ClaimObjects claim, boolean asRoot) {
    JsonObject theirs =
        Json.objects(replica, "containers").stream()
            .filter(
                container ->
                    Json.objects(container, "volumeMounts").stream()
                        .anyMatch(mount -> Json.string(mount, "name").equals(claim.template())))
            .findFirst()
            .map(container -> Json.object(container, "securityContext"))
            .orElseGet(JsonObject::new);
    JsonObject context = pick(Json.object(replica, "securityContext"), "runAsUser", "runAsGroup");
    pick(theirs, "runAsUser", "runAsGroup", "seLinuxOptions").asMap().forEach(context::add);
    JsonObject capabilities = Json.of("drop", List.of("ALL"));
    if (asRoot) {
      context.addProperty("runAsUser", 0);
      context.addProperty("runAsGroup", 0);
      capabilities.add("add", Json.tree(CAPABILITIES));
    }
    Json.of(
            "runAsNonRoot",
            !asRoot,
            "capabilities",
            capabilities,
            "allowPrivilegeEscalation",
            false,
            "readOnlyRootFilesystem",
            true,
            "seccompProfile",
            Json.of("type", "RuntimeDefault"))
        .asMap()
        .forEach(context::add);
    return context;
  }

  private static JsonObject mount(String name, String path, boolean readOnly) {
    return Json.of("name", name, "mountPath", path, "readOnly", readOnly);
  }

  private static JsonObject pick(JsonObject object, String... fields) {
    JsonObject picked = object.deepCopy();
    picked.keySet().retainAll(Set.of(fields));
    return picked;
  }
}
