package dev.pvcsync.cli.options;

import dev.pvcsync.kube.SetupException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where {@code plan}, {@code wait} and {@code status} look. */
public final class NamespaceOptions {
  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NS",
      description = "Namespace to look at. Otherwise the context's.")
  @Nullable String namespace;

  @Option(
      names = {"-A", "--all-namespaces"},
      description = "Look at every namespace.")
  public boolean all;

  /**
   * The namespace that the flags name, which is "" for all. Empty if that is left to the context.
   */
  public Optional<String> chosen() {
    if (all && namespace != null) {
      throw new SetupException("-n and -A contradict each other. Give one of them.");
    }
    return all ? Optional.of("") : Optional.ofNullable(namespace).map(Converters::namespace);
  }
}
