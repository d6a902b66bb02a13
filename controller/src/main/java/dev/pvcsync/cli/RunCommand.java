package dev.pvcsync.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.cli.options.ClusterOptions;
import dev.pvcsync.cli.options.Converters;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.SetupException;
import dev.pvcsync.kube.auth.Connection;
import dev.pvcsync.move.Moves;
import dev.pvcsync.report.Metrics;
import dev.pvcsync.run.Controller;
import dev.pvcsync.run.InstallCheck;
import dev.pvcsync.run.Leadership;
import dev.pvcsync.run.ProbeServer;
import dev.pvcsync.webhook.AdmissionRouter;
import dev.pvcsync.webhook.ConnectionDrain;
import dev.pvcsync.webhook.WebhookServer;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code pvc-sync run}. */
@Command(
    name = "run",
    description = "Runs the controller until it is stopped.",
    footer = {
      "",
      "Exit status: 0 after SIGTERM, 1 on losing the lease, 2 on an error at start-up.",
      "",
      "Examples:",
      "  pvc-sync run --context staging --namespace shop",
      "  pvc-sync run --leader-elect --http-address :8080 --log-format json"
    })
final class RunCommand implements Callable<Integer> {
  private static final int LOST_LEASE = 1;
  private static final int MOST_WORKERS = 256;

  private static final Range<Duration> LEASE_DURATIONS =
      Range.closed(Duration.ofSeconds(3), Duration.ofDays(7));

  private static final Duration GRACE = Duration.ofSeconds(45);

  enum LogFormat {
    TEXT,
    JSON
  }

