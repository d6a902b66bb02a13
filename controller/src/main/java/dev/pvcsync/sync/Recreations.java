package dev.pvcsync.sync;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.model.Change;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.protocol.Knowledge;
import dev.pvcsync.protocol.Protocol;
import dev.pvcsync.protocol.State;
import dev.pvcsync.protocol.Step;
import dev.pvcsync.report.Events;
import dev.pvcsync.report.Metrics;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/**
 * Takes recreations from step to step of the {@link Protocol}. A worker stays with one through
 * short waits and quick failures, since a turn in the queue would lengthen the hold.
 */
public final class Recreations {
  private static final Logger LOG = LogManager.getLogger(Recreations.class);
  private static final Duration FIRST_PATIENCE = Duration.ofSeconds(5);
  private static final Duration LATER_PATIENCE = Duration.ofMillis(250);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(10);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(500);

  private final Driver driver;
  private final Diagnosis diagnosis;
  private final MissingRights missing;
  private final Ticker ticker;

  /** By the UID of the StatefulSet being replaced. A worker takes an entry out for its turn. */
  private final Map<String, Progress> remembered =
      CacheBuilder.newBuilder()
          .expireAfterWrite(Duration.ofHours(1))
          .<String, Progress>build()
          .asMap();

  public Recreations(
      ApiServer api,
      Inventory inventory,
      ClaimPatcher patcher,
      Events events,
      Metrics metrics,
      MissingRights missing,
      Ticker ticker,
      Executor threads) {
    this.driver =
        new Driver(
            api,
            inventory,
            new Hold(api, inventory.statefulSets()),
            new Records(api, inventory.records()),
            new Owners(api, missing),
            patcher,
            new Announcer(inventory.claims(), events, metrics),
            threads);
    this.diagnosis = new Diagnosis(driver, new CollectorPatches(api));
    this.missing = missing;
    this.ticker = ticker;
  }

  /** Recreates a StatefulSet that has passed the gate and the preflight in exactly this version. */
  public Optional<Obstacle> start(
      Source source, LiveStatefulSet judged, Change change, BooleanSupplier stillWanted) {
    Meta meta = judged.meta();
    Progress progress = recall(meta);
    progress.intend(new Progress.Intent(Records.nameOf(source), judged, change, stillWanted));
    Situation now =
        new Situation(meta, driver.inventory().recordOf(judged.view()), Optional.of(judged));
    return new Turn(now, progress, true).run();
  }

  public Optional<Obstacle> resume(RecordView record) {
    Meta original =
        new Meta(
            record.meta().namespace(), record.meta().name(), record.spec().statefulSetUID(), "");
    return record.damage().or(() -> resume(original, Optional.of(record)));
  }

  /** Deals with a hold that has no record: someone deleted the record, or copied the finalizer. */
  public Optional<Obstacle> recoverHold(Meta meta) {
    return resume(meta, Optional.empty());
  }

  private Optional<Obstacle> resume(Meta original, Optional<RecordView> record) {
    return new Turn(new Situation(original, record, Optional.empty()), recall(original), false)
        .run();
  }

  private Progress recall(Meta original) {
    return requireNonNullElse(remembered.remove(original.uid()), new Progress(ticker));
  }

  /** One worker's stay with one recreation. */
  private final class Turn {
    private final Progress progress;
    private final Duration patience;
    private final Stopwatch delayed = Stopwatch.createUnstarted(ticker);
    private final Set<State> visited = EnumSet.noneOf(State.class);
    private Duration pause = FIRST_PAUSE;
    private Situation now;
    private boolean stale;

    /** What to report if the recreation ends without having deleted anything. */
    private Optional<Obstacle> setback;

    Turn(Situation first, Progress progress, boolean starting) {
      this.now = first;
      this.progress = progress;
      this.patience = starting ? FIRST_PATIENCE : LATER_PATIENCE;
      this.stale = !starting;
      this.setback = starting ? Optional.of(Diagnosis.startingAgain(first)) : Optional.empty();
    }

    Optional<Obstacle> run() {
      while (true) {
        Optional<Supplier<Obstacle>> delay;
        try {
          if (stale) {
            now = driver.observe(now);
          }
          State state =
              now.isSuperseded()
                  ? State.OVER
                  : Protocol.state(now.phase(), now.observation(progress));
          if (state.step() instanceof Step.End) {
            return setback;
          }
          delay = take(state);
        } catch (ApiFailure e) {
          stale = true;
          delay = Optional.of(() -> diagnosis.failed(now, progress, e));
        }
        if (delay.isPresent() && !pause()) {
          Obstacle obstacle = delay.get().get();
          remembered.put(now.original().uid(), progress);
          return Optional.of(obstacle);
        }
      }
    }

    /** Takes a state's step, and returns why there is no getting on if it has been taken before. */
    private Optional<Supplier<Obstacle>> take(State state) {
      LOG.debug("StatefulSet {} is {}", now.original(), state);
      boolean again = !visited.add(state);
      Situation before = now;
      stale = false;
      if (state.step() instanceof Step.Await what) {
        stale = true;
        driver.await(what, now);
        progress.awaited(what);
        return again
            ? Optional.of(() -> diagnosis.waiting(state, before, progress))
            : Optional.empty();
      }
      if (!(state.step() instanceof Step.Write write)) {
        now = driver.takeCensus(now, progress);
        return Optional.empty();
      }
      if (!write(write)) {
        return Optional.empty();
      }
      // Admission can undo a write, or the part of it that matters.
      if (progress.knowledge() == Knowledge.HOLDING
          && write != Step.Write.MARK_HELD
          && !Hold.tookCleanly(
              before.live().orElseThrow().json(), now.live().orElseThrow().json())) {
        setback = Optional.of(Preflight.holdAltered(now.original().name()));
      }
      stale = again && Protocol.state(now.phase(), now.observation(progress)) == state;
      return stale
          ? Optional.of(() -> diagnosis.waiting(state, before, progress))
          : Optional.empty();
    }

    /** Returns whether it was accepted, and throws if its failure opens no other way on. */
    private boolean write(Step.Write write) {
      try {
        now = driver.perform(write, now, progress);
      } catch (ApiFailure e) {
        stale = true;
        boolean anotherWay = progress.failed(write, e);
        if (progress.knowledge() == Knowledge.UNCALLED) {
          missing.note(
              "patch statefulsets/status",
              "make sure that kube-controller-manager runs before it deletes a StatefulSet");
        } else if (progress.knowledge() == Knowledge.CALLED_OFF && setback.isPresent()) {
          setback = Optional.of(Diagnosis.calledOff(now, e));
        }
        if (!anotherWay) {
          throw e;
        }
        return false;
      }
      progress.accepted(write);
      if (write == Step.Write.MARK_CREATED) {
        setback = Optional.empty();
      }
      return true;
    }

    /** Returns false, at once, if this turn has been delayed for long enough. */
    private boolean pause() {
      if (!delayed.isRunning()) {
        delayed.start();
      }
      if (delayed.elapsed().compareTo(patience) >= 0) {
        return false;
      }
      Uninterruptibles.sleepUninterruptibly(pause);
      pause = Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE);
      return true;
    }
  }
}
