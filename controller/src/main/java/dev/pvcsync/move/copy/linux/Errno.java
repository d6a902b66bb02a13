package dev.pvcsync.move.copy.linux;

import com.sun.jna.Native;
import java.util.stream.Stream;

/** The errors of system calls that the copy tells apart. */
public enum Errno {
  EPERM(1),
  ENOENT(2),
  EINTR(4),
  ENXIO(6),
  E2BIG(7),
  EAGAIN(11),
  EACCES(13),
  ENOTDIR(20),
  EINVAL(22),
  EMFILE(24),
  EFBIG(27),
  ENOSPC(28),
  EMLINK(31),
  ERANGE(34),
  ENAMETOOLONG(36),
  ELOOP(40),
  ENODATA(61),
  EILSEQ(84),
  ENOTSUP(95),
  ESTALE(116),
  EDQUOT(122),
  OTHER(0);

  private final int number;

  Errno(int number) {
    this.number = number;
  }

  static Errno of(int number) {
    return Stream.of(values()).filter(each -> each.number == number).findAny().orElse(OTHER);
  }

  /** Whether a call, which is this thread's latest, has failed with this error. */
  boolean caused(long result) {
    return result < 0 && Native.getLastError() == number;
  }
}
