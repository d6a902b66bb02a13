package dev.pvcsync.webhook;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.source.Inventory;
import java.time.Duration;
import java.util.function.Predicate;

/** Gives the {@code response}, without its UID, to the {@code request} of an AdmissionReview. */
public record Reviewer(Inventory inventory, Predicate<String> watchedNamespaces) {
  /** {@code patience} is how long the answer may be kept back. */
  public JsonObject review(JsonObject request, Duration patience) {
    if (!watchedNamespaces.test(Json.string(request, "namespace"))
        || !Json.string(request, "subResource").isEmpty()) {
      return Answers.allow();
    }
    return switch (Json.string(request, "operation")
        + " "
        + Json.string(request, "resource", "resource")) {
      case "UPDATE statefulsets" -> update(request, patience);
      case "CREATE statefulsets" -> new Handover(inventory).attribute(request);
      // Half-filled caches could show the wrong source.
      case "CREATE persistentvolumeclaims" ->
          inventory.hasSynced() ? new Birth(inventory).review(request) : Answers.allow();
      default -> Answers.allow();
    };
  }

  private JsonObject update(JsonObject request, Duration patience) {
    JsonObject before = Json.object(request, "oldObject");
    JsonObject after = Json.object(request, "object");
    String manager = Json.string(request, "options", "fieldManager");
    if (manager.equals(Names.FIELD_MANAGER)) {
      return Answers.allow();
    }
    return new Handover(inventory)
        .outwait(request, patience)
        .orElseGet(
            () ->
                new Mutation(before, after, manager)
                    .answer(
                        new Deferral(inventory)
                            .decide(
                                before, after, Deferral.isWholeManifest(before, after, manager))));
  }
}
