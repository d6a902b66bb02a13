package dev.pvcsync.webhook;

import java.util.List;

/** What the webhook makes of an update of a StatefulSet. {@code plan} asks for the same. */
public sealed interface Decision {
  /** It has nothing to do with pvc-sync. */
  record Pass() implements Decision {}

  /** Kubernetes will refuse it, and pvc-sync cannot help. */
  record Helpless(String why) implements Decision {}

  /** pvc-sync would refuse it later, and so refuses it now. */
  record Deny(String why) implements Decision {}

  /**
   * It goes through with the live templates.
   *
   * @param request the annotation that asks for the rest, or "" if there is none any more
   */
  record Defer(String request, List<String> warnings) implements Decision {}
}
