package dev.pvcsync.model;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Range;
import com.google.common.collect.Streams;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.View;
import io.kubernetes.client.openapi.models.V1LabelSelector;
import io.kubernetes.client.util.labels.LabelSelector;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What planning needs to know of a StatefulSet. Annotations that are absent read as "".
 *
 * @param fixedFields see {@link Template#fixedFields}
 * @param keeper see {@link Appliers#keeper}
 */
public record StatefulSetView(
    Meta meta,
    Map<String, String> labels,
    List<String> finalizers,
    boolean terminating,
    boolean disabled,
    boolean observed,
    Optional<String> whyNotReady,
    Map<String, Template> templates,
    Map<String, Map<String, String>> fixedFields,
    Map<String, String> selectorLabels,
    String podSelector,
    String managedKeys,
    String managedSpec,
    String request,
    Range<Long> ordinals,
    boolean ownedByDruid,
    String controllerUid,
    Optional<String> keeper,
    boolean trackedByLabel,
    String helm3Release,
    boolean manifestOutdated)
    implements View {

  /** The tag of every StatefulSet. */
  public static final String ANY = "any";

  public static StatefulSetView of(JsonObject json) {
    JsonObject metadata = Json.object(json, "metadata");
    JsonObject selector = Json.object(json, "spec", "selector");
    JsonObject controller = Manifests.controller(json);
    return new StatefulSetView(
        Meta.of(json),
        ImmutableMap.copyOf(Json.stringMap(metadata, "labels")),
        Manifests.finalizers(json),
        Manifests.isTerminating(json),
        Manifests.isAnnotatedTrue(json, Names.DISABLED),
        Manifests.isObserved(json),
        Readiness.whyNot(json),
        Template.allIn(json),
        Template.byName(Template.listIn(json), Template::fixedFields),
        ImmutableMap.copyOf(Json.stringMap(selector, "matchLabels")),
        LabelSelector.parse(Json.bind(selector, V1LabelSelector.class)).toString(),
        Json.string(metadata, "annotations", Names.MANAGED_KEYS),
        Json.string(metadata, "annotations", Names.MANAGED_SPEC),
        Json.string(metadata, "annotations", Names.REQUESTED_TEMPLATES),
        Manifests.ordinals(json, Manifests.replicas(json)),
        Json.string(controller, "kind").equals(Resource.DRUIDS.kind()),
        Json.string(controller, "uid"),
        Appliers.keeper(json),
        Appliers.isTrackedByLabel(json),
        Appliers.helm3Release(json),
        Appliers.isManifestOutdated(json));
  }

  public static String labelTag(String key, String value) {
    return "label:" + key + "=" + value;
  }

  public String name() {
    return meta.name();
  }

  /** This StatefulSet as a change would leave it. */
  public StatefulSetView with(Change change) {
    return new StatefulSetView(
        meta,
        labels,
        finalizers,
        terminating,
        disabled,
        observed,
        whyNotReady,
        change.templates(),
        fixedFields,
        selectorLabels,
        podSelector,
        change.managedKeys(),
        managedSpec,
        request,
        ordinals,
        ownedByDruid,
        controllerUid,
        keeper,
        trackedByLabel,
        helm3Release,
        manifestOutdated);
  }

  /**
   * The size and class that pvc-sync gave a template on behalf of a source, where it still has
   * them.
   */
  public ManagedSpec specSetBy(SourceId source, String template) {
    return ManagedSpec.parse(managedSpec, template)
        .heldBy(source.owner(), requireNonNull(templates.get(template)));
  }

  /** Whether a claim of one of its templates is to have a pod, and was not scaled down. */
  public boolean uses(String claim) {
    return ClaimName.parse(claim)
        .filter(name -> ordinals.contains((long) name.ordinal()))
        .isPresent();
  }

  /** Whether it has a request that the controller has reported as refused. */
  public boolean isRequestRefused() {
    return !request.isEmpty()
        && Set.of(Reasons.BLOCKED, Reasons.INVALID_SPEC)
            .contains(labels.getOrDefault(Names.PENDING, ""));
  }

  public boolean awaitsRollCall() {
    return whyNotReady.equals(Optional.of(Readiness.UNANSWERED));
  }

  public boolean held() {
    return finalizers.contains(Names.HOLD);
  }

  public Stream<String> labelTags() {
    return labels.entrySet().stream().map(label -> labelTag(label.getKey(), label.getValue()));
  }

  public Stream<String> claimTags() {
    return templates.keySet().stream().map(template -> ClaimName.tag(template, name()));
  }

  @Override
  public List<String> tags() {
    return Streams.concat(Stream.of(ANY), labelTags(), claimTags()).toList();
  }
}
