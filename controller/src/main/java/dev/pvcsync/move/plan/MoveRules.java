package dev.pvcsync.move.plan;

import static java.util.Objects.requireNonNull;

import dev.pvcsync.api.Names;
import dev.pvcsync.api.PvcMove;
import dev.pvcsync.change.Field;
import dev.pvcsync.change.Overlay;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.Template;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.Text;
import dev.pvcsync.objects.Size;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.work.Obstacle;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;

/** What keeps a PVCMove from going on to another replica, as far as the caches show it. */
record MoveRules(Inventory inventory, PvcMoveView move) {
  static final String AGAIN = "Delete this PVCMove, and create one that has it right.";

  Optional<Obstacle> obstacle(Optional<StatefulSetView> statefulSet, List<ClaimView> claims) {
    if (statefulSet.isEmpty()) {
      return exclusion().or(() -> Optional.of(noStatefulSet()));
    }
    StatefulSetView view = statefulSet.get();
    return exclusion()
        .or(this::rival)
        .or(() -> ofTargets((name, target) -> unknown(view, name, target)))
        .or(
            () ->
                claims.stream()
                    .flatMap(claim -> ofClaim(claim).stream())
                    .findFirst()
                    .map(Obstacle::blocked))
        .or(() -> pause().map(Obstacle::disabled))
        .or(() -> ofTargets((name, target) -> outgrown(view, name, target)))
        .or(() -> ofTargets((name, target) -> lacking(view, name, target)))
        .or(
            () ->
                Optional.of(
                        Obstacle.waiting(
                            "Waiting for an edit of StatefulSet %s to be made."
                                .formatted(view.name())))
                    .filter(unused -> !view.request().isEmpty()));
  }

  Optional<Obstacle> exclusion() {
    return inventory.exclusions().obstacleIn(move.meta().namespace());
  }

  Obstacle noStatefulSet() {
    return Obstacle.blocked(
        "There is no StatefulSet %s in namespace %s. Create it, or delete this PVCMove and correct the name."
            .formatted(move.spec().statefulSet(), move.meta().namespace()));
  }

  /** Another PVCMove, or what a deleted one has yet to finish. */
  Optional<Obstacle> rival() {
    String statefulSet = move.spec().statefulSet();
    return inventory.movesOf(move.statefulSet()).stream()
        .findFirst()
        .filter(first -> !first.meta().name().equals(move.meta().name()))
        .map(
            first ->
                (first.isRename()
                        ? "PVCMove %s renames a template of StatefulSet %s. This one begins once"
                            + " that is deleted."
                        : "PVCMove %s of StatefulSet %s is unfinished. This one begins once that is"
                            + " Ready or deleted.")
                    .formatted(first.meta().name(), statefulSet))
        .or(
            () ->
                RenamePlan.begun(inventory, move.statefulSet()).entrySet().stream()
                    .filter(
                        pair -> !RenamePlan.hasPair(move.renames(), pair.getKey(), pair.getValue()))
                    .findFirst()
                    .map(
                        pair ->
                            "An earlier rename between the templates %s and %s of StatefulSet %s is unfinished. This one begins once each pod has been replaced."
                                .formatted(pair.getKey(), pair.getValue(), statefulSet)))
        .map(Obstacle::conflict);
  }

  private Optional<Obstacle> ofTargets(
      BiFunction<String, PvcMove.Target, Optional<Obstacle>> rule) {
    return new TreeMap<>(move.targets())
        .entrySet().stream()
            .flatMap(entry -> rule.apply(entry.getKey(), entry.getValue()).stream())
            .findFirst();
  }

  static Obstacle noTemplate(StatefulSetView view, String template) {
    return Obstacle.invalid(
        "StatefulSet %s has no claim template %s, but %s. %s"
            .formatted(
                view.name(),
                Json.quote(template),
                view.templates().isEmpty() ? "none at all" : Text.some(view.templates().keySet()),
                AGAIN));
  }

  private Optional<Obstacle> unknown(StatefulSetView view, String template, PvcMove.Target target) {
    if (!view.templates().containsKey(template)) {
      return Optional.of(noTemplate(view, template));
    }
    return Optional.ofNullable(target.storageClassName())
        .filter(name -> inventory.storageClasses().get("", name).isEmpty())
        .map(
            name ->
                Obstacle.blocked(
                    "There is no StorageClass %s. Create it, or delete this PVCMove and correct the name."
                        .formatted(name)));
  }

