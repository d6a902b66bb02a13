package dev.pvcsync.cli.wait;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.cli.options.ClusterOptions;
import dev.pvcsync.cli.options.ExitStatus;
import dev.pvcsync.cli.options.NamespaceOptions;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Backoff;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.SetupException;
import dev.pvcsync.kube.Text;
import dev.pvcsync.kube.auth.Connection;
import dev.pvcsync.work.Obstacle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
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
      "  pvc-sync wait -n shop --all",
      "  pvc-sync wait -n shop pvcsync/db druid/analytics --volumes --timeout 20m"
    })
public final class WaitCommand implements Callable<Integer> {
  private static final int TIMED_OUT = 1;

  private static final Duration TICK = Duration.ofMillis(250);
  private static final Backoff AFTER_ERRORS = new Backoff(TICK, Duration.ofSeconds(3));

  private static final int LINE = 79;

  private static final Map<String, Resource> KINDS =
      Map.of(
          "pvcsync",
          Resource.PVC_SYNCS,
          "clusterpvcsync",
          Resource.CLUSTER_PVC_SYNCS,
          "pvcmove",
          Resource.PVC_MOVES,
          "statefulset",
          Resource.STATEFUL_SETS,
          "sts",
          Resource.STATEFUL_SETS,
          "druid",
          Resource.DRUIDS);

  @Mixin ClusterOptions cluster = new ClusterOptions();

  @Mixin NamespaceOptions namespaces = new NamespaceOptions();

  @Option(
      names = "--all",
      description = "Wait for everything that pvc-sync has to do there. -A implies this.")
  boolean all;

  @Option(names = "--volumes", description = "Also wait until the storage driver has delivered.")
  boolean volumes;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      defaultValue = "5m",
      description = "How long to wait. 0 looks once, and a negative time waits for a week.")
  Duration timeout = Duration.ZERO;

  @Parameters(
      arity = "0..*",
      paramLabel = "KIND/NAME",
      showDefaultValue = Help.Visibility.NEVER,
      description = "A pvcsync, a clusterpvcsync, a pvcmove, a statefulset or a druid.")
  List<String> targets = new ArrayList<>();

  @Override
  public Integer call() {
    if (targets.isEmpty() != (all || namespaces.all)) {
      throw new SetupException(
          "Name what to wait for, as in statefulset/db, or give --all, but not both.");
    }
    Optional<String> chosen = namespaces.chosen();
    Connection connection = cluster.connect();
    String in = chosen.orElseGet(connection::namespace);
    Map<SourceId, String> open = new LinkedHashMap<>();
    targets.forEach(target -> open.put(id(target, in), target));
    AtomicBoolean reached = new AtomicBoolean();
    BiConsumer<String, Integer> answers = (method, code) -> reached.compareAndSet(false, code != 0);
    ApiServer api = connection.api(cluster.requestTimeout, answers);
    NamespaceWatch watch =
        new NamespaceWatch(
            api, NamespaceWatch.Scope.NAMESPACED_RESOURCES, in, cluster.druid, volumes);
    if (targets.isEmpty()) {
      watch.everything().forEach(id -> open.put(id, name(id)));
      if (open.isEmpty()) {
        System.out.println("pvc-sync has nothing to do here.");
      }
    }
    NamespaceWatch clusterWatch =
        new NamespaceWatch(
            api,
            targets.isEmpty()
                ? NamespaceWatch.Scope.SHARES_OF_CLUSTER_PVC_SYNCS
                : NamespaceWatch.Scope.CLUSTER_PVC_SYNCS,
            in,
            false,
            false);
    return await(open, watch, clusterWatch, reached);
  }

  private String name(SourceId id) {
    return "%s%s/%s"
        .formatted(
            namespaces.all && !id.isClusterWide() ? id.namespace() + " " : "",
            Ascii.toLowerCase(id.kind()),
            id.name());
  }

  private int await(
      Map<SourceId, String> open,
      NamespaceWatch watch,
      NamespaceWatch clusterWatch,
      AtomicBoolean reached) {
    Stopwatch waited = Stopwatch.createStarted();
    Map<SourceId, Seen> seen = new HashMap<>();
    int failures = 0;
    while (true) {
      boolean late =
          waited.elapsed().compareTo(timeout.isNegative() ? Duration.ofDays(7) : timeout) >= 0;
      Optional<String> progress = Optional.empty();
      try {
        Set<SourceId> clusterWide = Sets.filter(open.keySet(), SourceId::isClusterWide);
        Stream.of(
                clusterWatch.news(clusterWide, late),
                watch.news(Sets.difference(open.keySet(), clusterWide), late))
            .forEach(news -> news.forEach((id, now) -> seen.merge(id, new Seen(now), Seen::then)));
        failures = 0;
      } catch (ApiFailure e) {
        // A server that has never answered is more likely the wrong one than a restarting one.
        if (!e.isTransient() && !(e.code() == 0 && reached.get())) {
          throw e;
        }
        progress = Optional.of(e.getMessage());
        failures++;
      }
      for (SourceId id : List.copyOf(Sets.intersection(open.keySet(), seen.keySet()))) {
        Seen last = requireNonNull(seen.get(id));
        String line = open.get(id) + ": " + last.state.message();
        if (last.state.kind() == SyncState.Kind.DONE) {
          show("");
          System.out.println(line);
          open.remove(id);
        } else if (last.state.isFinal()) {
          return end(ExitStatus.ERROR, line);
        } else if (failures == 0 && last.isStalled()) {
          return end(ExitStatus.ERROR, line + " That has stalled; see docs/troubleshooting.md.");
        } else {
          progress = progress.or(() -> Optional.of(line));
        }
      }
      if (open.isEmpty()) {
        return 0;
      }
      if (late) {
        return end(TIMED_OUT, "timed out. " + progress.orElse(""));
      }
      show(waited.elapsed().toSeconds() + "s " + progress.orElse(""));
      Uninterruptibles.sleepUninterruptibly(AFTER_ERRORS.after(failures));
    }
  }

  /** Where a resource stands, and since when. */
  private record Seen(SyncState state, Stopwatch since) {
    Seen(SyncState state) {
      this(state, Stopwatch.createStarted());
    }

    Seen then(Seen next) {
      return state.held().equals(next.state.held()) ? new Seen(next.state, since) : next;
    }

    boolean isStalled() {
      return state.kind() == SyncState.Kind.HELD && since.elapsed().compareTo(Obstacle.OVERDUE) > 0;
    }
  }

  private static SourceId id(String target, String namespace) {
    List<String> parts = Splitter.on('/').splitToList(target);
    // kubectl prints statefulset.apps/db, and takes plurals.
    Resource kind =
        KINDS.get(Ascii.toLowerCase(parts.get(0)).replaceFirst("(?<!st)s?(\\..*)?$", ""));
    if (kind == null || parts.size() != 2 || parts.get(1).isEmpty()) {
      throw new SetupException(
          "Cannot wait for %s. Write pvcsync/NAME, clusterpvcsync/NAME, pvcmove/NAME, statefulset/NAME or druid/NAME."
              .formatted(Json.quote(target)));
    }
    return new SourceId(
        kind.kind(), kind.equals(Resource.CLUSTER_PVC_SYNCS) ? "" : namespace, parts.get(1));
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
