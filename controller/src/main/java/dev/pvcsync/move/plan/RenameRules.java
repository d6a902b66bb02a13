package dev.pvcsync.move.plan;

import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.Text;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.sync.plan.ClaimPlanner;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.work.Obstacle;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What keeps a rename from beginning. Once it has begun, its templates may have either name. */
record RenameRules(MoveRules rules) {

  Optional<Obstacle> refusal() {
    PvcMoveView move = rules.move();
    // The count of claims is first written once these rules have passed.
    if (move.status().moved() != null) {
      return Optional.empty();
    }
    Map<String, String> begun = RenamePlan.begun(rules.inventory(), move.statefulSet());
    Optional<StatefulSetView> statefulSet = rules.inventory().statefulSet(move.statefulSet());
    return new TreeMap<>(move.renames())
        .entrySet().stream()
            .filter(pair -> !RenamePlan.hasPair(begun, pair.getKey(), pair.getValue()))
            .flatMap(
                pair ->
                    statefulSet
                        .map(view -> refusal(view, pair.getKey(), pair.getValue()))
                        .orElseGet(() -> Optional.of(rules.noStatefulSet()))
                        .stream())
            .findFirst();
  }

  private Optional<Obstacle> refusal(StatefulSetView view, String from, String to) {
    if (!view.templates().containsKey(from)) {
      return Optional.of(MoveRules.noTemplate(view, from));
    }
    if (view.templates().containsKey(to)) {
      return Optional.of(
          Obstacle.invalid(
              "StatefulSet %s has a claim template %s already, so %s cannot get that name. %s"
                  .formatted(view.name(), to, from, MoveRules.AGAIN)));
    }
    List<String> taken =
        claims(view, to).stream().map(claim -> claim.meta().name()).sorted().toList();
    return new ClaimPlanner(rules.inventory())
        .sharingClaimNames(view, to)
        .map(
            other ->
                "Template %s would make the same claim names as StatefulSet %s. %s"
                    .formatted(to, other, MoveRules.AGAIN))
        .or(
            () ->
                Optional.of(
                        "Claim %s exists already, and pvc-sync has not made it. Delete it if you do not need its data, or choose another name."
                            .formatted(Text.some(taken)))
                    .filter(unused -> !taken.isEmpty()))
        .or(
            () ->
                claims(view, from).stream()
                    .flatMap(claim -> rules.notOursToReplace(claim).stream())
                    .findFirst())
        .map(Obstacle::blocked);
  }

  private List<ClaimView> claims(StatefulSetView view, String template) {
    return rules
        .inventory()
        .claims()
        .byIndex(view.meta().namespace(), ClaimName.indexValue(template, view.name()));
  }
}
