package dev.pvcsync.e2e.process;

import java.nio.file.Path;
import java.util.List;

/** Starts Java programs as the image does: with its flags, and the chart's memory limit. */
public final class Jvm {
  public static final Path OPTIONS = Repo.path("controller/src/main/jib/app/jvm.options");
  private static final String MEMORY_LIMIT = "384m";

  private static volatile List<String> sharedClasses = List.of();

  private Jvm() {}

  public static Command pvcSync() {
    return plain().with(sharedClasses.toArray()).with("-jar", Repo.jar());
  }

  /**
   * Has pvc-sync start from an archive of its classes from now on, which halves the time that
   * takes. It has the classes that {@code sampleWork} makes a controller load. The benchmark does
   * without, as the image does.
   */
  public static void shareClasses(Path kubeconfig, Path folder, Runnable sampleWork) {
    Path archive = folder.resolve("pvc-sync.jsa");
    try (ControllerProcess sample =
        new ControllerProcess(
                plain().with("-XX:ArchiveClassesAtExit=" + archive, "-jar", Repo.jar()), kubeconfig)
            .awaitReady()) {
      sampleWork.run();
      sample.process().terminate();
      sample.process().awaitExit();
    }
    sharedClasses = List.of("-XX:SharedArchiveFile=" + archive);
  }

  /** {@code java} with the image's flags, and nothing to run yet. */
  public static Command plain() {
    return Command.of(Tools.jdk("java"), "@" + OPTIONS, "-XX:MaxRAM=" + MEMORY_LIMIT);
  }

  /** The command with the flags that it has in the controller's container. */
  public static Command besideTheController() {
    return plain()
        .with(
            Repo.read(OPTIONS.resolveSibling("command.options"))
                .lines()
                .filter(line -> line.startsWith("-XX"))
                .toArray())
        .with("-jar", Repo.jar());
  }
}
