package dev.pvcsync.e2e.move;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Sets;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.faults.FaultProxy;
import dev.pvcsync.e2e.faults.ProxiedCall;
import dev.pvcsync.e2e.node.Node;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.standins.Provisioner;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.RawObjects;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import okhttp3.Response;

/**
 * One replica that is moved while it writes, and one fault. The replica notes each file that it has
 * written outside its volume, and at each start looks for them all.
 */
public final class Trial {
  /** What befalls a move at one of its writes. */
  public enum Fault {
    KILL_PVC_SYNC,
    KILL_THE_COPY,
    DELETE_THE_PVC_MOVE,
    SCALE_DOWN_AND_UP,
    FORCE_DELETE_THE_POD,
    DELETE_THE_RECORD,
    DELETE_THE_NEW_CLAIM,
    RESTART_THE_ROLLOUT,
    REINSTALL_AROUND_THE_POD,
    REMOVE_THE_PODS_FINALIZER;

    /**
     * Those that no care rules out. The others are a careless user's, and only the soak has them.
     */
    public static final Set<Fault> USUAL =
        Sets.immutableEnumSet(EnumSet.range(KILL_PVC_SYNC, FORCE_DELETE_THE_POD));
  }

  private static final String STATEFUL_SET =
      """
      metadata: {name: db}
      spec:
        selector: {matchLabels: {app: db}}
        persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
        template:
          metadata: {labels: {app: db}}
          spec:
            containers:
              - name: writer
                image: postgres:test
                env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}]
                command:
                  - sh
                  - -ec
                  - |
                    for noted in /notes/row-*; do
                      [ ! -e $noted ] || [ -s /data/${noted##*/} ] || echo ${noted##*/} >> /notes/missing
                    done
                    trap 'stop=1' INT TERM
                    write() { n=$((n + 1)); echo $n > /data/row-$POD-$n; : > /notes/row-$POD-$n; }
                    while [ -z "$stop" ]; do write; sleep 1 & wait || true; done
                    write
                volumeMounts: [{name: data, mountPath: /data}, {name: notes, mountPath: /notes}]
            volumes: [{name: notes, hostPath: {path: '%s', type: DirectoryOrCreate}}]
        volumeClaimTemplates:
          - metadata: {name: data}
            spec: {accessModes: [ReadWriteOnce], storageClassName: %s, resources: {requests: {storage: 8Mi}}}
      """;
  private static final String CLAIM = "data-db-0";

  private final Node node;
  private final Sandbox box;
  private final Move move;
  private final Path notes;
  private final String name;
  private final Predicate<ProxiedCall> at;
  private final Fault fault;
  private String oldVolume = "";

  /** The fault comes just after the first write in the namespace that {@code at} matches. */
  public Trial(Node node, String where, Predicate<ProxiedCall> at, Fault fault) {
    this.node = node;
    this.box = new Sandbox(node.cluster(), Sandbox.uniqueName());
    this.move = new Move(box, "storageClassName: %s, storage: 8Mi".formatted(Provisioner.NEW));
    this.notes = Path.of("/var/lib/notes", box.namespace());
    this.name = "%s at %s, in %s".formatted(fault, where, box.namespace());
    this.at = call -> call.isWrite() && call.namespace().equals(box.namespace()) && at.test(call);
    this.fault = fault;
  }

  /** The claim is made first, so that the template has the new values from the start. */
  void deploy() {
    box.create(
        Resource.CLAIMS,
        Sandbox.yaml(
            "{metadata: {name: %s, labels: {app: db}}, spec: {accessModes: [ReadWriteOnce], storageClassName: %s, resources: {requests: {storage: 16Mi}}}}"
                .formatted(CLAIM, Provisioner.OLD)));
    createStatefulSet();
  }

  private void createStatefulSet() {
    box.create(
        Resource.STATEFUL_SETS, Sandbox.yaml(STATEFUL_SET.formatted(notes, Provisioner.NEW)));
  }

  FaultProxy.Rule begin(FaultProxy proxy) {
    box.awaitReady("db");
    Waiting.until("a row", () -> !rows(notes).isEmpty());
    oldVolume = Json.string(box.get(Resource.CLAIMS, CLAIM), "spec", "volumeName");
    FaultProxy.Rule trap =
        fault == Fault.KILL_PVC_SYNC
            ? proxy.cutOff(box.namespace(), at, true)
            : proxy.on(
                at,
                1,
                call -> {
                  Response answer = call.forward();
                  strike();
                  call.relay(answer);
                });
    move.create();
    return trap;
  }

