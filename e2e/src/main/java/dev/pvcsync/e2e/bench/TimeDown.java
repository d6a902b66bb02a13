package dev.pvcsync.e2e.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.e2e.Script;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.move.Move;
import dev.pvcsync.e2e.node.Build;
import dev.pvcsync.e2e.node.Installation;
import dev.pvcsync.e2e.node.Node;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.standins.Provisioner;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.move.copy.Copy;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.sync.views.ClaimView;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What {@code e2e/bench time-down} runs: how long a replica on the real node is down for a move,
 * and for the same by hand. Its volumes are folders on a disk, and its container starts and stops
 * at once.
 */
public final class TimeDown {
  private static final String CLAIM = "data-db-0";
  private static final String STATEFUL_SET =
      """
      metadata: {name: db}
      spec:
        selector: {matchLabels: {app: db}}
        template:
          metadata: {labels: {app: db}}
          spec:
            containers:
              - name: main
                image: postgres:test
                command: [sh, -c, "trap exit INT TERM; sleep 86400 & wait"]
                volumeMounts: [{name: data, mountPath: /data}]
        volumeClaimTemplates:
          - metadata: {name: data}
            spec: {accessModes: [ReadWriteOnce], storageClassName: %s, resources: {requests: {storage: 8Gi}}}
      """;

  private final Results results = new Results();
  private final Node node = new Node();

  private TimeDown() {}

  public static void main(String[] args) {
    Path scratch =
        Repo.io(
            () ->
                Files.createTempDirectory(
                    Path.of(Tools.setting("pvcsync.scratch", Repo.path("e2e/target").toString())),
                    "volumes-"));
    System.setProperty("pvcsync.volumes", scratch.toString());
    System.setProperty("pvcsync.patience", "900");
    Script.exitAfter(
        () -> {
          try {
            new TimeDown().measure();
          } finally {
            Command.of("rm", "-rf", scratch).run();
          }
        });
  }

  private void measure() {
    new Installation(node).deploy(Build.current(), true);
    Map<String, Sandbox> boxes = Maps.toMap(CopyTrees.ALL.keySet(), this::deploy);
    // The last pass compares every file that had changed just before the first.
    Uninterruptibles.sleepUninterruptibly(Copy.SETTLING);
    boxes.forEach(
        (title, box) -> {
          Script.step(title);
          Duration ours = byPvcSync(box);
          Duration theirs = byHand(box);
          results.figure(title + ": down for a move, ms", ours.toMillis());
          results.figure("  by hand", theirs.toMillis());
          results.ratio("pvc-sync / that", ours, theirs);
        });
    results.print();
  }

  /** The claim is made first, so that the template has the new class from the start. */
  private Sandbox deploy(String tree) {
    Sandbox box = new Sandbox(node.cluster(), Sandbox.uniqueName());
    box.create(Resource.CLAIMS, claim(CLAIM, Provisioner.OLD, ""));
    box.create(Resource.STATEFUL_SETS, Sandbox.yaml(STATEFUL_SET.formatted(Provisioner.NEW)));
    box.awaitReady("db");
    requireNonNull(CopyTrees.ALL.get(tree)).accept(folder(box, CLAIM).resolve("tree"));
    return box;
  }

  /**
   * A disruption budget holds the stop back until the first pass has ended and 1% of the files have
   * changed.
   */
  private Duration byPvcSync(Sandbox box) {
    box.kubectl("create", "pdb", "db", "--selector=app=db", "--max-unavailable=0").run();
    Move move = new Move(box, "storageClassName: " + Provisioner.NEW).create();
    Waiting.until("the first pass", () -> move.ready().toString().contains("disruption budget"));
    CopyTrees.change(folder(box, CLAIM));
    String pod = Meta.of(box.get(Resource.PODS, "db-0")).uid();
    box.delete(Resource.BUDGETS, "db");
    await(box, now -> now.filter(it -> !RawObjects.isTerminating(it)).isEmpty());
    Stopwatch down = Stopwatch.createStarted();
    awaitSuccessor(box, pod);
    Duration time = down.elapsed();
    move.await(Reasons.SYNCED);
    return time;
  }

  /**
   * The new volume is ready beforehand, and rsync runs on the node, so no pod has to start for it.
   */
  private Duration byHand(Sandbox box) {
    JsonObject fresh = claim("by-hand", Provisioner.OLD, "");
    Json.ensure(fresh, "metadata", "annotations")
        .add(
            "volume.kubernetes.io/selected-node",
            Json.at(box.get(Resource.PODS, "db-0"), "spec", "nodeName"));
    box.create(Resource.CLAIMS, fresh);
    box.awaitReady("db");
    String volume = ClaimView.of(box.get(Resource.CLAIMS, "by-hand")).volumeName();
    box.kubectl(
            "patch",
            "pv",
            volume,
            ClaimView.of(box.get(Resource.CLAIMS, CLAIM)).volumeName(),
            "-p",
            "spec: {persistentVolumeReclaimPolicy: Retain}")
        .run();
    Command.of(
            "sh", "-c", "sync; find \"$0\" -type f -exec cat {} + > /dev/null", folder(box, CLAIM))
        .run();
    String pod = Meta.of(box.get(Resource.PODS, "db-0")).uid();

    Stopwatch down = Stopwatch.createStarted();
    box.kubectl("scale", "statefulset/db", "--replicas=0").run();
    await(box, Optional::isEmpty);
    Command.of(Tools.find("rsync"), "-aHAXS", folder(box, CLAIM) + "/", folder(box, "by-hand"))
        .run();
    Command.of("sync", "--file-system", folder(box, "by-hand")).run();
    box.kubectl("delete", "pvc", CLAIM, "by-hand").run();
    box.kubectl(
            "patch", "pv", volume, "-p", "spec: {claimRef: {name: %s, uid: null}}".formatted(CLAIM))
        .run();
    box.kubectl("create", "-f", "-").input(claim(CLAIM, Provisioner.OLD, volume)).run();
    box.kubectl("scale", "statefulset/db", "--replicas=1").run();
    awaitSuccessor(box, pod);
    return down.elapsed();
  }

  private static void awaitSuccessor(Sandbox box, String uid) {
    await(
        box,
        pod ->
            pod.filter(it -> !Meta.of(it).uid().equals(uid) && RawObjects.hasCondition(it, "Ready"))
                .isPresent());
  }

  private static void await(Sandbox box, Predicate<Optional<JsonObject>> condition) {
    Waiting.until("the replica's pod", () -> condition.test(box.find(Resource.PODS, "db-0")));
  }

  private static Path folder(Sandbox box, String claim) {
    return Provisioner.folderOf(box.get(Resource.CLAIMS, claim));
  }

  private static JsonObject claim(String name, String storageClass, String volume) {
    return Sandbox.yaml(
        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s}, spec: {accessModes: [ReadWriteOnce], storageClassName: %s, volumeName: '%s', resources: {requests: {storage: 8Gi}}}}"
            .formatted(name, storageClass, volume));
  }
}
