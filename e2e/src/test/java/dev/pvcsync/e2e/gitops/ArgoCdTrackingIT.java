package dev.pvcsync.e2e.gitops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.api.Strategy;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.faults.Steps;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.gitops.Application.Mode;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Pods and claims carry the application's name in a label, as most charts have it. If Argo CD
 * tracks by that label, it takes them for its own once they are orphans, and prunes them.
 */
@Tag("argocd")
@EnabledIf(value = Isolation.CONDITION, disabledReason = Isolation.REASON)
class ArgoCdTrackingIT extends ClusterBase {
  private static final String INSTANCE = "app.kubernetes.io/instance";
  private static final Resource CONFIG_MAPS = new Resource("v1", "ConfigMap", "configmaps");

  @AutoClose static final WebhookRoute ROUTE = new WebhookRoute(CLUSTER);
  @AutoClose static final FaultProxy PROXY = new FaultProxy(CLUSTER);

  @AutoClose
  static final ControllerProcess CONTROLLER =
      ControllerProcess.start(PROXY.kubeconfig(), ROUTE.flag());

  private final Workload workload =
      new Workload("db")
          .label(INSTANCE, box.namespace())
          .set(box.namespace(), "spec", "selector", "matchLabels", INSTANCE)
          .set(box.namespace(), "spec", "template", "metadata", "labels", INSTANCE);

  @Test
  void trackingByLabelBlocksAPvcSync() {
    try (ArgoCd argo = new ArgoCd(CLUSTER, "label")) {
      deploy(argo);
      String uid = box.uid("db");

      box.want("db", Strategy.RECREATE, "annotations: {a: b}");

      assertThat(assertRefused("db", Reasons.BLOCKED)).contains("Argo CD", INSTANCE);
      assertThat(box.uid("db")).isEqualTo(uid);
    }
  }

  @Test
  void trackingByLabelGetsACommittedEditDenied() {
    ROUTE.awaitAnswering();
    workload.label(Names.ENABLED, "true");
    try (ArgoCd argo = new ArgoCd(CLUSTER, "label")) {
      Application application = deploy(argo);

      application.commit(workload.claimAnnotation("a", "b"));

      application.awaitSyncMessage("denied the request", "Argo CD", INSTANCE);
      assertThat(box.changes()).noneMatch(change -> change.startsWith("delete"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"annotation", "annotation+label"})
  void trackingByAnnotationPrunesNothingDuringALongHold(String tracking) {
    try (ArgoCd argo = new ArgoCd(CLUSTER, tracking)) {
      Application application = deploy(argo);
      Map<String, String> revisions = box.uids(Resource.REVISIONS);

      try (FaultProxy.Rule pause = PROXY.pauseBefore(new Steps(box)::release)) {
        box.want("db", Strategy.RECREATE, "annotations: {a: b}");
        pause.awaitHit();
        application.commit(
            workload.claimAnnotation("a", "b"), CONFIG_MAPS.manifest(Json.of("name", "witness")));
        // A sync prunes before it applies.
        Waiting.until("a sync", () -> box.find(CONFIG_MAPS, "witness").isPresent());
      }

      assertFinished();
      application.awaitSynced();
      assertThat(box.uids(Resource.REVISIONS)).isEqualTo(revisions);
    }
  }

  private Application deploy(ArgoCd argo) {
    Application application = argo.deploy(box, Mode.DEFAULT, workload);
    box.awaitReady("db");
    application.awaitSynced();
    return application;
  }
}
