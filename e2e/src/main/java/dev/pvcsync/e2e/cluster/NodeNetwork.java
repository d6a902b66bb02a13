package dev.pvcsync.e2e.cluster;

import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.kube.SetupException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The addresses in a test node's network namespace. They are from the ranges for documentation. */
public final class NodeNetwork {
  public static final String NODE = "192.0.2.1";
  public static final String PODS = "203.0.113.0/24";
  static final String SERVICES = "198.51.100.0/24";

  /** The address of the Service {@code kubernetes}. With no kube-proxy, it listens there itself. */
  static final String API_SERVER = "198.51.100.1";

  /** Exists only in the mount namespace that {@code e2e/isolated/node/run} makes. */
  private static final Path MARK = Path.of("/run/pvc-sync-node");

  private NodeNetwork() {}

  static void addAddresses() {
    if (!Files.isDirectory(MARK)) {
      throw new SetupException(
          "The test node starts only as root, in the namespaces of e2e/isolated/node/run. Use mvn"
              + " verify -Pnode, or e2e/demo --node.");
    }
    for (String address : List.of(NODE, API_SERVER)) {
      Command.of("ip", "address", "add", address + "/32", "dev", "lo").run();
    }
  }
}
