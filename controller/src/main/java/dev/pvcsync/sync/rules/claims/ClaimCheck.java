package dev.pvcsync.sync.rules.claims;

import dev.pvcsync.api.Names;
import dev.pvcsync.change.Change;
import dev.pvcsync.change.Effect;
import dev.pvcsync.change.RequestNotes;
import dev.pvcsync.change.SourceId;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.objects.ClaimName;
import dev.pvcsync.sync.plan.ClaimGrowth;
import dev.pvcsync.sync.plan.ClaimPatch;
import dev.pvcsync.sync.plan.ClaimPlanner;
import dev.pvcsync.sync.rules.review.Refusal;
import dev.pvcsync.sync.rules.review.Review;
import dev.pvcsync.sync.views.ClaimView;
import dev.pvcsync.work.Obstacle;
import dev.pvcsync.work.Remedy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What the caches have against some patches of claims. */
public final class ClaimCheck {
  private ClaimCheck() {}

  public static void annotationSize(Review review) {
    review.patches().forEach(patch -> Refusal.throwIf(patch.excess()));
  }

  public static void largeGrowth(Review review) {
    Optional<String> missing =
        review.inventory().consentOn(review.statefulSet()).missingFor(Set.of(Effect.LARGE_GROWTH));
    for (ClaimPatch patch : review.patches()) {
      ClaimGrowth growth = ClaimGrowth.of(patch.claim(), patch.target());
      if (growth.isLarge() && missing.isPresent()) {
        throw new Refusal(
            Obstacle.blocked(
                    "Claim %s would grow from %s to %s. If that is a typing mistake, correct the size."
                        .formatted(
                            patch.name(),
                            patch.claim().content().storage(),
                            patch.target().storage()))
                .with(Remedy.of(missing.get())));
      }
    }
  }

  /** The StatefulSet controller makes no pod while one of its claims is being deleted. */
  public static void ofAddedTemplates(Review review) {
    StatefulSetView view = review.statefulSet();
    for (String template : review.change().map(Change::added).orElse(Map.of()).keySet()) {
      Refusal.throwIf(
          new ClaimPlanner(review.inventory())
              .sharingClaimNames(view, template)
              .map(
                  other ->
                      "Template %s of StatefulSet %s would make the same claim names as StatefulSet %s. Give it another name."
                          .formatted(template, view.name(), other)));
      List<ClaimView> claims =
          review
              .inventory()
              .claims()
              .byIndex(view.meta().namespace(), ClaimName.indexValue(template, view.name()));
      if (!RequestNotes.in(view.request()).renamed().containsValue(template)) {
        Refusal.throwIf(
            claims.stream()
                .filter(ClaimView::isPendingOfARename)
                .findFirst()
                .map(
                    claim ->
                        "Claim %s, which template %s would use, waits for the volume of template %s in a rename. Remove that template in the same edit, or delete the PVCMove first."
                            .formatted(
                                claim.meta().name(), template, claim.pairedWith().orElseThrow())));
      }
      Refusal.throwIf(
          claims.stream()
              .filter(claim -> claim.terminating() && view.uses(claim.meta().name()))
              .findFirst()
              .map(
                  claim ->
                      "Claim %s, which template %s would use, is being deleted. Retry once that claim is gone."
                          .formatted(claim.meta().name(), template)));
    }
  }

  public static void expansion(Review review) {
    review.patches().stream()
        .filter(ClaimPatch::grows)
        .forEach(
            patch ->
                Refusal.throwIf(
                    ClaimGrowth.of(patch.claim(), patch.target())
                        .unexpandable(review.inventory())));
  }

  /**
   * An operator whose resource has gone back to the live size may send no update, so that its
   * request stays. Growth that was once refused therefore waits for a person, who confirms it by
   * removing the label.
   */
  public static void confirmedGrowth(Review review) {
    StatefulSetView view = review.statefulSet();
    String requester = SourceId.ofStatefulSet(view.meta()).owner();
    if (!view.controllerUid().isEmpty()
        && view.isRequestRefused()
        && ClaimPatch.onlyFor(Set.of(requester), review.patches()).stream()
            .anyMatch(ClaimPatch::grows)) {
      throw new Refusal(
          Obstacle.blocked(
              "The growth of StatefulSet %1$s was blocked, and its operator may have taken it back since, so it does not start by itself. To grow the claims, run: kubectl -n %2$s label statefulset %1$s %3$s- (or, to drop the request, remove the annotation %4$s)."
                  .formatted(
                      view.name(),
                      view.meta().namespace(),
                      Names.PENDING,
                      Names.REQUESTED_TEMPLATES)));
    }
  }
}
