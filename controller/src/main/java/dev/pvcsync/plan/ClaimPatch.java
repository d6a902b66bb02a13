package dev.pvcsync.plan;

import static java.util.stream.Collectors.joining;

import com.google.gson.JsonObject;
import dev.pvcsync.kube.Json;
import dev.pvcsync.model.ClaimView;
import dev.pvcsync.model.Key;
import dev.pvcsync.model.Keys;
import dev.pvcsync.model.Template;
import dev.pvcsync.model.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What one claim should become. */
public record ClaimPatch(ClaimView claim, String template, Template target) {
  public String name() {
    return claim.meta().name();
  }

  public boolean grows() {
    return target.storage().exceeds(claim.content().storage());
  }

  public boolean changesClass() {
    return !target.attributesClass().equals(claim.content().attributesClass());
  }

  public boolean changesSpec() {
    return grows() || changesClass();
  }

  /** A digest of what it asks for, whatever the claim has instead. */
  public int goal() {
    return Objects.hash(
        Keys.differing(claim.content().keys(), target.keys()).stream()
            .filter(key -> !key.equals(ClaimView.MANAGED_KEYS))
            .map(key -> key + "=" + target.keys().get(key))
            .toList(),
        target.storage(),
        target.attributesClass());
  }

  /** The same patch with nothing but the growth. */
  public ClaimPatch growthOnly() {
    return new ClaimPatch(
        claim,
        template,
        new Template(claim.content().keys(), target.storage(), claim.content().attributesClass()));
  }

  /** Names, without values, what changes. Bookkeeping is named only if nothing else does. */
  public List<String> differences() {
    List<String> all = claim.content().differences(target);
    return all.size() == 1
        ? all
        : all.stream().filter(name -> !name.equals(ClaimView.MANAGED_KEYS.toString())).toList();
  }

  /**
   * A merge patch of only the fields that change. If {@code conditional}, it fails on a claim that
   * has changed since it was planned. Growth always does: the size may have been raised meanwhile.
   */
  public JsonObject toMergePatch(boolean conditional) {
    JsonObject metadata =
        conditional || grows() ? claim.meta().precondition() : Json.of("uid", claim.meta().uid());
    JsonObject patch = Json.of("metadata", metadata);
    for (Key key : Keys.differing(claim.content().keys(), target.keys())) {
      Json.ensure(metadata, key.kind().field()).addProperty(key.name(), target.keys().get(key));
    }
    if (grows()) {
      Json.ensure(patch, "spec", "resources", "requests")
          .addProperty("storage", target.storage().text());
    }
    if (changesClass()) {
      Json.ensure(patch, "spec").addProperty("volumeAttributesClassName", target.attributesClass());
    }
    return patch;
  }

  /** What admission undid, going by the claim that the API server made of this patch. */
  public Optional<String> undoneIn(Template result) {
    List<String> undone = new ArrayList<>(claim.content().differences(target));
    undone.retainAll(target.differences(result));
    return undone.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "The API server drops or rewrites %s on claim %s. Ask for what its admission policies allow, or exempt the claim."
                .formatted(Text.some(undone), name()));
  }

  /** Names claims, and without values what changes on them. */
  public static String describe(List<ClaimPatch> patches) {
    Map<String, List<ClaimPatch>> byTemplate =
        patches.stream()
            .collect(
                Collectors.groupingBy(ClaimPatch::template, TreeMap::new, Collectors.toList()));
    return byTemplate.entrySet().stream()
        .map(
            entry ->
                "%s of template %s (%s)"
                    .formatted(
                        Text.count(entry.getValue().size(), "claim"),
                        entry.getKey(),
                        Text.some(
                            entry.getValue().stream()
                                .flatMap(patch -> patch.differences().stream())
                                .distinct()
                                .toList())))
        .collect(joining(", "));
  }
}
