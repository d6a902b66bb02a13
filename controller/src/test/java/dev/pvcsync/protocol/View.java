package dev.pvcsync.protocol;

import dev.pvcsync.protocol.Stored.Recreation;
import dev.pvcsync.protocol.Stored.StatefulSet;
import org.jspecify.annotations.Nullable;

/** What a process last read, and whether each object still has that version. */
record View(
    @Nullable StatefulSet set,
    boolean setCurrent,
    @Nullable Recreation record,
    boolean recordCurrent) {

  static View of(World world) {
    return new View(world.set, true, world.record, true);
  }

  View withStaleSet() {
    return setCurrent && set != null ? new View(set, false, record, recordCurrent) : this;
  }

  View withStaleRecord() {
    return recordCurrent && record != null ? new View(set, setCurrent, record, false) : this;
  }
}
