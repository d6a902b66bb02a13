package dev.pvcsync.recreate.protocol;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What a process sees. The StatefulSet was read while the record was as given.
 *
 * @param watched how long this process has known of the recreation, by its own monotonic clock
 * @param listing taken after the StatefulSet was read
 * @param labels likewise
 */
public record Observation(
    Live live, Knowledge knowledge, Duration watched, Optional<Listing> listing, Labels labels) {

  /**
   * How the orphans stand to the selector of the new StatefulSet, or before that exists, to the one
   * that it is to have.
   */
  public enum Labels {
    /** The recreation keeps the selector and the pod template. */
    IRRELEVANT,
    UNLISTED,
    MISMATCHED,
    /** All match, and a pod is still an orphan. */
    UNADOPTED,
    ADOPTED
  }

  /** What bears the StatefulSet's name. */
  public sealed interface Live {}

  /** Nothing does. */
  public record Absent() implements Live {}

  /**
   * The StatefulSet that is to be replaced.
   *
   * @param asChecked it is as it was when the gate and the preflight passed, and still wanted so
   * @param saved it is deleted, the collector is done with it, and the record has all of it
   */
  public record Original(
      long generation,
      long observedGeneration,
      boolean terminating,
      Optional<Hold> hold,
      Collection collection,
      boolean ownsClaims,
      boolean asChecked,
      boolean saved)
      implements Live {}

  /**
   * Another StatefulSet, whoever created it.
   *
   * @param recorded it is the one that the record names as its result, and is not being deleted
   * @param changed it has the new templates
   */
  public record Successor(boolean recorded, boolean observed, Owners owners, boolean changed)
      implements Live {}

  /**
   * The finalizer that keeps a deleted StatefulSet, and so its dependents, in place.
   *
   * @param barrier the generation that the delete gives, if the status can be trusted to show it
   */
  public record Hold(OptionalLong barrier, boolean fenced) {}

  /** What the StatefulSet's finalizers ask of the garbage collector. */
  public enum Collection {
    NONE,
    ORPHAN,
    FOREGROUND
  }

  /** Whether the garbage collector has looked for the owners of a new StatefulSet. */
  public enum Owners {
    UNCHECKED,
    CHECKED,
    /** It has no anchor, or none any more. */
    SETTLED
  }

  /**
   * The StatefulSet's pods, claims and revisions, from the API server.
   *
   * @param stragglers some still name it as their owner
   * @param orphanRevisions some revisions have no owner
   * @param cleanFor how long no listing has found a straggler
   */
  public record Listing(boolean stragglers, boolean orphanRevisions, Duration cleanFor) {}
}
