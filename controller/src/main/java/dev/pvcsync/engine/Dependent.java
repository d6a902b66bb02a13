package dev.pvcsync.engine;

import com.google.gson.JsonObject;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.ClaimName;
import dev.pvcsync.model.Keys;
import dev.pvcsync.model.Manifests;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A pod, revision or claim that a StatefulSet owns or could own.
 *
 * @param owned it names that StatefulSet as an owner
 * @param orphan it has no controller at all
 */
record Dependent(
    Resource kind,
    Meta meta,
    Map<String, String> labels,
    boolean owned,
    boolean orphan,
    boolean terminating) {
  /** The pods or the revisions that a StatefulSet selects, from the API server. */
  static List<Dependent> list(ApiServer api, Resource kind, StatefulSetView owner) {
    List<Dependent> found = new ArrayList<>();
    api.listMetadata(
        kind,
        owner.meta().namespace(),
        Filter.labels(owner.podSelector()),
        object -> found.add(of(kind, object, owner)));
    return found;
  }

  static Dependent of(Resource kind, JsonObject object, StatefulSetView owner) {
    return new Dependent(
        kind,
        Meta.of(object),
        Json.stringMap(object, "metadata", "labels"),
        Manifests.isOwnedBy(object, owner.meta().uid()),
        Manifests.controller(object).isEmpty(),
        Manifests.isTerminating(object));
  }

  /** The claims that a StatefulSet owns, which under most retention policies is none. */
  static List<Dependent> claims(Plan plan) {
    return plan.claims().claims().stream()
        .filter(claim -> claim.ownerUids().contains(plan.statefulSet().meta().uid()))
        .map(
            claim ->
                new Dependent(
                    Resource.CLAIMS,
                    claim.meta(),
                    Json.stringMap(Keys.toJson(claim.content().keys()), "labels"),
                    true,
                    false,
                    false))
        .toList();
  }

  boolean isReplicaOf(String statefulSet) {
    return ClaimName.parse(meta.name()).filter(name -> name.stem().equals(statefulSet)).isPresent();
  }

  @Override
  public String toString() {
    return kind.kind() + " " + meta.name();
  }
}
