package dev.pvcsync.move.copy.linux;

/** An open regular file, and the calls on its contents. */
public final class RegularFile extends OpenFile {
  /** The most bytes that one comparison takes. It starts at a multiple of this. */
  public static final int CHUNK = Buffer.SIZE;

  private static final int SEEK_SET = 0;
  private static final int SEEK_DATA = 3;
  private static final int SEEK_HOLE = 4;
  private static final int PUNCH_HOLE_AND_KEEP_SIZE = 3;
  private static final int FADV_DONTNEED = 4;
  private static final int LOCK_EXCLUSIVELY_AT_ONCE = 6;

  RegularFile(int fd, Location location) {
    super(fd, location);
  }

  /** Opens the same file again, with a position of its own. */
  public RegularFile writer() {
    allowWriting();
    return new RegularFile(Libc.openat(Libc.AT_FDCWD, path(), Libc.O_WRONLY, 0), location());
  }

  /**
   * The first offset from here on that is not in a hole, or the largest number if there is none.
   */
  public long nextData(long from) {
    long offset = Libc.lseek(fd, from, SEEK_DATA);
    return Errno.ENXIO.caused(offset) ? Long.MAX_VALUE : check(offset, "read");
  }

  /**
   * The first offset from here on that is in a hole, or the largest number beyond the file's end.
   */
  public long nextHole(long from) {
    long offset = Libc.lseek(fd, from, SEEK_HOLE);
    return Errno.ENXIO.caused(offset) ? Long.MAX_VALUE : check(offset, "read");
  }

  /** Whether both files have all the bytes of a range, and the same ones. */
  public boolean matches(RegularFile other, long offset, int length) {
    Buffer ours = Buffer.FIRST.get();
    Buffer theirs = Buffer.SECOND.get();
    return read(ours, offset, length)
        && other.read(theirs, offset, length)
        && Libc.memcmp(ours.address(), theirs.address(), length) == 0;
  }

  private boolean read(Buffer buffer, long offset, int length) {
    int aligned = (length + Buffer.ALIGNMENT - 1) & -Buffer.ALIGNMENT;
    for (long done = 0; done < length; ) {
      long count = Libc.pread(fd, buffer.address() + done, aligned - done, offset + done);
      if (count == 0) {
        return false;
      }
      done += Errno.EINTR.caused(count) ? 0 : check(count, "read");
    }
    return true;
  }

  /**
   * Has the kernel copy a range to the same place in this file, and returns how much of it there
   * was. It uses {@code sendfile}, since {@code copy_file_range} refuses two file systems.
   */
  public long copy(RegularFile source, long from, long to) {
    check(Libc.lseek(fd, from, SEEK_SET), "write");
    long[] offset = {from};
    while (offset[0] < to) {
      long count = Libc.sendfile(fd, source.fd, offset, to - offset[0]);
      if (!Errno.EINTR.caused(count) && check(count, "copy the contents of") == 0) {
        break;
      }
    }
    return offset[0] - from;
  }

  /** Returns false if the file system cannot make a hole in a file. */
  public boolean punchHole(long from, long to) {
    int result = Libc.fallocate(fd, PUNCH_HOLE_AND_KEEP_SIZE, from, to - from);
    return !Errno.ENOTSUP.caused(result) && check(result, "make a hole in") == 0;
  }

  public void setSize(long size) {
    check(Libc.ftruncate(fd, size), "set the size of");
  }

  public void flush() {
    check(Libc.fdatasync(fd), "flush");
  }

  /** Drops the flushed pages of a range from the page cache. */
  public void evict(long from, long to) {
    Libc.posixFadvise(fd, from, to - from, FADV_DONTNEED);
  }

  /** Takes a lock that lasts until the file is closed, or returns false if another holds it. */
  public boolean tryLock() {
    int result = Libc.flock(fd, LOCK_EXCLUSIVELY_AT_ONCE);
    return !Errno.EAGAIN.caused(result) && check(result, "lock") == 0;
  }
}
