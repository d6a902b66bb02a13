package dev.pvcsync.plan;

import dev.pvcsync.api.Strategy;
import dev.pvcsync.model.RecordView;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import dev.pvcsync.source.TemplateSource;
import java.util.Optional;

/**
 * What one source may do to one StatefulSet. A StatefulSet has one source for its templates, and at
 * most one PVCSync laid over its claims.
 *
 * @param why the reason for a strategy that Auto chose, or ""
 * @param claims whether this source looks after the claims
 * @param templateSource the Druid or the webhook opt-in that keeps the templates, be it this source
 *     or another
 */
public record Role(
    Strategy strategy, String why, boolean claims, Optional<TemplateSource> templateSource) {

  static Role of(Source source, StatefulSetView statefulSet, Inventory inventory) {
    Optional<TemplateSource> templateSource = inventory.templateSource(statefulSet);
    return source.match(
        keeper ->
            new Role(
                Strategy.RECREATE, "", inventory.overlayOf(statefulSet).isEmpty(), templateSource),
        overlay -> {
          Optional<String> keeper =
              templateSource
                  .map(TemplateSource::keeper)
                  .or(statefulSet::keeper)
                  .or(() -> inventory.recordOf(statefulSet).flatMap(RecordView::contestant));
          if (overlay.strategy() != Strategy.AUTO) {
            return new Role(overlay.strategy(), "", true, templateSource);
          }
          return new Role(
              keeper.isPresent() ? Strategy.CLAIMS_ONLY : Strategy.RECREATE,
              keeper
                  .map(
                      who ->
                          "The templates are kept by " + who + ", so only the claims are patched.")
                  .orElse(""),
              true,
              templateSource);
        });
  }
}
