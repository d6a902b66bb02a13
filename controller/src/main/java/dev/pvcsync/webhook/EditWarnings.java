package dev.pvcsync.webhook;

import com.google.common.collect.Sets;
import dev.pvcsync.change.Field;
import dev.pvcsync.change.InterimSpec;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.Template;
import dev.pvcsync.change.mounts.Mount;
import dev.pvcsync.change.mounts.ReplicaMounts;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Text;
import dev.pvcsync.objects.Size;
import dev.pvcsync.sync.plan.ClaimPlanner;
import dev.pvcsync.sync.rules.review.StatefulSetEdit;
import dev.pvcsync.sync.source.Inventory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Says what will and will not come of an edit that is accepted. */
record EditWarnings(Inventory inventory, StatefulSetEdit edit) {
  List<String> ofSizes() {
    Map<String, Template> pending = edit.pending().appliedTo(edit.live().templates());
    List<String> said = new ArrayList<>();
    edit.kept()
        .forEach(
            (name, asked) -> {
              Template old = edit.oldTemplate(name);
              if (old.storage()
                  .atLeast(pending.getOrDefault(name, old).storage())
                  .exceeds(asked.storage())) {
                said.add(
                    "no volume of template %s shrinks: only new claims get %s. If pvc-sync is still growing a claim, it lowers that request as far as Kubernetes allows"
                        .formatted(name, asked.storage()));
              } else if (asked.storage().exceeds(old.storage())) {
                said.add(
                    "pvc-sync grows the claims of template %s to %s now, which cannot be undone"
                            .formatted(name, asked.storage())
                        + keepingTheirSize(name, asked.storage()));
              }
            });
    return said;
  }

  private String keepingTheirSize(String template, Size size) {
    ClaimPlanner planner = new ClaimPlanner(inventory);
    StatefulSetView updated = StatefulSetView.of(edit.after());
    List<String> names =
        planner.claimsOf(edit.live(), template).stream()
            .filter(claim -> planner.keepsSize(updated, claim, size))
            .map(claim -> claim.meta().name())
            .toList();
    return names.isEmpty() ? "" : ". These cannot grow, and keep their size: " + Text.some(names);
  }

  /**
   * What a pod has in a volume that ends with it is not copied to the template that takes its
   * place.
   */
  private List<String> ofEmptyStarts() {
    Set<String> added = edit.added().keySet();
    if (added.isEmpty()) {
      return List.of();
    }
    Set<String> paths =
        ReplicaMounts.of(edit.before()).mounts().stream()
            .filter(mount -> mount.writable() && !mount.source().isPersistent())
            .map(Mount::path)
            .collect(Collectors.toSet());
    List<String> replaced =
        edit.mounts().mounts().stream()
            .filter(mount -> added.contains(mount.volume()) && paths.contains(mount.path()))
            .map(Mount::where)
            .distinct()
            .toList();
    return replaced.isEmpty()
        ? List.of()
        : List.of(
            "each pod starts empty at %s, or with what its claim has already. What it has there now is not copied"
                .formatted(Text.some(replaced)));
  }

  private String ofAdded(String template) {
    List<String> existing =
        new ClaimPlanner(inventory)
            .claimsOf(edit.live(), template).stream().map(claim -> claim.meta().name()).toList();
    return "template %s is added, and each pod gets that volume when it is next replaced"
            .formatted(template)
        + (existing.isEmpty()
            ? ""
            : ". These claims exist already, and are used with the data that they have: "
                + Text.some(existing));
  }

  /** {@code renamed} has the template that gets the volumes of each one that goes. */
  List<String> all(Map<String, String> renamed) {
    List<String> said = ofSizes();
    renamed.forEach(
        (from, to) ->
            said.add(
                "template %s is renamed to %s. Each pod keeps its volume, with the size and the class that it has"
                    .formatted(from, to)));
    Sets.difference(edit.live().templates().keySet(), renamed.keySet())
        .forEach(name -> ofTemplate(name).ifPresent(said::add));
    Sets.difference(edit.added().keySet(), Set.copyOf(renamed.values()))
        .forEach(name -> said.add(ofAdded(name)));
    said.addAll(ofEmptyStarts());
    said.addAll(new OldValueWarnings(inventory, edit).all());
    List<Field> own = edit.live().values().fixedEditsTo(edit.values());
    own.forEach(
        field ->
            said.add(
                "pvc-sync will change spec.%s: %s".formatted(field, field.effect().consequence())));
    if (own.contains(Field.SELECTOR)
        && !edit.values().selector().matches(InterimSpec.podLabels(edit.live().values()))) {
      said.add(
          "a Service that selects by the new labels has none of these pods until they are"
              + " relabelled. One that selects by the old labels loses them by the end of the"
              + " rollout");
    }
    if (edit.request().isSeenByPods(edit.live())) {
      said.add(
          "pvc-sync recreates the StatefulSet now, and no pod is created or deleted until it has");
    } else {
      boolean rolls =
          !Json.at(edit.before(), "spec", "template")
              .equals(Json.at(edit.after(), "spec", "template"));
      said.add(
          "pvc-sync will change volumeClaimTemplates and claims once "
              + (rolls
                  ? "the new pod template has rolled out, with no further restart"
                  : "the StatefulSet is ready, with no pod restarted"));
    }
    return said;
  }

  private Optional<String> ofTemplate(String name) {
    Template asked = edit.templates().get(name);
    List<String> claims =
        new ClaimPlanner(inventory)
            .claimsOf(edit.live(), name).stream()
                .filter(
                    claim ->
                        asked == null
                            || !asked.appliedToNewClaim(claim.content()).equals(claim.content()))
                .map(claim -> claim.meta().name())
                .toList();
    String named = claims.isEmpty() ? "" : " (" + Text.some(claims) + ")";
    if (asked == null) {
      return Optional.of(
          "template %s goes, and its claims%s stay with no owner. A rollback adds it again, which takes the word addTemplate"
              .formatted(name, named));
    }
    List<String> fields = edit.oldTemplate(name).newClaimDifferences(asked);
    return fields.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "only new claims of template %s get its %s. Existing ones%s keep theirs, and no data is moved"
                .formatted(name, Text.some(fields), named));
  }
}
