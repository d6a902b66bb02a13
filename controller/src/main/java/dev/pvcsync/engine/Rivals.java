package dev.pvcsync.engine;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.Manifests;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.Text;
import io.kubernetes.client.openapi.models.V1LabelSelector;
import io.kubernetes.client.util.labels.LabelSelector;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds other workloads that could adopt a StatefulSet's orphans, which go to whoever is first. */
final class Rivals {
  private static final Resource CONTROLLERS =
      new Resource("v1", "ReplicationController", "replicationcontrollers");

  /**
   * A Deployment adopts only ReplicaSets. Another StatefulSet adopts only pods that are named after
   * it, which these are not. A record stands for a StatefulSet that is about to come back.
   */
  private static final List<Adopter> ADOPTERS =
      List.of(
          new Adopter(Resource.DAEMON_SETS, Set.of(Resource.PODS, Resource.REVISIONS)),
          new Adopter(Resource.REPLICA_SETS, Set.of(Resource.PODS)),
          new Adopter(CONTROLLERS, Set.of(Resource.PODS)),
          new Adopter(new Resource("batch/v1", "Job", "jobs"), Set.of(Resource.PODS)),
          new Adopter(Resource.STATEFUL_SETS, Set.of(Resource.REVISIONS)),
          new Adopter(Resource.RECORDS, Set.of(Resource.REVISIONS)));

  private record Adopter(Resource kind, Set<Resource> adopts) {}

  private final ApiServer api;

  Rivals(ApiServer api) {
    this.api = api;
  }

  /** One check for each kind of workload that has something to adopt. */
  Stream<Check> checks(Meta statefulSet, List<Dependent> orphans) {
    return ADOPTERS.stream().flatMap(adopter -> check(adopter, statefulSet, orphans).stream());
  }

  private Optional<Check> check(Adopter adopter, Meta statefulSet, List<Dependent> orphans) {
    List<Dependent> atStake =
        orphans.stream().filter(orphan -> adopter.adopts.contains(orphan.kind())).toList();
    return atStake.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Check(
                "list " + adopter.kind.plural(),
                "make sure that none of them could adopt a StatefulSet's pods or revisions",
                () -> find(adopter.kind, statefulSet, atStake)));
  }

  private Optional<String> find(Resource listed, Meta statefulSet, List<Dependent> orphans) {
    Resource kind = listed.equals(Resource.RECORDS) ? Resource.STATEFUL_SETS : listed;
    List<String> rivals = new ArrayList<>();
    workloads(
        listed,
        statefulSet.namespace(),
        workload -> {
          String name = Meta.of(workload).name();
          boolean itself = kind.equals(Resource.STATEFUL_SETS) && name.equals(statefulSet.name());
          if (!itself && stillAdopts(workload)) {
            LabelSelector selector = selector(kind, workload);
            orphans.stream()
                .filter(orphan -> selector.test(orphan.labels()))
                .findFirst()
                .ifPresent(
                    orphan ->
                        rivals.add("%s %s (selects %s)".formatted(kind.kind(), name, orphan)));
          }
        });
    return rivals.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "%s could adopt, and then delete, what StatefulSet %s leaves orphaned while it is recreated. Delete the other workload or give it a narrower selector, or use strategy ClaimsOnly."
                .formatted(Text.some(rivals), statefulSet.name()));
  }

  private void workloads(Resource listed, String namespace, Consumer<JsonObject> each) {
    api.list(
        listed,
        namespace,
        Filter.NONE,
        listed.equals(Resource.RECORDS)
            ? json ->
                Optional.of(RecordView.of(json))
                    .filter(record -> record.inFlight() && record.damage().isEmpty())
                    .map(record -> record.saved().unchanged(record.meta()))
                    .ifPresent(each)
            : each);
  }

  /** Neither a finished Job does, nor a workload that is being deleted for good. */
  private static boolean stillAdopts(JsonObject workload) {
    return (!Manifests.isTerminating(workload)
            || Manifests.finalizers(workload).contains(Names.HOLD))
        && !Manifests.hasCondition(workload, "Complete")
        && !Manifests.hasCondition(workload, "Failed");
  }

  private static LabelSelector selector(Resource kind, JsonObject workload) {
    JsonObject selector = Json.object(workload, "spec", "selector");
    return LabelSelector.parse(
        Json.bind(
            kind.equals(CONTROLLERS) ? Json.of("matchLabels", selector) : selector,
            V1LabelSelector.class));
  }
}
