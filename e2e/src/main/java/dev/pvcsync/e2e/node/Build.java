package dev.pvcsync.e2e.node;

import com.google.common.hash.Hashing;
import dev.pvcsync.e2e.image.Sources;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Tools;
import dev.pvcsync.kube.SetupException;
import java.nio.file.Files;
import java.nio.file.Path;

/** pvc-sync's image, as Jib builds it, and the folder of the chart that goes with it. */
public record Build(String tag, Path image, Path chart) {
  private static final String PREVIOUS_RELEASE = "b1a7ffd";
  private static final String IMAGE = "controller/target/jib-image.tar";

  /** The checkout's, unless {@code pvcsync.commit} names a commit to test in its place. */
  public static synchronized Build current() {
    String commit = Tools.setting("pvcsync.commit", "");
    if (!commit.isEmpty()) {
      return at(commit);
    }
    Path folder = Repo.path("e2e/target/image");
    // The jar is reproducible, so an image needs building only if that or the JVM's flags differ.
    String tag =
        digest(Repo.jar())
            + digest(Jvm.OPTIONS)
            + digest(Jvm.OPTIONS.resolveSibling("command.options"));
    if (!Files.exists(folder.resolve(tag))) {
      Command.of("rm", "-rf", folder).run();
      buildImage(Sources.current(folder), tag);
      Repo.write(folder.resolve(tag), "");
    }
    return new Build(tag, folder.resolve(IMAGE), Path.of(Repo.chart()));
  }

  public static Build previousRelease() {
    return at(PREVIOUS_RELEASE);
  }

  private static Build at(String commit) {
    if (!commit.matches("[0-9a-f]{7,40}")) {
      throw new SetupException("pvcsync.commit must be a commit's hash, and not " + commit + ".");
    }
    Path built =
        Tools.cached(
            "image-pvc-sync-" + commit,
            folder ->
                buildImage(
                    Sources.at(commit, folder)
                        .orElseThrow(
                            () ->
                                new SetupException(
                                    "The checkout's history does not reach "
                                        + commit
                                        + ". Run git fetch --unshallow.")),
                    commit));
    return new Build(commit, built.resolve(IMAGE), built.resolve("controller/deploy/chart"));
  }

  private static void buildImage(Sources sources, String tag) {
    System.out.println("==> Building the image pvc-sync:" + tag);
    sources.build(
        "-Dimage=pvc-sync:" + tag,
        "-Dimage.goal=buildTar",
        "-Dimage.base=tar://" + Images.javaRuntime());
  }

  private static String digest(Path file) {
    return Hashing.sha256()
        .hashBytes(Repo.io(() -> Files.readAllBytes(file)))
        .toString()
        .substring(0, 8);
  }
}
