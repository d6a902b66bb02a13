package dev.pvcsync.preflight;

import com.google.gson.JsonObject;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.FieldValues;
import dev.pvcsync.model.InterimSpec;
import dev.pvcsync.model.PodSelector;
import dev.pvcsync.model.RawObjects;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Text;
import dev.pvcsync.plan.FieldRules;
import dev.pvcsync.recreate.Dependent;
import dev.pvcsync.recreate.Orphans;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Makes sure that a new selector can get the StatefulSet's own pods and revisions, and gets nobody
 * else's.
 */
record NewSelectorCheck(ApiServer api, OptionalRights rights, boolean relabelsPods) {
  /** Returns its pods and revisions with the labels that they will have. */
  List<Dependent> check(StatefulSetView changed, List<Dependent> owned) {
    PodSelector selector = changed.selector();
    Map<String, String> podLabels = InterimSpec.podLabels(changed.values());
    Refusal.attempt(
        rights,
        "list what the new selector of StatefulSet %s matches".formatted(changed.name()),
        () -> Refusal.throwIf(othersMatched(changed)));
    List<Dependent> relabelled = new ArrayList<>();
    Set<Resource> tried = new HashSet<>();
    for (Dependent each : owned) {
      if (each.kind().equals(Resource.CLAIMS)) {
        continue;
      }
      relabelled.add(each.withLabels(selector.copyKeys(podLabels, each.labels())));
      relabelled.add(each.withLabels(podLabels));
      if (selector.matches(each.labels())) {
        continue;
      }
      if (!relabelsPods && each.kind().equals(Resource.PODS)) {
        throw new Refusal(FieldRules.cannotRelabel(changed.name()));
      }
      if (relabelsPods && tried.add(each.kind())) {
        Refusal.attempt(rights, "relabel " + each, () -> tryRelabelling(each, changed.values()));
      }
    }
    return relabelled;
  }

  /** {@link OrphaningCheck} finds what admission makes of any update, whatever its labels. */
  private void tryRelabelling(Dependent dependent, FieldValues target) {
    List<JsonObject> stored = new ArrayList<>();
    Meta meta = dependent.meta();
    api.list(dependent.kind(), meta.namespace(), Filter.name(meta.name()), stored::add);
    JsonObject answer =
        api.dryRun().patch(dependent.kind(), meta, Orphans.patchFor(dependent, target));
    for (JsonObject sent : stored) {
      Json.object(sent, "metadata")
          .add(
              "labels",
              Json.tree(
                  PodSelector.in(target)
                      .copyKeys(InterimSpec.podLabels(target), dependent.labels())));
      List<String> altered = RawObjects.altered(sent, answer);
      if (!altered.isEmpty()) {
        throw new Refusal(
            "Admission would change %s of %s when it is relabelled. Exempt it from the policy, or keep the selector."
                .formatted(Text.some(altered), dependent));
      }
    }
  }

  /** Why a StatefulSet may not have its new selector, if that matches what is not its own. */
  private Optional<String> othersMatched(StatefulSetView changed) {
    List<Dependent> others =
        Stream.of(Resource.PODS, Resource.REVISIONS)
            .flatMap(kind -> Dependent.list(api, kind, changed).stream())
            .filter(each -> !each.owned() && !isLeftFromEarlier(each, changed))
            .toList();
    return others.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "The new selector of StatefulSet %s also matches %s, which it does not own and could adopt and delete. Add a label that only its own pods have."
                .formatted(changed.name(), Text.some(others)));
  }

  /** An interrupted relabelling leaves orphans. A pod beyond the ordinals would be scaled down. */
  private static boolean isLeftFromEarlier(Dependent each, StatefulSetView changed) {
    return each.orphan()
        && each.isNamedAfter(changed.name())
        && (each.kind().equals(Resource.REVISIONS) || changed.uses(each.meta().name()));
  }
}
