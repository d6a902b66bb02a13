package dev.pvcsync.sync;

import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.Key;
import dev.pvcsync.model.Manifests;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A pod, revision or claim that a recreation would leave without its owner for a moment. */
record Orphan(Resource kind, Meta meta, Map<String, String> labels) {
  /** The pods or the revisions of a StatefulSet. */
  static List<Orphan> list(ApiServer api, Resource kind, StatefulSetView owner) {
    List<Orphan> found = new ArrayList<>();
    api.listMetadata(
        kind,
        owner.meta().namespace(),
        Filter.labels(owner.podSelector()),
        object -> {
          if (Manifests.isOwnedBy(object, owner.meta().uid())) {
            found.add(
                new Orphan(kind, Meta.of(object), Json.stringMap(object, "metadata", "labels")));
          }
        });
    return found;
  }

  /** The claims that a StatefulSet owns, which under most retention policies is none. */
  static List<Orphan> claims(Plan plan) {
    return plan.claims().claims().stream()
        .filter(claim -> claim.ownerUids().contains(plan.statefulSet().meta().uid()))
        .map(
            claim ->
                new Orphan(
                    Resource.CLAIMS,
                    claim.meta(),
                    claim.content().keys().entrySet().stream()
                        .filter(entry -> entry.getKey().kind() == Key.Kind.LABEL)
                        .collect(
                            Collectors.toMap(entry -> entry.getKey().name(), Map.Entry::getValue))))
        .toList();
  }

  @Override
  public String toString() {
    return kind.kind() + " " + meta.name();
  }
}
