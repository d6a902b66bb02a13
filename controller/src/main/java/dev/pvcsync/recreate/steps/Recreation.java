package dev.pvcsync.recreate.steps;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.recreate.clients.Dependents;
import dev.pvcsync.recreate.clients.Intent;
import dev.pvcsync.recreate.protocol.Knowledge;
import dev.pvcsync.recreate.protocol.Observation;
import dev.pvcsync.recreate.protocol.Protocol;
import dev.pvcsync.recreate.protocol.State;
import dev.pvcsync.recreate.protocol.Step;
import dev.pvcsync.sync.claims.PatchesDuringHold;
import dev.pvcsync.sync.plan.ClaimPatch;
import dev.pvcsync.sync.views.RecordView;
import dev.pvcsync.work.Obstacle;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One recreation, as this process knows it. All of that may be lost: the protocol then finds it out
 * again. Times are readings of one monotonic clock.
 */
public final class Recreation {

  private final Ticker ticker;
  private ObservedObjects objects;
  private boolean stale = true;
  private boolean keepsRecord;
  private Optional<LiveStatefulSet> delivered = Optional.empty();
  private Knowledge knowledge = Knowledge.NOTHING;
  private long watchedSince;
  private OptionalLong cleanSince = OptionalLong.empty();
  private Duration cleanFor = Duration.ZERO;
  private @Nullable Intent intent;
  private @Nullable String refusal;
  private String lastFault = "";
  private Obstacle ending = Obstacle.LOOK_AGAIN;
  private @Nullable PatchesDuringHold patches;

  /** One that goes on from wherever the cluster shows it to be. */
  Recreation(Meta original, Ticker ticker) {
    this.ticker = ticker;
    this.objects = new ObservedObjects(original, Optional.empty(), Optional.empty());
    this.watchedSince = ticker.read();
  }

  /**
   * Starts a turn from the version that was checked, and from the record in the cache. Returns
   * false if another controller has begun since the check, as that version then says nothing of the
   * record.
   */
  boolean start(Intent checked, Optional<RecordView> cached) {
    if (cached.filter(RecordView::inFlight).isPresent()) {
      return false;
    }
    // A reset that an earlier turn made for this same change still
    // counts, however slow the answer was.
    boolean reset =
        awaitsStatus()
            && intent().source().equals(checked.source())
            && intent().change().equals(checked.change());
    knowledge = reset ? Knowledge.STATUS_RESET : Knowledge.PREFLIGHT_PASSED;
    intent = checked;
    ending = Obstacle.LOOK_AGAIN;
    observed(new ObservedObjects(checked.checked().meta(), cached, Optional.of(checked.checked())));
    return true;
  }

  /** Starts a turn from the record in the cache, which is read again before any step. */
  void resume(Optional<RecordView> cached) {
    objects = new ObservedObjects(objects.original(), cached, Optional.empty());
    ending = Obstacle.LOOK_AGAIN;
    invalidate();
  }

  State state() {
    return objects.isSuperseded() ? State.OVER : Protocol.state(objects.phase(), observation());
  }

  Observation observation() {
    return new Observation(
        objects.facts(this::isAsChecked),
        knowledge,
        watched(),
        objects
            .dependents()
            .map(
                found ->
                    new Observation.Listing(
                        !found.stragglers().isEmpty(), found.orphanRevisions(), cleanFor)),
        objects.labels());
  }

  private boolean isAsChecked(LiveStatefulSet live) {
    return switch (knowledge) {
      case STATUS_RESET ->
          live.isAlike(intent().checked()) && intent().stillWanted().getAsBoolean();
      case HOLDING -> live.hasSpecOf(intent().checked());
      default -> false;
    };
  }

  void observed(ObservedObjects read) {
    objects = read;
    stale = false;
    keepsRecord = false;
    delivered = Optional.empty();
  }

  /** Has the objects read again before the next step. */
  void invalidate() {
    stale = true;
    keepsRecord = false;
    delivered = Optional.empty();
  }

  void wrote(Step.Write write, ObservedObjects answer) {
    knowledge = Protocol.learn(knowledge, write, Protocol.Answer.ACCEPTED);
    if (write == Step.Write.RECORD) {
      watchedSince = ticker.read();
    } else if (write == Step.Write.MARK_CREATED) {
      ending = Obstacle.LOOK_AGAIN;
    } else if (knowledge == Knowledge.HOLDING
        && write != Step.Write.MARK_HELD
        && !answer.statefulSet().isCleanHoldOf(objects.statefulSet())) {
      ending = Obstacle.holdAltered(objects.name());
    }
    observed(answer);
  }

