package dev.pvcsync.e2e.image;

import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Tools;
import java.nio.file.Path;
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
    shell(
        """
        "$1" --add-modules java.se,jdk.httpserver,jdk.crypto.ec,jdk.unsupported --output base/opt/java
        ldd base/opt/java/bin/java base/opt/java/lib/server/libjvm.so base/opt/java/lib/lib{java,net,nio,zip}.so |
          grep -oE '[[:space:]]/[^ ]+' | grep -v /base/opt/ | sort -u | xargs cp --parents --dereference -t base
        mkdir -p base/proc base/dev base/tmp "base$2"
        tar -C base -cf layer.tar .
        printf '{"architecture":"amd64","os":"linux","config":{"Env":["PATH=/opt/java/bin"]},"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' "$(sha256sum layer.tar | cut -c-64)" > config.json
        echo '[{"Config":"config.json","Layers":["layer.tar"]}]' > manifest.json
        tar -cf base.tar manifest.json config.json layer.tar
        """,
        Tools.jdk("jlink"), Replica.ACCOUNT);
    return folder.resolve("base.tar");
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
