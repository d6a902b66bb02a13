package dev.pvcsync.e2e.image;

import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.kube.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A copy of the project's sources, to build in without disturbing the build that runs the tests.
 */
public record Sources(Path folder) {
  /** The checkout as it is. */
  public static Sources current(Path folder) {
    Sources sources = new Sources(folder);
    sources.shell(
        "tar -C \"$1\" --exclude=target -cf - pom.xml .mvn api controller crds docs e2e/pom.xml |"
            + " tar -xf -",
        Repo.path("."));
    return sources;
  }

  /** Empty if the checkout's history does not reach the commit. */
  public static Optional<Sources> at(String commit, Path folder) {
    if (Command.of("git", "-C", Repo.path("."), "cat-file", "-e", commit).attempt().status() != 0) {
      return Optional.empty();
    }
    Sources sources = new Sources(folder);
    sources.shell("git -C \"$1\" archive \"$2\" | tar -xf -", Repo.path("."), commit);
    return Optional.of(sources);
  }

  /** Packages the controller, and returns the folder with the results. */
  public Path build(Object... flags) {
    shell(
        "mvn --batch-mode --quiet -pl controller -am '-P!checks' -Dmaven.test.skip -Dcyclonedx.skip"
            + " \"$@\" package",
        flags);
    return folder.resolve("controller/target");
  }

  /** An image tarball of a Java runtime and the libraries that it links to, and nothing else. */
  public Path baseImage() {
    Path root = folder.resolve("base");
    shell(
        """
        "$1" --add-modules java.se,jdk.httpserver,jdk.crypto.ec,jdk.unsupported --output base/opt/java
        mkdir -p "base$2"
        """,
        Tools.jdk("jlink"),
        Replica.ACCOUNT);
    return new RootFileSystem(root)
        .addLibrariesOf(
            "opt/java/bin/java opt/java/lib/server/libjvm.so opt/java/lib/lib{java,net,nio,zip}.so")
        .toImage("java:base", Json.of("Env", List.of("PATH=/opt/java/bin")));
  }

  /** Runs a script there, with Helm at hand, and returns its output. */
  public String shell(String script, Object... arguments) {
    return Command.of(
            "bash", "-euo", "pipefail", "-c", "mkdir -p \"$0\"; cd \"$0\"; " + script, folder)
        .with(arguments)
        .env("HELM", Tools.find("helm"))
        .run();
  }
}
