package dev.pvcsync.move.copy.linux;

import static dev.pvcsync.move.copy.linux.Libc.string;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.time.Instant;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A descriptor of a file of any type, and the calls on its attributes. */
public sealed class OpenFile implements AutoCloseable permits Directory, RegularFile {
  private static final int USER = Libc.geteuid();
  private static final int OWNER_WRITES = 0200;
  private static final byte[] NO_NAME = string("");

  final int fd;
  private final Location location;

  OpenFile(int fd, Location location) {
    this.fd = (int) CallFailure.check(fd, "open", location);
    this.location = location;
  }

  public Location location() {
    return location;
  }

  /** A short path to this very file. It also serves for a symlink, which it does not follow. */
  byte[] path() {
    return string("/proc/self/fd/" + fd);
  }

  long check(long result, String action) {
    return CallFailure.check(result, action, location);
  }

  public Stat stat() {
    Buffer buffer = Buffer.FIRST.get();
    check(
        Libc.statx(fd, NO_NAME, Libc.AT_EMPTY_PATH, Stat.BASIC_FIELDS, buffer.address()),
        "examine");
    return Stat.of(buffer.bytes());
  }

  /** Whether this process may set the file's mode and times. */
  public boolean isOurs() {
    return USER == 0 || stat().user() == USER;
  }

  /** Makes a read-only file writable, which only a user other than root needs. */
  public void allowWriting() {
    if (USER != 0) {
      Stat stat = stat();
      if (stat.user() == USER && (stat.mode() & OWNER_WRITES) == 0) {
        setMode(stat.mode() | OWNER_WRITES);
      }
    }
  }

  public void setOwner(int user, int group) {
    int result = Libc.fchownat(fd, NO_NAME, user, group, Libc.AT_EMPTY_PATH);
    if (result < 0) {
      check(
          result,
          "give the owner %s:%s to"
              .formatted(Integer.toUnsignedString(user), Integer.toUnsignedString(group)));
    }
  }

  public void setMode(int mode) {
    check(Libc.chmod(path(), mode), "set the mode of");
  }

  public void setTimes(Instant accessed, Instant modified) {
    long[] times = {
      accessed.getEpochSecond(), accessed.getNano(), modified.getEpochSecond(), modified.getNano()
    };
    check(Libc.utimensat(Libc.AT_FDCWD, path(), times, 0), "set the times of");
  }

  /** The extended attributes, of which ACLs are two. */
  public NavigableMap<String, String> attributes() {
    NavigableMap<String, String> attributes = new TreeMap<>();
    Buffer names = Buffer.FIRST.get();
    Buffer value = Buffer.SECOND.get();
    long end = Libc.listxattr(path(), names.address(), Buffer.SIZE);
    if (!Errno.ENOTSUP.caused(end)) {
      check(end, "list the attributes of");
    }
    for (int at = 0; at < end; ) {
      String name = names.text(at);
      at += name.length() + 1;
      long length = Libc.getxattr(path(), string(name), value.address(), Buffer.SIZE);
      if (!Errno.ENODATA.caused(length)) {
        attributes.put(name, value.text(0, (int) check(length, "read the attributes of")));
      }
    }
    return attributes;
  }

  public void setAttribute(String name, String value) {
    String action = "set the attribute " + Location.printable(name) + " of";
    check(
        Libc.setxattr(path(), string(name), value.getBytes(ISO_8859_1), value.length(), 0), action);
  }

  public void removeAttribute(String name) {
    String action = "remove the attribute " + Location.printable(name) + " of";
    check(Libc.removexattr(path(), string(name)), action);
  }

  /** An error of a late write is not lost here, since the file is flushed and read back. */
  @Override
  public void close() {
    Libc.close(fd);
  }
}
