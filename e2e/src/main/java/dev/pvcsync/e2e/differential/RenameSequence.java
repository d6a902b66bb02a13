package dev.pvcsync.e2e.differential;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Maps;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.move.Move;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.Resource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * The commands of one seed, with a PVCMove that renames a template. In a StatefulSet whose fields
 * were mutable, each replica would keep its volumes whatever they are called.
 */
final class RenameSequence {
  private static final int COMMANDS = 7;

  private final long seed;
  private final Differential run;
  private final Random random;
  private final Sandbox box;
  private final Tool tool;
  private final Move move;
  private final List<String> log = new ArrayList<>();
  private final Set<String> crashing = new HashSet<>();
  private Spec spec;

  RenameSequence(long seed, Differential run) {
    this.seed = seed;
    this.run = run;
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.box = new Sandbox(run.cluster(), Sandbox.uniqueName());
    this.tool = new Tool(Tool.NAMES.get((int) (seed % Tool.NAMES.size())), run.cluster(), box);
    this.move = Move.rename(box);
    this.spec =
        new Spec()
            .with(
                first -> {
                  first.whenScaled = "Retain";
                  first.parallel = random.nextBoolean();
                });
  }

  void run() {
    try {
      run.cluster().standIns().waitForClaimsIn(box.namespace());
      box.kubectl("label", "namespace", box.namespace(), Names.ENABLED + "=true").run();
      tool.deploy(spec).run();
      move.create();
      deploy(renamed());
      for (int i = 0; i < COMMANDS; i++) {
        next();
      }
      if (random.nextBoolean()) {
        compareAtRest();
      }
      log.add("the PVCMove is deleted");
      move.delete();
      compareAtRest();
      move.awaitNothingLeft();
      box.deleteNamespace();
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError(
          "Seed %d failed with %s in %s: %s%n  %s"
              .formatted(seed, tool, box.namespace(), e.getMessage(), String.join("\n  ", log)),
          e);
    }
  }

  private void next() {
    run.disturbances().delayStartsIn(box.namespace());
    String pod = "db-" + random.nextInt(Sequence.MOST_REPLICAS);
    int replicas = random.nextInt(Sequence.MOST_REPLICAS + 1);
    switch (random.nextInt(8)) {
      case 0, 1, 2 -> deploy(renamed());
      case 3, 4 ->
          settle(
              "scale",
              () -> box.kubectl("scale", "statefulset/db", "--replicas=" + replicas).attempt(),
              spec.with(next -> next.replicas = replicas));
      case 5 -> {
        log.add("pod " + pod + " dies");
        box.kubectl("delete", "pod", pod, "--ignore-not-found", "--wait=false").run();
      }
      // The rollout stops there, so that the next commands meet it half done.
      case 6 -> {
        log.add("pod " + pod + " crashes");
        crashing.add(pod);
        run.cluster().standIns().crashLoop(box.namespace(), pod, true);
      }
      default -> awaitRecreation();
    }
  }

  /** The other name, which after the first time is a rollback. */
  private Spec renamed() {
    String from = spec.templates.get(0);
    String to = from.equals("data") ? "store" : "data";
    return spec.with(
        next -> {
          next.templates = List.of(to, "logs");
          next.mounts =
              next.mounts.stream()
                  .map(
                      mount ->
                          mount.volume().equals(from) ? mount.of(to, Mount.Source.TEMPLATE) : mount)
                  .toList();
        });
  }

  private void deploy(Spec next) {
    settle(
        "upgrade",
        () -> {
          // A recreation that ends between Helm 3's read and its patch is a race that the manual
          // names.
          Lock endings =
              tool.isHelm3() ? run.disturbances().endingsIn(box.namespace()) : new ReentrantLock();
          endings.lock();
          try {
            return tool.deploy(next).attempt();
          } finally {
            endings.unlock();
          }
        },
        next);
    run.count("renames");
  }

  /** A command may fail only for its moment, and then succeeds at rest. */
  private void settle(String what, Supplier<Command.Result> command, Spec next) {
    run.count("commands");
    for (boolean rested = false; ; rested = true) {
      int began = run.disturbances().now();
      Command.Result result = command.get();
      log.add(
          "%s to %s%s"
              .formatted(
                  what, next.summary(), result.status() == 0 ? "" : " FAILED: " + result.err()));
      if (result.status() == 0) {
        break;
      }
      checkState(Sequence.isPassing(result.err()), "it is refused for good");
      checkState(!rested || run.disturbances().wasDownSince(began), "it is refused at rest");
      run.count("refused, and retried");
      run.disturbances().awaitRunning();
      compareAtRest();
    }
    spec = next;
  }

  private void awaitRecreation() {
    log.add("the edit is made");
    Waiting.until(
        "the edit to be made",
        () -> Snapshot.of(box).live().filter(live -> !live.changing()).isPresent());
  }

  private void compareAtRest() {
    run.disturbances().stopDelayingStartsIn(box.namespace());
    crashing.forEach(pod -> run.cluster().standIns().crashLoop(box.namespace(), pod, false));
    crashing.clear();
    Waiting.eventually(
        () ->
            differences()
                .ifPresent(
                    found -> {
                      throw new AssertionError(found);
                    }));
    Map<String, String> volumes = move.volumes();
    for (int ordinal = 0; ordinal < Sequence.MOST_REPLICAS; ordinal++) {
      String pod = "db-" + ordinal;
      Set<String> started = run.cluster().standIns().volumesOf(box.namespace(), pod);
      Set<String> own = Set.copyOf(Maps.filterKeys(volumes, claim -> claim.endsWith(pod)).values());
      checkState(
          started.isEmpty() || started.equals(own),
          "pod %s has been started on %s, and its volumes are %s",
          pod,
          started,
          own);
    }
    log.add("at rest");
  }

  private Optional<String> differences() {
    JsonObject live = box.statefulSet("db");
    List<Snapshot.Pod> pods = List.copyOf(Snapshot.of(box).pods());
    Set<String> bound = move.volumes().keySet();
    boolean exists = box.find(Resource.PVC_MOVES, Move.NAME).isPresent();
    int pending = box.list(Resource.CLAIMS).size() - bound.size();
    if (!Spec.summaryOf(live).equals(spec.summary())
        || !Snapshot.isAtRest(live)
        || !box.list(Resource.RECORDS).isEmpty()
        || !box.list(Resource.REPLICA_MOVES).isEmpty()) {
      return Optional.of("the StatefulSet is %s, or not at rest".formatted(Spec.summaryOf(live)));
    }
    if (pods.size() != spec.replicas
        || !pods.stream().allMatch(pod -> pod.ready() && pod.mounts().equals(spec.mounts))) {
      return Optional.of("the pods are " + pods);
    }
    boolean named =
        spec.claims(0, Sequence.MOST_REPLICAS).containsAll(bound)
            && bound.containsAll(spec.claims(0, spec.replicas));
    return named
            && pending
                == (exists ? bound.stream().filter(claim -> !claim.startsWith("logs")).count() : 0)
        ? Optional.empty()
        : Optional.of("the bound claims are %s, and %d are pending".formatted(bound, pending));
  }
}
