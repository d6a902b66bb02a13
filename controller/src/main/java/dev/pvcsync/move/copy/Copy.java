package dev.pvcsync.move.copy;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.move.copy.CopyFailure.Reason;
import dev.pvcsync.move.copy.Report.Phase;
import dev.pvcsync.move.copy.linux.CallFailure;
import dev.pvcsync.move.copy.linux.Directory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Copies a volume in two passes: one while its replica runs, and one after that has stopped. */
public final class Copy {
  /** How long a file must have been left alone before its change time counts as proof. */
  public static final Duration SETTLING = Duration.ofMinutes(1);

  /** The threads mostly wait for the volumes, so there are more of them than a pod has cores. */
  private static final int THREADS = 8;

  private static final Duration POLL = Duration.ofMillis(20);

  /**
   * What to copy where.
   *
   * @param capacity the new claim's size in bytes, which its file system may exceed
   * @param stoppedPod gives the UID of the replica's pod once that has stopped, and "" until then
   */
  public record Task(
      Path source,
      Path destination,
      long capacity,
      Supplier<String> stoppedPod,
      Duration settling) {}

  private final Task task;
  private final Progress progress;
  private final Source source;
  private final Destination destination;
  private final Passes passes;

  private Copy(Task task, Progress progress, Source source, Destination destination) {
    this.task = task;
    this.progress = progress;
    this.source = source;
    this.destination = destination;
    Ledger ledger = new Ledger(source.root.stat().device());
    this.passes =
        new Passes(vouches -> new Round(source, destination, ledger, progress.copied, vouches));
  }

  /** Runs both passes, and returns the verdict, which the listener gets too. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public static Report run(String id, Task task, Consumer<Report> listener) {
    Progress progress = new Progress(id, listener);
    ForkJoinPool pool = new ForkJoinPool(THREADS);
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    timer.scheduleWithFixedDelay(progress::refresh, 1, 1, SECONDS);
    try {
      return pool.submit(() -> verdict(id, task, progress)).join();
    } finally {
      timer.shutdown();
      pool.shutdown();
    }
  }

  /** Only tries whether a new volume is empty and can be written. */
  public static Report check(String id, Path destination, Consumer<Report> listener) {
    Progress progress = new Progress(id, listener);
    try (Directory root = Directory.open(destination)) {
      Destination.take(root, marker(id)).close();
    } catch (CallFailure e) {
      return progress.fail(CopyFailure.of(e, false));
    } catch (CopyFailure e) {
      return progress.fail(e);
    }
    return progress.enter(Phase.CHECKED);
  }

  private static String marker(String id) {
    return ".pvc-sync-copy-" + id;
  }

  private static Report verdict(String id, Task task, Progress progress) {
    Predicate<CallFailure> onOldVolume = e -> true;
    try (Directory from = Directory.open(task.source)) {
      onOldVolume = e -> e.isWithin(from);
      try (Directory to = Directory.open(task.destination)) {
        if (from.stat().isSameFile(to.stat())) {
          throw CopyFailure.sameVolume();
        }
        try (Destination destination = Destination.take(to, marker(id))) {
          new Copy(task, progress, new Source(from, marker(id), task.settling), destination).copy();
        }
      }
    } catch (CallFailure e) {
      return progress.fail(CopyFailure.of(e, onOldVolume.test(e)));
    } catch (CopyFailure e) {
      return progress.fail(e);
    }
    return progress.enter(Phase.VERIFIED);
  }

  private void copy() {
    String pod = task.stoppedPod.get();
    if (pod.isEmpty()) {
      progress.enter(Phase.COPYING);
      Survey survey = survey();
      passes.first(source::vouch);
      survey.checkUse(destination.root.fileSystem(), task.capacity);
      progress.enter(Phase.WAITING);
      pod = awaitStop();
      progress.beginLastPass(pod);
      passes.last();
    } else {
      progress.beginLastPass(pod);
      Survey survey = survey();
      passes.last();
      survey.checkUse(destination.root.fileSystem(), task.capacity);
    }
    if (!pod.equals(task.stoppedPod.get())) {
      throw new CopyFailure(
          Reason.STOP_WITHDRAWN,
          null,
          "The replica no longer counts as stopped",
          "Stop it again, and start another copy.");
    }
    destination.removeMarker();
    Attributes.copyOfRoot(source.root, destination.root);
    destination.root.flushFileSystem();
  }

  private String awaitStop() {
    String pod = task.stoppedPod.get();
    while (pod.isEmpty()) {
      Uninterruptibles.sleepUninterruptibly(POLL);
      pod = task.stoppedPod.get();
    }
    return pod;
  }

  /**
   * Finds the marker, too, if the new volume lies within the old one. Nothing is copied by then.
   */
  private Survey survey() {
    try {
      Survey survey = Survey.of(source, destination.root.fileSystem());
      progress.setTotal(survey.data());
      survey.checkEstimate(destination.root.fileSystem(), task.capacity);
      return survey;
    } catch (CopyFailure e) {
      if (e.reason == Reason.SAME_VOLUME) {
        destination.removeMarker();
      }
      throw e;
    }
  }
}
