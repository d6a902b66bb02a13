package dev.pvcsync.move.protocol;

/** One of the two volumes between which a claim moves. */
public enum Side {
  OLD,
  NEW
}
