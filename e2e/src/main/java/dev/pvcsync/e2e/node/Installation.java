package dev.pvcsync.e2e.node;

import static dev.pvcsync.e2e.cluster.Cluster.RELEASE;
import static java.util.Objects.requireNonNull;

import com.google.gson.JsonObject;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.RawObjects;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** pvc-sync on the node, from its packaged chart, with no value set but the image's tag. */
public final class Installation {
  private final Node node;
  private final Cluster cluster;
  private @Nullable Build deployed;
  private boolean movesVolumes;

  public Installation(Node node) {
    this.node = node;
    this.cluster = node.cluster();
  }

  /** Installs a build or upgrades to it, unless it runs already. */
  public synchronized void deploy(Build build) {
    deploy(build, false);
  }

  /** The same, with the value {@code moveVolumes} set or unset. */
  public synchronized void deploy(Build build, boolean moving) {
    Object[] flags =
        moving || movesVolumes ? new Object[] {"--set", "moveVolumes=" + moving} : new Object[0];
    if (deployed == null) {
      helm("install", load(build), build).with("--create-namespace").with(flags).run();
      deployed = build;
      awaitRollout();
    } else if (!build.equals(deployed) || moving != movesVolumes) {
      upgrade(build, flags);
    }
    movesVolumes = moving;
  }

  /** Upgrades as the manual says, with the CRDs first. */
  public synchronized void upgrade(Build build, Object... flags) {
    Path chart = load(build);
    kubectl("apply", "--server-side", "--force-conflicts", "-f", "-")
        .input(cluster.helm("show", "crds", chart).run())
        .run();
    helm("upgrade", chart, build).with("--reset-then-reuse-values").with(flags).run();
    deployed = build;
    awaitRollout();
  }

  public synchronized Command.Result uninstall() {
    Command.Result result =
        cluster.helm("uninstall", RELEASE, "--namespace", RELEASE, "--wait").attempt();
    if (result.status() == 0) {
      deployed = null;
    }
    return result;
  }

  /** Scales it to zero, and waits until its pods are gone. */
  public void stop() {
    kubectl("scale", "deployment", RELEASE, "--replicas=0").run();
    Waiting.until("pvc-sync to be gone", () -> pods().isEmpty());
  }

  /** Undoes {@link #stop}. */
  public void start() {
    kubectl("scale", "deployment", RELEASE, "--replicas=2").run();
    awaitRollout();
  }

  public void restart() {
    kubectl("rollout", "restart", "deployment", RELEASE).run();
    awaitRollout();
  }

  public Command kubectl(Object... arguments) {
    return cluster.kubectl("--namespace", RELEASE).with(arguments);
  }

  public List<JsonObject> pods() {
    List<JsonObject> pods = new ArrayList<>();
    cluster.api().list(Resource.PODS, RELEASE, Filter.NONE, pods::add);
    return pods;
  }

  /** The identity in the Lease, which starts with a pod's name. Empty if nobody leads. */
  public String leaseHolder() {
    return Json.string(
        cluster.api().find(Resource.LEASES, RELEASE, RELEASE).orElseGet(JsonObject::new),
        "spec",
        "holderIdentity");
  }

  public Optional<JsonObject> leader() {
    String holder = leaseHolder();
    return pods().stream()
        .filter(pod -> holder.startsWith(Json.string(pod, "metadata", "name") + "_"))
        .findFirst();
  }

  /** Waits until all replicas are new and ready, the old ones are gone, and one of them leads. */
  public void awaitRollout() {
    kubectl("rollout", "status", "deployment", RELEASE, "--timeout=5m").run();
    Waiting.until(
        "the old replicas to go, and a new one to lead",
        () -> pods().stream().noneMatch(RawObjects::isTerminating) && leader().isPresent());
  }

  private Command helm(String verb, Path chart, Build build) {
    return cluster.helm(
        verb, RELEASE, chart, "--namespace", RELEASE, "--set-string", "image.tag=" + build.tag());
  }

  /** Gives the node the image, and returns the packaged chart. */
  private Path load(Build build) {
    node.importImage(build.image());
    Path folder = cluster.newFolder();
    cluster.helm("package", build.chart(), "--destination", folder).run();
    return requireNonNull(folder.toFile().listFiles())[0].toPath();
  }
}
