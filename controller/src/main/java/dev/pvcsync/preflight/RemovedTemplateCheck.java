package dev.pvcsync.preflight;

import static java.util.stream.Collectors.toSet;

import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.ClaimName;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.Text;
import dev.pvcsync.plan.FieldRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Makes sure that pods can do without the templates that go, and that their claims outlive the
 * pods.
 */
record RemovedTemplateCheck(ApiServer api) {
  void check(LiveStatefulSet stored, LiveStatefulSet live, Set<String> removed) {
    removed.forEach(template -> Refusal.throwIf(FieldRules.stillMounted(live.json(), template)));
    boolean scalesDown =
        stored.replicas() > 0 && !live.view().ordinals().encloses(stored.view().ordinals());
    if (scalesDown
        && Json.string(live.json(), "spec", "persistentVolumeClaimRetentionPolicy", "whenScaled")
            .equals("Delete")) {
      throw new Refusal(
          "StatefulSet %s is scaled down under whenScaled: Delete, which could delete the claims of template %s before that is removed. Remove the template first, and then scale down."
              .formatted(live.meta().name(), Text.some(removed)));
    }
    Set<String> stems =
        removed.stream().map(template -> template + "-" + live.meta().name()).collect(toSet());
    List<String> doomed = new ArrayList<>();
    // A scale-down under whenScaled: Delete hands a claim to its pod. Only the old StatefulSet
    // would take it back.
    api.listMetadata(
        Resource.CLAIMS,
        live.meta().namespace(),
        Filter.NONE,
        claim -> {
          String name = Meta.of(claim).name();
          if (ClaimName.parse(name).filter(parsed -> stems.contains(parsed.stem())).isPresent()
              && Json.objects(claim, "metadata", "ownerReferences").stream()
                  .anyMatch(owner -> Json.string(owner, "kind").equals(Resource.PODS.kind()))) {
            doomed.add(name);
          }
        });
    if (!doomed.isEmpty()) {
      throw new Refusal(
          Obstacle.notReady(
              live.meta().name(),
              "a scale-down has left %s owned by a pod, to be deleted with it unless you remove that owner"
                  .formatted(Text.some(doomed))));
    }
  }
}
