package dev.pvcsync.e2e.fields;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.gson.JsonNull;
import dev.pvcsync.e2e.cluster.RelabelRight;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.support.Deployer;
import dev.pvcsync.e2e.support.FixedFieldsBase;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each edit alone, by each tool and under each update strategy, and the histories of two public
 * charts.
 */
@Tag("slow")
class EachEditIT extends FixedFieldsBase {
  @AutoClose static RelabelRight right;

  @BeforeAll
  static void allowRelabelling() {
    right = new RelabelRight(CLUSTER);
  }

  static Stream<Arguments> cases() {
    return Lists.<Object>cartesianProduct(
            List.of(Deployer.Tool.values()),
            List.of(Edit.POLICY, Edit.SERVICE_NAME, Edit.SELECTOR),
            List.of("RollingUpdate", "OnDelete"))
        .stream()
        .map(each -> Arguments.of(each.toArray()));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void isMadeAndRolledBack(Deployer.Tool tool, Edit edit, String updateStrategy) {
    assertEditedAndRolledBack(tool.in(box), edit, updateStrategy);
  }

  /**
   * The shape of Bitnami's PostgreSQL chart, whose version 9 moved to Kubernetes' recommended
   * labels.
   */
  @ParameterizedTest
  @EnumSource(names = {"HELM_3", "HELM_4"})
  void followsAChartThatRenamesItsLabels(Deployer.Tool tool) {
    Map<String, String> early = Map.of("app", "postgresql", "release", "db", "role", "master");
    Map<String, String> standard =
        Map.of(
            "app.kubernetes.io/name",
            "postgresql",
            "app.kubernetes.io/instance",
            "db",
            "role",
            "master");
    Map<String, String> renamed =
        Map.of(
            "app.kubernetes.io/name",
            "postgresql",
            "app.kubernetes.io/instance",
            "db",
            "role",
            "primary");
    walk(
        tool,
        List.of(
            version(early, "chart", "8.10.14"),
            version(standard, "helm.sh/chart", "9.0.0"),
            version(renamed, "helm.sh/chart", "10.0.0")));
  }

  /**
   * The shape of Grafana's Loki chart, whose version 5.5.6 changed the pod management policy, which
   * a later one put back.
   */
  @ParameterizedTest
  @EnumSource(names = {"HELM_3", "HELM_4"})
  void followsAChartThatChangesItsPolicyAndBack(Deployer.Tool tool) {
    Map<String, String> labels =
        Map.of("app.kubernetes.io/name", "loki", "app.kubernetes.io/component", "write");
    walk(
        tool,
        List.of(
            version(labels, "helm.sh/chart", "5.5.5"),
            version(labels, "helm.sh/chart", "5.5.6")
                .set(JsonNull.INSTANCE, "spec", "podManagementPolicy")
                .pruned(),
            version(labels, "helm.sh/chart", "5.5.7")));
  }

  private static Workload version(Map<String, String> selector, String chartLabel, String number) {
    return original()
        .selecting(selector)
        .set(number, "spec", "template", "metadata", "labels", chartLabel)
        .image("database:" + number);
  }

  private void walk(Deployer.Tool tool, List<Workload> versions) {
    excuse("pod .* was deleted");
    Deployer deployer = tool.in(box);
    for (Workload version : versions) {
      deployer.deploy().accept(version);
      assertLive(version);
    }
    assertThat(INVARIANTS.deletedPods(box.namespace()))
        .containsExactly("db-1", "db-0", "db-1", "db-0");
    assertCreated(box, 2);
  }
}
