package dev.pvcsync.cli.status;

import static java.util.stream.Collectors.joining;

import dev.pvcsync.api.Reasons;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Text;
import java.util.stream.Stream;

/**
 * One line of {@code status}. These records are also the form of {@code status -o json}.
 *
 * @param statefulSet "" if it concerns none, or several
 * @param source the resource that asks for the work, as KIND/NAME
 * @param reason that of the condition or the event
 * @param since a time of the API server's, or "" if none is known
 */
record Unfinished(
    String namespace,
    String statefulSet,
    String source,
    String reason,
    String since,
    String message,
    String nextStep) {

  /**
   * With the step that a reason of the controller's calls for. Its message has the remedy, if it
   * needs one.
   */
  static Unfinished reported(
      Meta about, String statefulSet, String source, String reason, String since, String message) {
    String in = about.namespace().isEmpty() ? "" : " -n " + about.namespace();
    String wait = "pvc-sync wait%s %s".formatted(in, source);
    String next =
        switch (reason) {
          case Reasons.SYNCING, Reasons.REQUESTED, Reasons.WAITING_FOR_SLOT ->
              "Wait for it: " + wait;
          case Reasons.VOLUME_CHANGE_PENDING -> "Wait for it: %s --volumes".formatted(wait);
          case Reasons.WAITING_FOR_READINESS ->
              statefulSet.isEmpty()
                  ? "Provide what it waits for, and run: " + wait
                  : "See what its pods wait for: kubectl%s describe statefulset %s"
                      .formatted(in, statefulSet);
          case Reasons.DISABLED -> "Enable it again, and run: " + wait;
          default -> "Do what that says, and run: " + wait;
        };
    return new Unfinished(about.namespace(), statefulSet, source, reason, since, message, next);
  }

  @Override
  public String toString() {
    String subject =
        Stream.of(namespace, statefulSet).filter(part -> !part.isEmpty()).collect(joining("/"));
    return Text.plain(
        "%s%s: %s%s. %s Next: %s"
            .formatted(
                subject.isEmpty() ? "" : subject + " ",
                "(" + source + ")",
                reason,
                since.isEmpty() ? "" : " since " + since,
                message,
                nextStep));
  }
}
