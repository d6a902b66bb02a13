package dev.pvcsync.move.copy;

import dev.pvcsync.move.copy.Report.Phase;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps the state of a copy, and tells a listener of each new one in order. */
final class Progress {
  final LongAdder copied = new LongAdder();

  private final String id;
  private final Consumer<Report> listener;
  private long total;
  private @Nullable String stoppedPod;
  private @Nullable Report latest;

  Progress(String id, Consumer<Report> listener) {
    this.id = id;
    this.listener = listener;
  }

  synchronized void setTotal(long bytes) {
    total = bytes;
  }

  synchronized void beginLastPass(String pod) {
    stoppedPod = pod;
    enter(Phase.FINISHING);
  }

  synchronized Report enter(Phase phase) {
    return tell(new Report(phase, id, total, copied.sum(), stoppedPod, null, null, null));
  }

  synchronized Report fail(CopyFailure e) {
    return tell(
        new Report(
            Phase.FAILED, id, total, copied.sum(), stoppedPod, e.reason, e.getMessage(), e.path));
  }

  /** Reports the figures of a pass that is under way, if they have changed. */
  synchronized void refresh() {
    if (latest != null && (latest.phase() == Phase.COPYING || latest.phase() == Phase.FINISHING)) {
      enter(latest.phase());
    }
  }

  private Report tell(Report report) {
    if (!report.equals(latest)) {
      latest = report;
      listener.accept(report);
    }
    return report;
  }
}
