package dev.pvcsync.api;

/** The reasons of events and conditions. Later releases may add to them. */
public final class Reasons {
  public static final String SYNCED = "Synced";
  public static final String DISABLED = "Disabled";
  public static final String SYNCING = "Syncing";
  public static final String WAITING_FOR_READINESS = "WaitingForReadiness";
  public static final String WAITING_FOR_SLOT = "WaitingForSlot";
  public static final String NO_STATEFUL_SETS = "NoStatefulSets";
  public static final String CONFLICT = "Conflict";
  public static final String INVALID_SPEC = "InvalidSpec";
  public static final String BLOCKED = "Blocked";
  public static final String SYNC_FAILED = "SyncFailed";

  /** The install leaves this namespace alone. */
  public static final String EXCLUDED = "Excluded";

  /** Only as the value of {@link Names#PENDING}, until the controller has looked at a request. */
  public static final String REQUESTED = "Requested";

  /** Only in {@code plan --drift}, for a difference that pvc-sync is not going to remove. */
  public static final String DRIFTED = "Drifted";

  public static final String VOLUME_CHANGE_PENDING = "VolumeChangePending";
  public static final String VOLUME_CHANGE_FAILED = "VolumeChangeFailed";

  /** A pod does not get ready in the rollout that follows a recreation. */
  public static final String ROLLOUT_STUCK = "RolloutStuck";

  public static final String WEBHOOK_UNREACHABLE = "WebhookUnreachable";
  public static final String WEBHOOK_REACHABLE = "WebhookReachable";

  /** A move has been called off, and tries no more until its PVCMove is edited or made again. */
  public static final String MOVE_FAILED = "MoveFailed";

  public static final String CLAIM_MOVING = "ClaimMoving";
  public static final String CLAIM_MOVED = "ClaimMoved";

  public static final String CHANGE_DETECTED = "PvcAnnotationChangeDetected";
  public static final String ORPHANED = "StsOrphanedForAnnotations";
  public static final String CLAIMS_UPDATED = "PvcAnnotationsUpdated";
  public static final String RECREATED = "StsRecreated";

  private Reasons() {}
}
