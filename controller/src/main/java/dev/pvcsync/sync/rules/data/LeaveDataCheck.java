package dev.pvcsync.sync.rules.data;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.Consent;
import dev.pvcsync.change.Effect;
import dev.pvcsync.change.LiveStatefulSet;
import dev.pvcsync.change.RequestNotes;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.mounts.LeaveDataConsent;
import dev.pvcsync.change.mounts.LeftMount;
import dev.pvcsync.change.mounts.Mount;
import dev.pvcsync.change.mounts.MountComparison;
import dev.pvcsync.change.mounts.ReplicaMounts;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.objects.PodVolumes;
import dev.pvcsync.sync.rules.review.RecreationReview;
import dev.pvcsync.sync.rules.review.Refusal;
import dev.pvcsync.sync.rules.review.Review;
import dev.pvcsync.sync.rules.review.StatefulSetEdit;
import dev.pvcsync.sync.rules.review.UpdateReview;
import dev.pvcsync.sync.source.DruidSource;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Remedy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * No replica leaves its data: refuses a change that takes a replica off a volume, unless the
 * annotation {@link Names#LEAVE_DATA} consents to that very change.
 */
public record LeaveDataCheck(ApiServer api, OptionalRights rights) {
  private static final int MOST_NAMED = 50;

  /**
   * What is judged.
   *
   * @param updated the StatefulSet with the replicas and the annotations that it is to have
   * @param effects those that take a word of the {@code words}, so that one command can allow all
   */
  public record Subject(
      LiveStatefulSet stored,
      LiveStatefulSet updated,
      ReplicaMounts after,
      Consent words,
      Set<Effect> effects) {}

  /**
   * While a recreation waits for a rollout, the pods of older revisions are no reason to report it
   * as refused.
   */
  public static void check(RecreationReview recreation) {
    Review review = recreation.review;
    LiveStatefulSet live = recreation.live;
    ReplicaMounts after =
        review
            .plan()
            .desired()
            .manifest()
            .flatMap(source -> source.mounts(recreation.view))
            .orElseGet(
                () ->
                    ReplicaMounts.of(
                        PodVolumes.of(live.json()), recreation.change.templates().keySet()));
    if (!RequestNotes.in(recreation.view.request()).acceptedMounts().equals(after.digest())) {
      new LeaveDataCheck(review.api(), review.rights())
          .judge(
              new Subject(
                  recreation.stored,
                  live,
                  after,
                  review.inventory().consentOn(recreation.view),
                  Set.of()),
              ReplicaMounts.of(recreation.stored.json()),
              recreation.imminent,
              false);
    }
    Refusal.read(
            review.rights(),
            "read the claims of StatefulSet " + recreation.view.name(),
            () -> RenameCheck.ofRequest(review.api(), recreation.view))
        .flatMap(found -> found)
        .ifPresent(
            found -> {
              throw new Refusal(found.retried());
            });
  }

  public static Optional<Obstacle> ofOperatorsUpdate(Review review) {
    StatefulSetView view = review.statefulSet();
    DruidSource source = review.inventory().druidOf(view).orElse(null);
    if (source == null || view.makesPodsWait() || !source.hasEditSeenByPods(view)) {
      return Optional.empty();
    }
    return review
        .api()
        .find(Resource.STATEFUL_SETS, view.meta().namespace(), view.name())
        .map(LiveStatefulSet::new)
        .map(
            live ->
                new Subject(
                    live,
                    live,
                    source.mounts(view).orElseThrow(),
                    review.inventory().consentOn(view),
                    source.effectsOfUpdate(view)))
        .map(new LeaveDataCheck(review.api(), review.rights())::accept)
        .filter(RequestNotes::mayRemove)
        .flatMap(verdict -> source.unmet(view, review.inventory(), verdict));
  }

  public static RequestNotes verdictOn(UpdateReview update) {
    StatefulSetEdit edit = update.edit();
    return new LeaveDataCheck(update.api(), update.rights())
        .accept(
            new Subject(
                new LiveStatefulSet(edit.before()),
                new LiveStatefulSet(edit.after()),
                edit.mounts(),
                update.words(),
                update.request().effectsOn(edit.live())));
  }

  /**
   * Judges an update that Kubernetes would refuse, and returns the verdict for its request to
   * carry.
   */
  public RequestNotes accept(Subject edit) {
    ReplicaMounts before = ReplicaMounts.of(edit.stored.json());
    String wanted = edit.after.digest();
    if (before.digest().equals(wanted)
        && RequestNotes.in(edit.stored.view().request()).acceptedMounts().equals(wanted)) {
      return new RequestNotes(wanted, false, "", "");
    }
    return judge(edit, before, true, true);
  }

  /**
   * Whether an edit takes back an addition that has never started. Without replicas, nothing shows
   * that.
   */
  private boolean isRollback(Subject edit, ReplicaMounts before, Map<String, String> renamed) {
    Set<String> removed =
        Sets.difference(before.renamed(renamed).templateNames(), edit.after.templateNames());
    Map<String, String> back = new HashMap<>();
    renamed.forEach((from, to) -> back.put(to, from));
    StatefulSetView view = edit.stored.view();
    return !removed.isEmpty()
        && !view.ordinals().isEmpty()
        && edit.after.renamed(back).digest().equals(view.labels().get(Names.EARLIER_MOUNTS))
        && !read(view, () -> new ReplicaPods(api, edit.stored).isAnyReadyOn(removed)).orElse(true);
  }

  /**
   * Throws a {@link Refusal}, or returns the verdict.
   *
   * @param isUpdate the verdict goes into a request, as a rollback and a rename need
   */
  private RequestNotes judge(
      Subject edit, ReplicaMounts live, boolean withOlderPods, boolean isUpdate) {
    StatefulSetView view = edit.stored.view();
    Set<String> after = edit.after.templateNames();
    Map<String, ReplicaMounts> present = new LinkedHashMap<>(Map.of("", live));
    if (withOlderPods) {
      read(view, new ReplicaPods(api, edit.stored)::olderMounts)
          .orElse(Map.of())
          .forEach(
              (pod, mounts) ->
                  present.put("in pod %s, which has yet to be replaced, ".formatted(pod), mounts));
    }
    Set<String> going =
        Sets.difference(
            present.values().stream()
                .flatMap(mounts -> mounts.templateNames().stream())
                .collect(toSet()),
            after);
    Map<String, String> carried =
        !isUpdate
            ? Map.of()
            : read(
                    view,
                    () ->
                        new RenameCheck(api, view)
                            .carried(going, after, edit.updated.ordinals(edit.updated.replicas())))
                .orElse(Map.of());
    Map<String, String> renamed = Maps.filterKeys(carried, live.templateNames()::contains);
    ReplicaMounts before = live.renamed(renamed);
    String wanted = edit.after.digest();
    boolean mayAdd = !renamed.isEmpty() && before.templateNames().containsAll(after);
    if (isUpdate && isRollback(edit, live, renamed)) {
      return new RequestNotes(wanted, true, "", "", renamed, mayAdd);
    }
    // No consent would help with this.
    Refusal.throwIf(RemovedTemplateCheck.stillMounted(edit.after, live.templateNames()));
    present.replaceAll((where, mounts) -> mounts.renamed(carried));
    boolean consented = requireConsent(edit, before, present, going, mayAdd);
    boolean adds = edit.effects.contains(Effect.ADD_TEMPLATE) && !mayAdd;
    return live.digest().equals(wanted) && !consented
        ? RequestNotes.NONE
        : new RequestNotes(
            wanted,
            consented || (!renamed.isEmpty() && after.containsAll(before.templateNames())),
            adds ? before.digest() : "",
            "",
            renamed,
            mayAdd);
  }

  /** Throws a {@link Refusal}, or returns whether it took a consent. */
  private boolean requireConsent(
      Subject edit,
      ReplicaMounts before,
      Map<String, ReplicaMounts> present,
      Set<String> going,
      boolean mayAdd) {
    StatefulSetView view = edit.stored.view();
    Map<LeftMount, String> left = new LinkedHashMap<>();
    present.forEach(
        (where, mounts) ->
            MountComparison.left(
                    view.name(),
                    mounts,
                    view.ordinals(),
                    edit.after,
                    edit.updated.ordinals(edit.updated.replicas()))
                .forEach(mount -> left.putIfAbsent(mount, where)));
    Set<String> dropped = Sets.difference(claimsOf(before.ofData().stream()), edit.after.claims());
    Set<String> leftClaims = claimsOf(left.keySet().stream().map(LeftMount::mount));
    Optional<PrunedClaims> pruned =
        read(view, () -> PrunedClaims.among(api, edit.stored, dropped, leftClaims))
            .flatMap(found -> found);

    LeaveDataConsent needed =
        LeaveDataConsent.of(view.meta(), before, edit.after, List.copyOf(left.keySet()));
    List<String> given =
        Stream.of(edit.updated, edit.stored)
            .map(each -> each.annotation(Names.LEAVE_DATA))
            .filter(value -> !value.isEmpty())
            .distinct()
            .toList();
    List<String> faults = given.stream().flatMap(value -> needed.faultOf(value).stream()).toList();
    boolean lacksConsent = !left.isEmpty() && faults.size() == given.size();
    if (!lacksConsent && pruned.isEmpty()) {
      return !left.isEmpty();
    }
    List<String> causes = new ArrayList<>(List.of("Does this edit forget a value?"));
    List<String> commands = new ArrayList<>();
    if (!left.isEmpty()) {
      causes.add(
          "It would take replicas of StatefulSet %s off their data: %s."
              .formatted(view.name(), describe(left)));
    }
    pruned.map(PrunedClaims::cause).ifPresent(causes::add);
    pruned.map(PrunedClaims::command).ifPresent(commands::add);
    Optional<String> rename = Optional.empty();
    if (lacksConsent) {
      Set<Effect> others =
          new RequestNotes("", true, "", "", Map.of(), mayAdd).toAllow(edit.effects);
      rename =
          RenameSuggestion.of(
              view,
              left.keySet(),
              Sets.intersection(going, before.templateNames()),
              Sets.difference(edit.after.templateNames(), before.templateNames()));
      causes.addAll(faults);
      boolean renames = rename.isPresent();
      edit.words
          .consequencesNotAllowed(
              Sets.filter(others, effect -> !renames || effect != Effect.ADD_TEMPLATE))
          .ifPresent(what -> causes.add("It also takes your consent since %s.".formatted(what)));
      rename.ifPresent(causes::add);
      commands.add(edit.words.command(others, Names.LEAVE_DATA + "=" + needed));
    }
    throw new Refusal(
        String.join(" ", causes),
        Remedy.of(
            (rename.isPresent()
                    ? "No data is moved otherwise. To LEAVE the data and start each replica on a"
                        + " new claim, run this instead and then repeat the edit: "
                    : "No data is moved. If you mean it, run this and then repeat the edit: ")
                + String.join(" && ", commands)));
  }

  private static String describe(Map<LeftMount, String> left) {
    return left.entrySet().stream()
            .limit(MOST_NAMED)
            .map(entry -> entry.getValue() + entry.getKey())
            .collect(joining("; "))
        + (left.size() > MOST_NAMED
            ? "; and so on for %d more".formatted(left.size() - MOST_NAMED)
            : "");
  }

  private static Set<String> claimsOf(Stream<Mount> mounts) {
    return mounts
        .filter(mount -> mount.source().isClaim())
        .map(mount -> mount.source().name())
        .collect(toSet());
  }

  private <T> Optional<T> read(StatefulSetView statefulSet, Supplier<T> reads) {
    return Refusal.read(
        rights,
        "read which volumes the pods of StatefulSet %s have".formatted(statefulSet.name()),
        reads);
  }
}
