package dev.pvcsync.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.Change;
import dev.pvcsync.model.Manifests;
import dev.pvcsync.model.Obstacle;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import dev.pvcsync.model.Text;
import dev.pvcsync.plan.ClaimPatch;
import dev.pvcsync.plan.GroupPlan;
import dev.pvcsync.plan.Plan;
import dev.pvcsync.source.Source;
import dev.pvcsync.work.WorkLoop;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Step 3: finds out, with reads and dry runs alone, whether a plan would be refused half way. A
 * failure that says nothing about the plan is thrown.
 */
public final class Preflight {
  /** Leaves room, below etcd's 1.5 MiB, for edits that the StatefulSet gets while it is held. */
  static final int LARGEST_RECORD = 1024 * 1024;

  private final ApiServer api;
  private final ApiServer dryRun;
  private final StoragePreflight storage;
  private final Optional<Consumer<String>> unchecked;
  private final MissingRights missing = new MissingRights();
  private final Executor threads = Executors.newCachedThreadPool(WorkLoop.daemons("preflight"));

  public Preflight(ApiServer api) {
    this(api, Optional.empty());
  }

  private Preflight(ApiServer api, Optional<Consumer<String>> unchecked) {
    this.api = api;
    this.dryRun = api.dryRun();
    this.storage = new StoragePreflight(api);
    this.unchecked = unchecked;
  }

  /** For a person, whose rights say nothing of the controller's. Hears of what they may not try. */
  public static Preflight asUser(ApiServer api, Consumer<String> unchecked) {
    return new Preflight(api, Optional.of(unchecked));
  }

  /** Checks what only the whole group shows: that all of its growth fits the quota. */
  public Optional<Obstacle> group(GroupPlan group) {
    List<ClaimPatch> growth =
        group.actionable().stream().flatMap(plan -> plan.growth().stream()).toList();
    return growth.isEmpty()
        ? Optional.empty()
        : refusal(
            "read the storage quota",
            () -> storage.quota(group.source().meta().namespace(), growth));
  }

  /** Checks a sample of the patches of keys, and of each kind of change to a spec. */
  public Optional<Obstacle> claims(List<ClaimPatch> patches) {
    Map<List<Object>, List<ClaimPatch>> alike =
        patches.stream()
            .collect(
                Collectors.groupingBy(
                    patch ->
                        patch.changesSpec()
                            ? List.of(
                                patch.template(),
                                patch.claim().storageClass(),
                                patch.grows(),
                                patch.changesClass())
                            : List.of(),
                    LinkedHashMap::new,
                    Collectors.toList()));
    return first(alike.values().stream().map(similar -> () -> sample(similar)));
  }

  /** Checks every request that a recreation cannot do without once it has begun. */
  public Optional<Obstacle> recreation(Source source, Plan plan, JsonObject live) {
    Change change = plan.recreation().orElseThrow();
    Meta meta = Meta.of(live);
    JsonObject body = Manifests.changed(live, meta, change);
    Stream<String> newClasses =
        change.templates().entrySet().stream()
            .filter(
                entry ->
                    !entry
                        .getValue()
                        .attributesClass()
                        .equals(
                            requireNonNull(plan.statefulSet().templates().get(entry.getKey()))
                                .attributesClass()))
            .map(entry -> entry.getValue().attributesClass());
    return size(source, live, change)
        .or(
            () ->
                first(
                    newClasses
                        .filter(name -> !name.isEmpty())
                        .distinct()
                        .map(name -> () -> storage.attributesClass(name))))
        .or(
            () ->
                first(
                    change.templates().keySet().stream()
                        .map(template -> () -> claims(essential(plan, template)))))
        .or(() -> orphanable(plan, live, () -> replaceable(meta, live, body, change)));
  }

  /** Checks what becomes of the dependents, while {@code meanwhile} runs. */
  private Optional<Obstacle> orphanable(
      Plan plan, JsonObject live, Supplier<Optional<Obstacle>> meanwhile) {
    StatefulSetView view = plan.statefulSet();
    List<Orphan> orphans = new ArrayList<>(Orphan.claims(plan));
    List<Supplier<List<Orphan>>> lists =
        Stream.of(Resource.PODS, Resource.REVISIONS)
            .map(kind -> start(() -> Orphan.list(api, kind, view)))
            .toList();
    Optional<Obstacle> unsettled =
        refusal(
            "list the pods and revisions of StatefulSet " + view.name(),
            () -> {
              Optional<Obstacle> waiting = podsSettled(view, live);
              lists.forEach(list -> orphans.addAll(list.get()));
              return waiting;
            });
    if (unsettled.isPresent()) {
      return unsettled;
    }
    List<Check> running =
        Stream.concat(
                new Rivals(api).checks(view.meta(), orphans),
                new CollectorPatches(api).checks(view.meta(), orphans))
            .map(check -> new Check(check.right(), check.purpose(), start(check.outcome())))
            .toList();
    return meanwhile.get().or(() -> first(running.stream().map(check -> () -> ifPermitted(check))));
  }

