package dev.pvcsync.report;

import com.google.gson.JsonObject;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.report.events.InvolvedObject;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.stream.Stream;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/** The one place that writes a status, and only if it has changed. */
public record StatusWriter(ApiServer api, InstantSource clock) {
  private static final Logger LOG = LogManager.getLogger(StatusWriter.class);

  /** What came of a write. */
  public enum Written {
    UNCHANGED,
    CHANGED,
    FAILED
  }

  /** {@code wanted} has no transition times. */
  public Written write(InvolvedObject subject, Store<?> store, Object current, Object wanted) {
    JsonObject before = Json.object(Json.tree(current));
    JsonObject after = Json.object(Json.tree(wanted));
    for (JsonObject condition : Json.objects(after, "conditions")) {
      condition.addProperty("lastTransitionTime", since(condition, before));
    }
    if (after.equals(before)) {
      return Written.UNCHANGED;
    }
    before.keySet().forEach(field -> after.add(field, Json.at(after, field)));
    try {
      store.recordResponse(api.patchStatus(subject.resource(), subject.meta(), after));
      return Written.CHANGED;
    } catch (ApiFailure e) {
      if (!e.isNotFound()) {
        LOG.warn("Cannot write the status of {}, and will try again: {}", subject, e.getMessage());
      }
      return Written.FAILED;
    }
  }

  String now() {
    return clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
  }

  /** A condition that has not changed keeps the time that it has. */
  private String since(JsonObject condition, JsonObject status) {
    return Json.objects(status, "conditions").stream()
        .filter(
            old ->
                Stream.of("type", "status")
                    .allMatch(field -> Json.at(old, field).equals(Json.at(condition, field))))
        .map(old -> Json.string(old, "lastTransitionTime"))
        .findFirst()
        .orElseGet(this::now);
  }
}
