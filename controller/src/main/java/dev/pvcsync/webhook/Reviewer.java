package dev.pvcsync.webhook;

import com.google.gson.JsonObject;
import dev.pvcsync.kube.Json;
import dev.pvcsync.source.Inventory;
import java.util.function.Predicate;

/** Gives the {@code response}, without its UID, to the {@code request} of an AdmissionReview. */
public record Reviewer(Inventory inventory, Predicate<String> watchedNamespaces) {
  public JsonObject review(JsonObject request) {
    if (!watchedNamespaces.test(Json.string(request, "namespace"))
        || !Json.string(request, "subResource").isEmpty()) {
      return Answers.allow();
    }
    return switch (Json.string(request, "operation")
        + " "
        + Json.string(request, "resource", "resource")) {
      case "UPDATE statefulsets" -> new Deferral(inventory).review(request);
      // Half-filled caches could show the wrong source.
      case "CREATE persistentvolumeclaims" ->
          inventory.hasSynced() ? new Birth(inventory).review(request) : Answers.allow();
      default -> Answers.allow();
    };
  }
}
