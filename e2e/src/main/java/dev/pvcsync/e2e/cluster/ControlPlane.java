package dev.pvcsync.e2e.cluster;

import static com.google.common.base.Preconditions.checkArgument;

import dev.pvcsync.e2e.process.Tools;
import java.nio.file.Path;
import java.util.Set;
import org.testcontainers.DockerClientFactory;

/** A real, throwaway Kubernetes control plane with an audit log. */
public sealed interface ControlPlane extends AutoCloseable
    permits LocalControlPlane, K3sControlPlane {
  /** Audits only ServiceAccounts other than Kubernetes' own, to keep the log small. */
  String AUDIT_POLICY =
      """
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages: [RequestReceived]
      rules:
        - {level: None, userGroups: ["system:serviceaccounts:kube-system"]}
        - {level: Metadata, userGroups: ["system:serviceaccounts"]}
      """;

  /** Starts k3s where Docker answers, unless {@code pvcsync.cluster} says k3s or local. */
  static ControlPlane start(Path folder) {
    String choice = Tools.setting("pvcsync.cluster", "auto");
    checkArgument(
        Set.of("auto", "k3s", "local").contains(choice),
        "pvcsync.cluster must be auto, k3s or local");
    boolean k3s =
        choice.equals("k3s")
            || (choice.equals("auto") && DockerClientFactory.instance().isDockerAvailable());
    return k3s ? new K3sControlPlane() : new LocalControlPlane(folder);
  }

  /** A kubeconfig for an administrator. */
  String kubeconfig();

  String auditLog();

  /** The host name under which the API server reaches a port on this machine's loopback. */
  String reach(int port);

  void stopControllerManager();

  /** Starts it again. {@code throttled} keeps Kubernetes' default of 20 requests a second. */
  void startControllerManager(boolean throttled);

  void startControllerManagerWithoutCollector();

  /** Starts it again with every controller as the kubeconfig's user, and speaking JSON. */
  void startControllerManager(Path kubeconfig);

  /** A kubeconfig with the controller manager's usual name, and the rights of all controllers. */
  String controllerManagerKubeconfig();

  /** Takes the API server away for as long as {@code meanwhile} runs. */
  void restartApiServer(Runnable meanwhile);

  @Override
  void close();
}
