package dev.pvcsync.webhook;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.model.ClaimName;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.preflight.NewSelectorCheck;
import dev.pvcsync.source.Inventory;
import java.time.Duration;
import java.util.Set;
import java.util.function.Predicate;

/** Gives the {@code response}, without its UID, to the {@code request} of an AdmissionReview. */
public record AdmissionRouter(
    ApiServer api, Inventory inventory, Predicate<String> watchedNamespaces) {
  private static final Set<String> STATEFUL_SET_CONTROLLER =
      Set.of(
          "system:kube-controller-manager",
          "system:serviceaccount:kube-system:statefulset-controller");

  /** {@code patience} is how long the answer may be kept back. */
  public JsonObject review(JsonObject request, Duration patience) {
    if (!watchedNamespaces.test(Json.string(request, "namespace"))
        || !Json.string(request, "subResource").isEmpty()) {
      return AdmissionResponses.allow();
    }
    return switch (Json.string(request, "operation")
        + " "
        + Json.string(request, "resource", "resource")) {
      case "UPDATE statefulsets" -> update(request, patience);
      case "CREATE statefulsets" -> new RecreationAdmission(inventory).attribute(request);
      // Half-filled caches could show the wrong source.
      case "CREATE persistentvolumeclaims" ->
          inventory.hasSynced() ? createClaim(request, patience) : AdmissionResponses.allow();
      default -> AdmissionResponses.allow();
    };
  }

  private JsonObject update(JsonObject request, Duration patience) {
    JsonObject before = Json.object(request, "oldObject");
    JsonObject after = Json.object(request, "object");
    String manager = Json.string(request, "options", "fieldManager");
    if (manager.equals(Names.FIELD_MANAGER)) {
      return AdmissionResponses.allow();
    }
    return new RecreationAdmission(inventory)
        .outwait(request, patience)
        .orElseGet(
            () -> new EditResponse(before, after, manager).answer(decide(before, after, manager)));
  }

  private EditDecision decide(JsonObject before, JsonObject after, String manager) {
    EditDecision decision =
        new EditAdmission(inventory).decide(before, after, UpdateKind.of(before, after, manager));
    StatefulSetView edited = StatefulSetView.of(after);
    return decision instanceof EditDecision.Defer
            && !edited.selector().equals(StatefulSetView.of(before).selector())
        ? NewSelectorCheck.othersMatched(api, edited)
            .<EditDecision>map(EditDecision.Deny::new)
            .orElse(decision)
        : decision;
  }

  /**
   * When the StatefulSet controller makes a claim for a replica that the cache does not show, the
   * cache is behind. The edit that added the replica may also have changed the storage class, which
   * no later patch could give the claim, so the answer waits for the watch.
   */
  private JsonObject createClaim(JsonObject request, Duration patience) {
    if (STATEFUL_SET_CONTROLLER.contains(Json.string(request, "userInfo", "username"))) {
      inventory
          .statefulSets()
          .await(
              () ->
                  isForAKnownReplica(
                      Json.string(request, "namespace"), Json.string(request, "name")),
              patience);
    }
    return new ClaimCreateAdmission(inventory).review(request);
  }

  private boolean isForAKnownReplica(String namespace, String claim) {
    return ClaimName.parse(claim).stream()
        .flatMap(name -> inventory.statefulSets().byIndex(namespace, name.indexValue()).stream())
        .anyMatch(statefulSet -> statefulSet.uses(claim));
  }
}
