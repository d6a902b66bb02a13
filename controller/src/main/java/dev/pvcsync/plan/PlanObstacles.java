package dev.pvcsync.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.api.Strategy;
import dev.pvcsync.model.Change;
import dev.pvcsync.model.Keys;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.Overlay;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.RequestedChange;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.StoredStandIns;
import dev.pvcsync.model.Template;
import dev.pvcsync.model.Text;
import dev.pvcsync.source.ClusterKeysSource;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.ManifestSource;
import dev.pvcsync.source.PvcSyncSource;
import dev.pvcsync.source.RequestSource;
import dev.pvcsync.source.Source;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The reasons, short of asking the cluster, for which a source may not have its way. Each method
 * gives the first that holds.
 */
record PlanObstacles(
    Inventory inventory, Source source, StatefulSetView statefulSet, EffectiveStrategy effective) {
  /** Why nothing at all may be done to the StatefulSet now. */
  Optional<Obstacle> toTouching() {
    Optional<RecordView> record = inventory.recordOf(statefulSet);
    if (record.filter(RecordView::inFlight).isPresent()) {
      return record.get().damage().or(() -> syncing("StatefulSet %s is being recreated."));
    }
    return toActing().or(() -> goingAway(record));
  }

  /** Why this source has no say, even once the StatefulSet is at rest. */
  Optional<Obstacle> toActing() {
    return disabled().map(Obstacle::disabled).or(() -> conflict().map(Obstacle::conflict));
  }

  /** Why no change can be worked out. */
  Optional<Obstacle> toPlanning() {
    if (inventory.isTrimmed(source, statefulSet)) {
      return syncing("StatefulSet %s is being read.");
    }
    if (source instanceof ClusterKeysSource) {
      return Optional.empty();
    }
    for (String name : statefulSet.templates().keySet()) {
      Optional<String> fault =
          source instanceof PvcSyncSource overlay
              ? fault(overlay, name)
              : fault((ManifestSource) source, name);
      if (fault.isPresent()) {
        return Optional.of(
            Obstacle.invalid(
                "Template %s of StatefulSet %s: %s".formatted(name, name(), fault.get())));
      }
    }
    if (source instanceof RequestSource request) {
      return unallowed(request.requested(statefulSet));
    }
    if (source instanceof PvcSyncSource
        && effective.strategy() == Strategy.RECREATE
        && Keys.parseByTemplate(statefulSet.managedKeys()).isEmpty()) {
      return blocked(
          "StatefulSet %s has a damaged %s annotation. Remove that annotation; keys set earlier then stay until they are listed for removal."
              .formatted(name(), Names.MANAGED_KEYS));
    }
    return Optional.empty();
  }

  /** Why the StatefulSet may not be recreated. */
  Optional<Obstacle> toRecreating(Change change) {
    RequestedChange whole =
        new RequestedChange(change.templates(), change.removedFrom(statefulSet), change.values());
    if (statefulSet.updatesInPlace() && whole.effectsOn(statefulSet).isEmpty()) {
      return blocked(
          "StatefulSet %s has volumeClaimUpdateStrategy InPlace, so this change needs no recreation. Edit its templates directly, or use strategy Auto or ClaimsOnly."
              .formatted(name()));
    }
    if (new ClaimPlanner(inventory).skipsReadiness(statefulSet, change)
        && StoredStandIns.hasUsersPartition(statefulSet.values())) {
      return blocked(FieldRules.ownPartition(name()));
    }
    if (!statefulSet.finalizers().isEmpty()) {
      return blocked(
          "StatefulSet %s has the finalizer %s, whose clean-up would run if it were recreated. Have its owner remove it, or use strategy ClaimsOnly."
              .formatted(name(), Text.some(statefulSet.finalizers())));
    }
    return inventory
        .recordOf(statefulSet)
        .filter(found -> found.produced(statefulSet))
        .flatMap(this::triedBefore);
  }

  /** Anyone may have written the request, and a word may have gone since it was accepted. */
  private Optional<Obstacle> unallowed(RequestedChange requested) {
    return inventory
        .consentOn(statefulSet)
        .missingFor(requested.effectsOn(statefulSet))
        .flatMap(
            why ->
                blocked(
                    "StatefulSet %s has an edit waiting that is not allowed. %s"
                        .formatted(name(), why)))
        .or(
            () ->
                FieldRules.ofStatefulSet(
                        statefulSet.values(), statefulSet.values().with(requested.values()))
                    .map(Obstacle::invalid));
  }

  private Optional<String> disabled() {
    String namespace = statefulSet.meta().namespace();
    if (inventory.isPaused(namespace)) {
      boolean unread = inventory.namespaces().get("", namespace).orElseThrow().isUnread();
      String has = unread ? "has not been read yet, and may have" : "has";
      return Optional.of(
          "Namespace %s %s the annotation %s.".formatted(namespace, has, Names.DISABLED));
    }
    if (statefulSet.disabled()) {
      return Optional.of("StatefulSet %s has the annotation %s.".formatted(name(), Names.DISABLED));
    }
    return Stream.concat(Stream.of(source), inventory.sourcesOf(statefulSet).stream())
        .filter(Source::disabled)
        .findFirst()
        .map(
            found ->
                "%s %s, which selects StatefulSet %s, is disabled."
                    .formatted(found.id().kind(), found.id().name(), name()));
  }

  private Optional<String> conflict() {
    if (!(source instanceof PvcSyncSource overlay)) {
      return Optional.empty();
    }
    if (effective.manifestSource().isPresent() && overlay.strategy() == Strategy.RECREATE) {
      return Optional.of(keptBy(effective.manifestSource().get().keeper()));
    }
    return inventory
        .overlayOf(statefulSet)
        .filter(other -> !other.id().equals(source.id()))
        .map(
            other ->
                "The older PVCSync %s also selects StatefulSet %s, and wins. Merge the two, or narrow one's selection."
                    .formatted(other.meta().name(), name()));
  }

  private Optional<Obstacle> goingAway(Optional<RecordView> record) {
    if (statefulSet.held()) {
      return syncing("StatefulSet %s is held by a recreation.");
    }
    if (statefulSet.terminating()) {
      return blocked(
          "StatefulSet %s is already being deleted, and waits for its finalizers (%s). It is left alone until it is created again."
              .formatted(name(), Text.some(statefulSet.finalizers())));
    }
    // Whether that was a fight or a reinstall has to be settled first.
    return record
        .filter(found -> found.witness().isPresent() && !found.produced(statefulSet))
        .flatMap(found -> syncing("StatefulSet %s has been replaced by someone else."));
  }

  private Optional<String> fault(ManifestSource keeper, String name) {
    RequestedChange requested = keeper.requested(statefulSet);
    Template live = requireNonNull(statefulSet.templates().get(name));
    return Optional.ofNullable(requested.templates().get(name))
        .flatMap(
            asked ->
                KeyRules.checkManifest(name, statefulSet.with(requested.values()), asked)
                    .or(() -> FieldRules.ofTemplate(live, live.with(asked))));
  }

  /**
   * Where another source keeps the templates, they may outgrow the least that an overlay asks for.
   */
  private Optional<String> fault(PvcSyncSource overlay, String name) {
    Overlay asked = overlay.overlays(statefulSet).get(name);
    Optional<String> fault =
        asked == null ? Optional.empty() : KeyRules.check(name, statefulSet, asked);
    return asked == null || fault.isPresent() || effective.manifestSource().isPresent()
        ? fault
        : KeyRules.shrinking(source.id(), statefulSet, name, asked.storage());
  }

  /**
   * Stops a loop: someone puts the old templates back, or the source would be content with what an
   * earlier recreation failed to create.
   */
  private Optional<Obstacle> triedBefore(RecordView record) {
    String retry =
        "kubectl delete statefulsetrecreation -n %s %s"
            .formatted(statefulSet.meta().namespace(), name());
    if (record.revertedBy().isPresent()) {
      return blocked(keptBy(record.revertedBy().get()) + " To try again, run: " + retry);
    }
    if (record.phase() == Phase.FAILED
        && record.change().stream()
            .allMatch(change -> ChangePlanner.wouldKeep(source, statefulSet, change))) {
      return blocked(
          "StatefulSet %s was recreated, but without the change. %s Remove the cause, then run: %s"
              .formatted(name(), Strings.nullToEmpty(record.status().message()), retry));
    }
    return Optional.empty();
  }

  private String keptBy(String who) {
    return "The templates of StatefulSet %s are kept by %s. Edit them there, or use strategy Auto or ClaimsOnly."
        .formatted(name(), who);
  }

  private Optional<Obstacle> syncing(String message) {
    return Optional.of(Obstacle.syncing(message.replace("%s", name())));
  }

  private static Optional<Obstacle> blocked(String message) {
    return Optional.of(Obstacle.blocked(message));
  }

  private String name() {
    return statefulSet.name();
  }
}
