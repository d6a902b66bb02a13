package dev.pvcsync.move.steps;

import com.google.common.collect.Lists;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.ReplicaMove;
import dev.pvcsync.change.Template;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.objects.PodVolumes;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.sync.views.ClaimView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The objects that a rename creates, and the keys that it sets. */
final class RenameManifests {
  private RenameManifests() {}

  static boolean isInPod(ReplicaObjects objects, ClaimObjects claim) {
    return objects
        .pod()
        .filter(
            pod -> new PodVolumes(Json.object(pod, "spec")).claims().containsValue(claim.name()))
        .isPresent();
  }

  static boolean isInTemplate(ReplicaObjects objects, ClaimObjects claim) {
    return objects
        .liveStatefulSet()
        .filter(it -> Template.allIn(it).containsKey(claim.template()))
        .isPresent();
  }

  static JsonObject record(ReplicaObjects objects) {
    List<ReplicaMove.Rename> renames = new ArrayList<>();
    for (List<ClaimObjects> pair : Lists.partition(objects.claims(), 2)) {
      List<ClaimObjects> targetLast =
          pair.stream()
              .sorted(
                  Comparator.comparing((ClaimObjects it) -> isInPod(objects, it))
                      .thenComparing(it -> isInTemplate(objects, it))
                      .thenComparing(
                          it ->
                              it.claim().filter(claim -> ClaimView.of(claim).bound()).isPresent()))
              .toList();
      // A pair in which no claim waits for the other's volume is left as it is.
      boolean paired =
          pair.stream()
                  .flatMap(it -> it.claim().stream())
                  .map(ClaimView::of)
                  .anyMatch(it -> it.pairedWith().isPresent())
              || pair.stream()
                      .map(it -> it.claim().map(claim -> Json.string(claim, "spec", "volumeName")))
                      .distinct()
                      .count()
                  == 1;
      pair.get(0)
          .oldVolume()
          .filter(unused -> paired)
          .ifPresent(
              volume ->
                  renames.add(
                      new ReplicaMove.Rename(
                          targetLast.get(0).template(),
                          targetLast.get(1).template(),
                          Meta.of(volume).name(),
                          ClaimObjects.policyOf(volume))));
    }
    return Manifests.record(
        objects,
        null,
        null,
        renames,
        new ReplicaMove.Status(ReplicaMove.Phase.RENAMING, null, null, null));
  }

  /** It asks for what the other claim does, or if that is absent too, for what the volume has. */
  static JsonObject pendingClaim(ReplicaObjects objects, ClaimObjects claim) {
    JsonObject volume = claim.oldVolume().orElseThrow();
    JsonObject other =
        claim
            .kept()
            .map(it -> Json.object(it, "spec"))
            .orElseGet(
                () ->
                    Json.of(
                        "accessModes",
                        Json.at(volume, "spec", "accessModes"),
                        "resources",
                        Json.of("requests", Json.at(volume, "spec", "capacity"))));
    JsonObject spec =
        Json.of(
            "accessModes",
            other.get("accessModes"),
            "resources",
            other.get("resources"),
            "volumeMode",
            Json.at(volume, "spec", "volumeMode"));
    JsonObject metadata = pairing(objects, claim);
    metadata.addProperty("name", claim.name());
    return Json.of("metadata", metadata, "spec", Manifests.boundTo(volume, spec));
  }

  /** The claim's metadata with our finalizer, and with the keys that go with it. */
  static JsonObject pairing(ReplicaObjects objects, ClaimObjects claim) {
    Set<String> finalizers =
        new LinkedHashSet<>(claim.claim().map(RawObjects::finalizers).orElse(List.of()));
    finalizers.add(Names.MOVE);
    String other = objects.claims().get(objects.claims().indexOf(claim) ^ 1).template();
    return Json.of(
        "finalizers",
        finalizers,
        "labels",
        Json.of(Names.MOVE, objects.request().statefulSet()),
        "annotations",
        Json.of(Names.PAIRED_WITH, other));
  }

  /** The other claim's keys, and the labels that Kubernetes would give a new one. */
  static JsonObject carriedKeys(ReplicaObjects objects, ClaimObjects claim) {
    Map<String, String> selector = Manifests.selector(objects);
    JsonObject keys =
        CarriedKeys.of(claim.kept().orElseGet(JsonObject::new), Manifests.driver(claim), selector);
    selector.forEach(Json.ensure(keys, "labels")::addProperty);
    Json.ensure(keys, "annotations")
        .addProperty(Names.MOVED_BY, objects.request().pvcMove().name());
    return keys;
  }
}
