package dev.pvcsync.change;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.DiscreteDomain;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.Streams;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.cache.View;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.objects.PodSelector;
import dev.pvcsync.objects.RawObjects;
import dev.pvcsync.objects.Readiness;
import dev.pvcsync.tools.ArgoCd;
import dev.pvcsync.tools.DeploymentTools;
import dev.pvcsync.tools.Helm;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What planning needs to know of a StatefulSet. Annotations that are absent read as "".
 *
 * @param values those of the fields of its own spec that can change
 * @param allowed see {@link Consent}
 * @param updatesInPlace the cluster lets its templates be edited (KEP-4650)
 * @param hasStandIn see {@link StandInVolumes}
 * @param templateManager see {@link DeploymentTools#templateManager}
 */
public record StatefulSetView(
    Meta meta,
    Instant created,
    Map<String, String> labels,
    List<String> finalizers,
    boolean terminating,
    boolean disabled,
    boolean observed,
    boolean hasResetStatus,
    Optional<String> whyNotReady,
    Map<String, Template> templates,
    FieldValues values,
    List<String> allowed,
    boolean updatesInPlace,
    String managedKeys,
    String managedSpec,
    String request,
    boolean hasStandIn,
    Range<Long> ordinals,
    boolean ownedByDruid,
    String controllerUid,
    Optional<String> templateManager,
    boolean trackedByLabel,
    String helm3Release,
    boolean manifestOutdated)
    implements View {

  /** The index value of every StatefulSet. */
  public static final String ANY = "any";

  private static final String SELECTOR = "selector:";

  public static StatefulSetView of(JsonObject json) {
    JsonObject metadata = Json.object(json, "metadata");

    JsonObject controller = RawObjects.controller(json);
    return new StatefulSetView(
        Meta.of(json),
        RawObjects.created(json),
        ImmutableMap.copyOf(Json.stringMap(metadata, "labels")),
        RawObjects.finalizers(json),
        RawObjects.isTerminating(json),
        RawObjects.isAnnotatedTrue(json, Names.DISABLED),
        RawObjects.isObserved(json),
        Readiness.isReset(json),
        Readiness.whyNot(json),
        Template.allIn(json),
        FieldValues.read(Field.Place.STATEFUL_SET, json),
        Consent.wordsOn(json),
        Json.string(json, "spec", "volumeClaimUpdateStrategy", "type").equals("InPlace"),
        Json.string(metadata, "annotations", Names.MANAGED_KEYS),
        Json.string(metadata, "annotations", Names.MANAGED_SPEC),
        Json.string(metadata, "annotations", Names.REQUESTED_TEMPLATES),
        !StandInVolumes.in(json).isEmpty(),
        RawObjects.ordinals(json, RawObjects.replicas(json)),
        Json.string(controller, "kind").equals(Resource.DRUIDS.kind()),
        Json.string(controller, "uid"),
        DeploymentTools.templateManager(json),
        ArgoCd.isTrackedByLabel(json),
        Helm.releaseIfHelm3(json),
        LastApplied.isManifestOutdated(json));
  }

  public static String labelIndexValue(String key, String value) {
    return "label:" + key + "=" + value;
  }

  public String name() {
    return meta.name();
  }

  /** This StatefulSet as a change would leave it. */
  public StatefulSetView with(Change change) {
    return with(change.templates(), change.values(), change.managedKeys());
  }

  /** This StatefulSet with some of its own fields edited. */
  public StatefulSetView with(FieldValues edits) {
    return with(templates, edits, managedKeys);
  }

  private StatefulSetView with(Map<String, Template> newTemplates, FieldValues edits, String keys) {
    return new StatefulSetView(
        meta,
        created,
        labels,
        finalizers,
        terminating,
        disabled,
        observed,
        hasResetStatus,
        whyNotReady,
        newTemplates,
        values.with(edits),
        allowed,
        updatesInPlace,
        keys,
        managedSpec,
        request,
        hasStandIn,
        ordinals,
        ownedByDruid,
        controllerUid,
        templateManager,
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
        .setBy(source.owner(), requireNonNull(templates.get(template)));
  }

  /** Whether a claim of one of its templates is to have a pod, and was not scaled down. */
  public boolean uses(String claim) {
    return ClaimName.parse(claim)
        .filter(name -> ordinals.contains((long) name.ordinal()))
        .isPresent();
  }

  /**
   * The names of the pods that it should have. There can be billions, so each is made only when it
   * is read.
   */
  public List<String> podNames() {
    return Lists.transform(
        ContiguousSet.create(ordinals, DiscreteDomain.longs()).asList(),
        ordinal -> name() + "-" + ordinal);
  }

  /** Whether it has a request that the controller has reported as refused. */
  public boolean isRequestRefused() {
    return !request.isEmpty()
        && Set.of(Reasons.BLOCKED, Reasons.INVALID_SPEC)
            .contains(labels.getOrDefault(Names.PENDING, ""));
  }

  /** Whether another version has all that a plan goes by as this one has. Its status may differ. */
  public boolean asksTheSameAs(StatefulSetView other) {
    Function<StatefulSetView, List<?>> planned =
        view ->
            List.of(
                view.labels,
                view.finalizers,
                view.disabled,
                view.templates,
                view.values,
                view.allowed,
                view.request,
                view.ordinals);
    return planned.apply(this).equals(planned.apply(other));
  }

  public boolean held() {
    return finalizers.contains(Names.HOLD);
  }

  /** Whether it has a request that pods can see, so that none is created or deleted meanwhile. */
  public boolean makesPodsWait() {
    return !request.isEmpty()
        && RequestedChange.parse(request)
            .filter(asked -> asked.fits(this) && asked.isSeenByPods(this))
            .isPresent();
  }

  /** Whether the controller has reported that its request cannot go on without a person. */
  public boolean isRequestStalled() {
    return isRequestRefused()
        || Set.of(Reasons.DISABLED, Reasons.SYNC_FAILED)
            .contains(labels.getOrDefault(Names.PENDING, ""));
  }

  public PodSelector selector() {
    return values.selector();
  }

  public Map<String, String> selectorLabels() {
    return selector().matchLabels();
  }

  public Stream<String> labelIndexValues() {
    return labels.entrySet().stream()
        .map(label -> labelIndexValue(label.getKey(), label.getValue()));
  }

  /**
   * The index values of every StatefulSet whose selector could match some labels, or is not known.
   */
  public static Stream<String> indexValuesOfSelectors(Map<String, String> labels) {
    return Stream.concat(
        Stream.of(SELECTOR), labels.entrySet().stream().map(label -> SELECTOR + label));
  }

  /** Any label of the selector would do. The longest value is the likeliest to be its own. */
  private String selectorIndexValue() {
    return SELECTOR
        + selectorLabels().entrySet().stream()
            .max(Comparator.comparingInt(label -> label.getValue().length()))
            .map(String::valueOf)
            .orElse("");
  }

  public Stream<String> claimIndexValues() {
    return templates.keySet().stream().map(template -> ClaimName.indexValue(template, name()));
  }

  /** A recreation would otherwise read it after each wait, while its pods are not replaced. */
  @Override
  public boolean keepsObject() {
    return held();
  }

  @Override
  public List<String> indexValues() {
    return Streams.concat(
            Stream.of(ANY, selectorIndexValue()), labelIndexValues(), claimIndexValues())
        .toList();
  }
}
