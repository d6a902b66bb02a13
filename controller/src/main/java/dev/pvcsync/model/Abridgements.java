package dev.pvcsync.model;

import com.google.common.base.Ascii;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Abridgement;
import dev.pvcsync.kube.Json;
import java.util.Set;
import java.util.stream.Stream;

/** What is left of bulky objects that no source concerns. docs/safety.md states the limits. */
public final class Abridgements {
  private static final int MOST_TEMPLATES = 32;
  private static final int MOST_OWNERS = 4;
  private static final long SMALL = 4 * 1024;
  private static final long LARGE = 16 * 1024;
  private static final String TEMPLATES = "volumeClaimTemplates";

  public static final Abridgement CLAIM =
      new Abridgement(
          SMALL,
          claim ->
              metadataWeight(claim) + Abridgement.weigh(Json.at(claim, "metadata", "annotations")),
          claim -> {
            shortenMetadata(claim);
            Json.object(claim, "metadata").remove("labels");
          });

  public static final Abridgement STATEFUL_SET =
      new Abridgement(
          LARGE,
          statefulSet ->
              metadataWeight(statefulSet)
                  + Abridgement.weigh(
                      Json.at(statefulSet, "metadata", "annotations", Names.MANAGED_KEYS),
                      Json.at(statefulSet, "metadata", "annotations", Names.REQUESTED_TEMPLATES),
                      Json.at(statefulSet, "metadata", "annotations", Names.MANAGED_SPEC),
                      Json.at(statefulSet, "spec", "selector"),
                      Json.at(statefulSet, "spec", TEMPLATES)),
          Abridgements::shortenStatefulSet);

  /** For a PVCSync or a Druid, whose templates are in the spec or in its nodes. */
  public static final Abridgement SOURCE =
      new Abridgement(
          LARGE,
          source ->
              withTemplates(source)
                  .mapToLong(part -> Abridgement.weigh(Json.at(part, TEMPLATES)))
                  .sum(),
          source -> withTemplates(source).forEach(part -> part.remove(TEMPLATES)));

  private Abridgements() {}

  private static long metadataWeight(JsonObject object) {
    JsonObject metadata = Json.object(object, "metadata");
    return Abridgement.weigh(
        Json.at(metadata, "labels"),
        Json.at(metadata, "finalizers"),
        Json.at(metadata, "ownerReferences"));
  }

  private static void shortenMetadata(JsonObject object) {
    JsonObject metadata = Json.object(object, "metadata");
    JsonObject controller = Manifests.controller(object);
    metadata.remove("annotations");
    metadata.add(
        "finalizers",
        Json.tree(
            Stream.of(Names.HOLD, "orphan", "foregroundDeletion")
                .filter(Manifests.finalizers(object)::contains)
                .toList()));
    metadata.add(
        "ownerReferences",
        Json.tree(
            Stream.concat(Stream.of(controller), Json.objects(metadata, "ownerReferences").stream())
                .filter(owner -> !owner.isEmpty() && Abridgement.weigh(owner) < SMALL / MOST_OWNERS)
                .distinct()
                .limit(MOST_OWNERS)
                .toList()));
  }

  private static void shortenStatefulSet(JsonObject statefulSet) {
    shortenMetadata(statefulSet);
    JsonObject labels = Json.object(statefulSet, "metadata", "labels");
    if (Abridgement.weigh(labels) > LARGE) {
      labels.keySet().retainAll(Set.of(Names.ENABLED));
    }
    JsonObject spec = Json.object(statefulSet, "spec");
    spec.remove("selector");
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
