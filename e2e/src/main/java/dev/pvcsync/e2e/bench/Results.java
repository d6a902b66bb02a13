package dev.pvcsync.e2e.bench;

import dev.pvcsync.e2e.Script;
import dev.pvcsync.e2e.process.ControllerProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Prints each figure as it comes, and all of them again at the end. */
final class Results {
  private final List<String> lines = new ArrayList<>();

  void figure(String what, Object value) {
    String line = "%-66s %s".formatted(what, value);
    lines.add(line);
    System.out.println(line);
  }

  void ratio(String what, Samples of, Samples to) {
    figure("  " + what, String.format(Locale.ROOT, "%.2f", of.median() / to.median()));
  }

  void ratio(String what, Duration of, Duration to) {
    figure("  " + what, String.format(Locale.ROOT, "%.2f", (double) of.toMillis() / to.toMillis()));
  }

  /** {@code field} is VmRSS for the memory in use, or VmHWM for the most so far. */
  void memory(String what, ControllerProcess controller, String field) {
    figure(what + ", MiB", controller.process().procStatus(field).orElseThrow() / 1024);
  }

  void print() {
    Script.step("Results. Times are medians in ms, with the least and the greatest.");
    lines.forEach(System.out::println);
  }
}
