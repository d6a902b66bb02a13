package dev.pvcsync.sync.views;

import com.google.common.base.Ascii;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.Template;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.cache.TrimRule;
import dev.pvcsync.objects.RawObjects;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What is left of bulky objects that no source concerns. docs/safety.md states the limits. */
public final class TrimRules {
  private static final int MOST_TEMPLATES = 32;
  private static final int MOST_OWNERS = 4;
  private static final long SMALL = 4 * 1024;
  private static final long LARGE = 16 * 1024;
  private static final String TEMPLATES = "volumeClaimTemplates";

  /** What the view of a source keeps of its spec, or of a node in it. */
  private static final List<String> OF_A_SOURCE =
      List.of(TEMPLATES, "volumes", "volumeMounts", "additionalContainer");

  public static final TrimRule CLAIM =
      new TrimRule(
          SMALL,
          claim ->
              metadataWeight(claim)
                  + TrimRule.weigh(
                      Json.at(claim, "metadata", "annotations"),
                      Json.at(claim, "spec", "selector"),
                      Json.at(claim, "spec", "resources", "limits")),
          claim -> {
            boolean hasClusterKeys =
                Json.string(claim, "metadata", "annotations", Names.MANAGED_KEYS)
                    .contains(ClaimView.CLUSTER_OWNER);
            JsonElement paired = Json.at(claim, "metadata", "annotations", Names.PAIRED_WITH);
            shortenMetadata(claim);
            if (Json.string(paired).matches(".{1,63}")) {
              Json.ensure(claim, "metadata", "annotations").add(Names.PAIRED_WITH, paired);
            }
            if (hasClusterKeys) {
              // It has to be read whole once nothing selects it, to take those away.
              Json.ensure(claim, "metadata", "annotations")
                  .addProperty(Names.MANAGED_KEYS, ClaimView.CLUSTER_OWNER);
            }
            Json.object(claim, "metadata", "labels").keySet().retainAll(Set.of(Names.MOVE));
            Json.object(claim, "spec").remove("selector");
            Json.object(claim, "spec", "resources").remove("limits");
          });

  public static final TrimRule STATEFUL_SET =
      new TrimRule(
          LARGE,
          statefulSet ->
              metadataWeight(statefulSet)
                  + TrimRule.weigh(
                      Json.at(statefulSet, "metadata", "annotations", Names.MANAGED_KEYS),
                      Json.at(statefulSet, "metadata", "annotations", Names.REQUESTED_TEMPLATES),
                      Json.at(statefulSet, "metadata", "annotations", Names.MANAGED_SPEC),
                      Json.at(statefulSet, "spec", "selector"),
                      Json.at(statefulSet, "spec", "template", "metadata", "labels"),
                      Json.at(statefulSet, "spec", TEMPLATES)),
          TrimRules::shortenStatefulSet);

  /** For a PVCSync or a Druid, whose templates are in the spec or in its nodes. */
  public static final TrimRule SOURCE =
      new TrimRule(
          LARGE,
          source ->
              withTemplates(source)
                  .flatMap(part -> OF_A_SOURCE.stream().map(field -> Json.at(part, field)))
                  .mapToLong(TrimRule::weigh)
                  .sum(),
          source -> withTemplates(source).forEach(part -> OF_A_SOURCE.forEach(part::remove)));

  /** For a record at rest. One in flight is always needed whole. */
  public static final TrimRule RECORD =
      new TrimRule(
          LARGE,
          record -> RecordView.guidesPlans(record) ? changeWeight(record) : 0,
          record -> record.asMap().putAll(RecordView.summary(record).asMap()));

  private TrimRules() {}

  /** A change takes from the saved templates those fields that it leaves as they are. */
  private static long changeWeight(JsonObject record) {
    JsonObject spec = Json.object(record, "spec");
    JsonObject saved = Json.tryParse(Json.string(spec, "statefulSet")).orElseGet(JsonObject::new);
    return Template.listIn(saved).stream()
            .mapToLong(template -> TrimRule.weigh(Json.at(template, "spec")))
            .sum()
        + TrimRule.weigh(
            Json.at(record, "metadata", "annotations", Names.FIELDS),
            Json.at(spec, TEMPLATES),
            Json.at(spec, "managedKeys"),
            Json.at(spec, "claims"),
            Json.at(spec, "retiredKeys"));
  }

  private static long metadataWeight(JsonObject object) {
    JsonObject metadata = Json.object(object, "metadata");
    return TrimRule.weigh(
        Json.at(metadata, "labels"),
        Json.at(metadata, "finalizers"),
        Json.at(metadata, "ownerReferences"));
  }

  private static void shortenMetadata(JsonObject object) {
    JsonObject metadata = Json.object(object, "metadata");
    JsonObject controller = RawObjects.controller(object);
    metadata.remove("annotations");
    Stream<String> known = Stream.of(Names.HOLD, "orphan", "foregroundDeletion");
    metadata.add(
        "finalizers", Json.tree(known.filter(RawObjects.finalizers(object)::contains).toList()));
    Set<JsonObject> owners = new LinkedHashSet<>(List.of(controller));
    owners.addAll(Json.objects(metadata, "ownerReferences"));
    owners.removeIf(owner -> owner.isEmpty() || TrimRule.weigh(owner) >= SMALL / MOST_OWNERS);
    metadata.add("ownerReferences", Json.tree(owners.stream().limit(MOST_OWNERS).toList()));
  }

  private static void shortenStatefulSet(JsonObject statefulSet) {
    shortenMetadata(statefulSet);
    JsonObject labels = Json.object(statefulSet, "metadata", "labels");
    if (TrimRule.weigh(labels) > LARGE) {
      labels.keySet().retainAll(Set.of(Names.ENABLED));
    }
    JsonObject spec = Json.object(statefulSet, "spec");
    spec.remove("selector");
    spec.remove("template");
    spec.add(
        TEMPLATES,
        Json.tree(
            Template.listIn(statefulSet).stream()
                .limit(MOST_TEMPLATES)
                .map(template -> Ascii.truncate(Json.string(template, "metadata", "name"), 253, ""))
                .map(name -> Json.of("metadata", Json.of("name", name)))
                .toList()));
  }

  private static Stream<JsonObject> withTemplates(JsonObject source) {
    JsonObject spec = Json.object(source, "spec");
    return Stream.concat(
        Stream.of(spec), Json.object(spec, "nodes").asMap().values().stream().map(Json::object));
  }
}
