package dev.pvcsync.recreate.steps;

import com.google.common.primitives.Longs;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.change.Change;
import dev.pvcsync.change.Field;
import dev.pvcsync.change.FieldValues;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.recreate.clients.Dependents;
import dev.pvcsync.recreate.clients.Orphans;
import dev.pvcsync.recreate.clients.OwnerReferences;
import dev.pvcsync.recreate.protocol.Observation;
import dev.pvcsync.recreate.protocol.Observation.Collection;
import dev.pvcsync.sync.views.RecordView;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * A recreation's objects as they were last read or written, and what they tell the protocol.
 *
 * @param original the StatefulSet that is to be replaced
 */
record ObservedObjects(
    Meta original,
    Optional<RecordView> record,
    Optional<LiveStatefulSet> live,
    Optional<Dependents> dependents,
    Optional<Orphans> orphans) {

  ObservedObjects(Meta original, Optional<RecordView> record, Optional<LiveStatefulSet> live) {
    this(original, record, live, Optional.empty(), Optional.empty());
  }

  ObservedObjects withRecord(RecordView written) {
    return new ObservedObjects(original, Optional.of(written), live);
  }

  ObservedObjects withLive(Optional<LiveStatefulSet> written) {
    return new ObservedObjects(original, record, written);
  }

  ObservedObjects withLive(LiveStatefulSet written) {
    return withLive(Optional.of(written));
  }

  ObservedObjects withDependents(Dependents read) {
    return new ObservedObjects(original, record, live, Optional.of(read), Optional.empty());
  }

  ObservedObjects withOrphans(Orphans read) {
    return new ObservedObjects(original, record, live, Optional.empty(), Optional.of(read));
  }

  Observation.Labels labels() {
    boolean changesPodTemplate =
        record
            .filter(RecordView::inFlight)
            .flatMap(RecordView::change)
            .filter(change -> change.values().has(Field.SELECTOR) || !change.added().isEmpty())
            .isPresent();
    return changesPodTemplate
        ? orphans.map(Orphans::labels).orElse(Observation.Labels.UNLISTED)
        : Observation.Labels.IRRELEVANT;
  }

  /** The own fields of the new StatefulSet, or those that it is to have. */
  FieldValues nextValues() {
    FieldValues values = statefulSet().view().values();
    return statefulSet().meta().uid().equals(original.uid())
        ? values.with(change().values())
        : values;
  }

  Optional<Phase> phase() {
    return record.map(RecordView::phase);
  }

  /** Whether another recreation has taken the name, or the record can no longer be read. */
  boolean isSuperseded() {
    return record
        .filter(RecordView::inFlight)
        .filter(
            found ->
                found.damage().isPresent() || !found.spec().statefulSetUID().equals(original.uid()))
        .isPresent();
  }

  String name() {
    return original.name();
  }

  LiveStatefulSet statefulSet() {
    return live.orElseThrow();
  }

  RecordView stored() {
    return record.orElseThrow();
  }

  Change change() {
    return stored().change().orElseThrow();
  }

  Observation.Live facts(Predicate<LiveStatefulSet> asChecked) {
    if (live.isEmpty()) {
      return new Observation.Absent();
    }
    LiveStatefulSet found = live.get();
    if (!found.meta().uid().equals(original.uid())) {
      return new Observation.Successor(
          !found.isTerminating()
              && record
                  .filter(it -> found.meta().uid().equals(it.status().currentUID()))
                  .isPresent(),
          found.observedGeneration() >= found.generation(),
          record
              .filter(RecordView::inFlight)
              .map(it -> OwnerReferences.checkOf(found, it.saved()))
              .orElse(Observation.Owners.SETTLED),
          lacking().isEmpty());
    }
    return new Observation.Original(
        found.generation(),
        found.observedGeneration(),
        found.isTerminating(),
        hold(found),
        collection(found.finalizers()),
        found.ownsClaims(),
        asChecked.test(found),
        // Comparing takes time, and matters only once nothing but the hold keeps it.
        found.isTerminating()
            && collection(found.finalizers()) == Collection.NONE
            && record
                .filter(RecordView::inFlight)
                .map(RecordView::saved)
                .equals(Optional.of(found.save())));
  }

  /** Names what the StatefulSet lacks of the change, or is "". */
  String lacking() {
    return record
        .flatMap(RecordView::change)
        .flatMap(change -> live.map(found -> change.differencesFrom(found.view())))
        .orElse("");
  }

  private static Optional<Observation.Hold> hold(LiveStatefulSet found) {
    Long barrier = Longs.tryParse(found.annotation(Names.BARRIER));
    return Optional.of(
            new Observation.Hold(
                barrier == null ? OptionalLong.empty() : OptionalLong.of(barrier),
                !found.annotation(Names.WITHDRAWN).isEmpty()))
        .filter(unused -> found.isHeld());
  }

  static Collection collection(List<String> finalizers) {
    if (finalizers.contains("foregroundDeletion")) {
      return Collection.FOREGROUND;
    }
    return finalizers.contains("orphan") ? Collection.ORPHAN : Collection.NONE;
  }
}
