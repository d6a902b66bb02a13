package dev.pvcsync.sync.source;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Maps;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.Consent;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Filter;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.NamespacedName;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.cache.Expiring;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.kube.cache.TrimRule;
import dev.pvcsync.kube.cache.View;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.objects.ClassView;
import dev.pvcsync.objects.Key;
import dev.pvcsync.objects.QuotaView;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.sync.views.NamespaceView;
import dev.pvcsync.sync.views.PvcMoveView;
import dev.pvcsync.sync.views.RecordView;
import dev.pvcsync.sync.views.ReservedVolume;
import dev.pvcsync.sync.views.TrimRules;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Everything that planning reads. {@code run} fills it from watches and {@code plan} from lists.
 */
public final class Inventory {
  private final Store<StatefulSetView> statefulSets =
      store(Resource.STATEFUL_SETS, StatefulSetView::of, TrimRules.STATEFUL_SET);
  private final Store<ClaimView> claims = store(Resource.CLAIMS, ClaimView::of, TrimRules.CLAIM);
  private final Store<PvcSyncSource> pvcSyncs =
      store(Resource.PVC_SYNCS, PvcSyncSource::of, TrimRules.SOURCE);
  private final Store<RecordView> records =
      store(Resource.RECORDS, RecordView::cached, TrimRules.RECORD);
  private final Store<DruidSource> druids =
      new Store<>(
          new Store.Query<>(Resource.DRUIDS, Filter.NONE, DruidSource::of, true, TrimRules.SOURCE));

  private final Store<ClusterPvcSyncView> clusterPvcSyncs =
      optional(Resource.CLUSTER_PVC_SYNCS, ClusterPvcSyncView::of);

  /** Not optional, so that a pause is remembered while namespaces cannot be read. */
  private final Store<NamespaceView> namespaces =
      store(Resource.NAMESPACES, NamespaceView::of, TrimRule.NEVER);

  private final Store<ClassView> storageClasses = optional(Resource.STORAGE_CLASSES, ClassView::of);
  private final AttributesClasses attributesClasses =
      new AttributesClasses(
          optional(Resource.ATTRIBUTES_CLASSES, ClassView::of),
          optional(Resource.BETA_ATTRIBUTES_CLASSES, ClassView::of));
  private final Store<PvcMoveView> pvcMoves = optional(Resource.PVC_MOVES, PvcMoveView::of);
  private final Store<QuotaView> quotas = optional(Resource.QUOTAS, QuotaView::of);
  private final Store<ReservedVolume> reservedVolumes =
      new Store<>(
          new Store.Query<>(
              Resource.VOLUMES,
              Filter.caching(ReservedVolume::isReserved),
              ReservedVolume::of,
              false));
  private volatile boolean volumesHidden;
  private volatile boolean movesVolumes;
  private volatile Supplier<Store<ReservedVolume>> loadedVolumes = () -> reservedVolumes;

  /**
   * The templates that the Druid operator has lately replaced by itself, by the StatefulSet's name.
   */
  private final Map<NamespacedName, StatefulSetView> predecessors =
      Expiring.map(Duration.ofMinutes(10));

  private final RecentDryRuns recentDryRuns = new RecentDryRuns();
  private final Exclusions exclusions = new Exclusions();

  private record FoundGroup(long changes, Source.Group group) {}

  /**
   * Each member's pass asks for its group, which would otherwise take time by the square of its
   * size.
   */
  private final Cache<Source, FoundGroup> groups =
      CacheBuilder.newBuilder().weakKeys().maximumSize(16).build();

  private final boolean namespacesOptIn;
  private final boolean relabelsPods;

  /** For a command that only looks, and cannot know the controller's flags. */
  public Inventory() {
    this(true, true);
  }

  /** An install that is confined and has no webhook does not heed a namespace's opt-in. */
  public Inventory(boolean namespacesOptIn, boolean relabelsPods) {
    this.namespacesOptIn = namespacesOptIn;
    this.relabelsPods = relabelsPods;
  }

