package dev.pvcsync.move;

import dev.pvcsync.api.PvcMove;
import dev.pvcsync.api.PvcMove.ClaimStatus;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.Text;
import dev.pvcsync.move.plan.RenamedClaim;
import dev.pvcsync.report.Announcements;
import dev.pvcsync.report.Conditions;
import dev.pvcsync.report.StatusWriter;
import dev.pvcsync.report.events.Events;
import dev.pvcsync.report.events.InvolvedObject;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Requeue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes the status of a PVCMove, and sends an event for what is new in it. */
record MoveReporter(
    Inventory inventory, StatusWriter writer, Events events, Announcements<String> byUid) {
  MoveReporter(Inventory inventory, StatusWriter writer, Events events) {
    this(inventory, writer, events, new Announcements<>(events, writer.clock()));
  }

  /** Sends the event for a wait or a warning in its status, and returns when the next is due. */
  Requeue announceObstacle(PvcMoveView planned) {
    PvcMoveView move = latest(planned);
    return byUid.announce(
        move.meta().uid(),
        new InvolvedObject(Resource.PVC_MOVES, move.meta()),
        move.reportedObstacle().stream());
  }

  /**
   * Returns whether the status is stored.
   *
   * @param obstacle empty once all is moved
   * @param current the claims of the replica that has a record
   */
  boolean report(
      PvcMoveView planned,
      Optional<Obstacle> obstacle,
      List<ClaimView> pending,
      List<ClaimStatus> current) {
    PvcMoveView move = latest(planned);
    if (move.isRename()) {
      return write(planned, obstacle, "", move.status().moved(), move.status().claims(), List.of());
    }
    Map<String, ClaimStatus> before = new LinkedHashMap<>();
    move.claims().forEach(claim -> before.put(claim.name(), claim));
    List<ClaimStatus> claims = merged(before, pending, current);
    long moved = claims.stream().filter(MoveReporter::isMoved).count();
    String complete =
        moved == 0
            ? "No claim had to move."
            : "Moved %s. The old volumes are kept, by the claims that status.claims names, until you delete those."
                .formatted(Text.count(moved, "claim"));
    List<ClaimStatus> news =
        current.stream()
            .filter(
                claim ->
                    !claim
                        .step()
                        .equals(
                            Optional.ofNullable(before.get(claim.name()))
                                .map(ClaimStatus::step)
                                .orElse("")))
            .toList();
    return write(planned, obstacle, complete, moved + "/" + claims.size(), claims, news);
  }

  /** For a rename that no rule refuses. It counts the volumes that have their new names. */
  boolean reportRename(
      PvcMoveView planned, Optional<Obstacle> obstacle, List<RenamedClaim> renamed) {
    List<ClaimStatus> claims =
        renamed.stream()
            .map(
                claim ->
                    new ClaimStatus(
                        claim.nameFor(claim.to()),
                        claim.isRenamed() ? ClaimStatus.MOVED : ClaimStatus.PENDING,
                        0,
                        0,
                        null))
            .toList();
    long moved = claims.stream().filter(MoveReporter::isMoved).count();
    String ready =
        moved == 0
            ? "Ready for the edit that renames the template. Each volume follows as its pod is"
                + " replaced."
            : moved < claims.size()
                ? "Each volume follows as its pod is replaced. The edit can be rolled back."
                : "Each volume has its new name. Delete this PVCMove once you no longer need to"
                    + " roll back.";
    return write(planned, obstacle, ready, moved + "/" + claims.size(), claims, List.of());
  }

  void renamed(NamespacedName statefulSet, String from, String to) {
    events.normal(
        subjectOf(statefulSet),
        Reasons.CLAIM_MOVED,
        "Claim %s has the volume, and claim %s is pending.".formatted(to, from));
  }

  private PvcMoveView latest(PvcMoveView planned) {
    return inventory
        .pvcMoves()
        .get(planned.meta().namespace(), planned.meta().name())
        .filter(latest -> latest.meta().uid().equals(planned.meta().uid()))
        .orElse(planned);
  }

  /** {@code news} are the claims that have got to another step. */
  private boolean write(
      PvcMoveView planned,
      Optional<Obstacle> obstacle,
      String complete,
      @Nullable String moved,
      @Nullable List<ClaimStatus> claims,
      List<ClaimStatus> news) {
    PvcMoveView move = latest(planned);
    PvcMove.Status status =
        new PvcMove.Status(
            planned.generation(),
            Conditions.of(obstacle, complete, planned.generation()),
            moved,
            claims);
    InvolvedObject subject = new InvolvedObject(Resource.PVC_MOVES, move.meta());
    StatusWriter.Written written =
        writer.write(subject, inventory.pvcMoves(), move.status(), status);
    if (written == StatusWriter.Written.CHANGED) {
      news.forEach(claim -> announce(subject, claim));
      String message = obstacle.map(Obstacle::message).orElse(complete);
      if (obstacle.map(it -> it.is(Reasons.DISABLED)).orElse(true)
          && move.ready().filter(ready -> ready.message().equals(Text.fit(message))).isEmpty()) {
        events.normal(subject, obstacle.map(Obstacle::reason).orElse(Reasons.SYNCED), message);
      }
    }
    return written != StatusWriter.Written.FAILED;
  }

  /** For the end of a move whose PVCMove is gone. */
  void withoutMove(NamespacedName statefulSet, Obstacle obstacle) {
    events.warning(subjectOf(statefulSet), obstacle.reason(), obstacle.message());
  }

  private InvolvedObject subjectOf(NamespacedName statefulSet) {
    return new InvolvedObject(
        Resource.STATEFUL_SETS,
        inventory
            .statefulSet(statefulSet)
            .map(StatefulSetView::meta)
            .orElse(new Meta(statefulSet.namespace(), statefulSet.name(), "", "")));
  }

  /** The caches may still show the old claim of one that has moved, or for a moment neither. */
  private static List<ClaimStatus> merged(
      Map<String, ClaimStatus> before, List<ClaimView> pending, List<ClaimStatus> current) {
    Map<String, ClaimStatus> claims = new LinkedHashMap<>(before);
    Set<String> names =
        pending.stream().map(claim -> claim.meta().name()).collect(Collectors.toSet());
    claims
        .values()
        .removeIf(
            claim -> claim.step().equals(ClaimStatus.PENDING) && !names.contains(claim.name()));
    pending.forEach(
        claim ->
            claims.putIfAbsent(
                claim.meta().name(),
                new ClaimStatus(claim.meta().name(), ClaimStatus.PENDING, 0, 0, null)));
    current.forEach(
        claim ->
            claims.merge(
                claim.name(),
                claim,
                (old, now) ->
                    now.step().equals(ClaimStatus.PENDING)
                        ? now
                        : new ClaimStatus(
                            now.name(),
                            now.step(),
                            Math.max(old.bytesCopied(), now.bytesCopied()),
                            Math.max(old.secondsDown(), now.secondsDown()),
                            now.keptClaim())));
    return List.copyOf(claims.values());
  }

  private static boolean isMoved(ClaimStatus claim) {
    return claim.step().equals(ClaimStatus.MOVED);
  }

  private void announce(InvolvedObject subject, ClaimStatus claim) {
    if (claim.step().equals(ClaimStatus.COPYING)) {
      events.normal(
          subject,
          Reasons.CLAIM_MOVING,
          "Copying claim %s to a new volume.".formatted(claim.name()));
    } else if (isMoved(claim)) {
      events.normal(
          subject,
          Reasons.CLAIM_MOVED,
          "Claim %s is on its new volume. Claim %s keeps the old one."
              .formatted(claim.name(), claim.keptClaim()));
    }
  }
}
