package dev.pvcsync.move.copy.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CaseFormat;
import com.sun.jna.FunctionMapper;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.util.Map;

/** The functions of glibc 2.30 or later, on x86-64 and AArch64. An address is a {@code long}. */
final class Libc {
  static final int AT_FDCWD = -100;
  static final int AT_SYMLINK_NOFOLLOW = 0x100;
  static final int AT_REMOVEDIR = 0x200;
  static final int AT_EMPTY_PATH = 0x1000;

  static final int O_RDONLY = 0;
  static final int O_WRONLY = 1;
  static final int O_CREAT = 0x40;
  static final int O_EXCL = 0x80;
  static final int O_NONBLOCK = 0x800;
  static final int O_NOATIME = 0x40000;
  static final int O_PATH = 0x200000;
  static final int O_DIRECT = Platform.isARM() ? 0x10000 : 0x4000;
  static final int O_DIRECTORY = Platform.isARM() ? 0x4000 : 0x10000;
  static final int O_NOFOLLOW = Platform.isARM() ? 0x8000 : 0x20000;

  static {
    if (!Platform.isLinux() || !Platform.is64Bit() || !(Platform.isIntel() || Platform.isARM())) {
      throw new UnsatisfiedLinkError("Only Linux on x86-64 and AArch64 is supported");
    }
    FunctionMapper names =
        (library, method) ->
            CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, method.getName());
    Native.register(
        NativeLibrary.getInstance(
            Platform.C_LIBRARY_NAME, Map.of(Library.OPTION_FUNCTION_MAPPER, names)));
  }

  private Libc() {}

  /** The bytes of a name, with the zero that ends a string in C. */
  static byte[] string(String name) {
    return (name + '\0').getBytes(ISO_8859_1);
  }

  static native int geteuid();

  static native String strerror(int errno);

  static native int memcmp(long one, long other, long length);

  static native int openat(int directory, byte[] name, int flags, int mode);

  static native int close(int fd);

  static native int statx(int directory, byte[] name, int flags, int mask, long buffer);

  static native int fstatfs(int fd, long buffer);

  static native int syncfs(int fd);

  static native long getdents64(int fd, long buffer, long length);

  static native int mkdirat(int directory, byte[] name, int mode);

  static native long syscall(long number, long first, byte[] second, long third, long fourth);

  static native int symlinkat(byte[] target, int directory, byte[] name);

  static native long readlinkat(int directory, byte[] name, long buffer, long length);

  static native int linkat(int from, byte[] existing, int directory, byte[] name, int flags);

  static native int unlinkat(int directory, byte[] name, int flags);

  static native int fchownat(int directory, byte[] name, int user, int group, int flags);

  static native int chmod(byte[] path, int mode);

  static native int utimensat(int directory, byte[] path, long[] times, int flags);

  static native long listxattr(byte[] path, long buffer, long length);

  static native long getxattr(byte[] path, byte[] name, long buffer, long length);

  static native int setxattr(byte[] path, byte[] name, byte[] value, long length, int flags);

  static native int removexattr(byte[] path, byte[] name);

  static native long lseek(int fd, long offset, int whence);

  static native long pread(int fd, long buffer, long length, long offset);

  static native long sendfile(int to, int from, long[] offset, long length);

  static native int ftruncate(int fd, long length);

  static native int fallocate(int fd, int mode, long offset, long length);

  static native int fdatasync(int fd);

  static native int posixFadvise(int fd, long offset, long length, int advice);

  static native int flock(int fd, int operation);
}
