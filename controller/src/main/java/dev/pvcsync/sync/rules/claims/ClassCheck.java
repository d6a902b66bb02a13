package dev.pvcsync.sync.rules.claims;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.google.gson.JsonObject;
import dev.pvcsync.change.Template;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.ClassView;
import dev.pvcsync.sync.plan.ClaimPatch;
import dev.pvcsync.sync.plan.DriverMatch;
import dev.pvcsync.sync.rules.review.Refusal;
import dev.pvcsync.sync.rules.review.Review;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Makes sure that storage classes and attributes classes exist, and are for the same driver. The
 * API server does not.
 */
public record ClassCheck(ApiServer api) {

  public static void ofTemplates(Review review) {
    review
        .change()
        .ifPresent(
            change ->
                change
                    .templates()
                    .forEach(
                        (name, wanted) ->
                            new ClassCheck(review.api())
                                .template(
                                    name,
                                    review
                                        .statefulSet()
                                        .templates()
                                        .getOrDefault(name, Template.NONE),
                                    wanted)));
  }

  public static void ofClaims(Review review) {
    ClassCheck check = new ClassCheck(review.api());
    review.patches().stream()
        .filter(patch -> patch.changesClass() && !patch.unsetsClass())
        .collect(
            groupingBy(
                patch -> patch.target().attributesClass(), mapping(ClaimPatch::claim, toList())))
        .forEach(
            (name, claims) ->
                Refusal.throwIf(
                    check.find(name).flatMap(found -> check.drivers().mismatch(found, claims))));
  }

  private void template(String name, Template live, Template wanted) {
    wanted.storageClassOtherThan(live).ifPresent(this::storageClass);
    if (!wanted.attributesClass().isEmpty()
        && !(wanted.attributesClass().equals(live.attributesClass())
            && wanted.storageClass().equals(live.storageClass()))) {
      Refusal.throwIf(
          find(wanted.attributesClass()).flatMap(found -> drivers().mismatch(found, name, wanted)));
    }
  }

  private void storageClass(String name) {
    List<JsonObject> found = new ArrayList<>();
    if (OptionalRights.runIfPermitted(
            () -> api.listMetadata(Resource.STORAGE_CLASSES, "", Filter.NONE, found::add))
        && found.stream().noneMatch(each -> Meta.of(each).name().equals(name))) {
      throw new Refusal(
          "There is no StorageClass named %s, so new claims would never bind. Create it, or correct the name."
              .formatted(Json.quote(name)));
    }
  }

  /** A confined install may not list storage classes. Most claims name their driver. */
  private DriverMatch drivers() {
    List<ClassView> classes = new ArrayList<>();
    OptionalRights.runIfPermitted(
        () ->
            api.list(
                Resource.STORAGE_CLASSES,
                "",
                Filter.NONE,
                found -> classes.add(ClassView.of(found))));
    return new DriverMatch(classes);
  }

  /**
   * Refuses a class that does not exist: the API server accepts it, and the claim waits for ever.
   * Empty if it may not be read.
   */
  private Optional<ClassView> find(String name) {
    for (Resource resource :
        List.of(Resource.ATTRIBUTES_CLASSES, Resource.BETA_ATTRIBUTES_CLASSES)) {
      try {
        Optional<ClassView> found = api.find(resource, "", name).map(ClassView::of);
        if (found.isPresent()) {
          return found;
        }
        api.probe(resource, "");
        throw new Refusal(
            "There is no VolumeAttributesClass named %s. Create it, or correct the name."
                .formatted(name));
      } catch (ApiFailure e) {
        // An install that is confined to namespaces may not read cluster-wide objects.
        if (e.isUnpermitted()) {
          return Optional.empty();
        }
        if (!e.isNotFound()) {
          throw e;
        }
      }
    }
    throw new Refusal(
        "This cluster does not serve VolumeAttributesClass, which is on by default from"
            + " Kubernetes 1.34. Enable it, or leave volumeAttributesClassName out.");
  }
}
