package dev.pvcsync.cli.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.SetupException;
import dev.pvcsync.move.copy.Copy;
import dev.pvcsync.move.copy.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code pvc-sync copy}. Only the pod of a move runs it, and it makes no request. */
@Command(
    name = "copy",
    hidden = true,
    description = "Copies a volume while its replica runs, and finishes once that has stopped.",
    footer = {
      "",
      "Each line of the output is the whole state, in JSON. The last one is the verdict.",
      "",
      "Exit status: 0 if the copy is verified or the check has passed, 1 if not, 2 on an error."
    })
public final class CopyCommand implements Callable<Integer> {
  private static final String ID = "[A-Za-z0-9-]{1,64}";

  @Spec @Nullable CommandSpec spec;

  @Option(names = "--source", paramLabel = "DIR", description = "The old volume.")
  @Nullable Path source;

  @Option(
      names = "--destination",
      paramLabel = "DIR",
      required = true,
      description = "The new one.")
  String destination = "";

  @Option(
      names = "--id",
      paramLabel = "UID",
      required = true,
      description = "Names the new claim. A copy goes on from an unfinished one of the same name.")
  String id = "";

  @Option(
      names = "--stop-file",
      paramLabel = "FILE",
      description = "Has the UID of the replica's pod once that has stopped, and nothing before.")
  @Nullable Path stopFile;

  @Option(
      names = "--capacity",
      paramLabel = "BYTES",
      showDefaultValue = Visibility.NEVER,
      description = "The new claim's size, which its file system may exceed.")
  long capacity = Long.MAX_VALUE;

  @Option(names = "--check", description = "Only try whether the new volume is empty and writable.")
  boolean check;

  @Option(names = "--verdict-file", paramLabel = "FILE", description = "Gets the verdict too.")
  Path verdictFile = Path.of("/dev/termination-log");

  @Option(
      names = "--scratch",
      paramLabel = "DIR",
      description = "Where to unpack a native library.")
  Path scratch = Path.of("/tmp");

  @Override
  public Integer call() {
    if (!id.matches(ID) || capacity <= 0) {
      throw new SetupException("--id must match " + ID + ", and --capacity must be positive.");
    }
    // This shows at once whether the file can be written, and leaves no earlier verdict in it.
    writeVerdict("");
    System.setProperty("jna.tmpdir", scratch.toString());
    // With a path to search, JNA does not start ldconfig to find one.
    System.setProperty("jna.platform.library.path", "");
    Report verdict;
    try {
      verdict = check ? Copy.check(id, Path.of(destination), this::print) : copy();
    } catch (LinkageError e) {
      throw new SetupException(
          "Cannot load the native library: %s. --scratch must be a directory where a program can be written and run."
              .formatted(Throwables.getRootCause(e).getMessage()),
          e);
    }
    writeVerdict(Json.tree(verdict).toString());
    return verdict.phase() == Report.Phase.FAILED ? 1 : 0;
  }

  private Report copy() {
    Path signal = stopFile;
    if (source == null || signal == null) {
      throw new SetupException("--source and --stop-file are needed, unless --check is given.");
    }
    Copy.Task task =
        new Copy.Task(source, Path.of(destination), capacity, () -> read(signal), Copy.SETTLING);
    return Copy.run(id, task, this::print);
  }

  private static String read(Path signal) {
    try {
      String pod = Files.readString(signal).strip();
      if (!pod.isEmpty() && !pod.matches(ID)) {
        throw new SetupException(signal + " must be empty, or have the UID of a pod.");
      }
      return pod;
    } catch (NoSuchFileException e) {
      return "";
    } catch (IOException e) {
      throw new SetupException("Cannot read %s: %s. Check --stop-file.".formatted(signal, e), e);
    }
  }

  private void print(Report report) {
    requireNonNull(spec).commandLine().getOut().println(Json.tree(report));
  }

  private void writeVerdict(String text) {
    try {
      Files.writeString(verdictFile, text);
    } catch (IOException e) {
      throw new SetupException(
          "Cannot write %s: %s. Check --verdict-file.".formatted(verdictFile, e), e);
    }
  }
}
