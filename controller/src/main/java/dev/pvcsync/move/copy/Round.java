package dev.pvcsync.move.copy;

import dev.pvcsync.move.copy.Contents.Outcome;
import dev.pvcsync.move.copy.CopyFailure.Reason;
import dev.pvcsync.move.copy.linux.CallFailure;
import dev.pvcsync.move.copy.linux.Directory;
import dev.pvcsync.move.copy.linux.Errno;
import dev.pvcsync.move.copy.linux.Location;
import dev.pvcsync.move.copy.linux.OpenFile;
import dev.pvcsync.move.copy.linux.RegularFile;
import dev.pvcsync.move.copy.linux.Stat;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One walk over both volumes, which compares them and mends what differs. A round that finds no
 * difference has verified the copy.
 */
final class Round {
  private final Source source;
  private final Destination destination;
  private final Ledger ledger;
  private final LongAdder copied;
  private final Predicate<Stat> vouches;
  private final HardLinks links = new HardLinks();
  private final LongAdder digest = new LongAdder();
  private volatile @Nullable Location difference;
  private volatile @Nullable CallFailure noSpace;

  /** {@code vouches} tests whether any later change of a file will show in its change time. */
  Round(
      Source source,
      Destination destination,
      Ledger ledger,
      LongAdder copied,
      Predicate<Stat> vouches) {
    this.source = source;
    this.destination = destination;
    this.ledger = ledger;
    this.copied = copied;
    this.vouches = vouches;
  }

  void run() {
    note(source.root.stat());
    Walk.run(new Pair(source.root, destination.root));
    if (difference != null) {
      destination.root.flushFileSystem();
    }
  }

  /** One of the places where the volumes differed, if there was any. */
  @Nullable Location difference() {
    return difference;
  }

  /** A write that found no room. The round goes on, since what it removes later may make some. */
  @Nullable CallFailure noSpace() {
    return noSpace;
  }

  /** A sum over the times and sizes of the originals, which two rounds share if none changed. */
  long digest() {
    return digest.sum();
  }

  private void note(Stat original) {
    digest.add(original.changed() + 31 * original.size() + original.modified().hashCode());
  }

  private void tolerate(CallFailure e) {
    if (e.errno() == Errno.ENOSPC || e.errno() == Errno.EDQUOT) {
      noSpace = e;
    } else if (!source.hasChangedUnder(e)) {
      throw e;
    }
    difference = e.location();
  }

  private void updateFile(RegularFile original, Stat wanted, RegularFile copy, Stat found) {
    Ledger.Entry known = ledger.find(wanted, found);
    ledger.forget(found);
    Outcome outcome = new Contents(original, wanted.size(), copy, found.size(), copied).update();
    if (outcome != Outcome.SAME
        && known != null
        && known.vouched()
        && original.stat().changed() == wanted.changed()) {
      throw new CopyFailure(
          Reason.VERIFICATION_FAILED,
          copy.location(),
          "The new volume does not give back what was written to " + copy.location(),
          CopyFailure.CHECK_STORAGE);
    }
    if (Attributes.copy(original, wanted, copy) || outcome != Outcome.SAME) {
      difference = copy.location();
    }
    ledger.put(
        wanted, copy.stat(), new Ledger.Entry(outcome != Outcome.WRITTEN, vouches.test(wanted)));
  }

  /** A file that nothing vouched for is compared again as soon as something does. */
  private boolean isVerified(Stat wanted, Stat found) {
    Ledger.Entry known = ledger.find(wanted, found);
    return known != null && known.verified() && (known.vouched() || !vouches.test(wanted));
  }

  /** A directory of the old volume, and its copy. */
  private final class Pair implements Walk.Visitor {
    private final Directory from;
    private final Directory to;

    Pair(Directory from, Directory to) {
      this.from = from;
      this.to = to;
    }

    @Override
    public List<String> enter() {
      try {
        List<String> names = source.names(from);
        to.names(
                name -> Collections.binarySearch(names, name) < 0 && !destination.isApart(to, name))
            .forEach(this::remove);
        return names;
      } catch (CallFailure e) {
        tolerate(e);
        return List.of();
      }
    }

