package dev.pvcsync.move.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.cli.Main;
import dev.pvcsync.kube.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** {@code pvc-sync copy} in a JVM of its own, with the image's flags. */
final class CopyProcess implements AutoCloseable {
  final Process process;

  private final Path pod;
  private final BufferedReader output;

  /**
   * The script ends by running its arguments, and has the volumes in {@code OLD} and {@code NEW}.
   */
  CopyProcess(Volumes volumes, String script, String... flags) throws IOException {
    pod = volumes.fresh.getParent();
    List<String> words = new ArrayList<>(List.of("bash", "-ec", script, "bash"));
    words.addAll(
        List.of(
            System.getProperty("java.home") + "/bin/java",
            "@src/main/jib/app/jvm.options",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName(),
            "copy",
            "--id=" + Volumes.ID,
            "--source=" + volumes.old,
            "--destination=" + volumes.fresh,
            "--stop-file=" + pod.resolve("stop"),
            "--verdict-file=" + pod.resolve("verdict")));
    words.addAll(List.of(flags));
    ProcessBuilder builder = new ProcessBuilder(words).redirectErrorStream(true);
    builder.environment().put("OLD", volumes.old.toString());
    builder.environment().put("NEW", volumes.fresh.toString());
    process = builder.start();
    output = process.inputReader(UTF_8);
  }

  /** Returns the first line that has a text. */
  String await(String text) throws IOException {
    List<String> lines = new ArrayList<>();
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.contains(text)) {
        return line;
      }
      lines.add(line);
    }
    throw new AssertionError("The copy ended without " + text + ": " + lines);
  }

  void stopReplica() throws IOException {
    Files.move(Files.writeString(pod.resolve("next"), Volumes.POD + "\n"), pod.resolve("stop"));
  }

  /** Checks that the last line, the file and the exit status agree. */
  Report verdict() throws Exception {
    List<String> lines = output.lines().toList();
    String text = Files.readString(pod.resolve("verdict"));
    assertThat(lines).endsWith(text);
    Report verdict = Json.bind(Json.parse(text), Report.class);
    assertThat(process.waitFor()).isEqualTo(verdict.reason() == null ? 0 : 1);
    return verdict;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