  @Mixin ClusterOptions cluster = new ClusterOptions();

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NS",
      showDefaultValue = Visibility.NEVER,
      description = "Namespace to watch; repeat for more. Otherwise all.")
  List<String> namespaces = new ArrayList<>();

  @Option(
      names = "--exclude-namespace",
      paramLabel = "NS",
      showDefaultValue = Visibility.NEVER,
      description = "Namespace in which to begin nothing; repeat for more.")
  List<String> excluded = new ArrayList<>();

  @Option(names = "--workers", paramLabel = "N", description = "StatefulSets to sync at once.")
  int workers = 4;

  @Option(
      names = "--max-held",
      paramLabel = "N",
      description = "StatefulSets that may be held at once, in mid-recreation.")
  int maxHeld = 4;

  @Option(
      names = "--relabel-pods",
      description =
          "Give pods the labels that a new selector needs. It takes the right to patch them.")
  boolean relabelPods;

  @Option(
      names = "--move-image",
      paramLabel = "IMAGE",
      description =
          "Carry out PVCMoves, and copy with this image of pvc-sync. It takes the rights to.")
  @Nullable String moveImage;

  @Option(
      names = "--move-max-down",
      paramLabel = "TIME",
      defaultValue = "30m",
      converter = Converters.Timeout.class,
      description =
          "How long a move may keep a replica down before it starts again on its old volumes.")
  Duration moveMaxDown = Duration.ZERO;

  @Option(
      names = "--leader-elect",
      description = "Work only while holding a Lease in the controller's own namespace.")
  boolean leaderElect;

  @Option(names = "--lease-name", paramLabel = "NAME", description = "Name of that Lease.")
  String leaseName = "pvc-sync";

  @Option(
      names = "--lease-duration",
      paramLabel = "TIME",
      defaultValue = "15s",
      description = "How long a standby waits for a leader that has died.")
  Duration leaseDuration = Duration.ZERO;

  @Option(
      names = "--watch-timeout",
      paramLabel = "TIME",
      defaultValue = "5m",
      converter = Converters.Timeout.class,
      description =
          "How often to renew a watch, which bounds how long a silent one goes unnoticed.")
  Duration watchTimeout = Duration.ZERO;

  @Option(
      names = "--log-format",
      paramLabel = "text|json",
      defaultValue = "text",
      description = "Form of the log, on standard error.")
  LogFormat logFormat = LogFormat.TEXT;

  @Option(
      names = "--http-address",
      paramLabel = "HOST:PORT",
      description = "Serve /healthz, /readyz and /metrics here.")
  @Nullable InetSocketAddress httpAddress;

  @Mixin WebhookOptions webhook = new WebhookOptions();

  @Override
  public Integer call() {
    checkFlags();
    List<String> watched =
        namespaces.isEmpty()
            ? List.of("")
            : namespaces.stream().map(Converters::namespace).distinct().toList();
    if (logFormat == LogFormat.JSON) {
      System.setProperty("log4j2.configurationFile", "log4j2-json.properties");
    }
    Connection connection = cluster.connect();
    Metrics metrics = new Metrics();
    ApiServer api = connection.api(cluster.requestTimeout, metrics::request);
    Controller.Scope scope = scope(watched, connection.namespace());
    boolean shared = watched.size() > 1 || namespaces.isEmpty();
    Controller controller =
        new Controller(api, metrics, scope, new Controller.Limits(workers, maxHeld, shared));
    ApiServer leases = connection.api(leaseDuration.dividedBy(3), metrics::request);
    Optional<Leadership> leadership =
        leaderElect
            ? Optional.of(new Leadership(leases, connection.namespace(), leaseName, leaseDuration))
            : Optional.empty();
    Logger log = LogManager.getLogger(RunCommand.class);

    ConnectionDrain drain = WebhookServer.DRAIN;
    AtomicBoolean resigned = new AtomicBoolean();
    Runnable stop =
        () -> {
          drain.begin();
          controller.stop(GRACE);
          resigned.set(true);
          leadership.ifPresent(Leadership::resign);
          if (webhook.isOn()) {
            drain.awaitEnd();
          }
          Runtime.getRuntime().halt(0);
        };
    Runtime.getRuntime().addShutdownHook(new Thread(stop));
    AdmissionRouter router =
        new AdmissionRouter(
            controller.editReview(), each -> namespaces.isEmpty() || namespaces.contains(each));
    AtomicReference<BooleanSupplier> answering = new AtomicReference<>(() -> false);
    if (httpAddress != null) {
      BooleanSupplier ready =
          () ->
              controller.isReady()
                  && requireNonNull(answering.get()).getAsBoolean()
                  && !drain.hasBegun();
      ProbeServer.start(httpAddress, controller::isAlive, ready, metrics);
    }

    InstallCheck.await(api, scope);
    answering.set(webhook.start(api, metrics, connection.namespace(), router, watchTimeout));
    Runnable startProbe =
        webhook.probe(api, metrics, controller.events(), connection.namespace(), watchTimeout);
    controller.watch(watchTimeout);
    log.info(
        "Watching {} at {}",
        namespaces.isEmpty() ? "all namespaces" : String.join(", ", watched),
        connection.server());

    Runnable work =
        () -> {
          controller.work();
          startProbe.run();
        };
    if (leadership.isEmpty()) {
      work.run();
      awaitHalt();
    }
    leadership.orElseThrow().run(work);
    if (resigned.get()) {
      awaitHalt();
    }
    log.error("Lost the lease, so another replica may be working; exiting");
    return LOST_LEASE;
  }

  private Controller.Scope scope(List<String> watched, String ownNamespace) {
    return new Controller.Scope(
        watched,
        excluded.stream().map(Converters::namespace).toList(),
        cluster.druid,
        webhook.isOn(),
        relabelPods,
        Optional.ofNullable(moveImage).map(image -> new Moves.Settings(image, moveMaxDown)),
        Optional.of(new NamespacedName(ownNamespace, leaseName)).filter(unused -> leaderElect));
  }

  /** Leaves it to the shutdown hook to end the process. */
  private static void awaitHalt() {
    Uninterruptibles.awaitUninterruptibly(new CountDownLatch(1));
  }

  private void checkFlags() {
    if (Math.min(workers, maxHeld) < 1 || Math.max(workers, maxHeld) > MOST_WORKERS) {
      throw new SetupException("--workers and --max-held must be from 1 to " + MOST_WORKERS + ".");
    }
    if (!LEASE_DURATIONS.contains(leaseDuration)) {
      throw new SetupException("--lease-duration must be from 3s to 168h.");
    }
  }
}
