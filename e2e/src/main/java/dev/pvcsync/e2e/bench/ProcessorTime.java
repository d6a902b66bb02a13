package dev.pvcsync.e2e.bench;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** The processor time of the control plane's programs and of the controller, by their names. */
record ProcessorTime(Map<String, Duration> byProgram) {
  static ProcessorTime soFar() {
    return new ProcessorTime(
        ProcessHandle.current()
            .children()
            .map(ProcessHandle::info)
            .collect(
                toMap(
                    ProcessorTime::program,
                    info -> info.totalCpuDuration().orElse(Duration.ZERO),
                    Duration::plus,
                    TreeMap::new)));
  }

  private static String program(ProcessHandle.Info info) {
    String name = String.valueOf(Path.of(info.command().orElse("")).getFileName());
    return name.equals("java") ? "pvc-sync" : name;
  }

  ProcessorTime since(ProcessorTime earlier) {
    Map<String, Duration> spent = new TreeMap<>(byProgram);
    spent.replaceAll(
        (name, time) -> time.minus(earlier.byProgram.getOrDefault(name, Duration.ZERO)));
    return new ProcessorTime(spent);
  }

  Duration total() {
    return byProgram.values().stream().reduce(Duration.ZERO, Duration::plus);
  }

  /** The milliseconds of each program that did any work, for one of so many jobs. */
  String forEachOf(int jobs) {
    return byProgram.entrySet().stream()
        .filter(each -> each.getValue().toMillis() > 0)
        .map(
            each ->
                String.format(
                    Locale.ROOT,
                    "%s %.1f",
                    each.getKey(),
                    (double) each.getValue().toMillis() / jobs))
        .collect(joining(", "));
  }
}
