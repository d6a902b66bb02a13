package dev.pvcsync.move.copy;

import dev.pvcsync.move.copy.CopyFailure.Reason;
import dev.pvcsync.move.copy.linux.CallFailure;
import dev.pvcsync.move.copy.linux.Errno;
import dev.pvcsync.move.copy.linux.OpenFile;
import dev.pvcsync.move.copy.linux.Stat;
import java.util.NavigableMap;
import java.util.function.Predicate;

/**
 * Gives a copy the owner, extended attributes, mode and times of its original, and reads them back.
 */
final class Attributes {
  private static final String ACL = "system.posix_acl_";

  private Attributes() {}

  /**
   * Returns whether anything differed. The order matters: a new owner clears the set-ID bits and
   * the capabilities, and an ACL changes the mode.
   */
  static boolean copy(OpenFile original, Stat wanted, OpenFile copy) {
    Stat found = copy.stat();
    boolean changed = !found.hasOwnerOf(wanted);
    if (changed) {
      copy.setOwner(wanted.user(), wanted.group());
    }
    changed |= copyExtended(original, copy, name -> false);
    if (!wanted.isSymlink() && (changed || found.mode() != wanted.mode())) {
      copy.setMode(wanted.mode());
      changed = true;
    }
    changed |= copyTimes(wanted, found, copy);
    if (changed) {
      Stat now = copy.stat();
      require(now.hasOwnerOf(wanted), "owner", copy);
      require(wanted.isSymlink() || now.mode() == wanted.mode(), "mode", copy);
      require(now.modified().equals(wanted.modified()), "modification time", copy);
    }
    return changed;
  }

  /**
   * The root keeps the owner that the provisioner gave it. Under another owner the old mode and
   * ACLs could shut the replica out, so those stay too.
   */
  static boolean copyOfRoot(OpenFile original, OpenFile copy) {
    Stat wanted = original.stat();
    Stat found = copy.stat();
    if (copy.isOurs() && found.hasOwnerOf(wanted)) {
      return copy(original, wanted, copy);
    }
    boolean changed = copyExtended(original, copy, name -> name.startsWith(ACL));
    return (copy.isOurs() && copyTimes(wanted, found, copy)) || changed;
  }

  private static boolean copyTimes(Stat wanted, Stat found, OpenFile copy) {
    boolean differ = !found.modified().equals(wanted.modified());
    if (differ) {
      copy.setTimes(wanted.accessed(), wanted.modified());
    }
    return differ;
  }

  private static boolean copyExtended(OpenFile original, OpenFile copy, Predicate<String> leftOut) {
    NavigableMap<String, String> wanted = original.attributes();
    // The kubelet labels the new volume, and XFS shows each ACL under a second name.
    Predicate<String> ignored =
        leftOut.or(name -> name.equals("security.selinux") || name.startsWith("trusted.SGI_ACL_"));
    wanted.keySet().removeIf(ignored);
    // A file system such as NFS shows an attribute of its own on every file.
    Predicate<String> foreign =
        ignored.or(
            name ->
                name.startsWith("system.") && !name.startsWith(ACL) && !wanted.containsKey(name));
    NavigableMap<String, String> found = without(copy.attributes(), foreign);
    if (found.equals(wanted)) {
      return false;
    }
    copy.allowWriting();
    // Descending order puts the user's attributes before an ACL that takes the right to write them.
    found.descendingKeySet().stream()
        .filter(name -> !wanted.containsKey(name))
        .forEach(copy::removeAttribute);
    wanted.descendingMap().forEach((name, value) -> set(copy, name, value));
    require(without(copy.attributes(), foreign).equals(wanted), "extended attributes", copy);
    return true;
  }

  private static NavigableMap<String, String> without(
      NavigableMap<String, String> attributes, Predicate<String> names) {
    attributes.keySet().removeIf(names);
    return attributes;
  }

  private static void set(OpenFile copy, String name, String value) {
    try {
      copy.setAttribute(name, value);
    } catch (CallFailure e) {
      // ext4 gives this error for attributes that outgrow one block, however much room it has.
      require(e.errno() != Errno.ENOSPC || value.length() < 1024, "large attributes", copy);
      throw e;
    }
  }

  private static void require(boolean kept, String what, OpenFile copy) {
    if (!kept) {
      throw new CopyFailure(
          Reason.CANNOT_REPRODUCE,
          copy.location(),
          "The new volume does not keep the %s of %s".formatted(what, copy.location()),
          CopyFailure.OTHER_CLASS);
    }
  }
}
