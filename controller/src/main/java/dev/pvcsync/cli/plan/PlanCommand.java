package dev.pvcsync.cli.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.api.Names;
import dev.pvcsync.cli.options.ClusterOptions;
import dev.pvcsync.cli.options.ExitStatus;
import dev.pvcsync.cli.options.NamespaceOptions;
import dev.pvcsync.cli.options.OutputOptions;
import dev.pvcsync.cli.plan.manifest.ManifestFile;
import dev.pvcsync.cli.plan.manifest.ServerValidation;
import dev.pvcsync.cli.plan.manifest.YamlDocument;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Backoff;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.SetupException;
import dev.pvcsync.kube.auth.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code pvc-sync plan}. */
@Command(
    name = "plan",
    description = "Shows what the controller would do, and changes nothing.",
    footer = {
      "",
      "Exit status: 0 if nothing would change, 1 if something would, 2 on an error or a refusal.",
      "",
      "Examples:",
      "  pvc-sync plan -n shop",
      "  pvc-sync plan -f pvcsync.yaml",
      "  pvc-sync plan -A --drift",
      "  helm template db ./chart -n shop | pvc-sync plan -n shop -f - --fail-on=refusal",
      "  kubectl kustomize overlays/prod | pvc-sync plan -f - -o json"
    })
public final class PlanCommand implements Callable<Integer> {
  private static final int RETRIES = 3;
  private static final Backoff PAUSES = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(1));

  enum FailOn {
    CHANGE,
    REFUSAL
  }

  @Mixin ClusterOptions cluster = new ClusterOptions();

  @Mixin NamespaceOptions namespaces = new NamespaceOptions();

  @Option(
      names = {"-f", "--filename"},
      paramLabel = "FILE",
      showDefaultValue = Visibility.NEVER,
      description =
          "Preview the PVCSync, ClusterPVCSync, Druid and StatefulSet resources in this YAML or"
              + " JSON file, or - for standard input. Repeat for more.")
  List<String> files = new ArrayList<>();

  @Option(
      names = "--drift",
      description = "Compare every StatefulSet's claims with its templates, opted in or not.")
  boolean drift;

  @Mixin OutputOptions output = new OutputOptions();

  @Option(
      names = "--fail-on",
      paramLabel = "change|refusal",
      defaultValue = "change",
      description =
          "With refusal, exit with 0 unless something would be refused or could not be checked.")
  FailOn failOn = FailOn.CHANGE;

  /** A preview, and whether it left out no check. */
  private record Attempt(Preview preview, boolean complete) {}

  @Override
  public Integer call() {
    Optional<String> chosen = namespaces.chosen();
    if (!files.isEmpty() && (namespaces.all || drift)) {
      throw new SetupException(
          "-f says what to look at, so it goes with neither -A nor --drift. Drop one of the two.");
    }

    List<YamlDocument> documents =
        files.stream()
            .distinct()
            .flatMap(file -> ManifestFile.read(file).stream())
            .filter(
                document ->
                    cluster.druid
                        || !Json.string(document.json(), "kind").equals(Resource.DRUIDS.kind()))
            .toList();
    if (!files.isEmpty() && documents.isEmpty()) {
      throw new SetupException(
          "There is no PVCSync, Druid or StatefulSet in %s. Other kinds are not previewed."
              .formatted(String.join(", ", files)));
    }
    Connection connection = cluster.connect();
    ApiServer api = connection.api(cluster.requestTimeout, (method, code) -> {}).dryRun();
    Attempt attempt = persisting(() -> attempt(api, documents, chosen, connection.namespace()));
    Preview preview = attempt.preview;

    String text =
        output.format(
            preview,
            () ->
                drift
                    ? PreviewText.renderDrift(preview, Ansi.AUTO.enabled())
                    : PreviewText.render(preview, Ansi.AUTO.enabled()));
    System.out.writeBytes(text.getBytes(UTF_8));
    System.out.flush();
    if (failOn == FailOn.REFUSAL
        && !attempt.complete
        && preview.result() != Preview.Result.REFUSED) {
      throw new SetupException(
          "Some checks were left out, since you lack the rights for them, so a refusal cannot be"
              + " ruled out. Grant the rights that are named above.");
    }
    return switch (preview.result()) {
      case IN_SYNC -> 0;
      case CHANGES -> failOn == FailOn.CHANGE ? 1 : 0;
      case REFUSED -> ExitStatus.ERROR;
    };
  }

  private Attempt attempt(
      ApiServer api, List<YamlDocument> documents, Optional<String> chosen, String fallback) {
    SkippedChecks skipped = new SkippedChecks();
    ClusterSnapshot snapshot = new ClusterSnapshot(api, cluster.druid);
    String namespace = chosen.orElse(fallback);
    Subjects subjects =
        files.isEmpty()
            ? snapshot.live(namespace)
            : new AppliedFiles(api, snapshot, skipped).apply(documents, chosen, fallback);
    if (!snapshot.readNamespaces()) {
      System.err.printf(
          "Warning: You may not read namespaces, so this takes them to lack the label %s.%n",
          Names.ENABLED);
      skipped.add();
    }
    if (snapshot.inventory().exclusions().has(namespace)) {
      System.err.printf(
          "Warning: Namespace %s is in the chart value excludeNamespaces, so pvc-sync changes"
              + " nothing there.%n",
          namespace);
    }
    documents.forEach(document -> ServerValidation.check(api, document, namespace));
    Preview preview =
        drift
            ? Drift.of(api, namespace, snapshot.inventory())
            : new Previewer(api, snapshot.inventory(), skipped).preview(subjects);
    return new Attempt(preview, !skipped.any());
  }

  /** Nothing is stored, so it can start over when the API server has a bad moment. */
  private static Attempt persisting(Supplier<Attempt> attempt) {
    for (int failures = 0; ; failures++) {
      try {
        return attempt.get();
      } catch (ApiFailure e) {
        if (!e.isTransient() || failures == RETRIES) {
          throw e;
        }
        Uninterruptibles.sleepUninterruptibly(PAUSES.after(failures));
      }
    }
  }
}