  private Optional<Obstacle> replaceable(
      Meta meta, JsonObject live, JsonObject body, Change change) {
    return refusal("add a finalizer to StatefulSet " + meta.name(), () -> holdable(meta, live))
        .or(() -> refusal("delete StatefulSet " + meta.name(), () -> deletable(meta)))
        .or(
            () ->
                refusal(
                    "create StatefulSet " + meta.name() + " again",
                    () -> creatable(meta, body).or(() -> admittedUnchanged(meta, body, change))));
  }

  /** One claim that a policy singles out must not hold up the others, so a few are tried. */
  private Optional<Obstacle> sample(List<ClaimPatch> similar) {
    ClaimPatch first = similar.get(0);
    return (first.changesClass()
            ? storage.attributesClass(first.target().attributesClass())
            : Optional.<Obstacle>empty())
        .or(
            () -> {
              Optional<Obstacle> refused = patchable(first);
              boolean another =
                  refused.isPresent()
                      && IntStream.of(similar.size() / 2, similar.size() - 1)
                          .distinct()
                          .anyMatch(index -> index > 0 && patchable(similar.get(index)).isEmpty());
              return another ? Optional.empty() : refused;
            });
  }

  private Optional<Obstacle> patchable(ClaimPatch patch) {
    String action =
        patch.grows()
            ? "grow claim %s (storage class %s must have allowVolumeExpansion)"
                .formatted(patch.name(), Json.quote(patch.claim().storageClass()))
            : "patch claim " + patch.name();
    return refusal(
        action,
        () -> {
          Template result =
              Template.read(
                  dryRun.patch(Resource.CLAIMS, patch.claim().meta(), patch.toMergePatch(false)));
          return patch.undoneIn(result).map(Obstacle::blocked);
        });
  }

  private static Optional<Obstacle> size(Source source, JsonObject live, Change change) {
    int bytes =
        Json.tree(change.toSpec(Records.nameOf(source), live, Manifests.replicas(live)))
            .toString()
            .getBytes(UTF_8)
            .length;
    return bytes > LARGEST_RECORD
        ? Optional.of(
            Obstacle.blocked(
                "StatefulSet %s is too large to record: with the change it takes %d bytes, and the limit is %d. Make it smaller, or use strategy ClaimsOnly."
                    .formatted(Meta.of(live).name(), bytes, LARGEST_RECORD)))
        : Optional.empty();
  }

  /** A claim that was already failing to follow an unchanged template is no reason to stop. */
  private static List<ClaimPatch> essential(Plan plan, String template) {
    boolean changes =
        !Objects.equals(
            plan.statefulSet().templates().get(template),
            plan.recreation().orElseThrow().templates().get(template));
    return plan.claims().patches().stream()
        .filter(patch -> patch.template().equals(template) && (changes || patch.changesSpec()))
        .toList();
  }

  /**
   * Asks the pods, since the status can say ready too soon: until the pass that replaces a lost pod
   * has ended, and when a last pass over the previous StatefulSet of this name has written its
   * status onto this one.
   */
  private Optional<Obstacle> podsSettled(StatefulSetView view, JsonObject live) {
    Collection<Dependents.Pod> pods = Dependents.pods(api, view).pods().values();
    if (view.whyNotReady().isPresent()) {
      return Optional.empty();
    }
    if (pods.size() < Manifests.replicas(live)) {
      return Gate.waitingFor(view.name(), "a pod is being replaced");
    }
    return pods.stream()
        .filter(Dependents.Pod::orphan)
        .findFirst()
        .flatMap(pod -> Gate.waitingFor(view.name(), "it has yet to adopt pod " + pod.name()));
  }

  private Optional<Obstacle> holdable(Meta meta, JsonObject live) {
    return Hold.tookCleanly(live, dryRun.patch(Resource.STATEFUL_SETS, meta, Hold.placing(live)))
        ? Optional.empty()
        : Optional.of(holdAltered(meta.name()));
  }

