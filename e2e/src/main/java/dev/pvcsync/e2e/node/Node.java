package dev.pvcsync.e2e.node;

import com.google.gson.JsonObject;
import dev.pvcsync.e2e.cluster.Cluster;
import dev.pvcsync.e2e.cluster.NodeNetwork;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Daemon;
import dev.pvcsync.e2e.process.DebianPackages;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.e2e.standins.Provisioner;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A cluster of one real node: a control plane, the scheduler, the kubelet, containerd and CoreDNS.
 * It starts only under {@code e2e/isolated/node/run}, and ends with those namespaces.
 */
public final class Node {
  private static final String NAME = "node";
  private static final Resource NODES = new Resource("v1", "Node", "nodes");

  private final Cluster cluster = Cluster.forNode();
  private final Path folder = cluster.newFolder();

  /** Returns once pods can be scheduled. */
  public Node() {
    configure();
    new Provisioner(cluster.api());
    startContainerd();
    new Daemon(
        "kube-scheduler",
        Command.of(Tools.find("kube-scheduler"), "--kubeconfig=" + cluster.kubeconfig())
            .with("--leader-elect=false", "--secure-port=0"));
    new Daemon("coredns", Command.of(Tools.find("coredns"), "-conf", folder.resolve("Corefile")));
    Daemon kubelet =
        new Daemon(
            "kubelet",
            Command.of(Tools.find("kubelet"), "--kubeconfig=" + cluster.kubeconfig())
                .with("--config=" + folder.resolve("kubelet.yaml"))
                .with("--hostname-override=" + NAME, "--node-ip=" + NodeNetwork.NODE));
    importImage(Images.sandbox());
    importImage(Images.postgres());
    kubelet.await(
        "the node to lose its taints",
        () ->
            cluster
                .api()
                .find(NODES, "", NAME)
                .filter(node -> Json.objects(node, "spec", "taints").isEmpty())
                .isPresent());
  }

  /** Installs the node's programs and builds its images, which takes a network. */
  static void download() {
    Stream.of("etcd", "kubelet", "kubectl", "helm", "helm3", "coredns").forEach(Tools::find);
    containerd();
    runc();
    cniBridge();
    Images.sandbox();
    Images.postgres();
  }

  public Cluster cluster() {
    return cluster;
  }

  public void importImage(Path tarball) {
    ctr("images", "import", tarball).run();
  }

  /** Gives an image a second name. If that has no registry, it gets the one of the first. */
  public void tagImage(String image, String name) {
    String full =
        ctr("images", "list", "--quiet")
            .run()
            .lines()
            .filter(line -> line.endsWith("/library/" + image))
            .findFirst()
            .orElseThrow();
    ctr("images", "tag", "--force", full, name.contains("/") ? name : full.replace(image, name))
        .run();
  }

  /** Sends SIGKILL to the containers of a pod. The kubelet then restarts them in place. */
  public void killContainers(JsonObject pod) {
    for (JsonObject status : Json.objects(pod, "status", "containerStatuses")) {
      String id = Json.string(status, "containerID").replace("containerd://", "");
      ctr("tasks", "kill", "--signal=SIGKILL", id).run();
    }
  }

  private void configure() {
    Map<String, Object> values =
        Map.of(
            "FOLDER",
            folder,
            "KUBECONFIG",
            cluster.kubeconfig(),
            "NODE",
            NodeNetwork.NODE,
            "PODS",
            NodeNetwork.PODS,
            "SANDBOX_IMAGE",
            Images.SANDBOX,
            "CNI_PLUGINS",
            cniBridge().resolveSibling("."),
            "RUNC",
            Repo.path("e2e/isolated/node/runc"));
    for (String file : List.of("containerd.toml", "pods.conflist", "kubelet.yaml", "Corefile")) {
      String text = Repo.read(Repo.path("e2e/src/main/resources/node").resolve(file));
      for (Map.Entry<String, Object> value : values.entrySet()) {
        text = text.replace("${" + value.getKey() + "}", value.getValue().toString());
      }
      Repo.write(folder.resolve(file), text);
    }
  }

  private void startContainerd() {
    String path = containerd().getParent() + ":" + runc().getParent() + ":" + System.getenv("PATH");
    new Daemon(
            "containerd",
            Command.of(containerd(), "--config", folder.resolve("containerd.toml"))
                .env("PATH", path))
        .await("containerd", () -> Files.exists(Path.of("/run/containerd/containerd.sock")));
  }

  private static Command ctr(Object... arguments) {
    return Command.of(containerd().resolveSibling("ctr"), "--namespace=k8s.io").with(arguments);
  }

  private static Path containerd() {
    return DebianPackages.find("containerd", "containerd");
  }

  private static Path runc() {
    return DebianPackages.find("runc", "runc");
  }

  private static Path cniBridge() {
    return DebianPackages.find("containernetworking-plugins", "bridge");
  }
}
