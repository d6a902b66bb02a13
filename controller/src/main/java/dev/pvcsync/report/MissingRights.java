package dev.pvcsync.report;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/** Says, once for each, which rights the controller does without and what they would add. */
public final class MissingRights {
  private static final Logger LOG = LogManager.getLogger(MissingRights.class);

  private final Set<String> noted = ConcurrentHashMap.newKeySet();

  /** For example "list jobs", and "check that no Job would adopt a StatefulSet's pods". */
  public void note(String right, String whatItGives) {
    if (noted.add(right)) {
      LOG.info(
          "Going on without the right to {}. With it, pvc-sync would {}. See docs/permissions.md.",
          right,
          whatItGives);
    }
  }
}
