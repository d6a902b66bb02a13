package dev.pvcsync.cli.uninstall;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.gson.JsonObject;
import dev.pvcsync.cli.options.ClusterOptions;
import dev.pvcsync.cli.options.Converters;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.SetupException;
import dev.pvcsync.kube.Text;
import dev.pvcsync.objects.PodSelector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * {@code pvc-sync stop}. Helm removes the controller's rights along with its pods, which could then
 * finish nothing, so the chart runs this first.
 */
@Command(
    name = "stop",
    description =
        "Lets the controller finish its work, and scales it to zero, before an uninstall.",
    footer = {
      "",
      "Exit status: 0 once it has stopped, 1 if work is unfinished and it goes on running, 2 on an"
          + " error."
    })
public final class StopCommand implements Callable<Integer> {
  private static final Resource DEPLOYMENTS = new Resource("apps/v1", "Deployment", "deployments");
  private static final Duration POLL = Duration.ofSeconds(1);

  /** More than the grace period of the controller's pods. */
  private static final Duration LONGEST_STOP = Duration.ofSeconds(90);

  @Mixin ClusterOptions cluster = new ClusterOptions();

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NS",
      defaultValue = "pvc-sync",
      description = "The controller's own namespace.")
  String namespace = "";

  @Option(
      names = "--deployment",
      paramLabel = "NAME",
      defaultValue = "pvc-sync",
      description = "Its Deployment.")
  String name = "";

  @Option(
      names = "--watched",
      paramLabel = "NS",
      showDefaultValue = Help.Visibility.NEVER,
      description = "A namespace that it is confined to. Repeat for more.")
  List<String> watched = new ArrayList<>();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      defaultValue = "1m",
      description = "How long to wait for the work.")
  Duration timeout = Duration.ZERO;

  @Override
  public Integer call() {
    ApiServer api = cluster.connect().api(cluster.requestTimeout, (method, code) -> {});
    Supplier<List<String>> work =
        () ->
            (watched.isEmpty() ? List.of("") : watched)
                .stream().flatMap(each -> UnfinishedWork.in(api, each).stream()).toList();
    JsonObject deployment =
        api.find(DEPLOYMENTS, Converters.namespace(namespace), name)
            .orElseThrow(
                () ->
                    new SetupException(
                        "There is no Deployment %s in namespace %s. Correct --deployment or -n."
                            .formatted(name, namespace)));
    List<String> left = awaitNone(work, timeout);
    if (left.isEmpty()) {
      left = stop(api, deployment, work);
    }
    if (left.isEmpty()) {
      deleteLease(api);
      System.out.println("pvc-sync has stopped, and left nothing unfinished.");
      return 0;
    }
    System.err.println("pvc-sync: It has not stopped, because of this work. Try again afterwards.");
    left.forEach(line -> System.err.println(Text.plain(line)));
    return 1;
  }

  /** The controller makes its Lease itself, so no uninstall would remove that. */
  private void deleteLease(ApiServer api) {
    OptionalRights.runIfPermitted(
        () ->
            api.find(Resource.LEASES, namespace, name)
                .ifPresent(lease -> api.delete(Resource.LEASES, Meta.of(lease), new JsonObject())));
  }

  /**
   * Work can begin until the last replica has gone, so it looks once more, and starts them again if
   * need be.
   */
  private List<String> stop(ApiServer api, JsonObject deployment, Supplier<List<String>> work) {
    boolean stopped = false;
    try {
      api.scale(DEPLOYMENTS, Meta.of(deployment), 0);
      List<String> pods = awaitNone(() -> runningPods(api, deployment), LONGEST_STOP);
      List<String> left = pods.isEmpty() ? work.get() : pods;
      stopped = left.isEmpty();
      return left;
    } finally {
      if (!stopped) {
        api.scale(DEPLOYMENTS, Meta.of(deployment), Json.number(deployment, "spec", "replicas"));
      }
    }
  }

  private List<String> runningPods(ApiServer api, JsonObject deployment) {
    List<String> pods = new ArrayList<>();
    api.list(
        Resource.PODS,
        namespace,
        Filter.labels(new PodSelector(Json.object(deployment, "spec", "selector")).toString()),
        pod -> {
          if (!Set.of("Succeeded", "Failed").contains(Json.string(pod, "status", "phase"))) {
            pods.add("Pod %s has not ended. Look at its node.".formatted(Meta.of(pod)));
          }
        });
    return pods;
  }

  private static List<String> awaitNone(Supplier<List<String>> things, Duration most) {
    Stopwatch waited = Stopwatch.createStarted();
    List<String> left = things.get();
    while (!left.isEmpty() && waited.elapsed().compareTo(most) < 0) {
      Uninterruptibles.sleepUninterruptibly(POLL);
      left = things.get();
    }
    return left;
  }
}
