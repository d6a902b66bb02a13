package dev.pvcsync.recreate;

import com.google.gson.JsonObject;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.BudgetView;
import dev.pvcsync.model.Change;
import dev.pvcsync.model.InterimSpec;
import dev.pvcsync.model.RawObjects;
import dev.pvcsync.model.StatefulSetView;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Every request that pvc-sync makes about PodDisruptionBudgets. A budget counts an orphan as
 * healthy but not as expected, so one that spans several workloads would allow as many more
 * evictions as there are orphans. One over a single StatefulSet expects none, and closes by itself.
 */
public record BudgetClient(ApiServer api) {
  /**
   * The budgets that a StatefulSet's orphans would open, with their labels before or after a
   * change.
   */
  public List<BudgetView> sharedBy(
      StatefulSetView statefulSet, Change change, Supplier<List<Dependent>> ownPods) {
    List<BudgetView> budgets = new ArrayList<>();
    api.list(
        Resource.BUDGETS,
        statefulSet.meta().namespace(),
        Filter.NONE,
        json -> budgets.add(BudgetView.of(json)));
    budgets.removeIf(budget -> !budget.countsReplicas());
    if (budgets.isEmpty()) {
      return budgets;
    }
    StatefulSetView changed = statefulSet.with(change);
    Set<Map<String, String>> labels = new HashSet<>();
    for (Dependent pod : ownPods.get()) {
      labels.add(pod.labels());
      labels.add(
          changed.selector().copyKeys(InterimSpec.podLabels(changed.values()), pod.labels()));
    }
    return budgets.stream()
        .filter(budget -> labels.stream().anyMatch(budget::selects))
        .filter(
            budget ->
                podsOf(budget).stream()
                    .anyMatch(pod -> !RawObjects.isOwnedBy(pod, statefulSet.meta().uid())))
        .toList();
  }

  /** The metadata of the pods that a budget selects. */
  List<JsonObject> podsOf(BudgetView budget) {
    List<JsonObject> pods = new ArrayList<>();
    budget
        .selector()
        .ifPresent(
            selector ->
                api.listMetadata(
                    Resource.PODS,
                    budget.meta().namespace(),
                    Filter.labels(selector.toString()),
                    pods::add));
    return pods;
  }

  /**
   * Closes a budget for the recreation of a record. The message names the record's version, so that
   * this always changes the budget, and voids an opening that was decided on earlier.
   */
  public void close(BudgetView budget, Meta record) {
    allow(0, budget, record);
  }

  /** Closes a budget, and yet allows some disruptions. The guard refuses any but none. */
  public void allow(int disruptions, BudgetView budget, Meta record) {
    JsonObject closed =
        condition(
            BudgetView.conditionFor(record.name()),
            "Recreating",
            "No pod may be evicted while pvc-sync recreates StatefulSet %s (record version %s)."
                .formatted(record.name(), record.resourceVersion()));
    api.mergeStatus(
        Resource.BUDGETS,
        budget.meta(),
        Json.of(
            "status", Json.of("disruptionsAllowed", disruptions, "conditions", List.of(closed))));
  }

  /**
   * Has the disruption controller write the status again. Its cache may still show orphans, so the
   * guard refuses a status that expects fewer pods than this.
   */
  void recount(BudgetView budget, long expectedPods) {
    Stream<JsonObject> conditions =
        Stream.concat(
            budget.closedFor().stream().map(BudgetView::conditionFor).map(BudgetClient::removal),
            Stream.of(
                condition(
                    BudgetView.RECOUNTING,
                    "Recreated",
                    "The budget opens once it expects the pods of a recreated StatefulSet"
                        + " again.")));
    patchVersion(
        budget,
        Json.of(
            "disruptionsAllowed",
            0,
            "observedGeneration",
            0,
            "expectedPods",
            expectedPods,
            "conditions",
            conditions.toList()));
  }

  void endRecount(BudgetView budget) {
    patchVersion(budget, Json.of("conditions", List.of(removal(BudgetView.RECOUNTING))));
  }

  private void patchVersion(BudgetView budget, JsonObject status) {
    api.mergeStatus(
        Resource.BUDGETS,
        budget.meta(),
        Json.of("metadata", budget.meta().precondition(), "status", status));
  }

  private static JsonObject condition(String type, String reason, String message) {
    JsonObject condition =
        Json.of("type", type, "status", "True", "reason", reason, "message", message);
    condition.addProperty(
        "lastTransitionTime", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
    return condition;
  }

  private static JsonObject removal(String type) {
    return Json.of("type", type, "$patch", "delete");
  }
}
