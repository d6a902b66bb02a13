package dev.pvcsync.move.copy.linux;

import java.nio.ByteBuffer;
import java.time.Instant;

/**
 * What the kernel says of a file.
 *
 * @param mode the permissions, without the type
 * @param allocated the bytes that the file takes on its volume
 * @param changed the change time, in nanoseconds of the epoch
 * @param represents the device that a special file stands for
 */
public record Stat(
    long device,
    long inode,
    int type,
    int mode,
    int links,
    int user,
    int group,
    long size,
    long allocated,
    Instant accessed,
    Instant modified,
    long changed,
    long represents) {
  static final int BASIC_FIELDS = 0x7ff;

  private static final int TYPE_BITS = 0xf000;
  private static final int DIRECTORY = 0x4000;
  private static final int REGULAR = 0x8000;
  private static final int SYMLINK = 0xa000;

  /** Reads a {@code struct statx}, which is the same on every architecture. */
  static Stat of(ByteBuffer statx) {
    int mode = Short.toUnsignedInt(statx.getShort(28));
    return new Stat(
        device(statx, 136),
        statx.getLong(32),
        mode & TYPE_BITS,
        mode & ~TYPE_BITS,
        statx.getInt(16),
        statx.getInt(20),
        statx.getInt(24),
        statx.getLong(40),
        statx.getLong(48) * 512,
        time(statx, 64),
        time(statx, 112),
        statx.getLong(96) * 1_000_000_000 + statx.getInt(104),
        device(statx, 128));
  }

  private static Instant time(ByteBuffer statx, int offset) {
    long seconds = statx.getLong(offset);
    return Instant.ofEpochSecond(
        Math.max(Instant.MIN.getEpochSecond(), Math.min(seconds, Instant.MAX.getEpochSecond())),
        statx.getInt(offset + 8));
  }

  /** A major and a minor number, in the kernel's encoding. */
  private static long device(ByteBuffer statx, int offset) {
    long major = statx.getInt(offset);
    long minor = statx.getInt(offset + 4);
    return (minor & 0xff) | (major << 8) | ((minor & ~0xffL) << 12);
  }

  public boolean isDirectory() {
    return type == DIRECTORY;
  }

  public boolean isRegular() {
    return type == REGULAR;
  }

  public boolean isSymlink() {
    return type == SYMLINK;
  }

  public boolean isSameFile(Stat other) {
    return device == other.device && inode == other.inode && type == other.type;
  }

  public boolean hasOwnerOf(Stat other) {
    return user == other.user && group == other.group;
  }
}
