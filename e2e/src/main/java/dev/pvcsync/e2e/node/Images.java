package dev.pvcsync.e2e.node;

import dev.pvcsync.e2e.image.RootFileSystem;
import dev.pvcsync.e2e.image.Sources;
import dev.pvcsync.e2e.process.DebianPackages;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.kube.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** The images that the node needs beside pvc-sync's, as tarballs that are built once. */
final class Images {
  static final String SANDBOX = "sandbox:test";

  private Images() {}

  /** Holds a pod's namespaces open. */
  static Path sandbox() {
    return withBusybox(
        "sandbox",
        root ->
            root.toImage(
                SANDBOX,
                Json.of(
                    "Entrypoint",
                    List.of("/bin/sh", "-c", "trap exit TERM; sleep infinity & wait"))));
  }

  /** conda-forge's programs work only at the path where they were installed, so they keep it. */
  static Path postgres() {
    Path prefix = Tools.find("postgres").resolve("../..").normalize();
    return withBusybox(
        "postgres",
        root -> {
          root.shell(
              """
              mkdir -p ".$1" etc
              cp -a "$1"/{bin,lib,share} ".$1"
              printf 'root:x:0:0::/:/bin/sh\\npostgres:x:999:999::/:/bin/sh\\n' > etc/passwd
              printf 'root:x:0:\\npostgres:x:999:\\n' > etc/group
              """,
              prefix);
          root.addLibrariesOf("'.%s'/bin/{postgres,initdb,psql}".formatted(prefix))
              .toImage(
                  "postgres:test",
                  Json.of("Env", List.of("PATH=" + prefix + "/bin:/bin"), "StopSignal", "SIGINT"));
        });
  }

  /** What pvc-sync's image is built on, since its usual base is in a registry. */
  static Path javaRuntime() {
    return Tools.cached(
            "image-java-" + Runtime.version(), folder -> new Sources(folder).baseImage())
        .resolve("base.tar");
  }

  static Path busybox() {
    return DebianPackages.find("busybox-static", "busybox");
  }

  private static Path withBusybox(String name, Consumer<RootFileSystem> finish) {
    return Tools.cached(
            "image-" + name,
            folder -> {
              System.out.println("==> Building the image " + name + " in " + folder);
              RootFileSystem root = new RootFileSystem(folder.resolve(name));
              root.shell(
                  """
                  mkdir bin; cp "$1" bin
                  for applet in $("$1" --list | grep -vx busybox); do ln -s busybox "bin/$applet"; done
                  """,
                  busybox());
              finish.accept(root);
            })
        .resolve(name + ".tar");
  }
}