    @Override
    public @Nullable Pair visit(String name) {
      try {
        Stat wanted = from.stat(name);
        if (wanted == null) {
          differs(name);
          return null;
        }
        note(wanted);
        Stat found = to.stat(name);
        if (found != null && !canBecome(name, found, wanted)) {
          remove(name);
          found = null;
        }
        if (wanted.links() > 1 && !wanted.isDirectory()) {
          updateLinked(name, wanted, found);
          return null;
        }
        Stat copy = found == null ? create(name, wanted) : found;
        if (wanted.isDirectory()) {
          return open(name);
        }
        update(name, wanted, copy);
      } catch (CallFailure e) {
        tolerate(e);
      }
      return null;
    }

    private boolean canBecome(String name, Stat found, Stat wanted) {
      return found.type() == wanted.type()
          && found.represents() == wanted.represents()
          && (found.isDirectory() || found.links() == 1 || wanted.links() > 1)
          && (!found.isSymlink() || to.readSymlink(name).equals(from.readSymlink(name)));
    }

    /** The first name of a file is copied, and the others are linked to that. */
    private void updateLinked(String name, Stat wanted, @Nullable Stat found) {
      HardLinks.Group group = links.groupOf(wanted);
      Stat copy = found;
      synchronized (group) {
        Location first = group.location;
        if (copy != null && (first == null ? !links.take(copy) : copy.inode() != group.inode)) {
          remove(name);
          copy = null;
        }
        if (first != null) {
          if (copy == null) {
            differs(name);
            to.createLink(name, destination.root, first);
          }
          return;
        }
        if (copy == null) {
          copy = create(name, wanted);
          links.take(copy);
        }
        group.location = to.location().resolve(name);
        group.inode = copy.inode();
      }
      update(name, wanted, copy);
    }

    private Stat create(String name, Stat wanted) {
      differs(name);
      if (wanted.isRegular()) {
        to.createFile(name);
      } else if (wanted.isDirectory()) {
        to.createDirectory(name);
      } else if (wanted.isSymlink()) {
        to.createSymlink(name, from.readSymlink(name));
      } else {
        to.createSpecial(name, wanted);
      }
      Stat created = to.stat(name);
      if (created == null) {
        Location at = to.location().resolve(name);
        throw new CopyFailure(
            Reason.CANNOT_REPRODUCE,
            at,
            "The new volume does not keep the name " + at,
            CopyFailure.OTHER_CLASS);
      }
      if (created.isRegular()) {
        ledger.forget(created);
      }
      return created;
    }

    private void update(String name, Stat seen, Stat found) {
      if (!seen.isRegular()) {
        try (OpenFile original = from.openForAttributes(name);
            OpenFile copy = to.openForAttributes(name)) {
          Stat wanted = original.stat();
          if (!wanted.isSameFile(seen) || Attributes.copy(original, wanted, copy)) {
            differs(name);
          }
        }
      } else if (!isVerified(seen, found)) {
        try (RegularFile original = from.openToRead(name);
            RegularFile copy = to.openToVerify(name)) {
          Stat wanted = original.stat();
          if (wanted.isSameFile(seen)) {
            updateFile(original, wanted, copy, found);
          } else {
            differs(name);
          }
        }
      }
    }

    private Pair open(String name) {
      Directory below = from.openDirectory(name);
      try {
        return new Pair(below, to.openDirectory(name));
      } catch (CallFailure e) {
        below.close();
        throw e;
      }
    }

    private void remove(String name) {
      differs(name);
      Removal.remove(to, name);
    }

    private void differs(String name) {
      difference = to.location().resolve(name);
    }

    @Override
    public void leave() {
      try {
        if (to.location().isRoot()
            ? Attributes.copyOfRoot(from, to)
            : Attributes.copy(from, from.stat(), to)) {
          difference = to.location();
        }
      } catch (CallFailure e) {
        tolerate(e);
      }
    }

    @Override
    public void close() {
      if (!to.location().isRoot()) {
        from.close();
        to.close();
      }
    }
  }
}
