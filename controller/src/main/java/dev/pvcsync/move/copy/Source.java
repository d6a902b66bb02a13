package dev.pvcsync.move.copy;

import static java.time.temporal.ChronoUnit.NANOS;

import dev.pvcsync.move.copy.linux.CallFailure;
import dev.pvcsync.move.copy.linux.Directory;
import dev.pvcsync.move.copy.linux.Stat;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The old volume, which is only read. */
final class Source {
  static final String LOST_AND_FOUND = "lost+found";

  /** On ext4, a test has shown that any write to a flushed file sets its change time. */
  private static final Set<Long> VOUCHING = Set.of(0xef53L);

  final Directory root;

  private final String marker;
  private final Duration settling;

  Source(Directory root, String marker, Duration settling) {
    this.root = root;
    this.marker = marker;
    this.settling = settling;
  }

  /** The names to copy from one of its directories. */
  List<String> names(Directory directory) {
    boolean isRoot = directory.location().isRoot();
    List<String> names = directory.names(name -> !(isRoot && name.equals(LOST_AND_FOUND)));
    if (names.contains(marker)) {
      throw CopyFailure.sameVolume();
    }
    return names;
  }

  /**
   * Flushes the volume, and returns a test for the files that cannot change unnoticed from now on.
   *
   * <p>A write through a mapping sets the change time only if the page is clean, hence the flush.
   * Any write sets the time before its data lands, and the time is coarse, so a file must also have
   * been left alone for a while. Both times are from this kernel's clock.
   */
  Predicate<Stat> vouch() {
    if (!VOUCHING.contains(root.fileSystem().type())) {
      return file -> false;
    }
    long settled = NANOS.between(Instant.EPOCH, Instant.now().minus(settling));
    root.flushFileSystem();
    return file -> file.changed() < settled;
  }

  /** Whether a call has failed because the replica removed or replaced the file just before. */
  boolean hasChangedUnder(CallFailure failure) {
    return switch (failure.errno()) {
      case ENOENT, ENOTDIR, ELOOP, ENXIO, EINVAL, EAGAIN, ESTALE -> failure.isWithin(root);
      default -> false;
    };
  }
}
