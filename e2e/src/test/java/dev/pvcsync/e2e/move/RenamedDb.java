package dev.pvcsync.e2e.move;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static dev.pvcsync.e2e.support.ClusterBase.CLUSTER;
import static dev.pvcsync.e2e.support.ClusterBase.INVARIANTS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.PodVolumes;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.sync.views.ClaimView;
import java.util.List;
import java.util.Map;

/**
 * The StatefulSet {@code db}, whose template {@code data} is to be renamed to {@code store}. Its
 * pods wait for their claims.
 */
record RenamedDb(Sandbox box, Move move, Map<String, String> volumes) {

  static Workload named(String template) {
    return new Workload("db")
        .deletingClaims()
        .templates(template)
        .set(
            List.of(Map.of("name", template, "mountPath", "/data")),
            "spec",
            "template",
            "spec",
            "containers",
            0,
            "volumeMounts");
  }

  /** Its volumes get the reclaim policy Delete. */
  static RenamedDb deploy(Sandbox box, Workload workload) {
    CLUSTER.standIns().waitForClaimsIn(box.namespace());
    INVARIANTS.excuse(box.namespace(), "(pod|claim).* was deleted");
    box.kubectl("label", "namespace", box.namespace(), Names.ENABLED + "=true").run();
    box.kubectl("apply", "-f", "-").input(workload).run();
    box.awaitReady("db");
    Move move = Move.rename(box);
    move.volumes()
        .values()
        .forEach(
            name ->
                CLUSTER
                    .api()
                    .patch(
                        Resource.VOLUMES,
                        new Meta("", name, "", ""),
                        Sandbox.yaml("spec: {persistentVolumeReclaimPolicy: Delete}")));
    return new RenamedDb(box, move, move.volumes());
  }

  Command apply(Workload workload) {
    return box.kubectl("apply", "-f", "-").input(workload);
  }

  void prepare() {
    move.create().await(Reasons.SYNCED);
  }

  /**
   * Waits until each volume is bound under a template's name, and each pod has been started on its
   * own alone.
   */
  void awaitUnder(String template) {
    eventually(
        () -> {
          assertThat(move.volumes())
              .isEqualTo(template.equals("data") ? volumes : Move.renamed(volumes));
          assertThat(box.list(Resource.REPLICA_MOVES)).isEmpty();
          assertThat(box.list(Resource.PODS))
              .allMatch(
                  pod ->
                      new PodVolumes(Json.object(pod, "spec")).claims().containsKey(template)
                          && RawObjects.hasCondition(pod, "Ready"));
          assertThat(StatefulSetView.of(box.statefulSet("db")).whyNotReady()).isEmpty();
        });
    volumes.forEach(
        (claim, volume) ->
            assertThat(
                    CLUSTER
                        .standIns()
                        .volumesOf(box.namespace(), claim.substring("data-".length())))
                .containsExactly(volume));
    assertThat(move.reclaimPolicies(CLUSTER)).containsExactly("Delete");
  }

  List<String> pending() {
    return box.list(Resource.CLAIMS).stream()
        .map(ClaimView::of)
        .filter(claim -> claim.isPendingOfARename() && !claim.terminating())
        .map(claim -> claim.meta().name())
        .toList();
  }
}
