package dev.pvcsync.e2e.process;

import dev.pvcsync.kube.SetupException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Programs from Debian. They are unpacked into the cache, since installing would start servers. */
public final class DebianPackages {
  private DebianPackages() {}

  public static Path find(String debianPackage, String program) {
    Path root = Tools.cached("debian-" + debianPackage, folder -> unpack(debianPackage, folder));
    return Stream.of("usr/bin", "usr/sbin", "bin", "usr/lib/cni")
        .map(folder -> root.resolve(folder).resolve(program))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> new SetupException(root + " has no program " + program + "."));
  }

  private static void unpack(String debianPackage, Path folder) {
    System.out.println("==> Unpacking Debian's " + debianPackage + " into " + folder);
    Command.Result result =
        Command.of(
                "sh",
                "-c",
                "cd \"$0\" && apt-get -qq download \"$1\" && dpkg-deb --extract ./*.deb . && rm"
                    + " ./*.deb",
                folder,
                debianPackage)
            .attempt();
    if (result.status() != 0) {
      throw new SetupException(
          "Cannot download %s. It takes Debian or Ubuntu, after apt-get update:%n%s"
              .formatted(debianPackage, result.both()));
    }
  }
}
