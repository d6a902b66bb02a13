package dev.pvcsync.e2e.process;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Map.entry;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import dev.pvcsync.kube.SetupException;
import java.io.File;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds the programs that the harness runs, installing them from conda-forge if it must. */
public final class Tools {
  public static final String KUBERNETES_VERSION = setting("pvcsync.kubernetes", "1.34.3");

  private static final String COMPLETE = ".complete";
  private static final String SERVER = "kubernetes-server=" + KUBERNETES_VERSION;

  private static final Map<String, String> PACKAGES =
      Map.ofEntries(
          entry("etcd", "etcd"),
          entry("kube-apiserver", SERVER),
          entry("kube-controller-manager", SERVER),
          entry("kube-scheduler", SERVER),
          entry("kubelet", SERVER),
          entry("kubectl", "kubernetes-client=" + KUBERNETES_VERSION),
          entry("helm", "kubernetes-helm=4.2.0"),
          entry("helm3", "kubernetes-helm=3.19.0"),
          entry("bwrap", "bubblewrap"),
          entry("argocd", "argocd-cli=3.4.3"),
          entry("redis-server", "redis-server"),
          entry("flux", "flux=2.8.8"),
          entry("helmfile", "helmfile=1.5.2"),
          entry("tofu", "opentofu=1.11.5"),
          entry("terraform-provider-kubernetes", "terraform-provider-kubernetes=3.1.0"),
          entry("terraform-provider-helm", "terraform-provider-helm=3.1.2"),
          entry("coredns", "coredns=1.8.4"),
          entry("postgres", "postgresql=18.6"));

  private Tools() {}

  /** Installs the named programs, ahead of tests that have no network. */
  public static void main(String[] tools) {
    Stream.of(tools).forEach(Tools::find);
  }

  /** A system property, or else the environment variable of the same name in upper snake case. */
  public static String setting(String property, String otherwise) {
    return System.getProperty(
        property,
        requireNonNullElse(
            System.getenv(Ascii.toUpperCase(property).replace('.', '_')), otherwise));
  }

  /** Looks in the folder that the user named, then in the cache, and last on the PATH. */
  public static synchronized Path find(String tool) {
    String folder = setting("pvcsync.bin", "");
    if (!folder.isEmpty() && Files.isExecutable(Path.of(folder, tool))) {
      return Path.of(folder, tool).toAbsolutePath();
    }
    String spec = PACKAGES.get(tool);
    if (spec == null) {
      return onPath(tool)
          .orElseThrow(
              () ->
                  new SetupException(
                      "Cannot find "
                          + tool
                          + ". Put it on PATH; Debian has a package of that name."));
    }
    Path prefix = cache().resolve(spec.replace('=', '-'));
    Path installed = prefix.resolve("bin").resolve(tool.equals("helm3") ? "helm" : tool);
    if (Files.exists(prefix.resolve(COMPLETE))) {
      return installed;
    }
    Optional<Path> conda =
        Stream.of("micromamba", "mamba", "conda")
            .flatMap(name -> onPath(name).stream())
            .findFirst();
    if (conda.isEmpty()) {
      return onPath(tool).orElseThrow(() -> missing(tool));
    }
    makeOnce(prefix, () -> install(conda.get(), spec, prefix));
    return installed;
  }

  private static void install(Path conda, String spec, Path prefix) {
    System.out.println("==> Installing " + spec + " from conda-forge into " + prefix);
    Command.Result result =
        Command.of(
                conda,
                "create",
                "--yes",
                "--quiet",
                "--prefix",
                prefix,
                "--override-channels",
                "--channel",
                "conda-forge",
                spec)
            .attempt();
    if (result.status() != 0) {
      throw new SetupException(
          "Cannot install %s from conda-forge:%n%s".formatted(spec, result.both()));
    }
  }

  /** The folder from which OpenTofu can take a provider, as from a mirror. */
  public static Path mirrorOf(String provider) {
    return find("terraform-provider-" + provider).resolve("../../plugins").normalize();
  }

  /** A folder of the cache. Unless an earlier call has filled it, it is emptied and filled now. */
  public static synchronized Path cached(String name, Consumer<Path> fill) {
    Path folder = cache().resolve(name);
    if (!Files.exists(folder.resolve(COMPLETE))) {
      makeOnce(folder, () -> fill.accept(Repo.io(() -> Files.createDirectories(folder))));
    }
    return folder;
  }

  /** Suites that run side by side share the cache, so this waits for another that is at it. */
  private static void makeOnce(Path folder, Runnable make) {
    Repo.io(
        () -> {
          Files.createDirectories(cache());
          try (FileChannel lock = FileChannel.open(Path.of(folder + ".lock"), CREATE, WRITE)) {
            lock.lock();
            if (!Files.exists(folder.resolve(COMPLETE))) {
              Command.of("rm", "-rf", folder).run();
              make.run();
              Repo.write(folder.resolve(COMPLETE), "");
            }
            return folder;
          }
        });
  }

  /** A program of the JDK that runs the harness. */
  public static Path jdk(String tool) {
    return Path.of(System.getProperty("java.home"), "bin", tool);
  }

  private static Path cache() {
    String home =
        requireNonNullElse(
            System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache");
    return Path.of(setting("pvcsync.cache", home + "/pvc-sync")).toAbsolutePath();
  }

  private static Optional<Path> onPath(String name) {
    return Splitter.on(File.pathSeparator)
        .splitToStream(Strings.nullToEmpty(System.getenv("PATH")))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst();
  }

  private static SetupException missing(String tool) {
    return new SetupException(
        """
        Cannot find %s. Do one of these:
          - put micromamba, mamba or conda on PATH, and all that is needed is installed from conda-forge
          - set PVCSYNC_BIN (or -Dpvcsync.bin) to a folder with etcd, kube-apiserver, kube-controller-manager, kubectl and helm
          - start Docker, and the cluster is k3s; kubectl and helm must then be on PATH\
        """
            .formatted(tool));
  }
}
