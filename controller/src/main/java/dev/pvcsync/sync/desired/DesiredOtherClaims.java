package dev.pvcsync.sync.desired;

import com.google.common.collect.Sets;
import com.google.gson.JsonElement;
import dev.pvcsync.change.Overlay;
import dev.pvcsync.kube.Json;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.objects.Key;
import dev.pvcsync.objects.Keys;
import dev.pvcsync.objects.Size;
import dev.pvcsync.sync.rules.values.KeyRules;
import dev.pvcsync.sync.source.ClusterPvcSyncView;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.NamespaceView;
import dev.pvcsync.work.Obstacle;
import io.kubernetes.client.util.labels.LabelSelector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the ClusterPVCSyncs ask of the claims of one namespace that belong to no template. */
public final class DesiredOtherClaims {
  /** What one of them that selects the namespace asks there. */
  private record Asking(String owner, LabelSelector selector, Overlay overlay) {}

  private final List<ClusterPvcSyncView> all;
  private final List<Asking> asking = new ArrayList<>();
  private final Map<String, Set<Key>> keysOfTemplates = new HashMap<>();
  private final Map<String, Obstacle> obstacles = new HashMap<>();

  public DesiredOtherClaims(Inventory inventory, String namespace) {
    Optional<Map<String, String>> labels =
        inventory.namespaces().get("", namespace).map(NamespaceView::labels);
    all = labels.isPresent() ? inventory.clusterPvcSyncsFor(namespace) : List.of();
    for (ClusterPvcSyncView each : all) {
      if (each.selectsNamespace(labels.orElseThrow())) {
        each.overlayOfOtherClaims(labels.get())
            .ifPresentOrElse(
                overlay -> add(each, overlay),
                () -> keysOfTemplates.put(each.owner(), each.keysOfTemplates(labels.get())));
      }
    }
  }

  private void add(ClusterPvcSyncView resource, Overlay overlay) {
    JsonElement selector = Json.tree(resource.selectorOfOtherClaims());
    Optional<Key> undermining =
        Stream.concat(
                Json.object(selector, "matchLabels").keySet().stream(),
                Json.objects(selector, "matchExpressions").stream()
                    .map(each -> Json.string(each, "key")))
            .map(Key::label)
            .filter(key -> overlay.remove().contains(key) && !overlay.set().isEmpty())
            .findFirst();
    undermining.ifPresent(
        key ->
            obstacles.put(
                resource.owner(),
                Obstacle.blocked(
                    "otherClaims.selector goes by %s, which removeLabels would take away, so its claims would lose their new keys again. Leave that label in place."
                        .formatted(key))));
    asking.add(
        new Asking(
            resource.owner(),
            LabelSelector.parse(resource.selectorOfOtherClaims()),
            undermining.isPresent()
                ? new Overlay(overlay.set(), Set.of(), Size.NONE, "")
                : overlay));
  }

  /** Oldest first; none while the namespace's labels are not known. */
  public List<ClusterPvcSyncView> all() {
    return all;
  }

  /**
   * A claim without the notes of those labels that someone has set since a ClusterPVCSync did. They
   * are theirs now, so a selector sees them, and they are not taken away.
   */
  public static ClaimView withNotesUpToDate(ClaimView claim) {
    return claim.takenOver().isEmpty()
        ? claim
        : OwnedKeys.read(claim.content())
            .map(
                live ->
                    live.withOwnersOnlyOf(
                        key ->
                            !claim.takenOver().contains(key) || live.replaced().containsKey(key)))
            .map(live -> claim.with(claim.content().withKeys(live.write())))
            .orElse(claim);
  }

  /** The keys that one of them sets or removes. */
  public Set<Key> keysOf(String owner) {
    return asking.stream()
        .filter(each -> each.owner.equals(owner))
        .findFirst()
        .map(each -> each.overlay.named())
        .orElse(Set.of());
  }

  /** Whether one may have something to give to a claim, or to take from it. */
  public boolean concerns(ClaimView claim) {
    return !asking.isEmpty() || (!all.isEmpty() && claim.hasClusterKeys());
  }

  /** What is wrong with some of them whatever the claim, by their names as owners. */
  public Map<String, Obstacle> obstacles() {
    return obstacles;
  }

  /**
   * Those that select a claim, by their names as owners. They go by its labels without their own,
   * or setting a label could end the selection that asks for it.
   */
  public Set<String> selecting(ClaimView claim) {
    Map<Key, String> theirs =
        OwnedKeys.read(claim.content())
            .map(
                live ->
                    live.merge(
                            OwnedKeys.of(Map.of(), ""),
                            Set.of(),
                            Sets.filter(
                                Set.copyOf(live.owners().values()),
                                owner -> owner.startsWith(ClaimView.CLUSTER_OWNER)))
                        .values())
            .orElse(claim.content().keys());
    Map<String, String> labels = Json.stringMap(Keys.toJson(theirs), "labels");
    return asking.stream()
        .filter(each -> each.selector.test(labels))
        .map(Asking::owner)
        .collect(Collectors.toSet());
  }

  public DesiredClaim of(ClaimView claim, Set<String> selecting) {
    ClusterKeys keys = ClusterKeys.ofNone(all);
    asking.stream()
        .filter(each -> selecting.contains(each.owner))
        .forEach(each -> keys.add(each.owner, each.overlay, KeyRules::checkOnOtherClaims));

    if (!keysOfTemplates.isEmpty() && ClaimName.parse(claim.meta().name()).isPresent()) {
      OwnedKeys.read(claim.content()).ifPresent(live -> keep(live, keys));
    }
    return DesiredClaim.of(keys);
  }

  /**
   * A claim that has outlived its template keeps what a resource without {@code otherClaims} gave
   * it, such as its backup, for as long as that resource names the key.
   */
  private void keep(OwnedKeys live, ClusterKeys keys) {
    live.owners()
        .forEach(
            (key, owner) -> {
              String value = live.values().get(key);
              if (value != null && keysOfTemplates.getOrDefault(owner, Set.of()).contains(key)) {
                keys.addUnlessDecided(owner, key, value);
              }
            });
  }
}
