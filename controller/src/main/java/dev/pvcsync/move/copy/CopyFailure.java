package dev.pvcsync.move.copy;

import com.google.gson.annotations.SerializedName;
import dev.pvcsync.move.copy.linux.CallFailure;
import dev.pvcsync.move.copy.linux.Location;
import org.jspecify.annotations.Nullable;

/** Why a copy cannot go on. The message gives the cause and the remedy. */
public final class CopyFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  static final String MORE_STORAGE = "Ask for more storage, or delete some data.";
  static final String OTHER_CLASS =
      "Choose a storage class whose file system can hold it, or change the file.";
  static final String CHECK_STORAGE = "Check the storage and the node, and try again.";

  /** The kinds of failure. */
  public enum Reason {
    @SerializedName("DestinationNotEmpty")
    DESTINATION_NOT_EMPTY,
    @SerializedName("DestinationInUse")
    DESTINATION_IN_USE,
    @SerializedName("SameVolume")
    SAME_VOLUME,
    @SerializedName("DoesNotFit")
    DOES_NOT_FIT,
    @SerializedName("CannotReproduce")
    CANNOT_REPRODUCE,
    @SerializedName("VerificationFailed")
    VERIFICATION_FAILED,
    @SerializedName("SourceChanged")
    SOURCE_CHANGED,
    @SerializedName("StopWithdrawn")
    STOP_WITHDRAWN,
    @SerializedName("IoError")
    IO_ERROR
  }

  final Reason reason;
  final @Nullable String path;

  CopyFailure(Reason reason, @Nullable Location location, String cause, String remedy) {
    super(cause + ". " + remedy);
    this.reason = reason;
    this.path = location == null ? null : location.toString();
  }

  static CopyFailure sameVolume() {
    return new CopyFailure(
        Reason.SAME_VOLUME,
        null,
        "The new volume is the old one, or lies within it",
        "Choose a storage class that gives each claim a volume of its own.");
  }

  static CopyFailure of(CallFailure call, boolean onOldVolume) {
    Location at = call.location();
    String cause =
        "Cannot %s %s on the %s volume: %s"
            .formatted(call.action(), at, onOldVolume ? "old" : "new", call.getMessage());
    return switch (call.errno()) {
      case ENOSPC, EDQUOT -> new CopyFailure(Reason.DOES_NOT_FIT, at, cause, MORE_STORAGE);
      case EPERM, EACCES ->
          new CopyFailure(
              Reason.CANNOT_REPRODUCE,
              at,
              cause,
              "Give it to the replica's user and group, or let the copy run as root.");
      case ENOTSUP, E2BIG, ERANGE, EFBIG, EMLINK, ENAMETOOLONG, EILSEQ, EINVAL ->
          new CopyFailure(Reason.CANNOT_REPRODUCE, at, cause, OTHER_CLASS);
      case EMFILE ->
          new CopyFailure(
              Reason.CANNOT_REPRODUCE,
              at,
              cause,
              "Each level of directories takes two open files, so make the tree less deep.");
      default -> new CopyFailure(Reason.IO_ERROR, at, cause, CHECK_STORAGE);
    };
  }
}
