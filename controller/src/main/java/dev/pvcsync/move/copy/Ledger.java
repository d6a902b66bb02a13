package dev.pvcsync.move.copy;

import dev.pvcsync.move.copy.linux.Stat;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What this process knows of each regular file that it has copied, by the copy's inode. An entry
 * holds only while neither file has changed. The tables are plain arrays, to take little memory.
 */
final class Ledger {
  private static final int TABLES = 256;

  /** An entry is the copy's inode, the original's, both change times, the size and the flags. */
  private static final int WIDTH = 6;

  private static final int FLAGS = WIDTH - 1;
  private static final int PRESENT = 1;
  private static final int VERIFIED = 2;
  private static final int VOUCHED = 4;

  /**
   * What is known of a file.
   *
   * @param verified the new volume gave back the original's bytes, and was not only sent them
   * @param vouched any change of the original since then would show in its change time
   */
  record Entry(boolean verified, boolean vouched) {}

  private final long device;
  private final Table[] tables = Stream.generate(Table::new).limit(TABLES).toArray(Table[]::new);

  /** A file on any other device than this one, which is the old volume's, gets no entry. */
  Ledger(long device) {
    this.device = device;
  }

  @Nullable Entry find(Stat original, Stat copy) {
    long flags = original.device() == device ? table(copy).flags(row(original, copy, 0)) : 0;
    return flags == 0 ? null : new Entry((flags & VERIFIED) != 0, (flags & VOUCHED) != 0);
  }

  void put(Stat original, Stat copy, Entry entry) {
    int flags = PRESENT | (entry.verified ? VERIFIED : 0) | (entry.vouched ? VOUCHED : 0);
    if (original.device() == device) {
      table(copy).put(row(original, copy, flags));
    }
  }

  /** Change times are coarse, so a copy that is new or about to be written must lose its entry. */
  void forget(Stat copy) {
    table(copy).put(new long[] {copy.inode(), 0, 0, 0, -1, PRESENT});
  }

  private static long[] row(Stat original, Stat copy, int flags) {
    return new long[] {
      copy.inode(), original.inode(), copy.changed(), original.changed(), original.size(), flags
    };
  }

  private Table table(Stat copy) {
    return tables[(int) (hash(copy.inode()) >>> 56)];
  }

  private static long hash(long inode) {
    return inode * 0x9e3779b97f4a7c15L;
  }

  /** A hash table with linear probing. */
  private static final class Table {
    private long[] rows = new long[4 * WIDTH];
    private int count;

    synchronized long flags(long[] row) {
      int at = slot(row[0]);
      return Arrays.equals(rows, at, at + FLAGS, row, 0, FLAGS) ? rows[at + FLAGS] : 0;
    }

    synchronized void put(long[] row) {
      int at = slot(row[0]);
      count += rows[at + FLAGS] == 0 ? 1 : 0;
      System.arraycopy(row, 0, rows, at, WIDTH);
      int slots = rows.length / WIDTH;
      if (count > slots * 0.8) {
        long[] old = rows;
        rows = new long[(slots + slots / 3) * WIDTH];
        for (int from = 0; from < old.length; from += WIDTH) {
          if (old[from + FLAGS] != 0) {
            System.arraycopy(old, from, rows, slot(old[from]), WIDTH);
          }
        }
      }
    }

    private int slot(long inode) {
      int at = Math.floorMod(hash(inode) >>> 24, rows.length / WIDTH) * WIDTH;
      while (rows[at + FLAGS] != 0 && rows[at] != inode) {
        at = (at + WIDTH) % rows.length;
      }
      return at;
    }
  }
}