  public boolean relabelsPods() {
    return relabelsPods;
  }

  public RecentDryRuns recentDryRuns() {
    return recentDryRuns;
  }

  public Exclusions exclusions() {
    return exclusions;
  }

  public Consent consentOn(StatefulSetView statefulSet) {
    List<String> ofNamespace =
        namespaces
            .get("", statefulSet.meta().namespace())
            .map(NamespaceView::allowed)
            .orElse(List.of());
    return new Consent(statefulSet.meta(), statefulSet.allowed(), ofNamespace);
  }

  private static <T extends View> Store<T> optional(
      Resource resource, Function<JsonObject, T> view) {
    return new Store<>(new Store.Query<>(resource, Filter.NONE, view, true));
  }

  private static <T extends View> Store<T> store(
      Resource resource, Function<JsonObject, T> view, TrimRule trimRule) {
    return new Store<>(new Store.Query<>(resource, Filter.NONE, view, false, trimRule));
  }

  public Store<StatefulSetView> statefulSets() {
    return statefulSets;
  }

  public Store<ClaimView> claims() {
    return claims;
  }

  public Store<PvcSyncSource> pvcSyncs() {
    return pvcSyncs;
  }

  public Store<ClusterPvcSyncView> clusterPvcSyncs() {
    return clusterPvcSyncs;
  }

  /** Those that may select something in a namespace, oldest first. */
  public List<ClusterPvcSyncView> clusterPvcSyncsFor(String namespace) {
    return exclusions.has(namespace)
        ? List.of()
        : clusterPvcSyncs.all().sorted(ClusterPvcSyncView.OLDEST_FIRST).toList();
  }

  public Store<PvcMoveView> pvcMoves() {
    return pvcMoves;
  }

  /** The unfinished PVCMoves of a StatefulSet, oldest first. */
  public List<PvcMoveView> movesOf(NamespacedName statefulSet) {
    return pvcMoves.byIndex(statefulSet.namespace(), statefulSet.name()).stream()
        .filter(move -> !move.isComplete() && !move.terminating())
        .sorted(PvcMoveView.OLDEST_FIRST)
        .toList();
  }

  /** Takes note that this controller has the rights for moves, so that one may have a record. */
  public void enableMoves() {
    movesVolumes = true;
  }

  public boolean movesVolumes() {
    return movesVolumes;
  }

  public Store<RecordView> records() {
    return records;
  }

  public Store<DruidSource> druids() {
    return druids;
  }

  public Store<NamespaceView> namespaces() {
    return namespaces;
  }

  public boolean isPaused(String namespace) {
    return pauseOf(namespace).isPresent();
  }

  /** This and the next are empty for an install that may read nothing cluster-wide. */
  public Store<ClassView> storageClasses() {
    return storageClasses;
  }

  public AttributesClasses attributesClasses() {
    return attributesClasses;
  }

  /** Only the webhook needs these, and they are empty where there is none. */
  public Store<QuotaView> quotas() {
    return quotas;
  }

  public Store<ReservedVolume> reservedVolumes() {
    return loadedVolumes.get();
  }

  /** For a command. That lists every volume of the cluster, which few plans have a use for. */
  public void loadVolumesOnDemand(ApiServer api) {
    loadedVolumes =
        Suppliers.memoize(
            () -> {
              OptionalRights.runIfPermitted(() -> reservedVolumes.load(api, ""));
              return reservedVolumes;
            });
  }

  /**
   * Takes note that the controller may not list volumes, so that any claim may have one reserved.
   */
  public void hideVolumes() {
    volumesHidden = true;
  }

  public boolean areVolumesHidden() {
    return volumesHidden;
  }

  /**
   * Takes note that a Druid's StatefulSet has gone. No record remembers its keys if the operator
   * deleted it.
   */
  public void noteGone(StatefulSetView statefulSet) {
    predecessors.put(statefulSet.meta().key(), statefulSet);
  }

