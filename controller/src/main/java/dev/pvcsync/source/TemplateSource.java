package dev.pvcsync.source;

import dev.pvcsync.model.Overlay;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A source that keeps a StatefulSet's templates: they are to be exactly what it says. */
public sealed interface TemplateSource extends Source permits DruidSource, RequestSource {
  /** What each of a StatefulSet's live templates should be. One that is left out stays as it is. */
  Map<String, Template> templates(StatefulSetView statefulSet);

  /** What must reach the claims beyond the keys of the templates, by template name. */
  Map<String, Overlay> claimSpecs(StatefulSetView statefulSet);

  /** The same, for another source to pass on: only what has passed this one's preflight. */
  default Map<String, Overlay> vettedClaimSpecs(StatefulSetView statefulSet) {
    return claimSpecs(statefulSet);
  }

  /** How to name it after "kept by". */
  String keeper();

  /** What this source asks of a StatefulSet that pvc-sync cannot give. */
  default Optional<String> caveat(StatefulSetView statefulSet) {
    return Optional.empty();
  }

  @Override
  default <T> T match(
      Function<TemplateSource, T> ofTemplates, Function<PvcSyncSource, T> ofOverlay) {
    return ofTemplates.apply(this);
  }
}
