package dev.pvcsync.report;

import com.google.gson.JsonObject;
import dev.pvcsync.api.PvcSync;
import dev.pvcsync.api.PvcSync.Condition;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.Store;
import dev.pvcsync.source.PvcSyncSource;
import dev.pvcsync.work.WorkLoop;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/** The one place that writes a PVCSync's status: in the background, and only if it has changed. */
public final class StatusWriter {
  private static final Logger LOG = LogManager.getLogger(StatusWriter.class);
  private static final int WRITERS = 4;

  private final ApiServer api;
  private final InstantSource clock;
  private final Store<PvcSyncSource> pvcSyncs;
  private final Map<Meta, PvcSync.Status> pending = new ConcurrentHashMap<>();
  private final WorkLoop<Meta> loop = new WorkLoop<>("status", this::write);

  public StatusWriter(ApiServer api, Store<PvcSyncSource> pvcSyncs, InstantSource clock) {
    this.api = api;
    this.clock = clock;
    this.pvcSyncs = pvcSyncs;
  }

  public void start() {
    loop.start(WRITERS, Meta::namespace, WRITERS / 2);
  }

  public boolean isIdle() {
    return pending.isEmpty();
  }

  void submit(Meta pvcSync, PvcSync.Status status) {
    Meta anyVersion = new Meta(pvcSync.namespace(), pvcSync.name(), pvcSync.uid(), "");
    pending.put(anyVersion, status);
    loop.add(anyVersion);
  }

  private WorkLoop.Next write(Meta key) {
    PvcSync.Status wanted = pending.get(key);
    if (wanted == null) {
      return WorkLoop.Next.NEVER;
    }
    try {
      pvcSyncs
          .get(key.namespace(), key.name())
          .filter(live -> live.meta().uid().equals(key.uid()))
          .map(PvcSyncSource::status)
          .ifPresent(
              current -> {
                PvcSync.Status status =
                    new PvcSync.Status(
                        wanted.observedGeneration(),
                        conditions(wanted).map(condition -> timed(condition, current)).toList(),
                        wanted.claims(),
                        wanted.statefulSets(),
                        // An older CRD drops the strategy, which follows from the rest.
                        current.strategy());
                if (!status.equals(current)) {
                  JsonObject patch = Json.tree(status).getAsJsonObject();
                  patch.addProperty("strategy", wanted.strategy());
                  pvcSyncs.saw(api.patchStatus(Resource.PVC_SYNCS, key, patch));
                }
              });
    } catch (ApiFailure e) {
      if (!e.isNotFound()) {
        LOG.warn(
            "Cannot write the status of PVCSync {}, and will try again: {}", key, e.getMessage());
        return WorkLoop.Next.BACK_OFF;
      }
    }
    pending.remove(key, wanted);
    return WorkLoop.Next.NEVER;
  }

  private Condition timed(Condition wanted, PvcSync.Status current) {
    String since =
        conditions(current)
            .filter(old -> old.type().equals(wanted.type()) && old.status().equals(wanted.status()))
            .map(Condition::lastTransitionTime)
            .findFirst()
            .orElseGet(() -> clock.instant().truncatedTo(ChronoUnit.SECONDS).toString());
    return new Condition(
        wanted.type(),
        wanted.status(),
        wanted.observedGeneration(),
        since,
        wanted.reason(),
        wanted.message());
  }

  private static Stream<Condition> conditions(PvcSync.Status status) {
    return Stream.ofNullable(status.conditions()).flatMap(List::stream);
  }
}
