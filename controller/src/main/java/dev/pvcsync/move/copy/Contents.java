package dev.pvcsync.move.copy;

import static dev.pvcsync.move.copy.linux.RegularFile.CHUNK;

import dev.pvcsync.move.copy.linux.RegularFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Gives a regular file the bytes and holes of its original, and writes only the chunks that differ.
 */
final class Contents {
  /** The part of a file that one thread takes. */
  private static final long SEGMENT = 32 << 20;

  /** A smaller file is not worth a flush of its own, so the next round reads it back. */
  private static final long LARGE = 4 << 20;

  /** What was done, from the best to the worst. */
  enum Outcome {
    /** The volume had the same bytes. */
    SAME,
    /** What differed was written, flushed and read back. */
    VERIFIED,
    /** The volume is not known to have the same bytes yet. */
    WRITTEN
  }

  private final RegularFile original;
  private final RegularFile copy;
  private final long size;
  private final long oldSize;
  private final LongAdder copied;

  /** The copy must have been flushed since it was last written, and be open to verify. */
  Contents(RegularFile original, long size, RegularFile copy, long oldSize, LongAdder copied) {
    this.original = original;
    this.size = size;
    this.copy = copy;
    this.oldSize = oldSize;
    this.copied = copied;
  }

  Outcome update() {
    if (size != oldSize) {
      try (RegularFile writer = copy.writer()) {
        if (oldSize == 0 && size < LARGE) {
          // A file without holes gets its size from the writes, which saves a call.
          if (new Segment(0).write(writer, 0, size) < size) {
            writer.setSize(size);
          }
          return Outcome.WRITTEN;
        }
        writer.setSize(size);
      }
    }
    List<Segment> segments = new ArrayList<>();
    for (long at = nextData(0); at < size; at = nextData(at + SEGMENT)) {
      at -= at % SEGMENT;
      segments.add(new Segment(at));
    }
    List<Outcome> outcomes = new ArrayList<>(inParallel(segments));
    outcomes.add(
        size == oldSize ? Outcome.SAME : size < LARGE ? Outcome.WRITTEN : Outcome.VERIFIED);
    return Collections.max(outcomes);
  }

  /** Only a range that is a hole in both files goes unread. */
  private long nextData(long from) {
    long data = from < size ? original.nextData(from) : size;
    return data == from || from >= size ? data : Math.min(data, copy.nextData(from));
  }

  /** Waits for every segment before it throws, since the files are closed next. */
  private static List<Outcome> inParallel(List<Segment> segments) {
    if (segments.size() == 1) {
      return List.of(segments.get(0).update());
    }
    List<ForkJoinTask<?>> tasks = new ArrayList<>();
    segments.forEach(segment -> tasks.add(ForkJoinTask.adapt(segment::attempt)));
    ForkJoinTask.invokeAll(tasks);
    return segments.stream().map(Segment::outcome).toList();
  }

  private final class Segment {
    private final long start;
    private final long end;
    private long dataStart;
    private long dataEnd;
    private Outcome outcome = Outcome.WRITTEN;
    private @Nullable RuntimeException failure;

    Segment(long start) {
      this.start = start;
      this.end = start + Math.min(SEGMENT, size - start);
    }

    void attempt() {
      try {
        outcome = update();
      } catch (RuntimeException e) {
        failure = e;
      }
    }

    Outcome outcome() {
      if (failure != null) {
        throw failure;
      }
      return outcome;
    }

    Outcome update() {
      List<Long> chunks = new ArrayList<>();
      for (long at = start; at < end; at = nextData(at + CHUNK)) {
        at -= at % CHUNK;
        chunks.add(at);
      }
      List<Long> stale = start >= oldSize ? chunks : differing(chunks);
      if (stale.isEmpty()) {
        return Outcome.SAME;
      }
      try (RegularFile writer = copy.writer()) {
        stale.forEach(chunk -> write(writer, chunk, chunk + length(chunk)));
        if (size < LARGE) {
          return Outcome.WRITTEN;
        }
        writer.flush();
      }
      return differing(stale).isEmpty() ? Outcome.VERIFIED : Outcome.WRITTEN;
    }

    private int length(long chunk) {
      return (int) Math.min(CHUNK, end - chunk);
    }

    private List<Long> differing(List<Long> chunks) {
      // Some file systems accept direct reads and serve them from the page cache.
      copy.evict(start, start + SEGMENT);
      List<Long> differing = new ArrayList<>(chunks);
      differing.removeIf(chunk -> original.matches(copy, chunk, length(chunk)));
      return differing;
    }

    /** Returns the bytes that it wrote. Each call must be for a later range than the one before. */
    long write(RegularFile writer, long from, long to) {
      long written = 0;
      for (long at = from; at < to; ) {
        if (at >= dataEnd) {
          dataStart = original.nextData(at);
          dataEnd = dataStart < end ? Math.max(dataStart + 1, original.nextHole(dataStart)) : end;
        }
        boolean hole = at < dataStart;
        long next = Math.min(to, hole ? dataStart : dataEnd);
        if (!hole || (at < oldSize && !writer.punchHole(at, next))) {
          written += writer.copy(original, at, next);
        }
        at = next;
      }
      copied.add(written);
      return written;
    }
  }
}
