package dev.pvcsync.e2e.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.SavedStatefulSet;
import dev.pvcsync.change.Template;
import dev.pvcsync.e2e.cluster.Sandbox;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Daemon;
import dev.pvcsync.e2e.process.Jvm;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import java.nio.file.Path;
import java.time.Duration;

/**
 * How long the commands take from the start of their JVM, and how much memory, beside a StatefulSet
 * that is in sync.
 */
record Commands(Bench bench, Sandbox box, String statefulSet) {
  private static final int ROUNDS = 3;

  /** The status of {@code plan} where it finds something to change. */
  private static final int CHANGES = 1;

  void run() {
    String namespace = box.namespace();
    time("pvc-sync --version", Jvm.pvcSync().with("--version"));
    time("kubectl get statefulsets,pvc -A", bench.cluster.kubectl("get", "statefulsets,pvc", "-A"));
    time("status -A", pvcSync("status", "-A"));
    time("plan -n", pvcSync("plan", "-n", namespace));
    time("plan -A", pvcSync("plan", "-A"));
    time("plan -f", pvcSync("plan", "-n", namespace, "-f", editedManifest()), CHANGES);
    time("wait pvcsync/NAME", pvcSync("wait", "-n", namespace, "pvcsync/" + statefulSet));
    time("wait -A", pvcSync("wait", "-A"));
  }

  private Command pvcSync(Object... arguments) {
    return Jvm.besideTheController()
        .with(arguments)
        .with("--kubeconfig", bench.cluster.kubeconfig());
  }

  private Path editedManifest() {
    JsonObject live = box.statefulSet(statefulSet);
    JsonObject manifest = SavedStatefulSet.of(live).unchanged(Meta.of(live));
    Json.ensure(manifest, "metadata", "labels").addProperty(Names.ENABLED, "true");
    Json.ensure(Template.listIn(manifest).get(0), "metadata", "labels").addProperty("edit", "yes");
    return bench.cluster.file("edited.json", manifest.toString());
  }

  private void time(String what, Command command) {
    time(what, command, 0);
  }

  private void time(String what, Command command, int status) {
    Samples times = new Samples();
    long peakKib = 0;
    for (int round = 0; round < ROUNDS; round++) {
      bench.awaitIdle();
      Stopwatch watch = Stopwatch.createStarted();
      try (Daemon process = new Daemon("command", command)) {
        while (process.isAlive()) {
          peakKib = Math.max(peakKib, process.peakKib());
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
        }
        times.add(watch.elapsed());
        checkState(process.awaitExit() == status, "%s: %s", what, process.log());
      }
    }
    bench.results.figure("  " + what + "; peak RSS, MiB", times + "; " + peakKib / 1024);
  }
}
