package dev.pvcsync.kube;

import com.google.gson.JsonObject;
import dev.pvcsync.api.ClusterPvcSync;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcMove;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.ReplicaMove;
import dev.pvcsync.api.StatefulSetRecreation;

/** A kind of API object, and where the API server keeps it. */
public record Resource(String apiVersion, String kind, String plural) {
  public static final Resource STATEFUL_SETS =
      new Resource("apps/v1", "StatefulSet", "statefulsets");
  public static final Resource REPLICA_SETS = new Resource("apps/v1", "ReplicaSet", "replicasets");
  public static final Resource DAEMON_SETS = new Resource("apps/v1", "DaemonSet", "daemonsets");
  public static final Resource REVISIONS =
      new Resource("apps/v1", "ControllerRevision", "controllerrevisions");
  public static final Resource CLAIMS =
      new Resource("v1", "PersistentVolumeClaim", "persistentvolumeclaims");
  public static final Resource PODS = new Resource("v1", "Pod", "pods");
  public static final Resource VOLUMES =
      new Resource("v1", "PersistentVolume", "persistentvolumes");
  public static final Resource BUDGETS =
      new Resource("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets");
  public static final Resource EVENTS = new Resource("v1", "Event", "events");
  public static final Resource QUOTAS = new Resource("v1", "ResourceQuota", "resourcequotas");
  public static final Resource STORAGE_CLASSES =
      new Resource("storage.k8s.io/v1", "StorageClass", "storageclasses");
  public static final Resource ATTRIBUTES_CLASSES =
      new Resource("storage.k8s.io/v1", "VolumeAttributesClass", "volumeattributesclasses");

  /** What Kubernetes 1.31 to 1.33 serve in their place, where that is turned on. */
  public static final Resource BETA_ATTRIBUTES_CLASSES =
      new Resource("storage.k8s.io/v1beta1", ATTRIBUTES_CLASSES.kind, ATTRIBUTES_CLASSES.plural);

  public static final Resource NAMESPACES = new Resource("v1", "Namespace", "namespaces");
  public static final Resource SECRETS = new Resource("v1", "Secret", "secrets");
  public static final Resource LEASES = new Resource("coordination.k8s.io/v1", "Lease", "leases");
  public static final Resource WEBHOOKS =
      new Resource(
          "admissionregistration.k8s.io/v1",
          "MutatingWebhookConfiguration",
          "mutatingwebhookconfigurations");
  public static final Resource POLICY_BINDINGS =
      new Resource(
          WEBHOOKS.apiVersion,
          "ValidatingAdmissionPolicyBinding",
          "validatingadmissionpolicybindings");
  public static final Resource PVC_SYNCS =
      new Resource(Names.API_VERSION, PvcSync.KIND, PvcSync.PLURAL);
  public static final Resource CLUSTER_PVC_SYNCS =
      new Resource(Names.API_VERSION, ClusterPvcSync.KIND, ClusterPvcSync.PLURAL);
  public static final Resource RECORDS =
      new Resource(Names.API_VERSION, StatefulSetRecreation.KIND, StatefulSetRecreation.PLURAL);
  public static final Resource PVC_MOVES =
      new Resource(Names.API_VERSION, PvcMove.KIND, PvcMove.PLURAL);
  public static final Resource REPLICA_MOVES =
      new Resource(Names.API_VERSION, ReplicaMove.KIND, ReplicaMove.PLURAL);
  public static final Resource DRUIDS =
      new Resource("druid.apache.org/v1alpha1", "Druid", "druids");

  /** The path of the collection. An empty namespace means all of them, or a cluster-scoped kind. */
  public String path(String namespace) {
    return (apiVersion.contains("/") ? "apis/" : "api/")
        + apiVersion
        + (namespace.isEmpty() ? "" : "/namespaces/" + namespace)
        + "/"
        + plural;
  }

  /** The start of a manifest of this kind. */
  public JsonObject manifest(JsonObject metadata) {
    return Json.of("apiVersion", apiVersion, "kind", kind, "metadata", metadata);
  }
}