  static Obstacle holdAltered(String statefulSet) {
    return Obstacle.blocked(
        "Admission would change the spec of StatefulSet %s, or drop the finalizer %s, when that is added. Bring the StatefulSet in line with the policy or exempt it, or use strategy ClaimsOnly."
            .formatted(statefulSet, Names.HOLD));
  }

  private Optional<Obstacle> deletable(Meta meta) {
    dryRun.delete(Resource.STATEFUL_SETS, meta, Hold.orphaning(Json.of("uid", meta.uid())));
    return Optional.empty();
  }

  /** Admission and validation come before storage, so "already exists" is a pass. */
  private Optional<Obstacle> creatable(Meta meta, JsonObject body) {
    try {
      dryRun.create(Resource.STATEFUL_SETS, meta.namespace(), body);
    } catch (ApiFailure e) {
      if (!e.isConflict()) {
        throw e;
      }
    }
    return Optional.empty();
  }

  /** Only under another name does the answer show what admission would make of the object. */
  private Optional<Obstacle> admittedUnchanged(Meta meta, JsonObject body, Change change) {
    JsonObject probe = body.deepCopy();
    Json.object(probe, "metadata").remove("name");
    Json.object(probe, "metadata")
        .addProperty("generateName", Ascii.truncate(meta.name().replace('.', '-'), 40, "") + "-");
    JsonObject admitted = dryRun.create(Resource.STATEFUL_SETS, meta.namespace(), probe);
    JsonObject sent = Json.object(body, "spec").deepCopy();
    JsonObject back = Json.object(admitted, "spec");
    // With its feature gate off, the API server keeps this where it is stored and drops it from a
    // create. It only paces a rollout, so losing it restarts nothing.
    if (!Json.object(back, "updateStrategy", "rollingUpdate").has("maxUnavailable")) {
      Json.object(sent, "updateStrategy", "rollingUpdate").remove("maxUnavailable");
    }
    List<String> altered =
        Sets.union(sent.keySet(), back.keySet()).stream()
            .filter(
                field ->
                    !field.equals("volumeClaimTemplates")
                        && !Json.at(sent, field).equals(Json.at(back, field)))
            .map(field -> "spec." + field)
            .toList();
    if (!altered.isEmpty()) {
      return Optional.of(
          Obstacle.blocked(
              "Admission would change %s of StatefulSet %s when it is created again, which can restart its pods. The cause is a policy, or a field whose feature gate is now off. Bring the StatefulSet in line or exempt it, or use strategy ClaimsOnly."
                  .formatted(Text.some(altered), meta.name())));
    }
    String undone = change.differencesFrom(Template.allIn(admitted));
    return undone.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Obstacle.blocked(
                "Admission would change %s of StatefulSet %s when it is created again. Ask for what the policy allows or exempt the StatefulSet, or use strategy ClaimsOnly."
                    .formatted(undone, meta.name())));
  }

  private static Optional<Obstacle> first(Stream<Supplier<Optional<Obstacle>>> checks) {
    return checks.map(Supplier::get).flatMap(Optional::stream).findFirst();
  }

  /** Starts some work on another thread. The result waits for it, and throws what it threw. */
  private <T> Supplier<T> start(Supplier<T> work) {
    CompletableFuture<T> result = CompletableFuture.supplyAsync(work, threads);
    return () -> {
      try {
        return result.join();
      } catch (CompletionException e) {
        Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
        throw e;
      }
    };
  }

  private Optional<Obstacle> ifPermitted(Check check) {
    try {
      return check.outcome().get();
    } catch (ApiFailure e) {
      // `plan` also runs before the CRDs are installed, when there can be no record.
      if (e.isNotFound()) {
        return Optional.empty();
      }
      if (!e.isUnpermitted()) {
        throw e;
      }
      unchecked.ifPresentOrElse(
          user -> user.accept(check.right() + " to " + check.purpose()),
          () -> missing.note(check.right(), check.purpose()));
      return Optional.empty();
    }
  }

  private Optional<Obstacle> refusal(String action, Supplier<Optional<Obstacle>> check) {
    try {
      return check.get();
    } catch (ApiFailure e) {
      if (!e.isRefusal()) {
        throw e;
      }
      if (e.isUnpermitted() && unchecked.isPresent()) {
        unchecked.get().accept(action);
        return Optional.empty();
      }
      return Optional.of(refused(action, e));
    }
  }

  static Obstacle refused(String action, ApiFailure failure) {
    return Obstacle.blocked(
        "Cannot %s: %s. Grant the permission, raise the quota or change the policy; it is tried again by itself."
            .formatted(action, failure.getMessage()));
  }
}
