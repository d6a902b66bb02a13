package dev.pvcsync.move.copy.linux;

import com.sun.jna.Native;

/** A system call has failed. The message is the system's own. */
public final class CallFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Errno errno;
  private final String action;
  private final transient Location location;

  private CallFailure(int number, String action, Location location) {
    super(Libc.strerror(number));
    this.errno = Errno.of(number);
    this.action = action;
    this.location = location;
  }

  /** Returns the result of this thread's latest call, or throws if that is negative. */
  static long check(long result, String action, Location location) {
    if (result < 0) {
      throw new CallFailure(Native.getLastError(), action, location);
    }
    return result;
  }

  public Errno errno() {
    return errno;
  }

  /** The words between "cannot" and the path. */
  public String action() {
    return action;
  }

  public Location location() {
    return location;
  }

  public boolean isWithin(Directory root) {
    return location.isBelow(root.location());
  }
}
