package dev.pvcsync.sync.rules.recreation;

import com.google.gson.JsonObject;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.recreate.clients.Dependent;
import dev.pvcsync.recreate.clients.OrphaningDryRun;
import dev.pvcsync.sync.rules.review.RecreationReview;
import dev.pvcsync.sync.rules.review.Refusal;
import dev.pvcsync.sync.rules.review.SelectedObjects;
import dev.pvcsync.work.Background;
import dev.pvcsync.work.Remedy;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Asks whether admission would let the garbage collector orphan a StatefulSet's dependents, and
 * leave them otherwise as they are. Of those that are alike, one is tried.
 */
public record OrphaningCheck(RecreationReview recreation, OrphaningDryRun dryRun) {
  public static void check(RecreationReview recreation) {
    OrphaningCheck check =
        new OrphaningCheck(
            recreation,
            new OrphaningDryRun(
                recreation.review.api(),
                recreation.view.meta(),
                recreation.review.inventory().recentDryRuns().forbiddenOwnerChanges()));
    Background.runAll(
        Stream.of(
            () -> check.samples(Resource.PODS, recreation.pods()),
            () -> check.samples(Resource.REVISIONS, recreation.revisions()),
            check::claims));
  }

  private void samples(Resource kind, SelectedObjects selected) {
    for (JsonObject stored : selected.samples()) {
      attempt(kind, () -> dryRun.objection(Dependent.of(kind, stored, recreation.view), stored));
    }
  }

  private void claims() {
    Set<Map<String, String>> tried = new HashSet<>();
    for (Dependent claim : Dependent.claims(recreation.review.plan())) {
      if (tried.add(claim.labels())) {
        attempt(Resource.CLAIMS, () -> dryRun.objection(claim));
      }
    }
  }

  private void attempt(Resource kind, Supplier<Optional<String>> objection) {
    recreation.review.attempt(
        "try the orphaning of %s by a dry run".formatted(kind.plural()),
        () -> objection.get().ifPresent(this::refuse));
  }

  private void refuse(String objection) {
    throw new Refusal(
        "%s. The garbage collector has to update it when StatefulSet %s is recreated."
            .formatted(objection, recreation.view.name()),
        Remedy.orClaimsOnly(
            "Bring it in line with the policy, exempt both the garbage collector and pvc-sync's dry"
                + " runs"));
  }
}
