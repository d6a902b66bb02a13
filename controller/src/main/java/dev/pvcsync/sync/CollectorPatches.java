package dev.pvcsync.sync;

import com.google.gson.JsonObject;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.util.Optional;

/**
 * Asks whether admission would let the garbage collector orphan a dependent, by a dry run of an
 * empty patch. Like the collector's, it leaves labels, annotations and spec alone. Removing the
 * owner itself would take the right to delete, wherever owner references are enforced.
 */
public final class CollectorPatches {
  private final ApiServer dryRun;

  public CollectorPatches(ApiServer api) {
    this.dryRun = api.dryRun();
  }

  /**
   * The words of a policy that refuses updates of an object. Empty if none does, if the object is
   * gone, or without the right to ask. Any other failure is thrown.
   */
  public Optional<String> refusal(Resource kind, Meta object) {
    try {
      return ask(kind, object);
    } catch (ApiFailure e) {
      if (!e.isUnpermitted()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private Optional<String> ask(Resource kind, Meta object) {
    try {
      dryRun.patch(kind, object, new JsonObject());
      return Optional.empty();
    } catch (ApiFailure e) {
      if (e.isNotFound()) {
        return Optional.empty();
      }
      if (e.isUnpermitted() || !e.isRefusal()) {
        throw e;
      }
      return Optional.of(e.getMessage());
    }
  }
}