  private void strike() {
    switch (fault) {
      case KILL_PVC_SYNC ->
          throw new IllegalStateException("That is done for many trials at once.");
      case KILL_THE_COPY ->
          box.list(Resource.PODS).stream()
              .filter(pod -> Meta.of(pod).name().contains("-copy-"))
              .forEach(pod -> forceDelete(Meta.of(pod).name()));
      case DELETE_THE_PVC_MOVE -> move.delete();
      case SCALE_DOWN_AND_UP -> {
        box.scale("db", 0);
        Waiting.until(
            "the StatefulSet controller", () -> RawObjects.isObserved(box.statefulSet("db")));
        box.scale("db", 1);
      }
      case FORCE_DELETE_THE_POD -> forceDelete("db-0");
      case DELETE_THE_RECORD ->
          box.kubectl("delete", "replicamoves", "--all", "--wait=false").run();
      case DELETE_THE_NEW_CLAIM ->
          box.uids(Resource.CLAIMS).keySet().stream()
              .filter(claim -> claim.contains("-new-"))
              .forEach(
                  claim ->
                      box.kubectl("delete", "pvc", claim, "--wait=false", "--ignore-not-found")
                          .run());
      case RESTART_THE_ROLLOUT -> box.kubectl("rollout", "restart", "statefulset/db").run();
      case REINSTALL_AROUND_THE_POD -> {
        box.kubectl("delete", "statefulset/db", "--cascade=orphan").run();
        createStatefulSet();
      }
      case REMOVE_THE_PODS_FINALIZER ->
          box.kubectl("patch", "pod", "db-0", "--type=merge", "-p", "metadata: {finalizers: []}")
              .attempt();
    }
  }

  private void forceDelete(String pod) {
    box.kubectl("delete", "pod", pod, "--force", "--wait=false", "--ignore-not-found").run();
  }

  /**
   * Makes the PVCMove again if it is gone or has failed, as the manual says. Returns whether it is
   * Ready.
   */
  boolean retryUnlessReady() {
    String reason = Json.string(move.ready(), "reason");
    if (reason.equals(Reasons.MOVE_FAILED)) {
      move.delete();
    } else if (box.find(Resource.PVC_MOVES, Move.NAME).isEmpty()
        && box.list(Resource.REPLICA_MOVES).isEmpty()) {
      move.awaitNothingLeft();
      move.create();
    }
    return reason.equals(Reasons.SYNCED);
  }

  /**
   * Throws unless the replica runs on a new volume with all its rows, and has never run without
   * one.
   */
  public void check() {
    move.await(Reasons.SYNCED);
    move.awaitNothingLeft();
    box.awaitReady("db");
    String pod = Meta.of(box.get(Resource.PODS, "db-0")).uid();
    Waiting.until("a row of the last pod", () -> rows(notes).contains("row-" + pod + "-1"));
    JsonObject claim = box.get(Resource.CLAIMS, CLAIM);
    Set<String> lost = rows(notes);
    lost.removeAll(rows(Provisioner.folderOf(claim)));
    checkState(lost.isEmpty(), "%s lost %s", this, lost);
    checkState(
        !Files.exists(notes.resolve("missing")), "%s started without some of its rows", this);
    checkState(
        Json.string(claim, "spec", "storageClassName").equals(Provisioner.NEW),
        "%s has not moved",
        this);
    List<JsonObject> claims = box.list(Resource.CLAIMS);
    checkState(
        claims.size() == 2
            && claims.stream()
                .anyMatch(
                    it ->
                        Json.string(it, "spec", "volumeName").equals(oldVolume)
                            && !rows(Provisioner.folderOf(it)).isEmpty()),
        "%s has not kept just its old volume",
        this);
    for (JsonObject each : claims) {
      JsonObject volume =
          node.cluster()
              .api()
              .find(Resource.VOLUMES, "", Json.string(each, "spec", "volumeName"))
              .orElseThrow();
      checkState(
          Json.string(volume, "spec", "persistentVolumeReclaimPolicy").equals("Delete"),
          "%s has left a reclaim policy changed",
          this);
    }
    box.deleteNamespace();
  }

  private static Set<String> rows(Path folder) {
    return Stream.ofNullable(folder.toFile().list())
        .flatMap(Stream::of)
        .filter(file -> file.startsWith("row-"))
        .collect(Collectors.toCollection(HashSet::new));
  }

  Fault fault() {
    return fault;
  }

  String state() {
    return this + ": " + move.ready();
  }

  @Override
  public String toString() {
    return name;
  }
}
