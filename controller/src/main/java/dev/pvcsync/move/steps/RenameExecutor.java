package dev.pvcsync.move.steps;

import com.google.common.collect.Lists;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.move.protocol.ClaimPair;
import dev.pvcsync.move.protocol.Decision;
import dev.pvcsync.move.protocol.NamedClaim;
import dev.pvcsync.move.protocol.Observation;
import dev.pvcsync.move.protocol.Rename;
import dev.pvcsync.move.protocol.State;
import dev.pvcsync.move.protocol.Step.Write;
import dev.pvcsync.move.steps.MoveExecutor.Outcome;
import dev.pvcsync.sync.views.ClaimView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Takes the steps that {@link Rename} chooses for one replica. */
public final class RenameExecutor {
  private final ApiServer api;
  private final CopyPods copyPods;
  private final String image;
  private final Wakeups wakeups;

  public RenameExecutor(ApiServer api, CopyPods copyPods, String image) {
    this.api = api;
    this.copyPods = copyPods;
    this.image = image;
    this.wakeups = new Wakeups(api);
  }

  /**
   * Reads the replica afresh, and makes one write at most.
   *
   * @param renames pairs of templates, unless the replica has a record
   */
  public Outcome step(MoveRequest request, Map<String, String> renames) {
    ReplicaObjects objects = new RenamedObjects(api, request, renames).read();
    Observation seen = observe(objects);
    Decision decision = Rename.decide(seen, pairs(objects, seen));
    if (decision.state() == State.RENAME_DUE && objects.pod().isEmpty()) {
      // A record that could not take the lock would keep every other replica waiting.
      new MoveWrites(api.dryRun(), objects, seen, copyPods, image)
          .send(Write.CREATE_PLACEHOLDER, decision);
    }
    if (decision.state().step() instanceof Write write) {
      new MoveWrites(api, objects, seen, copyPods, image).send(write, decision);
    } else if (decision.state() == State.BINDING) {
      objects.claims().forEach(wakeups::binder);
    }
    return new Outcome(decision.state(), "", objects, seen);
  }

  private static Observation observe(ReplicaObjects objects) {
    boolean recreating =
        objects.recreation().isPresent()
            || objects
                .statefulSet()
                .filter(it -> StatefulSetView.of(it).makesPodsWait())
                .isPresent();
    return new Observation(
        objects.record().map(record -> Observations.record(objects, record)),
        objects.request().intent(),
        objects.isNamespaceTerminating(),
        Observations.statefulSet(objects, recreating),
        objects.claims().stream().map(claim -> Observations.storage(objects, claim)).toList(),
        PodStates.replica(objects),
        Observation.Copy.ABSENT,
        false,
        false,
        Observation.DryRun.UNTRIED);
  }

  private static List<ClaimPair> pairs(ReplicaObjects objects, Observation seen) {
    boolean hasNode =
        objects.pod().filter(pod -> !Json.string(pod, "spec", "nodeName").isEmpty()).isPresent();
    List<NamedClaim> claims = new ArrayList<>();
    for (ClaimObjects claim : objects.claims()) {
      int index = claims.size();
      Optional<ClaimView> view = claim.claim().map(ClaimView::of);
      boolean inPod = RenameManifests.isInPod(objects, claim);
      claims.add(
          new NamedClaim(
              index,
              seen.claims().get(index),
              RenameManifests.isInTemplate(objects, claim),
              inPod,
              inPod && hasNode,
              PodStates.hasOtherUsers(objects, Set.of(claim.name())),
              index % 2 == 1,
              view.flatMap(ClaimView::pairedWith).isPresent(),
              view.filter(ClaimView::wasEverBound).isPresent()));
    }
    return Lists.partition(claims, 2).stream()
        .map(pair -> new ClaimPair(pair.get(0), pair.get(1)))
        .toList();
  }
}
