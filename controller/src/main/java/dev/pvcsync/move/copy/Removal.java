package dev.pvcsync.move.copy;

import dev.pvcsync.move.copy.linux.Directory;
import dev.pvcsync.move.copy.linux.Stat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Removes a directory of the new volume, with all that is in it. */
final class Removal implements Walk.Visitor {
  private final Directory parent;
  private final String ownName;
  private final Directory directory;

  private Removal(Directory parent, String name) {
    this.parent = parent;
    this.ownName = name;
    this.directory = parent.openDirectory(name);
  }

  /** Removes a file of any type. */
  static void remove(Directory parent, String name) {
    Removal tree = begin(parent, name);
    if (tree != null) {
      Walk.run(tree);
    }
  }

  private static @Nullable Removal begin(Directory parent, String name) {
    Stat stat = parent.stat(name);
    if (stat != null && stat.isDirectory()) {
      return new Removal(parent, name);
    }
    parent.removeFile(name);
    return null;
  }

  @Override
  public List<String> enter() {
    return directory.names(name -> true);
  }

  @Override
  public @Nullable Removal visit(String name) {
    return begin(directory, name);
  }

  @Override
  public void leave() {
    parent.removeDirectory(ownName);
  }

  @Override
  public void close() {
    directory.close();
  }
}
