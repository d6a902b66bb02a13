package dev.pvcsync.sync.rules.claims;

import dev.pvcsync.change.Effect;
import dev.pvcsync.change.Field;
import dev.pvcsync.change.Template;
import dev.pvcsync.objects.ClassView;
import dev.pvcsync.objects.QuotaView;
import dev.pvcsync.sync.plan.ClaimGrowth;
import dev.pvcsync.sync.plan.DriverMatch;
import dev.pvcsync.sync.rules.review.NewClaimReview;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.views.ClaimView;
import java.util.List;
import java.util.Optional;

/**
 * What the caches must show for a claim to be created with a change. A claim that cannot be created
 * or bound keeps its pod from starting, so what is not known counts against the change.
 */
public final class NewClaimCheck {
  private NewClaimCheck() {}

  /**
   * No volume is provisioned for a claim with a selector, and those that exist may be too small.
   */
  public static boolean fitsSelectedVolumes(NewClaimReview review) {
    return review.target().values().get(Field.VOLUME_SELECTOR).isJsonNull()
        || !review.target().storage().exceeds(review.claim().content().storage());
  }

  public static boolean fitsQuotas(NewClaimReview review) {
    ClaimView changed = review.claim().with(review.target());
    List<QuotaView> quotas =
        review.inventory().quotas().byIndex(changed.meta().namespace(), QuotaView.ANY);
    return ClaimGrowth.overQuota(List.of(ClaimGrowth.ofNew(changed)), quotas).isEmpty();
  }

  public static boolean storageClassExists(NewClaimReview review) {
    return review
        .target()
        .storageClassOtherThan(review.claim().content())
        .map(name -> review.inventory().storageClasses().get("", name).isPresent())
        .orElse(true);
  }

  public static boolean attributesClassIsForItsDriver(NewClaimReview review) {
    Template target = review.target();
    Template made = review.claim().content();
    if (target.attributesClass().isEmpty()
        || (target.attributesClass().equals(made.attributesClass())
            && target.storageClass().equals(made.storageClass()))) {
      return true;
    }
    Inventory inventory = review.inventory();
    Optional<String> driver =
        new DriverMatch(inventory.storageClasses().all().toList()).of(review.claim().with(target));
    return driver.isPresent()
        && inventory
            .attributesClasses()
            .get(target.attributesClass())
            .map(ClassView::driver)
            .equals(driver);
  }

  public static boolean growthIsAllowed(NewClaimReview review) {
    return !ClaimGrowth.of(review.claim(), review.target()).isLarge()
        || review.inventory().consentOn(review.statefulSet()).allows(Effect.LARGE_GROWTH);
  }
}
