package dev.pvcsync.move.copy;

import dev.pvcsync.move.copy.CopyFailure.Reason;
import dev.pvcsync.move.copy.linux.CallFailure;
import dev.pvcsync.move.copy.linux.Directory;
import dev.pvcsync.move.copy.linux.Errno;
import dev.pvcsync.move.copy.linux.Location;
import dev.pvcsync.move.copy.linux.RegularFile;
import java.util.List;

/**
 * The right to write to the new volume. A locked marker file in its root says that all else there
 * is an unfinished copy for the same claim. A finished copy has no marker, and is never written
 * again.
 */
final class Destination implements AutoCloseable {
  final Directory root;

  private final String marker;
  private final RegularFile lock;
  private boolean closed;

  private Destination(Directory root, String marker) {
    this.root = root;
    this.marker = marker;
    this.lock = root.openToWrite(marker);
  }

  /** Takes a volume that is empty, or that has this marker. */
  static Destination take(Directory root, String marker) {
    if (root.stat(marker) == null) {
      mark(root, marker);
    }
    Destination destination = new Destination(root, marker);
    try {
      // The holder of the lock may have finished since the marker was opened.
      if (!destination.lock.tryLock() || root.stat(marker) == null) {
        throw new CopyFailure(
            Reason.DESTINATION_IN_USE,
            null,
            "An earlier copy still writes to the new volume",
            "Try again once its container has ended.");
      }
      // This makes the marker last, and writes out what a killed copy has left in the page cache.
      root.flushFileSystem();
      return destination;
    } catch (RuntimeException e) {
      destination.close();
      throw e;
    }
  }

  private static void mark(Directory root, String marker) {
    List<String> names = root.names(name -> !name.equals(Source.LOST_AND_FOUND));
    if (!names.isEmpty()) {
      Location first = root.location().resolve(names.get(0));
      throw new CopyFailure(
          Reason.DESTINATION_NOT_EMPTY,
          first,
          "The new volume is not empty: it has " + first,
          "That may be data that someone needs, so choose a storage class that makes new volumes.");
    }
    try {
      root.createFile(marker);
    } catch (CallFailure e) {
      if (e.errno() != Errno.EACCES) {
        throw e;
      }
      throw new CopyFailure(
          Reason.CANNOT_REPRODUCE,
          root.location(),
          "The replica's user may not write to the root of the new volume",
          "Give the replica's pod an fsGroup, or let the copy run as root.");
    }
  }

  /** Whether a name in one of the volume's directories is no part of the copy. */
  boolean isApart(Directory directory, String name) {
    return directory.location().isRoot()
        && (name.equals(marker) || name.equals(Source.LOST_AND_FOUND));
  }

  void removeMarker() {
    root.removeFile(marker);
    // NFS keeps a removed file under another name for as long as it is open.
    close();
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      lock.close();
    }
  }
}
