package dev.pvcsync.move.copy;

import dev.pvcsync.move.copy.CopyFailure.Reason;
import dev.pvcsync.move.copy.linux.CallFailure;
import dev.pvcsync.move.copy.linux.Directory;
import dev.pvcsync.move.copy.linux.Directory.FileSystem;
import dev.pvcsync.move.copy.linux.Location;
import dev.pvcsync.move.copy.linux.Stat;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Measures the old volume's data, and checks that it leaves a tenth of the new volume free. */
final class Survey {
  private final Source source;
  private final long blockSize;
  private long data;
  private long space;
  private long largestSize = -1;
  private Location largest;

  private Survey(Source source, long blockSize) {
    this.source = source;
    this.blockSize = Math.max(1, blockSize);
    this.largest = source.root.location();
  }

  static Survey of(Source source, FileSystem destination) {
    // A network file system gives the size of its transfers, which no small file takes up.
    Survey survey = new Survey(source, Math.min(destination.blockSize(), 4096));
    Walk.run(survey.new Counter(source.root));
    return survey;
  }

  /** The bytes in regular files, without their holes. */
  synchronized long data() {
    return data;
  }

  /** Judges by the estimate. A volume may be smaller than the file system that it is on. */
  synchronized void checkEstimate(FileSystem destination, long capacity) {
    long room = destination.used() + destination.available();
    check(space, room == 0 ? capacity : Math.min(capacity, room));
  }

  /** Judges by what the file system has really needed, unless other volumes may share it. */
  synchronized void checkUse(FileSystem destination, long capacity) {
    long room = destination.used() + destination.available();
    if (room <= capacity) {
      check(destination.used(), room);
    }
  }

  private void check(long needed, long room) {
    if (needed > room - room / 10) {
      throw new CopyFailure(
          Reason.DOES_NOT_FIT,
          largest,
          "The data takes %s, which is over nine tenths of the new volume's %s. The largest file is %s"
              .formatted(mebibytes(needed), mebibytes(room), largest),
          CopyFailure.MORE_STORAGE);
    }
  }

  private static String mebibytes(long bytes) {
    return String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1 << 20));
  }

  /** Each name of a file counts for its share. */
  private synchronized void count(Location location, Stat file) {
    long size = Math.min(file.size(), file.allocated());
    int names = file.isDirectory() ? 1 : Math.max(1, file.links());
    data += file.isRegular() ? size / names : 0;
    space += (size + blockSize - 1) / blockSize * blockSize / names;
    if (file.isRegular() && size > largestSize) {
      largestSize = size;
      largest = location;
    }
  }

  private final class Counter implements Walk.Visitor {
    private final Directory directory;

    Counter(Directory directory) {
      this.directory = directory;
    }

    @Override
    public List<String> enter() {
      try {
        return source.names(directory);
      } catch (CallFailure e) {
        ignoreIfChanged(e);
        return List.of();
      }
    }

    @Override
    public @Nullable Counter visit(String name) {
      try {
        Stat file = directory.stat(name);
        if (file != null) {
          count(directory.location().resolve(name), file);
          return file.isDirectory() ? new Counter(directory.openDirectory(name)) : null;
        }
      } catch (CallFailure e) {
        ignoreIfChanged(e);
      }
      return null;
    }

    private void ignoreIfChanged(CallFailure e) {
      if (!source.hasChangedUnder(e)) {
        throw e;
      }
    }

    @Override
    public void close() {
      if (!directory.location().isRoot()) {
        directory.close();
      }
    }
  }
}
