package dev.pvcsync.e2e.resilience;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.fixtures.Bulk;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What tenants store, against the image's JVM flags and the chart's memory limit. */
@Tag("slow")
@Order(Integer.MAX_VALUE)
@Execution(ExecutionMode.SAME_THREAD)
class MemoryIT extends ClusterBase {
  private static final ApiServer AS_CONTROLLER = Cluster.connect(CLUSTER.controllerKubeconfig());
  private static final int RECORDS = 200;

  /** How many of the records the test gets by a recreation, which takes seconds at this size. */
  private static final int RECREATIONS = Integer.getInteger("pvcsync.recreations", 2);

  @ParameterizedTest
  @EnumSource
  void unrelatedClaimsCostNextToNothingHoweverBulky(Bulk bulk) {
    box.deploy(new Workload("db"));
    bulk.fill(box, bulk.heapful());

    try (ControllerProcess controller = start()) {
      box.want("db", "annotations: {a: b}");

      box.awaitSynced("db");
      assertThat(box.templateAnnotations("db")).containsEntry("a", "b");
      assertThat(controller.process().isAlive()).isTrue();
    }
  }

  @Test
  void bulkyObjectsAreSyncedUpToTheLimitAndPastItOnlyTheirStatefulSetIsRefused() {
    box.deploy(new Workload("db").deletingClaims().claimAnnotation("notes", "x".repeat(20_000)));
    box.deploy(new Workload("huge").replicas(9));
    Stream.concat(Stream.of("data-db-0"), IntStream.range(0, 9).mapToObj(i -> "data-huge-" + i))
        .forEach(
            claim ->
                box.patch(
                    Resource.CLAIMS,
                    claim,
                    Json.of("metadata", Json.of("annotations", Bulk.MANY_KEYS.annotations(0)))
                        .toString()));

    try (ControllerProcess controller = start()) {
      box.want("huge", "annotations: {a: b}");
      box.want("db", "annotations: {a: b}");

      assertThat(box.await("huge", Reasons.BLOCKED)).contains("StatefulSet huge", "16 MiB");
      box.awaitSynced("db");
      assertThat(box.templateAnnotations("db")).containsKeys("a", "notes");
      assertThat(box.annotations("data-db-0"))
          .containsKeys("a", "notes")
          .hasSizeGreaterThan(20_000);
    }
  }

  @Test
  void twoHundredFinishedRecreationsOfLargeStatefulSetsFitAndSoDoesAStartOnThem() {
    wantOfAllLarge();
    IntStream.range(RECREATIONS, RECORDS)
        .parallel()
        .forEach(
            i -> {
              JsonObject record = recordOf(idle("db" + i).claimAnnotation("a", "b"));
              Json.object(record, "spec")
                  .addProperty("statefulSet", large(idle("db" + i)).toString());
              AS_CONTROLLER.create(Resource.RECORDS, box.namespace(), record);
            });

    try (ControllerProcess controller = start()) {
      for (int i = 0; i < RECREATIONS; i++) {
        String name = "db" + i;
        box.create(Resource.STATEFUL_SETS, large(idle(name)).json());
        controller
            .process()
            .await(
                "the recreation of " + name,
                () -> controller.log().contains("Recreated StatefulSet " + name + " "));
      }
      box.awaitSynced("db");
    }
    assertThat(recreations()).isEqualTo(RECREATIONS);

    try (ControllerProcess next = start()) {
      assertAnotherIsSynced();
      assertThat(next.process().isAlive()).isTrue();
    }
    assertThat(records()).hasSize(RECORDS);
  }

  /** Whole, these records would take 90 MB. The heap is a small one, so that fewer are needed. */
  @Test
  void failedRecreationsWithALargeChangeFitAndAreNotTriedAgain() {
    int count = 48;
    for (int i = 0; i < count; i++) {
      Workload workload = idle("db" + i).templates("data", "logs");
      JsonObject record = recordOf(workload);
      Json.object(record, "status").addProperty("phase", "Failed");
      Json.object(record, "spec").addProperty("statefulSet", workload.toString());
      for (String part : List.of("volumeClaimTemplates", "claims")) {
        for (String template : List.of("data", "logs")) {
          Json.ensure(record, "spec", part, template, "annotations")
              .addProperty("notes", "€" + "x".repeat(240_000));
        }
      }
      AS_CONTROLLER.create(Resource.RECORDS, box.namespace(), record);
    }
    wantOfAllLarge();

    try (ControllerProcess controller =
        new ControllerProcess(
                Jvm.plain().with("-Xmx80m", "-jar", Repo.jar()),
                CLUSTER.controllerKubeconfig(),
                "--namespace",
                box.namespace())
            .awaitReady()) {
      assertThat(box.await("db", Reasons.BLOCKED)).contains("recreated, but without the change");
      assertAnotherIsSynced();
    }

    assertThat(recreations()).as("that of the other StatefulSet alone").isOne();
    assertThat(records()).hasSize(count);
  }

  private void wantOfAllLarge() {
    box.pvcSync(
        "db",
        "{statefulSets: {selector: {matchLabels: {size: large}}}, volumeClaimTemplates: {data:"
            + " {annotations: {a: b}}}}");
  }

  private void assertAnotherIsSynced() {
    box.deploy(new Workload("other"));
    box.want("other", "annotations: {a: b}");
    box.awaitSynced("other");
  }

  private List<Meta> records() {
    List<Meta> records = new ArrayList<>();
    CLUSTER
        .api()
        .listMetadata(
            Resource.RECORDS, box.namespace(), Filter.NONE, each -> records.add(Meta.of(each)));
    return records;
  }

  /** With no claims to patch, a finished record stays for good, to notice a revert. */
  private static Workload idle(String name) {
    return new Workload(name).replicas(0).label("size", "large");
  }

  /** One character outside Latin-1 makes Java keep two bytes for each. */
  private static Workload large(Workload workload) {
    return workload.set(
        List.of("€" + "x".repeat(950_000)), "spec", "template", "spec", "containers", 0, "args");
  }

  /** Creates a StatefulSet, and returns the record that release 0.3.0 would have left of it. */
  private JsonObject recordOf(Workload workload) {
    Meta made = Meta.of(box.create(Resource.STATEFUL_SETS, workload.json()));
    JsonObject record =
        Sandbox.yaml(
            Repo.read(
                Repo.path(
                    "e2e/src/test/resources/stored/v1alpha1-0.3.0/finished-record-with-witness.yaml")));
    Json.object(record, "metadata").keySet().retainAll(Set.of("annotations", "labels"));
    Json.object(record, "metadata").addProperty("name", made.name());
    Json.object(record, "status").addProperty("currentUID", made.uid());
    return record;
  }

  private ControllerProcess start() {
    return ControllerProcess.start(CLUSTER.controllerKubeconfig(), "--namespace", box.namespace());
  }
}
