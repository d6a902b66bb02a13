package dev.pvcsync.run;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Backoff;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.work.Background;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/**
 * Keeps a replica from starting on outdated CRDs or rights. It is not ready meanwhile, so the old
 * replicas go on serving.
 */
public final class InstallCheck {
  private static final Logger LOG = LogManager.getLogger(InstallCheck.class);
  private static final Backoff PAUSES = new Backoff(Duration.ofMillis(500), Duration.ofSeconds(15));

  private InstallCheck() {}

  /** Returns once nothing is missing. Throws where pvc-sync is not installed at all. */
  public static void await(ApiServer api, Controller.Scope scope) {
    scope.namespaces().forEach(namespace -> api.probe(Resource.PVC_SYNCS, namespace));
    List<String> said = List.of();
    for (int attempts = 0; ; attempts++) {
      List<String> faults = faults(api, scope);
      if (faults.isEmpty()) {
        return;
      }
      // The schema of a CRD that has only just been applied takes a moment to be published.
      if (attempts > 0 && !faults.equals(said)) {
        faults.forEach(fault -> LOG.error("Not ready. {}", fault));
        said = faults;
      }
      Uninterruptibles.sleepUninterruptibly(PAUSES.after(attempts));
    }
  }

  private static List<String> faults(ApiServer api, Controller.Scope scope) {
    try {
      Supplier<Optional<String>> rights = Background.start(() -> RightsCheck.fault(api, scope));
      return Stream.concat(
              CrdCheck.fault(api, scope.moves().isPresent()).stream(), rights.get().stream())
          .toList();
    } catch (ApiFailure e) {
      return List.of("Cannot check the CRDs and the rights, and will try again: " + e.getMessage());
    }
  }
}
