package dev.pvcsync.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Backoff;
import dev.pvcsync.kube.Connection;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.SetupException;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.model.Text;
import dev.pvcsync.preview.Snapshot;
import dev.pvcsync.preview.Standing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code pvc-sync wait}. */
@Command(
    name = "wait",
    description = "Waits until templates and claims are as they were asked to be.",
    footer = {
      "",
      "Exit status: 0 once in sync, 1 on the timeout, 2 on an error or if it is refused or"
          + " stalled.",
      "",
      "Examples:",
      "  pvc-sync wait -n shop statefulset/db",
      "  pvc-sync wait -n shop pvcsync/db druid/analytics --volumes --timeout 20m"
    })
final class WaitCommand implements Callable<Integer> {
  private static final int TIMED_OUT = 1;
  private static final Backoff PAUSES = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(3));
  private static final int LINE = 79;

  private static final Map<String, Resource> KINDS =
      Map.of(
          "pvcsync",
          Resource.PVC_SYNCS,
          "statefulset",
          Resource.STATEFUL_SETS,
          "sts",
          Resource.STATEFUL_SETS,
          "druid",
          Resource.DRUIDS);

  @Mixin ClusterOptions cluster = new ClusterOptions();

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NS",
      description = "Their namespace. Otherwise the context's.")
  @Nullable String namespace;

  @Option(names = "--volumes", description = "Also wait until the storage driver has delivered.")
  boolean volumes;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      defaultValue = "5m",
      description = "How long to wait.")
  Duration timeout = Duration.ZERO;

  @Parameters(
      arity = "1..*",
      paramLabel = "KIND/NAME",
      showDefaultValue = Help.Visibility.NEVER,
      description = "A pvcsync, a statefulset or a druid.")
  List<String> targets = new ArrayList<>();

  @Override
  public Integer call() {
    Connection connection = cluster.connect();
    String in = namespace == null ? connection.namespace() : Converters.namespace(namespace);
    Map<String, SourceId> open = new LinkedHashMap<>();
    targets.forEach(target -> open.put(target, id(target, in)));
    ApiServer api =
        new ApiServer(connection, cluster.requestTimeout, (method, code) -> {}).dryRun();
    Stopwatch waited = Stopwatch.createStarted();
    Map<String, Standing> earlier = new HashMap<>();
    Map<String, Duration> unchangedSince = new HashMap<>();
    for (int round = 0; ; round++) {
      Snapshot snapshot = new Snapshot(api, cluster.druid, warning -> {});
      snapshot.live(in);
      String progress = "";
      for (String target : List.copyOf(open.keySet())) {
        Standing now =
            Standing.of(api, snapshot.inventory(), requireNonNull(open.get(target)), volumes);
        String line = target + ": " + now.message();
        // The objects are not read at one instant, so only what is seen twice in a row counts.
        boolean again = now.equals(earlier.put(target, now));
        unchangedSince.merge(target, waited.elapsed(), (old, fresh) -> again ? old : fresh);
        Duration unchanged = waited.elapsed().minus(unchangedSince.get(target));
        if (now.kind() == Standing.Kind.REFUSED
            || (now.kind() == Standing.Kind.LOOKS_REFUSED && again)) {
          return end(Main.ERROR, line);
        } else if (now.kind() == Standing.Kind.HELD && unchanged.compareTo(Obstacle.OVERDUE) > 0) {
          return end(Main.ERROR, line + " That has stalled; see docs/troubleshooting.md.");
        } else if (now.kind() == Standing.Kind.DONE && again) {
          show("");
          System.out.println(line);
          open.remove(target);
        } else if (progress.isEmpty()) {
          progress = line;
        }
      }
      if (open.isEmpty()) {
        return 0;
      }
      boolean confirming =
          open.keySet().stream()
              .map(earlier::get)
              .allMatch(last -> requireNonNull(last).kind() == Standing.Kind.DONE);
      if (!confirming && round > 0 && waited.elapsed().compareTo(timeout) >= 0) {
        return end(TIMED_OUT, "timed out. " + progress);
      }
      show(waited.elapsed().toSeconds() + "s " + progress);
      Uninterruptibles.sleepUninterruptibly(confirming ? Duration.ZERO : PAUSES.after(round));
    }
  }

  private static SourceId id(String target, String namespace) {
    List<String> parts = Splitter.on('/').splitToList(target);
    // kubectl prints statefulset.apps/db, and takes plurals.
    Resource kind =
        KINDS.get(Ascii.toLowerCase(parts.get(0)).replaceFirst("(?<!st)s?(\\..*)?$", ""));
    if (kind == null || parts.size() != 2 || parts.get(1).isEmpty()) {
      throw new SetupException(
          "Cannot wait for %s. Write pvcsync/NAME, statefulset/NAME or druid/NAME."
              .formatted(Json.quote(target)));
    }
    return new SourceId(kind.kind(), namespace, parts.get(1));
  }

  private static int end(int status, String message) {
    show("");
    System.err.println("pvc-sync: " + Text.plain(message));
    return status;
  }

  /** Rewrites one line of progress, on a terminal only. */
  private static void show(String line) {
    if (Help.Ansi.AUTO.enabled()) {
      System.err.print("\r\u001b[K" + Ascii.truncate(Text.plain(line), LINE, "..."));
    }
  }
}
