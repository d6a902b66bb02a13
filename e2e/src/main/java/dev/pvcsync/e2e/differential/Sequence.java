package dev.pvcsync.e2e.differential;

import static com.google.common.base.Preconditions.checkState;

import com.google.gson.JsonObject;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.fixtures.PrintedConsent;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The commands of one seed, in a namespace of their own. The seed does not fix their timing. */
final class Sequence {
  static final int MOST_REPLICAS = 3;

  private static final int COMMANDS = 6;

  /** What a command fails with when it only came at a bad moment. */
  private static final Pattern PASSING =
      Pattern.compile("(?i)retry|not found|has been modified|already exists|Precondition failed");

  private final long seed;
  private final Differential run;
  private final Random random;
  private final Edits edits;
  private final Sandbox box;
  private final Tool tool;
  private final Oracle oracle;
  private final DataOracle data;
  private final List<String> log = new ArrayList<>();

  /** The manifests that were deployed, by Helm's revision or in order. */
  private final NavigableMap<Integer, Spec> deployed = new TreeMap<>();

  private int lastRest;

  Sequence(long seed, Differential run) {
    this.seed = seed;
    this.run = run;
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.edits = new Edits(random);
    this.box = new Sandbox(run.cluster(), Sandbox.uniqueName());
    this.tool = new Tool(Tool.NAMES.get((int) (seed % Tool.NAMES.size())), run.cluster(), box);
    this.oracle = new Oracle(new Spec());
    this.data = new DataOracle(oracle);
  }