  /** Returns whether the failure has opened another way on. */
  boolean failed(Step.Write write, ApiFailure failure) {
    Knowledge before = knowledge;
    knowledge = Protocol.learn(knowledge, write, answer(failure));
    if (knowledge == Knowledge.CHANGE_REFUSED && knowledge != before) {
      refusal = failure.getMessage() + ".";
    } else if (knowledge == Knowledge.CALLED_OFF
        && !failure.isConflict()
        && !failure.isNotFound()) {
      ending = DelayMessages.calledOff(objects.name(), failure);
    }
    invalidate();
    return knowledge != before && knowledge.opensAnotherWay();
  }

  /** Does without a write, as if it had been refused. */
  void calledOff(Step.Write write, Obstacle why) {
    knowledge = Protocol.learn(knowledge, write, Protocol.Answer.REFUSED);
    ending = why;
    refusal = why.message();
    invalidate();
  }

  /** After an unexpected exception, a write may or may not have been made. */
  void faulted(Step.Write write, RuntimeException fault) {
    knowledge = Protocol.learn(knowledge, write, Protocol.Answer.IN_DOUBT);
    if (knowledge == Knowledge.CALLED_OFF) {
      ending =
          DelayMessages.unexpected(
                  "The recreation of StatefulSet %s was called off".formatted(objects.name()),
                  fault)
              .retried();
    }
  }

  /** Notes an unexpected exception, and returns whether it differs from the one before. */
  boolean noteFault(RuntimeException fault) {
    boolean differs = !fault.toString().equals(lastFault);
    lastFault = fault.toString();
    return differs;
  }

  private static Protocol.Answer answer(ApiFailure failure) {
    if (failure.isNamespaceGone()) {
      return Protocol.Answer.NAMESPACE_GONE;
    }
    return failure.isRefusal() ? Protocol.Answer.REFUSED : Protocol.Answer.IN_DOUBT;
  }

  void awaited(Step.Await what, Optional<LiveStatefulSet> later) {
    knowledge = Protocol.learn(knowledge, what);
    invalidate();
    keepsRecord = Protocol.keepsRecord(knowledge);
    delivered = later;
  }

  /**
   * Lists the dependents. Quiet counts from the end of the first clean listing to the start of the
   * last.
   */
  void list(Supplier<Dependents> listing) {
    long start = ticker.read();
    Dependents found = listing.get();
    cleanSince =
        found.stragglers().isEmpty()
            ? OptionalLong.of(cleanSince.orElseGet(ticker::read))
            : OptionalLong.empty();
    cleanFor = Duration.ofNanos(Math.max(0, start - cleanSince.orElse(start)));
    objects = objects.withDependents(found);
  }

  /** The patches of claims, which are begun once. */
  PatchesDuringHold patches(Supplier<PatchesDuringHold> begin) {
    if (patches == null) {
      patches = begin.get();
    }
    return patches;
  }

  /** Follows the patches that were begun with those that the hold left no time for. */
  void patchTheRest(UnaryOperator<PatchesDuringHold> resume) {
    patches = patches == null ? null : resume.apply(patches);
  }

  /** Waits for the patches of claims, if they were begun, and returns those that were made. */
  List<ClaimPatch> patched() {
    return patches == null ? List.of() : patches.result().join().patched();
  }

  boolean awaitsStatus() {
    return knowledge == Knowledge.STATUS_RESET;
  }

  /** Why the StatefulSet had to be created with its old templates, if it had to. */
  Optional<String> refusal() {
    return Optional.ofNullable(knowledge == Knowledge.CHANGE_REFUSED ? refusal : null);
  }

  /** What called it off, if something did before anything was deleted. */
  Obstacle ending() {
    return ending;
  }

  Duration watched() {
    return Duration.ofNanos(ticker.read() - watchedSince);
  }

  ObservedObjects objects() {
    return objects;
  }

  boolean isStale() {
    return stale;
  }

  /** Whether reading the StatefulSet again will do, if it is still the same one. */
  boolean keepsRecord() {
    return keepsRecord;
  }

  /** The version that ended the wait just now, which takes the place of the next read. */
  Optional<LiveStatefulSet> delivered() {
    return delivered;
  }

  Intent intent() {
    return requireNonNull(intent);
  }
}
