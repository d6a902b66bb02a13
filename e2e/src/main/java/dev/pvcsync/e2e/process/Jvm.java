package dev.pvcsync.e2e.process;

/** Starts Java programs as the image does: with its flags, and the chart's memory limit. */
public final class Jvm {
  private static final String MEMORY_LIMIT = "384m";

  private Jvm() {}

  public static Command pvcSync() {
    return plain().with("-jar", Repo.jar());
  }

  /** {@code java} with the image's flags, and nothing to run yet. */
  public static Command plain() {
    return Command.of(
        Tools.jdk("java"),
        "@" + Repo.path("controller/src/main/jib/app/jvm.options"),
        "-XX:MaxRAM=" + MEMORY_LIMIT);
  }
}
