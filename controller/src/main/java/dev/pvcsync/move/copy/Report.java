package dev.pvcsync.move.copy;

import com.google.gson.annotations.SerializedName;
import org.jspecify.annotations.Nullable;

/**
 * The whole state of a copy, which is one line of its log. The last one is its verdict.
 *
 * @param id names the new claim
 * @param bytesTotal the data that the source had at the start, or 0 until that is known
 * @param bytesCopied what this process has written, in all passes
 * @param stoppedPod the UID of the pod for whose stop the last pass runs
 */
public record Report(
    Phase phase,
    String id,
    long bytesTotal,
    long bytesCopied,
    @Nullable String stoppedPod,
    CopyFailure.@Nullable Reason reason,
    @Nullable String message,
    @Nullable String path) {

  /** How far a copy has come. */
  public enum Phase {
    /** The first pass runs beside the replica. */
    @SerializedName("Copying")
    COPYING,
    /** The first pass is done, and the replica may be stopped. */
    @SerializedName("Waiting")
    WAITING,
    /** The last pass runs. */
    @SerializedName("Finishing")
    FINISHING,
    /** The new volume has all that the stopped pod had written. */
    @SerializedName("Verified")
    VERIFIED,
    /** The new volume is empty and can be written. Nothing was to be copied. */
    @SerializedName("Checked")
    CHECKED,
    @SerializedName("Failed")
    FAILED
  }
}