  /** The keys that each template had before the same Druid's StatefulSet was last replaced. */
  public Map<String, Set<Key>> formerKeys(StatefulSetView statefulSet) {
    return Optional.ofNullable(predecessors.get(statefulSet.meta().key()))
        .filter(former -> former.controllerUid().equals(statefulSet.controllerUid()))
        .map(
            former ->
                Maps.transformValues(former.templates(), template -> template.keys().keySet()))
        .orElse(Map.of());
  }

  public boolean hasSynced() {
    return Stream.concat(
                Stream.of(statefulSets, claims, pvcSyncs, clusterPvcSyncs, records, druids),
                Stream.of(namespaces, storageClasses, quotas, reservedVolumes, pvcMoves))
            .allMatch(Store::hasSynced)
        && attributesClasses.hasSynced();
  }

  /** The weight of some of the bulky objects that are at hand whole. */
  public long wholeWeight(Predicate<Meta> counted) {
    return Stream.of(statefulSets, claims, pvcSyncs, druids, records)
        .mapToLong(store -> store.wholeWeight(counted))
        .sum();
  }

  /** Whether any view that a StatefulSet's templates are planned from is trimmed. */
  public boolean isTrimmed(StatefulSetView statefulSet) {
    return statefulSets.trimmedWeight(statefulSet) > 0
        || recordOf(statefulSet).filter(record -> records.trimmedWeight(record) > 0).isPresent()
        || sourcesOf(statefulSet).stream().anyMatch(this::isTrimmed);
  }

  private boolean isTrimmed(Source source) {
    return storeOf(source.id()).filter(store -> store.trimmedWeight(source) > 0).isPresent();
  }

  /** The StatefulSet of a name. One that is absent in mid-recreation still counts, as it was. */
  public Optional<StatefulSetView> statefulSet(NamespacedName name) {
    return statefulSets
        .get(name.namespace(), name.name())
        .or(
            () ->
                records
                    .get(name.namespace(), name.name())
                    .filter(RecordView::inFlight)
                    .flatMap(RecordView::savedView));
  }

  /** Where a source is kept, unless it is a StatefulSet. */
  public Optional<Store<? extends Source>> storeOf(SourceId id) {
    return Optional.ofNullable(
        Map.<Resource, Store<? extends Source>>of(
                Resource.PVC_SYNCS, pvcSyncs, Resource.DRUIDS, druids)
            .get(id.resource()));
  }

  public Optional<Source> source(SourceId id) {
    Optional<Store<? extends Source>> store = storeOf(id);
    return (store.isPresent()
            ? store.get().get(id.namespace(), id.name())
            : statefulSet(new NamespacedName(id.namespace(), id.name()))
                .flatMap(this::manifestSource))
        .map(Source.class::cast)
        .filter(source -> source.id().equals(id));
  }

  /** The source that says all that a StatefulSet's templates carry, if it has one. */
  public Optional<ManifestSource> manifestSource(StatefulSetView statefulSet) {
    if (exclusions.has(statefulSet)) {
      return Optional.empty();
    }
    if (statefulSet.ownedByDruid() && !statefulSet.makesPodsWait()) {
      return druidOf(statefulSet).map(ManifestSource.class::cast);
    }
    // Pods wait for such a request, so once accepted it is carried out.
    boolean optedIn =
        isOptedIn(statefulSet)
            || (namespacesOptIn
                && statefulSet.makesPodsWait()
                && !"false".equals(statefulSet.labels().get(Names.ENABLED)));
    return optedIn ? Optional.of(new RequestSource(statefulSet)) : Optional.empty();
  }

  public Optional<DruidSource> druidOf(StatefulSetView statefulSet) {
    return druids.byIndex(statefulSet.meta().namespace(), statefulSet.name()).stream()
        .filter(druid -> druid.selects(statefulSet))
        .findFirst();
  }

