package dev.pvcsync.move.copy;

import dev.pvcsync.move.copy.linux.Location;
import dev.pvcsync.move.copy.linux.Stat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Pairs each original that has several names with a copy of its own, for one round. */
final class HardLinks {
  /** The copy of one original. Threads lock it, and the first of them chooses the copy. */
  static final class Group {
    @Nullable Location location;
    long inode;
  }

  private record Original(long device, long inode) {}

  private final Map<Original, Group> groups = new ConcurrentHashMap<>();
  private final Set<Long> taken = ConcurrentHashMap.newKeySet();

  Group groupOf(Stat original) {
    return groups.computeIfAbsent(
        new Original(original.device(), original.inode()), unused -> new Group());
  }

  /** Returns false if the file is the copy of another original already. */
  boolean take(Stat copy) {
    return taken.add(copy.inode());
  }
}
