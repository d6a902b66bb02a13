package dev.pvcsync.e2e.cluster;

import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import com.google.gson.JsonObject;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Daemon;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.e2e.standins.StandIns;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.auth.Connection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;

/** A throwaway cluster with stand-ins for nodes and storage. */
public final class Cluster implements AutoCloseable {
  /** The name of the release, its namespace and its ServiceAccount. */
  public static final String RELEASE = "pvc-sync";

  private final Path folder;
  private final ControlPlane controlPlane;
  private final Path kubeconfig;
  private final ApiServer api;
  private final StandIns standIns;
  private final AuditLog audit;
  private final Supplier<Path> controllerKubeconfig =
      Suppliers.memoize(() -> kubeconfigOf(RELEASE, RELEASE));

  public Cluster() {
    this(false);
  }

  private Cluster(boolean withNode) {
    Path memory = Path.of("/dev/shm");
    boolean roomInMemory =
        memory.toFile().getUsableSpace() > (2L << 30) && Files.isWritable(memory);
    folder =
        Repo.io(
            () ->
                roomInMemory
                    ? Files.createTempDirectory(memory, "pvc-sync-")
                    : Files.createTempDirectory("pvc-sync-"));
    Daemon.onExitOfThisJvm("sleep 1; rm -rf \"$0\"", folder);
    controlPlane = withNode ? new LocalControlPlane(folder, true) : ControlPlane.start(folder);
    audit = new AuditLog(controlPlane);
    kubeconfig = Repo.write(folder.resolve("admin.kubeconfig"), controlPlane.kubeconfig());
    api = connect(kubeconfig).withWriteOption("fieldManager", "tests");
    standIns = new StandIns(api, !withNode && controlPlane instanceof LocalControlPlane, withNode);
  }

  /** Starts one that a real node is to join. Its volumes are folders of that node. */
  public static Cluster forNode() {
    NodeNetwork.addAddresses();
    return new Cluster(true);
  }

  /**
   * Starts one that has the chart with no replicas: the controller is a process, with its rights.
   */
  public static Cluster withChart() {
    Cluster cluster = new Cluster();
    cluster
        .helm(
            "install",
            RELEASE,
            Repo.chart(),
            "--namespace",
            RELEASE,
            "--create-namespace",
            "--set",
            "replicas=0")
        .run();
    return cluster;
  }

  public static ApiServer connect(Path kubeconfig) {
    return Connection.find(kubeconfig, null, Duration.ofMinutes(1))
        .api(Duration.ofSeconds(60), (method, code) -> {});
  }

  /** The API server, as an administrator. */
  public ApiServer api() {
    return api;
  }

  public ControlPlane controlPlane() {
    return controlPlane;
  }

  public StandIns standIns() {
    return standIns;
  }

  public Path kubeconfig() {
    return kubeconfig;
  }

  /** A kubeconfig with the rights that the chart grants, and no others. */
  public Path controllerKubeconfig() {
    return controllerKubeconfig.get();
  }

  public Command kubectl(Object... arguments) {
    return Command.of(Tools.find("kubectl"), "--cache-dir", folder.resolve("cache"))
        .env("KUBECONFIG", kubeconfig)
        .with(arguments);
  }

  public Command helm(Object... arguments) {
    return helmOf("helm").with(arguments);
  }

  /** {@code helm} is Helm 4, and {@code helm3} Helm 3. */
  public Command helmOf(String tool) {
    return Command.of(Tools.find(tool))
        .env("KUBECONFIG", kubeconfig)
        .env("KUBECACHEDIR", folder.resolve("cache"))
        .env("XDG_CONFIG_HOME", folder)
        .env("XDG_CACHE_HOME", folder)
        .env("XDG_DATA_HOME", folder);
  }

  /** Applies a file of CRDs, and waits until they are served. */
  public synchronized void define(Path crds) {
    kubectl("apply", "-f", crds).run();
    Waiting.until(
        "the CRDs of " + crds,
        () -> kubectl("wait", "--for=condition=Established", "-f", crds).attempt().status() == 0);
  }

  /** Waits until the published schema of the CRDs has a field, or no longer has it. */
  public void awaitSchema(String field, boolean present) {
    Waiting.until(
        "the CRD's schema to be published",
        () -> api.schemas(Resource.PVC_SYNCS).toString().contains(field) == present);
  }

  public void attributesClass(String name) {
    kubectl("apply", "-f", "-")
        .input(
            Json.of(
                "apiVersion",
                "storage.k8s.io/v1",
                "kind",
                "VolumeAttributesClass",
                "metadata",
                Json.of("name", name),
                "driverName",
                StandIns.DRIVER,
                "parameters",
                Map.of("iops", "3000")))
        .run();
  }

  public String tokenOf(String namespace, String serviceAccount) {
    return kubectl("create", "token", serviceAccount, "--namespace", namespace, "--duration=12h")
        .run()
        .strip();
  }

  public Path kubeconfigOf(String namespace, String serviceAccount) {
    return file(
        "kubeconfig", Kubeconfigs.of(endpoint(), tokenOf(namespace, serviceAccount), namespace));
  }

  /** The {@code server} and {@code certificate-authority-data} of the cluster. */
  public JsonObject endpoint() {
    return Json.object(
        Json.objects(
                Json.parse(kubectl("config", "view", "--flatten", "--raw", "-o", "json").run()),
                "clusters")
            .get(0),
        "cluster");
  }

  /** A new file that goes when the cluster does. */
  public Path file(String name, String text) {
    return Repo.write(newFolder().resolve(name), text);
  }

  public Path newFolder() {
    return Repo.io(() -> Files.createTempDirectory(folder, "files-"));
  }

  public AuditLog audit() {
    return audit;
  }

  public static boolean isAtLeast(int minorVersion) {
    return Integer.parseInt(Splitter.on('.').splitToList(Tools.KUBERNETES_VERSION).get(1))
        >= minorVersion;
  }

  @Override
  public void close() {
    controlPlane.close();
  }
}
