package dev.pvcsync.cli.status;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.gson.JsonObject;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.SetupException;
import java.time.Duration;

/**
 * Finds out whether the controller runs, by whether its Lease changes. A time in the Lease is of
 * another clock, and shows nothing.
 */
record ControllerCheck(ApiServer api, String namespace, String lease) {
  private static final Duration POLL = Duration.ofMillis(100);

  /** Throws unless the Lease is renewed within its duration, which takes a second if it is. */
  void requireRunning() {
    JsonObject first = read();
    Duration longest = Duration.ofSeconds(Math.min(Json.number(first, "leaseDurationSeconds"), 15));
    Stopwatch waited = Stopwatch.createStarted();
    for (JsonObject now = first;
        now.equals(first) || Json.string(now, "holderIdentity").isEmpty();
        now = read()) {
      if (waited.elapsed().compareTo(longest) >= 0) {
        throw new SetupException(
            "The controller is down: nothing renews Lease %s/%s, so nothing is reported or finished. Look at: kubectl -n %1$s get pods"
                .formatted(namespace, lease));
      }
      Uninterruptibles.sleepUninterruptibly(POLL);
    }
  }

  private JsonObject read() {
    return Json.object(
        api.find(Resource.LEASES, namespace, lease)
            .orElseThrow(
                () ->
                    new SetupException(
                        "The controller is not running: there is no Lease %s/%s. Install it, or name it with --controller-namespace and --lease-name."
                            .formatted(namespace, lease))),
        "spec");
  }
}
