package dev.pvcsync.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.pvcsync.cli.copy.CopyCommand;
import dev.pvcsync.cli.options.Converters;
import dev.pvcsync.cli.options.ExitStatus;
import dev.pvcsync.cli.plan.PlanCommand;
import dev.pvcsync.cli.status.StatusCommand;
import dev.pvcsync.cli.uninstall.StopCommand;
import dev.pvcsync.cli.wait.WaitCommand;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.SetupException;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code pvc-sync} command. */
@Command(
    name = "pvc-sync",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    sortOptions = false,
    showDefaultValues = true,
    usageHelpWidth = 100,
    description = "Lets you edit a StatefulSet's fixed fields, and has its claims follow.",
    subcommands = {
      RunCommand.class,
      PlanCommand.class,
      WaitCommand.class,
      StatusCommand.class,
      StopCommand.class,
      CopyCommand.class
    })
public final class Main {

  private Main() {}

  public static void main(String[] args) {
    CommandLine command =
        new CommandLine(new Main())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setOut(new PrintWriter(System.out, true, UTF_8))
            .setErr(new PrintWriter(System.err, true, UTF_8))
            .registerConverter(Duration.class, Converters::duration)
            .registerConverter(InetSocketAddress.class, Converters::address)
            .setParameterExceptionHandler(
                (e, unused) -> fail(e.getCommandLine(), e.getMessage() + ". See --help."))
            .setExecutionExceptionHandler(
                (e, line, unused) -> {
                  if (e instanceof ApiFailure failure) {
                    return fail(line, failure.withRemedy());
                  }
                  if (!(e instanceof SetupException)) {
                    e.printStackTrace(line.getErr());
                  }
                  return fail(line, e.getMessage());
                });
    // A shutdown hook is for signals. Here there is nothing to finish, and the status must stand.
    Runtime.getRuntime().halt(command.execute(args));
  }

  private static int fail(CommandLine line, @Nullable String message) {
    line.getErr().println("pvc-sync: " + message);
    return ExitStatus.ERROR;
  }

  /** The version that the build wrote. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() throws IOException {
      return new String[] {
        "pvc-sync " + Resources.toString(Resources.getResource("pvc-sync.version"), UTF_8).strip()
      };
    }
  }
}
