package dev.pvcsync.cli.wait;

import com.google.common.base.Strings;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.sync.source.SourceVersion;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where one resource stands at one moment, for {@code wait}.
 *
 * @param held the name of the StatefulSet that is {@link Kind#HELD}, or ""
 */
public record SyncState(Kind kind, String message, String held) {
  static final SyncState DONE = new SyncState(Kind.DONE, "in sync");

  /** From the best to the worst. */
  public enum Kind {
    DONE,
    UNDER_WAY,
    /** A recreation is in flight or pods wait for one, which is stalled if it lasts. */
    HELD,
    REFUSED
  }

  SyncState(Kind kind, String message) {
    this(kind, message, "");
  }

  /** Whether the wait would end with this. */
  public boolean isFinal() {
    return kind == Kind.DONE || kind == Kind.REFUSED;
  }

  /** This, which is of templates and claims, together with how far the storage driver has got. */
  SyncState withVolumes(SyncState volumes) {
    return kind == Kind.UNDER_WAY && volumes.kind == Kind.DONE
        ? new SyncState(kind, "The volumes are as requested, and the rest still waits. " + message)
        : worst(Stream.of(this, volumes));
  }

  static SyncState worst(Stream<SyncState> states) {
    return states.max(Comparator.comparing(SyncState::kind)).orElse(DONE);
  }

  /** By a reason that the controller has reported. */
  static SyncState of(String reason, @Nullable String message) {
    boolean refused =
        Set.of(
                Reasons.BLOCKED,
                Reasons.INVALID_SPEC,
                Reasons.CONFLICT,
                Reasons.EXCLUDED,
                Reasons.VOLUME_CHANGE_FAILED)
            .contains(reason);
    return reason.equals(Reasons.SYNCED)
        ? DONE
        : new SyncState(
            refused ? Kind.REFUSED : Kind.UNDER_WAY,
            reason + (Strings.isNullOrEmpty(message) ? "" : ": " + message));
  }

  /** By one of the conditions in a resource's status. */
  static SyncState of(
      @Nullable List<PvcSync.Condition> conditions, String type, SourceVersion version) {
    Map<String, PvcSync.Condition> current =
        Stream.ofNullable(conditions)
            .flatMap(List::stream)
            .filter(condition -> condition.observedGeneration() == version.generation())
            .collect(Collectors.toMap(PvcSync.Condition::type, condition -> condition));
    PvcSync.Condition asked = current.get(type);
    PvcSync.Condition stalled = current.get(PvcSync.Condition.STALLED);
    if (stalled != null && stalled.status().equals("True")) {
      return new SyncState(Kind.REFUSED, stalled.reason() + ": " + stalled.message());
    }
    if (version.disabled()) {
      return of(Reasons.DISABLED, "");
    }
    return asked == null
        ? new SyncState(Kind.UNDER_WAY, "The controller has not reported it in sync.")
        : of(asked.reason(), asked.message());
  }
}
