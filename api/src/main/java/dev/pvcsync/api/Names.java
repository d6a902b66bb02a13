package dev.pvcsync.api;

/** The group, keys and finalizer that pvc-sync reads and writes on objects. */
public final class Names {
  public static final String GROUP = "pvcsync.dev";
  public static final String VERSION = "v1alpha1";
  public static final String API_VERSION = GROUP + "/" + VERSION;

  /** The field manager of every write, and the reporting component of every event. */
  public static final String FIELD_MANAGER = "pvc-sync";

  /** The field manager of the one write that only reports: that of the label {@link #PENDING}. */
  public static final String REPORTING_MANAGER = FIELD_MANAGER + "-report";

  /** Finalizer that keeps a deleted StatefulSet in place until nothing names it as owner. */
  public static final String HOLD = GROUP + "/hold";

  /**
   * Finalizer of a move, on its record, on the pod that it stops and on a claim that it replaces.
   * It is also the placeholder's scheduling gate, and a label on the pods and claims that a move
   * holds or makes for itself, whose value is the StatefulSet's name.
   */
  public static final String MOVE = GROUP + "/move";

  /** Annotation on a claim that a move has put in another's place: the name of the PVCMove. */
  public static final String MOVED_BY = GROUP + "/moved-by";

  /**
   * Annotation on a claim that someone else made while a move was called off. It has the old
   * volume, whatever its spec says.
   */
  public static final String UNMOVED = GROUP + "/unmoved";

  /**
   * Annotation on a claim that a rename holds: the template of the claim that it is paired with.
   */
  public static final String PAIRED_WITH = GROUP + "/paired-with";

  /** Annotation on the pod that copies: the UID of the replica's pod, once that has stopped. */
  public static final String STOPPED_POD = GROUP + "/stopped";

  /** Annotation on a held StatefulSet: the generation whose status shows that no pass is late. */
  public static final String BARRIER = GROUP + "/barrier";

  /** Annotation on a held StatefulSet, for the moment in which a recreation is called off. */
  public static final String WITHDRAWN = GROUP + "/withdrawn";

  /** Annotation on a record: the UID of a revision, which a reinstall would take along. */
  public static final String WITNESS = GROUP + "/witness";

  /** Annotation on a record: the field manager that put the old templates back. */
  public static final String CONTESTED = GROUP + "/contested";

  /** Annotation on a record: the changed fields that its spec has no place for. */
  public static final String FIELDS = GROUP + "/fields";

  /** Annotation on claims and StatefulSets: which keys pvc-sync set, and on whose behalf. */
  public static final String MANAGED_KEYS = GROUP + "/managed-keys";

  /**
   * Annotation on claims and StatefulSets: the size and class that pvc-sync set, and on whose
   * behalf.
   */
  public static final String MANAGED_SPEC = GROUP + "/managed-spec";

  /** Annotation on a claim: the values that a ClusterPVCSync has overwritten, and will put back. */
  public static final String REPLACED_VALUES = GROUP + "/replaced-values";

  /** Annotation on a claim: comma-separated annotation and label keys that are left as they are. */
  public static final String IGNORE_KEYS = GROUP + "/ignore-keys";

  /**
   * Annotation on a claim that the webhook saw being created while an edit of its StatefulSet
   * waited. The guard refuses a claim that lacks it, if that edit could not be patched in later.
   */
  public static final String ADMITTED = GROUP + "/admitted";

  /** Label on a StatefulSet while a deferred edit is open. Its value is one of {@link Reasons}. */
  public static final String PENDING = GROUP + "/pending";

  /**
   * Label on a StatefulSet that gains a claim template, from the edit until each of its pods has
   * that volume.
   */
  public static final String VOLUMES_PENDING = GROUP + "/volumes-pending";

  /**
   * Label on a StatefulSet, from a recreation that its pods can see until they have rolled and are
   * ready. Its value is {@link Reasons#SYNCING} or {@link Reasons#ROLLOUT_STUCK}.
   */
  public static final String ROLLOUT = GROUP + "/rollout";

  /**
   * Annotation on a source, a StatefulSet or a namespace: with the value "true", nothing is
   * touched.
   */
  public static final String DISABLED = GROUP + "/disabled";

  /** Label on a StatefulSet or namespace: with the value "true", the webhook defers edits. */
  public static final String ENABLED = GROUP + "/enabled";

  /** Annotation on a StatefulSet: the template edit that the webhook deferred. */
  public static final String REQUESTED_TEMPLATES = GROUP + "/requested-templates";

  /**
   * Annotation on a StatefulSet or a namespace: comma-separated words, each of which allows a kind
   * of edit.
   */
  public static final String ALLOW = GROUP + "/allow";

  /** Annotation on a StatefulSet: the consent to one edit that takes replicas off a volume. */
  public static final String LEAVE_DATA = GROUP + "/leave-data";

  /**
   * Label on a StatefulSet that has gained a claim template, until that rollout has ended: a digest
   * of its earlier mounts.
   */
  public static final String EARLIER_MOUNTS = GROUP + "/earlier-mounts";

  /** Annotation on a Druid resource: its disable field turns off only the operator's own sync. */
  public static final String REPLACE_BUILTIN = GROUP + "/replace-builtin";

  /**
   * Label on the dry run that shows whether the API server reaches the webhook. It is never stored.
   */
  public static final String PROBE = GROUP + "/probe";

  /** Label on the binding of the guard whose selector names the excluded namespaces. */
  public static final String EXCLUDES = GROUP + "/excludes";

  /**
   * In place of a template's name in a PVCSync or a ClusterPVCSync. A named template merges over
   * it.
   */
  public static final String EVERY_TEMPLATE = "*";

  private Names() {}
}