  /** Whether the webhook gets the updates of a StatefulSet, by its own label or its namespace's. */
  public boolean isOptedIn(StatefulSetView statefulSet) {
    String label = statefulSet.labels().getOrDefault(Names.ENABLED, "");
    return label.equals("true")
        || (!label.equals("false")
            && namespacesOptIn
            && namespaces
                .get("", statefulSet.meta().namespace())
                .filter(NamespaceView::enabled)
                .isPresent());
  }

  /** The PVCSyncs that select a StatefulSet, oldest first. */
  public List<PvcSyncSource> pvcSyncsOf(StatefulSetView statefulSet) {
    return PvcSyncSource.indexValuesFor(statefulSet)
        .flatMap(
            indexValue -> pvcSyncs.byIndex(statefulSet.meta().namespace(), indexValue).stream())
        .filter(source -> source.selects(statefulSet))
        .sorted(PvcSyncSource.OLDEST_FIRST)
        .toList();
  }

  public List<Source> sourcesOf(StatefulSetView statefulSet) {
    return Stream.<Source>concat(
            manifestSource(statefulSet).stream(), pvcSyncsOf(statefulSet).stream())
        .toList();
  }

  /**
   * A source's StatefulSets. One that is absent in mid-recreation still counts, as it was. Verdicts
   * are cached by the identity of the group, so it is a new one whenever a rival PVCSync may have
   * come or gone.
   */
  public Source.Group groupOf(Source source) {
    long changes =
        Stream.of(statefulSets, records, druids, namespaces, pvcSyncs)
            .mapToLong(Store::changes)
            .sum();
    FoundGroup found = groups.getIfPresent(source);
    if (found == null || found.changes != changes) {
      found = new FoundGroup(changes, findGroup(source));
      if (found.group.members().size() > 1) {
        groups.put(source, found);
      }
    }
    return found.group;
  }

  private Source.Group findGroup(Source source) {
    Source.Group live = source.group(statefulSets);
    Map<String, StatefulSetView> members = new TreeMap<>();
    for (RecordView record : records.byIndex(source.meta().namespace(), RecordView.IN_FLIGHT)) {
      record
          .savedView()
          .filter(source::selects)
          .ifPresent(saved -> members.put(saved.name(), saved));
    }
    live.members().forEach(member -> members.put(member.name(), member));
    return new Source.Group(
        List.copyOf(members.values()),
        live.missing().stream().filter(name -> !members.containsKey(name)).toList());
  }

  /** The StatefulSets that have a template which makes a claim of this name. */
  public List<StatefulSetView> statefulSetsWithTemplateFor(NamespacedName claim) {
    return ClaimName.parse(claim.name())
        .map(name -> statefulSets.byIndex(claim.namespace(), name.indexValue()))
        .orElse(List.of());
  }

  /** Whether a claim of this name belongs to a template. One in mid-recreation counts. */
  public boolean hasTemplateFor(NamespacedName claim) {
    return ClaimName.parse(claim.name())
        .map(ClaimName::indexValue)
        .filter(
            value ->
                !statefulSets.byIndex(claim.namespace(), value).isEmpty()
                    || records.byIndex(claim.namespace(), value).stream()
                        .anyMatch(RecordView::inFlight))
        .isPresent();
  }

  /** The claims of a namespace that belong to no template, and are not being deleted. */
  public Stream<ClaimView> otherClaims(String namespace) {
    return claims.byIndex(namespace, ClaimView.ANY).stream()
        .filter(
            claim ->
                !claim.terminating() && !claim.isOfAMove() && !hasTemplateFor(claim.meta().key()));
  }

  /** Why nothing in a namespace may be changed, if nothing may. */
  public Optional<String> pauseOf(String namespace) {
    return namespaces.get("", namespace).flatMap(NamespaceView::pause);
  }

  public Optional<RecordView> recordOf(StatefulSetView statefulSet) {
    return records.get(statefulSet.meta().namespace(), statefulSet.name());
  }

  public List<RecordView> recordsOf(SourceId source) {
    return records.byIndex(source.namespace(), source.owner());
  }
}
