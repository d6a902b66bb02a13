package dev.pvcsync.e2e.image;

import com.google.gson.JsonObject;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.kube.Json;
import java.nio.file.Path;
import java.util.List;

/** A folder that becomes an image of one layer, with no registry and no Docker. */
public record RootFileSystem(Path folder) {

  /** Runs a script in the folder, and returns its output. */
  public String shell(String script, Object... arguments) {
    return Command.of(
            "bash", "-euo", "pipefail", "-c", "mkdir -p \"$0\"; cd \"$0\"; " + script, folder)
        .with(arguments)
        .run();
  }

  /** Copies in the machine's libraries that some of the folder's files, given as globs, link to. */
  public RootFileSystem addLibrariesOf(String globs) {
    shell(
        "ldd "
            + globs
            + " | grep -oE '[[:space:]]/[^ ]+' | grep -vF \"$(pwd -P)/\" | sort -u | xargs cp"
            + " --parents --dereference -t .");
    return this;
  }

  /** Replaces the folder with a tarball beside it, in the form of {@code docker save}. */
  public Path toImage(String name, JsonObject config) {
    Path tarball = Path.of(folder + ".tar");
    String digest =
        shell(
            """
            mkdir -p proc dev tmp; chmod 1777 tmp
            tar -cf "$1" .; find . -mindepth 1 -delete; mv "$1" layer.tar
            sha256sum layer.tar | cut -c-64
            """,
            tarball);
    Repo.write(
        folder.resolve("config.json"),
        Json.of(
                "architecture",
                System.getProperty("os.arch").equals("aarch64") ? "arm64" : "amd64",
                "os",
                "linux",
                "config",
                config,
                "rootfs",
                Json.of("type", "layers", "diff_ids", List.of("sha256:" + digest.strip())))
            .toString());
    Repo.write(
        folder.resolve("manifest.json"),
        "[%s]"
            .formatted(
                Json.of(
                    "Config",
                    "config.json",
                    "RepoTags",
                    List.of(name),
                    "Layers",
                    List.of("layer.tar"))));
    shell("tar -cf \"$1\" manifest.json config.json layer.tar; rm -r \"$0\"", tarball);
    return tarball;
  }
}
