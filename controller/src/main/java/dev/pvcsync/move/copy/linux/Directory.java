package dev.pvcsync.move.copy.linux;

import static dev.pvcsync.move.copy.linux.Libc.O_CREAT;
import static dev.pvcsync.move.copy.linux.Libc.O_DIRECT;
import static dev.pvcsync.move.copy.linux.Libc.O_DIRECTORY;
import static dev.pvcsync.move.copy.linux.Libc.O_EXCL;
import static dev.pvcsync.move.copy.linux.Libc.O_NOATIME;
import static dev.pvcsync.move.copy.linux.Libc.O_NOFOLLOW;
import static dev.pvcsync.move.copy.linux.Libc.O_NONBLOCK;
import static dev.pvcsync.move.copy.linux.Libc.O_PATH;
import static dev.pvcsync.move.copy.linux.Libc.O_RDONLY;
import static dev.pvcsync.move.copy.linux.Libc.O_WRONLY;
import static dev.pvcsync.move.copy.linux.Libc.string;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Platform;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An open directory. Each call takes one name within it, and none follows a symlink. */
public final class Directory extends OpenFile {
  private static final int PRIVATE_FILE = 0600;
  private static final int PRIVATE_DIRECTORY = 0700;

  /** glibc has a function for this call only from 2.33 on. */
  private static final int MKNODAT = Platform.isARM() ? 33 : 259;

  /** A file system's magic number, and its sizes in bytes. */
  public record FileSystem(long type, long blockSize, long used, long available) {}

  private Directory(int fd, Location location) {
    super(fd, location);
  }

  /** Opens the root of a volume. */
  public static Directory open(Path path) {
    byte[] bytes = (path + "\0").getBytes(UTF_8);
    return new Directory(Libc.openat(Libc.AT_FDCWD, bytes, O_DIRECTORY, 0), new Location());
  }

  private int open(String name, int flags) {
    return Libc.openat(fd, string(name), flags | O_NOFOLLOW, PRIVATE_FILE);
  }

  private long check(long result, String action, String name) {
    return CallFailure.check(result, action, location().resolve(name));
  }

  public Directory openDirectory(String name) {
    return new Directory(open(name, O_DIRECTORY), location().resolve(name));
  }

  /** Does not block if a named pipe has taken the file's place. */
  public RegularFile openToRead(String name) {
    return new RegularFile(open(name, O_RDONLY | O_NONBLOCK), location().resolve(name));
  }

  /** Opens a file for reads that bypass the page cache, where the file system offers that. */
  public RegularFile openToVerify(String name) {
    int direct = open(name, O_RDONLY | O_NOATIME | O_DIRECT);
    return new RegularFile(
        Errno.EINVAL.caused(direct) ? open(name, O_RDONLY | O_NOATIME) : direct,
        location().resolve(name));
  }

  public RegularFile openToWrite(String name) {
    return new RegularFile(open(name, O_WRONLY), location().resolve(name));
  }

  /** Opens a file of any type for its attributes, with no effect on a device or a pipe. */
  public OpenFile openForAttributes(String name) {
    return new OpenFile(open(name, O_PATH), location().resolve(name));
  }

  /** Returns null if there is no such name. */
  public @Nullable Stat stat(String name) {
    Buffer buffer = Buffer.FIRST.get();
    int result =
        Libc.statx(fd, string(name), Libc.AT_SYMLINK_NOFOLLOW, Stat.BASIC_FIELDS, buffer.address());
    if (Errno.ENOENT.caused(result)) {
      return null;
    }
    check(result, "examine", name);
    return Stat.of(buffer.bytes());
  }

  /** The names that pass a test, in order, and each once even if the directory is changing. */
  public List<String> names(Predicate<String> test) {
    List<String> names = new ArrayList<>();
    Buffer buffer = Buffer.FIRST.get();
    check(Libc.lseek(fd, 0, 0), "list");
    long end;
    while ((end = check(Libc.getdents64(fd, buffer.address(), Buffer.SIZE), "list")) > 0) {
      for (int at = 0; at < end; at += buffer.bytes().getShort(at + 16)) {
        String name = buffer.text(at + 19);
        if (!name.equals(".") && !name.equals("..") && test.test(name)) {
          names.add(name);
        }
      }
    }
    names.sort(null);
    return IntStream.range(0, names.size())
        .filter(i -> i == 0 || !names.get(i).equals(names.get(i - 1)))
        .mapToObj(names::get)
        .toList();
  }

  public String readSymlink(String name) {
    Buffer buffer = Buffer.FIRST.get();
    long length = Libc.readlinkat(fd, string(name), buffer.address(), Buffer.SIZE);
    return buffer.text(0, (int) check(length, "read the symlink", name));
  }

  public void createFile(String name) {
    allowWriting();
    Libc.close((int) check(open(name, O_WRONLY | O_CREAT | O_EXCL), "create", name));
  }

  public void createDirectory(String name) {
    allowWriting();
    check(Libc.mkdirat(fd, string(name), PRIVATE_DIRECTORY), "create", name);
  }

  public void createSymlink(String name, String target) {
    allowWriting();
    check(Libc.symlinkat(string(target), fd, string(name)), "create the symlink", name);
  }

  /** Creates a named pipe, a socket or a device. */
  public void createSpecial(String name, Stat like) {
    allowWriting();
    check(
        Libc.syscall(MKNODAT, fd, string(name), like.type() | PRIVATE_FILE, like.represents()),
        "create the special file",
        name);
  }

  /** Gives another name to the file that is at a location below a root. */
  public void createLink(String name, Directory root, Location existing) {
    allowWriting();
    Deque<String> names = existing.names();
    Directory parent = root.openDirectory(".");
    try {
      while (names.size() > 1) {
        Directory above = parent;
        parent = above.openDirectory(names.removeFirst());
        above.close();
      }
      check(
          Libc.linkat(parent.fd, string(names.getFirst()), fd, string(name), 0),
          "create the hard link",
          name);
    } finally {
      parent.close();
    }
  }

  public void removeFile(String name) {
    allowWriting();
    check(Libc.unlinkat(fd, string(name), 0), "remove", name);
  }

  public void removeDirectory(String name) {
    allowWriting();
    check(Libc.unlinkat(fd, string(name), Libc.AT_REMOVEDIR), "remove", name);
  }

  public FileSystem fileSystem() {
    Buffer buffer = Buffer.FIRST.get();
    check(Libc.fstatfs(fd, buffer.address()), "examine the file system of");
    ByteBuffer statfs = buffer.bytes();
    long block = statfs.getLong(72);
    return new FileSystem(
        statfs.getLong(0),
        block,
        (statfs.getLong(16) - statfs.getLong(24)) * block,
        statfs.getLong(32) * block);
  }

  /** Writes out all that has changed on the whole file system. */
  public void flushFileSystem() {
    check(Libc.syncfs(fd), "flush the file system of");
  }
}