  private Optional<Obstacle> outgrown(
      StatefulSetView view, String template, PvcMove.Target target) {
    return inventory.pvcSyncsOf(view).stream()
        .filter(
            source ->
                target.storage() != null
                    && source
                        .overlays(view)
                        .getOrDefault(template, Overlay.NONE)
                        .storage()
                        .exceeds(Size.of(target.storage())))
        .findFirst()
        .map(
            source ->
                Obstacle.conflict(
                    "PVCSync %s asks for more than %s, and would grow the claims again. Lower its size, or leave storage out of the PVCMove."
                        .formatted(source.meta().name(), target.storage())));
  }

  private Optional<String> ofClaim(ClaimView claim) {
    String name = claim.meta().name();
    if (Json.string(claim.content().values().get(Field.VOLUME_MODE)).equals("Block")) {
      return Optional.of(
          "Claim %s is a block volume, and only files can be copied. Move it with the database's own replication."
              .formatted(name));
    }
    Optional<String> foreign = notOursToReplace(claim);
    if (foreign.isPresent()) {
      return foreign;
    }
    if (claim.terminating()) {
      return Optional.of(
          "Claim %s has been deleted. The move goes on once it is gone.".formatted(name));
    }
    return claim.bound()
        ? Optional.empty()
        : Optional.of(
            "Claim %s is not bound, and so has no data to move. Delete it, and it is made again from the template."
                .formatted(name));
  }

  Optional<String> notOursToReplace(ClaimView claim) {
    String name = claim.meta().name();
    if (!claim.appliedBy().isEmpty()) {
      return Optional.of(
          "Claim %s is applied by a deployment tool (field manager %s), which would undo the move. Have the tool keep the claim and no longer apply it."
              .formatted(name, Json.quote(claim.appliedBy())));
    }
    return inventory.statefulSetsWithTemplateFor(claim.meta().key()).size() > 1
        ? Optional.of(
            "The name of claim %s fits more than one StatefulSet. Rename one of them, or its template."
                .formatted(name))
        : Optional.empty();
  }

  Optional<String> pause() {
    if (Boolean.TRUE.equals(move.spec().suspend())) {
      return Optional.of("It is suspended, so no further replica is touched.");
    }
    return move.disabled()
        ? Optional.of("It has the annotation %s.".formatted(Names.DISABLED))
        : pauseOf(inventory, move.statefulSet());
  }

  static Optional<String> pauseOf(Inventory inventory, NamespacedName statefulSet) {
    return inventory
        .statefulSet(statefulSet)
        .filter(StatefulSetView::disabled)
        .map(view -> "StatefulSet %s has the annotation %s.".formatted(view.name(), Names.DISABLED))
        .or(() -> inventory.pauseOf(statefulSet.namespace()));
  }

  private static Optional<Obstacle> lacking(
      StatefulSetView view, String template, PvcMove.Target target) {
    List<String> lacking = differences(requireNonNull(view.templates().get(template)), target);
    return Optional.of(
            Obstacle.waiting(
                "Waiting for template %s of StatefulSet %s to have %s. Make that edit in its manifest."
                    .formatted(template, view.name(), String.join(" and ", lacking))))
        .filter(unused -> !lacking.isEmpty());
  }

  /** The values of a target that a claim or a template does not have. */
  static List<String> differences(Template content, PvcMove.Target target) {
    List<String> lacking = new ArrayList<>();
    if (target.storageClassName() != null
        && !content.storageClass().equals(Optional.of(target.storageClassName()))) {
      lacking.add("storageClassName " + target.storageClassName());
    }
    if (target.storage() != null && !content.storage().equals(Size.of(target.storage()))) {
      lacking.add("storage " + target.storage());
    }
    if (target.accessModes() != null
        && !Set.copyOf(Json.strings(content.values().get(Field.ACCESS_MODES)))
            .equals(Set.copyOf(target.accessModes()))) {
      lacking.add("accessModes " + target.accessModes());
    }
    return lacking;
  }
}
