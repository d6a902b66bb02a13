package dev.pvcsync.e2e.move;

import static dev.pvcsync.e2e.process.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterators;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.cluster.MoveRights;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.cluster.WebhookRoute;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.fixtures.Workload;
import dev.pvcsync.e2e.process.ControllerProcess;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.e2e.support.CrashMatrix;
import dev.pvcsync.e2e.support.CrashMatrix.Cell;
import dev.pvcsync.e2e.support.Write;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.RawObjects;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Kills pvc-sync before and after each write of a handover, and has the user make it worse while it
 * is down.
 */
@Tag("slow")
@Execution(ExecutionMode.SAME_THREAD)
class RenameCrashMatrixIT extends ClusterBase {
  private static final Map<String, Consumer<Sandbox>> FAULTS =
      ImmutableMap.of(
          "the PVCMove is deleted", box -> Move.rename(box).delete(),
          "the pod is deleted by force",
              box ->
                  box.kubectl(
                          "delete", "pod", "db-0", "--force", "--wait=false", "--ignore-not-found")
                      .run(),
          "it is scaled down and up",
              box -> {
                box.scale("db", 0);
                Waiting.until(
                    "the scale-down",
                    () ->
                        box.find(Resource.PODS, "db-0")
                            .filter(pod -> !RawObjects.isTerminating(pod))
                            .isEmpty());
                box.scale("db", 1);
              });

  private static MoveRights rights;
  private static WebhookRoute route;

  @AutoClose
  private final CrashMatrix matrix = new CrashMatrix(CLUSTER, this::newBox, route::awaitAnswering);

  private final Map<Sandbox, RenamedDb> dbs = new ConcurrentHashMap<>();
  private final Map<Sandbox, FaultProxy.Rule> traps = new ConcurrentHashMap<>();

  @BeforeAll
  static void start() {
    rights = new MoveRights(CLUSTER);
    route = new WebhookRoute(CLUSTER);
  }

  @AfterAll
  static void stop() {
    route.close();
    rights.close();
  }

  @TestFactory
  Stream<DynamicTest> killed() {
    Iterator<String> faults = Iterators.cycle(FAULTS.keySet());
    return matrix.crash(
        CrashMatrix.beforeAndAfter(
            writes(),
            (write, after) -> {
              String fault = faults.next();
              return new Cell(
                  CrashMatrix.name(write, after) + ", and " + fault,
                  this::prepare,
                  (proxy, own) ->
                      traps.computeIfAbsent(
                          own, unused -> proxy.cutOff(own.namespace(), write.in(own), after)),
                  own -> {
                    rename(own);
                    traps.get(own).awaitHit();
                    FAULTS.get(fault).accept(own);
                  },
                  own -> dbs.get(own).awaitUnder("store"));
            }),
        route.flag(),
        MoveRights.FLAG);
  }

  /**
   * The pod is deleted by hand, so that no write of the handover comes before the recreation has
   * ended.
   */
  private void rename(Sandbox own) {
    dbs.get(own).move().await(Reasons.SYNCED);
    dbs.get(own).apply(one("store")).run();
    own.awaitEvent(Resource.STATEFUL_SETS, "db", "Normal StsRecreated");
    eventually(
        () ->
            assertThat(RawObjects.finalizers(own.get(Resource.CLAIMS, "data-db-0")))
                .contains(Names.MOVE));
    own.delete(Resource.PODS, "db-0");
  }

  private void prepare(Sandbox own) {
    dbs.put(own, RenamedDb.deploy(own, one("data")));
    dbs.get(own).move().create();
  }

  private static Workload one(String template) {
    return RenamedDb.named(template).replicas(1).set("OnDelete", "spec", "updateStrategy", "type");
  }

  /**
   * From the record's creation to its end. The volume's writes lie between them, and the touches of
   * a pending claim have no fixed count.
   */
  private List<Write> writes() {
    prepare(box);
    try (FaultProxy proxy = new FaultProxy(CLUSTER);
        ControllerProcess controller =
            ControllerProcess.start(proxy.kubeconfig(), route.flag(), MoveRights.FLAG)) {
      route.awaitAnswering();
      rename(box);
      dbs.get(box).awaitUnder("store");
      List<Write> writes =
          Write.numbered(
                  proxy.calls().stream()
                      .filter(call -> call.isWrite() && call.namespace().equals(box.namespace())))
              .stream()
              .dropWhile(write -> !write.request().equals("POST replicamoves"))
              .filter(
                  write ->
                      !write.request().matches(".*(events|/status|statefulsets)")
                          && !(write.request().equals("PATCH persistentvolumeclaims")
                              && write.number() > 2))
              .toList();
      assertThat(writes)
          .contains(
              new Write("DELETE persistentvolumeclaims", 1),
              new Write("POST persistentvolumeclaims", 2),
              new Write("PATCH pods", 2));
      return writes;
    }
  }
}
