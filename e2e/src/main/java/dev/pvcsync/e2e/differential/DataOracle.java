package dev.pvcsync.e2e.differential;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Sets;
import dev.pvcsync.e2e.fixtures.PrintedConsent;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Promise 9: an edit that Kubernetes would have refused takes no replica off a persistent volume
 * without consent, and no other edit is denied for that. Where the verdict depends on how far an
 * earlier edit had got, and the snapshots around the command do not tell, it allows both.
 */
final class DataOracle {
  /** Consent holds for one StatefulSet, and for one set of mounts to end with. */
  private record Consent(Optional<String> uid, List<Mount> mounts) {}

  private final Oracle oracle;
  private Optional<Consent> consent = Optional.empty();

  DataOracle(Oracle oracle) {
    this.oracle = oracle;
  }

  /** The volumes that a replica with some mounts leaves under another spec. */
  static Set<String> left(List<Mount> mounts, Spec next) {
    return mounts.stream()
        .filter(mount -> mount.isPersistent() && !stays(mount, mounts, next))
        .map(Mount::volume)
        .collect(toCollection(TreeSet::new));
  }

  private static boolean stays(Mount mount, List<Mount> mounts, Spec next) {
    if (mount.container().equals(Mount.INIT)) {
      return mount.source() != Mount.Source.TEMPLATE || next.templates.contains(mount.volume());
    }
    // Where something was mounted already, nothing of this volume was to be seen.
    return next.mounts.contains(mount)
        && next.mounts.stream()
            .filter(other -> other.isWritable() && other.isBelow(mount))
            .allMatch(other -> mounts.stream().anyMatch(other::hasPlaceOf));
  }

  /** The command that this attempt printed has been pasted. */
  void consentTo(Attempt denied) {
    consent = Optional.of(new Consent(denied.after().uid(), denied.next().mounts));
  }

  /** Throws if the verdict is wrong. The oracle has yet to accept the edit. */
  void check(Attempt attempt) {
    attempt.denial().ifPresent(printed -> checkDenied(attempt, printed));
    if (!attempt.failed()) {
      checkAccepted(attempt);
    }
  }

  private void checkDenied(Attempt attempt, PrintedConsent printed) {
    Spec next = attempt.next();
    checkState(
        liveFixedFields(attempt).anyMatch(live -> !live.equals(next.fixedFields())),
        "promise 9 denied an edit that Kubernetes accepts");
    Set<String> mayBeLeft =
        leftByAny(
            Stream.concat(
                oracle.sinceRest().stream().map(spec -> spec.mounts),
                attempt.before().pods().stream().map(Snapshot.Pod::mounts)),
            next);
    checkState(
        mayBeLeft.containsAll(printed.volumes()),
        "promise 9 denied leaving %s, and the edit leaves %s",
        printed.volumes(),
        mayBeLeft);
    if (attempt.before().atRest()) {
      Set<String> left = left(oracle.spec().mounts, next);
      checkState(printed.volumes().containsAll(left), "the denial does not name all of %s", left);
      checkState(
          attempt.after().live().equals(attempt.before().live()),
          "the denied edit changed the StatefulSet");
    }
  }

  private void checkAccepted(Attempt attempt) {
    Spec now = oracle.spec();
    Spec next = attempt.next();
    if (liveFixedFields(attempt).anyMatch(next.fixedFields()::equals)
        || (next.fixedFields().equals(now.fixedFields()) && next.mounts.equals(now.mounts))
        || hasConsent(attempt)) {
      return;
    }
    List<Snapshot.Pod> running =
        Sets.intersection(attempt.before().pods(), attempt.after().pods()).stream()
            .filter(Snapshot.Pod::ready)
            .toList();
    // A pod that was made while pvc-sync was down can keep a volume that it has had consent to
    // leave, though its pod template is current.
    Set<List<Mount>> ofPodTemplates =
        oracle.sinceRest().stream().map(spec -> spec.mounts).collect(Collectors.toSet());
    Set<String> left =
        leftByAny(
            Stream.concat(
                Stream.of(now.mounts),
                running.stream().map(Snapshot.Pod::mounts).filter(ofPodTemplates::contains)),
            next);
    checkState(
        left.isEmpty() || mayRollAnAdditionBack(next, running),
        "a replica leaves %s without consent",
        left);
  }

  private boolean hasConsent(Attempt attempt) {
    return consent
        .filter(given -> given.mounts.equals(attempt.next().mounts))
        .filter(given -> given.uid.equals(attempt.before().uid()))
        .isPresent();
  }

  /** Whether it restores the mounts from before an addition on whose claims no pod was ready. */
  private boolean mayRollAnAdditionBack(Spec next, List<Snapshot.Pod> running) {
    List<Spec> specs = oracle.sinceRest();
    return IntStream.range(1, specs.size())
        .filter(i -> specs.get(i - 1).mounts.equals(next.mounts))
        .mapToObj(
            i ->
                Sets.difference(
                    Set.copyOf(specs.get(i).templates), Set.copyOf(specs.get(i - 1).templates)))
        .anyMatch(
            added ->
                !added.isEmpty()
                    && running.stream()
                        .flatMap(pod -> pod.mounts().stream())
                        .noneMatch(
                            mount ->
                                mount.source() == Mount.Source.TEMPLATE
                                    && added.contains(mount.volume())));
  }

  /** The fixed fields that the StatefulSet may have had when the command arrived. */
  private Stream<String> liveFixedFields(Attempt attempt) {
    return attempt
        .before()
        .live()
        .filter(live -> !live.changing() || attempt.after().uid().equals(attempt.before().uid()))
        .map(live -> Stream.of(live.fixedFields()))
        .orElseGet(() -> oracle.sinceRest().stream().map(Spec::fixedFields));
  }

  private static Set<String> leftByAny(Stream<List<Mount>> podTemplates, Spec next) {
    return podTemplates
        .flatMap(mounts -> left(mounts, next).stream())
        .collect(toCollection(TreeSet::new));
  }
}
