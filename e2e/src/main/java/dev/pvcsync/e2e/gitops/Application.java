package dev.pvcsync.e2e.gitops;

import com.google.gson.JsonObject;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An Argo CD application with automated sync, prune and self-heal, and its Git repository. */
public final class Application {
  private static final Resource APPLICATIONS =
      new Resource("argoproj.io/v1alpha1", "Application", "applications");
  private static final String REFRESH = "argocd.argoproj.io/refresh";

  /** How Argo CD applies manifests, and how it compares them with the cluster. */
  public enum Mode {
    DEFAULT(false, false),
    SERVER_SIDE_APPLY(true, false),
    SERVER_SIDE_DIFF(false, true),
    SERVER_SIDE_APPLY_AND_DIFF(true, true);

    private final boolean serverApplies;
    private final boolean serverCompares;

    Mode(boolean serverApplies, boolean serverCompares) {
      this.serverApplies = serverApplies;
      this.serverCompares = serverCompares;
    }

    public boolean appliesOnServer() {
      return serverApplies;
    }
  }

  private final Sandbox home;
  private final String name;
  private final Path repository;

  Application(Sandbox home, String name, Path repository, Mode mode, Object... manifests) {
    this.home = home;
    this.name = name;
    this.repository = repository;
    git("init", "--initial-branch=main");
    record(manifests);
    home.create(
        APPLICATIONS,
        Sandbox.yaml(
            """
            apiVersion: argoproj.io/v1alpha1
            kind: Application
            metadata: {name: %s, annotations: {%s}}
            spec:
              project: default
              source: {repoURL: 'file://%s', targetRevision: main, path: .}
              destination: {name: throwaway, namespace: %s}
              syncPolicy: {automated: {prune: true, selfHeal: true}, syncOptions: [%s]}
            """
                .formatted(
                    name,
                    mode.serverCompares
                        ? "argocd.argoproj.io/compare-options: ServerSideDiff=true"
                        : "",
                    repository,
                    name,
                    mode.serverApplies ? "ServerSideApply=true" : "")));
  }

  /** Commits these manifests in place of the last, and has Argo CD look. */
  public void commit(Object... manifests) {
    record(manifests);
    refresh();
  }

  /** Reverts the last commit, and has Argo CD look. */
  public void revert() {
    git("revert", "--no-edit", "HEAD");
    refresh();
  }

  /** Waits until a new comparison finds the last commit deployed, and no sync is running. */
  public void awaitSynced() {
    String head = git("rev-parse", "HEAD");
    refresh();
    await(
        "Synced at " + head,
        application ->
            Json.string(application, "status", "sync", "revision").equals(head)
                && Json.string(application, "status", "sync", "status").equals("Synced")
                && !application.has("operation"));
  }

  /** Waits until the message of a sync, which has its errors, has each of some words. */
  public void awaitSyncMessage(String... words) {
    await(
        "reporting " + List.of(words),
        application ->
            Stream.of(words)
                .allMatch(
                    Json.string(application, "status", "operationState", "message")::contains));
  }

  public void awaitHealth(String health) {
    await(
        health,
        application -> Json.string(application, "status", "health", "status").equals(health));
  }

  /**
   * Argo CD writes the answer to each patch of its own into its cache, even over a later version. A
   * request that it loses that way stays unseen until the application changes again, so each look
   * at a request that is still open makes such a change.
   */
  private void refresh() {
    home.patch(APPLICATIONS, name, "metadata: {annotations: {" + REFRESH + ": normal}}");
    await(
        "refreshed",
        application -> {
          boolean open = Json.object(application, "metadata", "annotations").has(REFRESH);
          if (open) {
            home.patch(
                APPLICATIONS,
                name,
                "metadata: {annotations: {example.com/seen: '%s'}}"
                    .formatted(Meta.of(application).resourceVersion()));
          }
          return !open;
        });
  }

  private void await(String state, Predicate<JsonObject> condition) {
    Waiting.eventually(
        () -> {
          JsonObject application = home.get(APPLICATIONS, name);
          if (!condition.test(application)) {
            throw new AssertionError(
                "%s is not %s: %s".formatted(name, state, Json.object(application, "status")));
          }
        });
  }

  private void record(Object... manifests) {
    Repo.write(
        repository.resolve("manifests.yaml"),
        Stream.of(manifests).map(each -> "---\n" + each + "\n").collect(Collectors.joining()));
    git("add", ".");
    git("commit", "--message=Change the manifests");
  }

  private String git(Object... arguments) {
    return Command.of("git", "-C", repository, "-c", "user.name=tests")
        .with("-c", "user.email=tests@example.com")
        .with(arguments)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_CONFIG_NOSYSTEM", true)
        .run()
        .strip();
  }
}