  void run() {
    try {
      run.cluster()
          .api()
          .patch(
              Resource.NAMESPACES,
              new Meta("", box.namespace(), "", ""),
              Sandbox.yaml(
                  "metadata: {labels: {pvcsync.dev/enabled: 'true'}, annotations:"
                      + " {pvcsync.dev/allow: all}}"));
      tool.deploy(oracle.spec()).run();
      deployed.put(1, oracle.spec());
      compareAtRest();
      for (int i = 0; i < COMMANDS; i++) {
        next();
        if (random.nextInt(4) == 0) {
          compareAtRest();
        }
      }
      if (random.nextInt(3) == 0) {
        uninstall();
      }
      compareAtRest();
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
    Spec now = oracle.spec();
    switch (random.nextInt(13)) {
      case 0, 1, 6 -> rollBack();
      case 2 -> {
        int replicas = edits.replicas();
        issue(
            "scale",
            box.kubectl("scale", "statefulset/db", "--replicas=" + replicas),
            now.with(next -> next.replicas = replicas));
      }
      case 3, 7 -> patch(now);
      case 4 ->
          oracle
              .undone()
              .ifPresent(
                  next -> issue("undo", box.kubectl("rollout", "undo", "statefulset/db"), next));
      case 5 -> {
        String pod = "db-" + random.nextInt(MOST_REPLICAS);
        log.add("pod " + pod + " dies");
        box.kubectl("delete", "pod", pod, "--ignore-not-found", "--wait=false").run();
        oracle.podDied();
      }
      default -> deploy("upgrade", edits.of(now), Optional.empty());
    }
  }

  private void patch(Spec now) {
    int image = edits.nextSerial();
    String policy = Edits.other(now.whenScaled);
    Command patch = box.kubectl("patch", "statefulset/db", "-p");
    switch (random.nextInt(3)) {
      case 0 ->
          issue(
              "set image",
              box.kubectl("set", "image", "statefulset/db", "main=database:" + image),
              now.with(next -> next.image = image));
      case 1 ->
          issue(
              "patch",
              patch.with(
                  "spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: %s}}"
                      .formatted(policy)),
              now.with(next -> next.whenScaled = policy));
      default ->
          issue(
              "patch",
              patch.with("spec: {serviceName: s%d}".formatted(image)),
              now.with(next -> next.serviceName = "s" + image));
    }
  }

  /**
   * Helm works out what a rollback removes from its latest revision, even if that failed. So after
   * a failure the earlier manifest is deployed as an upgrade.
   */
  private void rollBack() {
    Map.Entry<Integer, Spec> earlier = deployed.lowerEntry(deployed.lastKey());
    if (earlier != null) {
      deploy(
          "rollback",
          earlier.getValue(),
          Optional.of(tool.rollBack(earlier.getKey()))
              .filter(unused -> tool.isHelm() && tool.revision() == deployed.lastKey()));
    }
  }

  private void deploy(String what, Spec next, Optional<Command> rollback) {
    if (tool.patches() && oracle.mayLookLikeARollback(next)) {
      compareAtRest();
    }
    Attempt first = planAndDeploy(what, rollback.orElseGet(() -> tool.deploy(next)), next);
    if (first.failed() && rollback.isPresent() && tool.isHelm3()) {
      remindHelm3();
    }
    if (settle(first, () -> planAndDeploy(what, tool.deploy(next), next))) {
      deployed.put(tool.isHelm() ? tool.revision() : deployed.lastKey() + 1, next);
    }
  }

  private Attempt planAndDeploy(String what, Command command, Spec next) {
    int began = run.disturbances().now();
    Snapshot planned = Snapshot.of(box);
    Optional<String> refusal = refusalByPlan(next, began);
    Optional<PrintedConsent> printed = refusal.flatMap(PrintedConsent::in);
    Attempt attempt = attemptDeploy(what, command, next);
    boolean denied = printed.isPresent() || attempt.denial().isPresent();
    // What the rules and promise 9 say depends on how far an earlier edit has got.
    boolean racing =
        !planned.atRest()
            && (oracle.forbids(next).isPresent() || (denied && !planned.equals(attempt.after())));
    if (!racing
        && Stream.of(refusal, attempt.error())
            .flatMap(Optional::stream)
            .noneMatch(Sequence::isPassing)
        && !run.disturbances().wasDownSince(began)) {
      checkState(
          refusal.isPresent() == attempt.failed() && printed.equals(attempt.denial()),
          "plan disagrees: %s",
          refusal.orElse("it accepts"));
      run.count(denied ? "denials of plan compared" : "verdicts of plan compared");
    }
    return attempt;
  }

  static boolean isPassing(String error) {
    return PASSING.matcher(error).find() && PrintedConsent.in(error).isEmpty();
  }

  /**
   * After any failed rollback, Helm 3 takes its target for deployed, and no longer removes what
   * that lacks.
   */
  private void remindHelm3() {
    compareAtRest();
    Waiting.until(
        "Helm to deploy what is there",
        () -> !attempt("upgrade", tool.deploy(oracle.spec()), oracle.spec()).failed());
  }

  /** While pvc-sync is down, {@code plan} may be unable to check, and then fails. */
  private Optional<String> refusalByPlan(Spec next, int began) {
    try {
      return run.refusalByPlan(box, next.manifest());
    } catch (ApiFailure e) {
      if (!e.isFailedWebhookCall() || !run.disturbances().wasDownSince(began)) {
        throw e;
      }
      return Optional.of(e.toString());
    }
  }

  /** For a command that sends no manifest, and so restates no edit that waits. */
  private void issue(String what, Command command, Spec next) {
    Attempt first = attempt(what, command, next);
    checkState(
        first.denial().isEmpty() || !next.fixedFields().equals(oracle.spec().fixedFields()),
        "promise 9 denied a patch of no fixed field");
    settle(first, () -> attempt(what, command, next));
  }

  /**
   * A command that was refused has changed nothing. Unless a rule forbids it, it succeeds at rest,
   * with consent if it leaves a volume. Now and then the user gives up instead of consenting.
   */
  private boolean settle(Attempt first, Supplier<Attempt> again) {
    Spec next = first.next();
    boolean forbidden = oracle.forbids(next).isPresent();
    boolean leaves = !DataOracle.left(oracle.spec().mounts, next).isEmpty();
    boolean givesUp = random.nextInt(5) == 0;
    boolean pastesAnyway = random.nextBoolean();
    Set<String> counted = new HashSet<>(Set.of("commands"));
    Attempt attempt = first;
    boolean rested = false;
    while (attempt.failed()) {
      boolean denied = attempt.denial().isPresent();
      if (forbidden) {
        counted.add("refused by a rule");
        break;
      }
      // A pod that was made while pvc-sync was down can have older volumes even at rest.
      if (denied && (leaves || rested)) {
        counted.add("refused by promise 9");
        if (!givesUp || pastesAnyway) {
          paste(attempt);
        }
        if (givesUp) {
          counted.add("given up");
          break;
        }
        attempt = repeatWithConsent(attempt, again, rested);
      } else {
        counted.add(denied ? "refused for older pods" : "refused, and retried");
      }
      if (attempt.failed()) {
        run.disturbances().awaitRunning();
        compareAtRest();
        rested = true;
        attempt = again.get();
        checkState(
            !attempt.failed() || attempt.denial().isPresent() || wasDown(),
            "it is refused at rest");
      }
    }
    counted.forEach(run::count);
    if (!attempt.failed()) {
      oracle.accept(next);
      awaitRevision();
    }
    return !attempt.failed();
  }

  private void paste(Attempt denied) {
    Optional<String> error = errorOf(denied.denial().orElseThrow().paste(run.cluster()));
    log.add("paste" + error.map(" FAILED: "::concat).orElse(""));
    if (error.isEmpty()) {
      data.consentTo(denied);
    }
    checkState(
        error.isEmpty() || !denied.before().atRest() || wasDown(), "the printed command fails");
  }

  /** A consent goes stale only if the StatefulSet or its pods change. */
  private Attempt repeatWithConsent(Attempt denied, Supplier<Attempt> again, boolean rested) {
    Attempt repeated = again.get();
    boolean wrong =
        repeated.denial().isPresent()
            ? rested || denied.before().equals(repeated.after())
            : repeated.failed() && rested;
    checkState(!wrong || wasDown(), "it is refused with the consent that was printed");
    return repeated;
  }

  private boolean wasDown() {
    return run.disturbances().wasDownSince(lastRest);
  }

  /** A recreation that ends between Helm 3's read and its patch is a race that the manual names. */
  private Attempt attemptDeploy(String what, Command command, Spec next) {
    Lock endings =
        tool.isHelm3() ? run.disturbances().endingsIn(box.namespace()) : new ReentrantLock();
    endings.lock();
    try {
      return attempt(what, command, next);
    } finally {
      endings.unlock();
    }
  }

  private Attempt attempt(String what, Command command, Spec next) {
    Snapshot before = Snapshot.of(box);
    Optional<String> error = errorOf(command.attempt());
    Attempt attempt = new Attempt(next, error, before, Snapshot.of(box));
    log.add(
        "%s to %s%s".formatted(what, next.summary(), error.map(" FAILED: "::concat).orElse("")));
    // A create that meets no webhook is a race that the manual names.
    if (attempt.failed() || !wasDown() || !hasCreated(attempt)) {
      data.check(attempt);
    }
    return attempt;
  }

  /** Whether there is a new StatefulSet, though pvc-sync has created none since its last delete. */
  private boolean hasCreated(Attempt attempt) {
    return !attempt.before().uid().equals(attempt.after().uid())
        && box.requests().stream()
            .filter(
                entry ->
                    entry.isWrite()
                        && entry.succeeded()
                        && entry.toString().matches("(create|delete) statefulsets db"))
            .reduce((earlier, later) -> later)
            .filter(last -> last.verb().equals("delete"))
            .isPresent();
  }

  private static Optional<String> errorOf(Command.Result result) {
    return Optional.of(
            result.err().replaceAll("(?m)^.*[Ww]arning.*\n", "").strip().replace('\n', ' '))
        .filter(unused -> result.status() != 0);
  }

  /**
   * Kubernetes skips a pod template that is replaced before it looks, and has no revision for it.
   */
  private void awaitRevision() {
    Waiting.until(
        "Kubernetes to see the spec",
        () ->
            box.list(Resource.STATEFUL_SETS).stream()
                .allMatch(
                    live ->
                        !Spec.text(live, "metadata", "deletionTimestamp").isEmpty()
                            || Spec.text(live, "metadata", "generation")
                                .equals(Spec.text(live, "status", "observedGeneration"))));
  }

  /**
   * A delete of a StatefulSet that is absent, or only just back, is a race that the manual names.
   */
  private void uninstall() {
    Lock releases = run.disturbances().releasesIn(box.namespace());
    releases.lock();
    try {
      boolean held = box.list(Resource.STATEFUL_SETS).toString().contains("pvcsync.dev/hold");
      if (held || box.list(Resource.RECORDS).isEmpty()) {
        run.count("commands");
        if (!attempt("uninstall", tool.uninstall(), oracle.spec()).failed()) {
          oracle.delete();
          return;
        }
        run.count("refused, and retried");
      }
    } finally {
      releases.unlock();
    }
    compareAtRest();
    box.delete(Resource.STATEFUL_SETS, "db");
    oracle.delete();
  }

  private void compareAtRest() {
    run.disturbances().stopDelayingStartsIn(box.namespace());
    int began = run.disturbances().now();
    Waiting.eventually(
        () -> {
          List<JsonObject> statefulSets = box.list(Resource.STATEFUL_SETS);
          List<JsonObject> claims = box.list(Resource.CLAIMS);
          List<String> differences =
              oracle.differences(
                  statefulSets, box.list(Resource.PODS), box.uids(Resource.CLAIMS), wasDown());
          if (!differences.isEmpty()
              || !statefulSets.stream().allMatch(Snapshot::isAtRest)
              || !box.list(Resource.RECORDS).isEmpty()
              || (!oracle.isDeleted() && !claims.stream().allMatch(Sequence::isSettled))) {
            throw new AssertionError(
                differences.isEmpty() ? "it does not come to rest" : differences.toString());
          }
        });
    oracle.cameToRest(box.uids(Resource.CLAIMS));
    lastRest = began;
    log.add("at rest");
  }

  /** Neither about to be bound, nor about to be deleted with a pod that was scaled down. */
  private static boolean isSettled(JsonObject claim) {
    return Spec.text(claim, "status", "phase").equals("Bound")
        && Spec.text(claim, "metadata", "deletionTimestamp").isEmpty()
        && Spec.items(claim, "metadata", "ownerReferences").stream()
            .noneMatch(owner -> Spec.text(owner, "kind").equals("Pod"));
  }
}
