package dev.pvcsync.move.steps;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;

/** What the steps of a move have to know of the program that copies. */
public interface CopyPods {
  /**
   * A pod with one container for each claim, named after the claim's template. The steps add its
   * name, its owner and the annotation {@link Names#STOPPED_POD}.
   *
   * @param checkOnly it only tries the temporary claims, and mounts no other
   */
  JsonObject manifest(ReplicaObjects objects, boolean checkOnly);

  /** Whether each container of that pod has ended its first pass. */
  boolean isWaiting(JsonObject pod);
}
