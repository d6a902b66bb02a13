package dev.pvcsync.e2e.process;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import dev.pvcsync.work.WorkLoop;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A program that is run to its end, cut off from the user's own cluster settings. */
public record Command(List<String> words, Map<String, String> environment, String input) {

  /** What a program left behind. */
  public record Result(int status, String out, String err) {
    public String both() {
      return out + err;
    }
  }

  public static Command of(Object... words) {
    return new Command(List.of(), Map.of(), "").with(words);
  }

  public Command with(Object... more) {
    return new Command(
        Stream.concat(words.stream(), Stream.of(more).map(String::valueOf)).toList(),
        environment,
        input);
  }

  public Command env(String name, Object value) {
    return new Command(
        words,
        ImmutableMap.<String, String>builder()
            .putAll(environment)
            .put(name, value.toString())
            .buildKeepingLast(),
        input);
  }

  public Command input(Object text) {
    return new Command(words, environment, text.toString());
  }

  /** Runs it, and returns its output or throws. */
  public String run() {
    Result result = attempt();
    checkState(result.status == 0, "%s exited with %s:\n%s", words, result.status, result.both());
    return result.out;
  }

  public Result attempt() {
    return Repo.io(
        () -> {
          Process process = builder().start();
          Executor ownThread = task -> WorkLoop.daemons("output").newThread(task).start();
          List<CompletableFuture<String>> streams =
              Stream.of(process.getInputStream(), process.getErrorStream())
                  .map(
                      stream ->
                          CompletableFuture.supplyAsync(
                              () -> new String(Repo.io(stream::readAllBytes), UTF_8), ownThread))
                  .toList();
          try (OutputStream in = process.getOutputStream()) {
            in.write(input.getBytes(UTF_8));
          }
          if (!process.waitFor(10, TimeUnit.MINUTES)) {
            process.destroyForcibly();
            throw new IllegalStateException(words + " did not end");
          }
          return new Result(process.exitValue(), streams.get(0).get(), streams.get(1).get());
        });
  }

  ProcessBuilder builder() {
    ProcessBuilder builder = new ProcessBuilder(words);
    builder
        .environment()
        .keySet()
        .removeIf(
            name ->
                name.startsWith("KUBE")
                    || name.startsWith("HELM_")
                    || name.equals("JAVA_TOOL_OPTIONS"));
    builder.environment().put("KUBECONFIG", "/dev/null");
    builder.environment().putAll(environment);
    return builder;
  }
}
