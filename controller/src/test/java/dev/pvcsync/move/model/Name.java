package dev.pvcsync.move.model;

import dev.pvcsync.move.protocol.Side;
import java.util.Locale;

/**
 * The place of one object in the model.
 *
 * @param template which of the replica's claims it belongs to, if it is a claim or a volume
 */
record Name(Kind kind, int template) {
  /** The kinds from {@link #CLAIM} on exist once for each template. */
  enum Kind {
    RECORD,
    /** The StatefulSet, the PVCMove, the namespace and the other replicas. */
    CONTEXT,
    POD,
    COPY_POD,
    CLAIM,
    TEMPORARY_CLAIM,
    KEPT_CLAIM,
    OLD_VOLUME,
    NEW_VOLUME
  }

  static final Name RECORD = new Name(Kind.RECORD, 0);
  static final Name CONTEXT = new Name(Kind.CONTEXT, 0);
  static final Name POD = new Name(Kind.POD, 0);
  static final Name COPY_POD = new Name(Kind.COPY_POD, 0);

  private static final int PER_TEMPLATE = Kind.values().length - Kind.CLAIM.ordinal();

  static Name claim(int template) {
    return new Name(Kind.CLAIM, template);
  }

  static Name temporary(int template) {
    return new Name(Kind.TEMPORARY_CLAIM, template);
  }

  static Name kept(int template) {
    return new Name(Kind.KEPT_CLAIM, template);
  }

  static Name volume(int template, Side side) {
    return new Name(side == Side.OLD ? Kind.OLD_VOLUME : Kind.NEW_VOLUME, template);
  }

  /** The fact that is true of a claim whose volumeName is that volume. */
  static Fact on(Side side) {
    return side == Side.OLD ? Fact.ON_OLD : Fact.ON_NEW;
  }

  /** The fact that is true of a volume whose claimRef has the name of this claim. */
  Fact claimRef() {
    return switch (kind) {
      case CLAIM -> Fact.FOR_REPLICA;
      case TEMPORARY_CLAIM -> Fact.FOR_TEMPORARY;
      case KEPT_CLAIM -> Fact.FOR_KEPT;
      default -> throw new IllegalStateException(this + " is no claim.");
    };
  }

  boolean isClaim() {
    return kind == Kind.CLAIM || kind == Kind.TEMPORARY_CLAIM || kind == Kind.KEPT_CLAIM;
  }

  int index() {
    return kind.ordinal() + PER_TEMPLATE * template;
  }

  @Override
  public String toString() {
    String words = "the " + kind.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    return template == 0 ? words : words + " of the second template";
  }
}
