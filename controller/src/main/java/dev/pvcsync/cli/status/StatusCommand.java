package dev.pvcsync.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.pvcsync.cli.options.ClusterOptions;
import dev.pvcsync.cli.options.Converters;
import dev.pvcsync.cli.options.ExitStatus;
import dev.pvcsync.cli.options.NamespaceOptions;
import dev.pvcsync.cli.options.OutputOptions;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.SetupException;
import dev.pvcsync.kube.Text;
import dev.pvcsync.kube.auth.Connection;
import dev.pvcsync.work.Background;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code pvc-sync status}. */
@Command(
    name = "status",
    description = "Lists the unfinished work, with what each waits for and the next step.",
    footer = {
      "",
      "Exit status: 0 if there is none, 1 if there is some, 2 if it could not look at everything or"
          + " the controller is down."
    })
public final class StatusCommand implements Callable<Integer> {

  @Mixin ClusterOptions cluster = new ClusterOptions();
  @Mixin NamespaceOptions namespaces = new NamespaceOptions();

  @Mixin OutputOptions output = new OutputOptions();

  @Option(
      names = "--controller-namespace",
      paramLabel = "NS",
      description = "The controller's own namespace.")
  String controllerNamespace = "pvc-sync";

  @Option(
      names = "--lease-name",
      paramLabel = "NAME",
      description = "The Lease that it holds there.")
  String leaseName = "pvc-sync";

  private record Status(List<Unfinished> unfinished, Set<String> errors) {}

  @Override
  public Integer call() {
    Optional<String> chosen = namespaces.chosen();
    Connection connection = cluster.connect();
    String namespace = chosen.orElseGet(connection::namespace);
    Status status = read(connection.api(cluster.requestTimeout, (method, code) -> {}), namespace);
    String text =
        output.format(
            status,
            () ->
                status.unfinished.isEmpty() && status.errors.isEmpty()
                    ? "Nothing is unfinished in "
                        + (namespace.isEmpty() ? "any namespace" : "namespace " + namespace)
                        + (chosen.isEmpty() ? ". For the others, add -A.\n" : ".\n")
                    : status.unfinished.stream().map(line -> line + "\n").collect(joining()));
    System.out.writeBytes(text.getBytes(UTF_8));
    System.out.flush();
    status.errors.forEach(error -> System.err.println("pvc-sync: " + Text.plain(error)));
    return !status.errors.isEmpty() ? ExitStatus.ERROR : status.unfinished.isEmpty() ? 0 : 1;
  }

  /** What one read cannot show is no reason to keep the rest back. */
  private Status read(ApiServer api, String namespace) {
    Queue<Unfinished> found = new ConcurrentLinkedQueue<>();
    Set<String> errors = new ConcurrentSkipListSet<>();
    // First and alone, so that a cluster that does not answer gives one error.
    try {
      if (!namespace.isEmpty() && api.find(Resource.NAMESPACES, "", namespace).isEmpty()) {
        throw new SetupException("There is no namespace %s. Correct -n.".formatted(namespace));
      }
      api.probe(Resource.STATEFUL_SETS, namespace);
    } catch (ApiFailure e) {
      if (!e.isForbidden()) {
        throw e;
      }
    }
    StatefulSetReports statefulSets = new StatefulSetReports(api, namespace, found::add);
    ResourceReports resources = new ResourceReports(api, namespace, found::add);
    List<Runnable> reads =
        List.of(
            new ControllerCheck(api, Converters.namespace(controllerNamespace), leaseName)
                ::requireRunning,
            statefulSets::claims,
            statefulSets::statefulSets,
            statefulSets::recreations,
            resources::pvcSyncs,
            resources::clusterPvcSyncs,
            resources::pvcMoves,
            resources::replicaMoves);
    Background.forEach(
        reads,
        read -> {
          try {
            read.run();
          } catch (ApiFailure e) {
            errors.add(e.withRemedy());
          } catch (SetupException e) {
            errors.add(String.valueOf(e.getMessage()));
          }
        });
    return new Status(
        found.stream().sorted(Comparator.comparing(Unfinished::toString)).toList(), errors);
  }
}
