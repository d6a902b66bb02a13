package dev.pvcsync.move.copy.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Native memory that is aligned for direct reads. The reference to it keeps it from being freed.
 */
record Buffer(Memory memory, long address, ByteBuffer bytes) {
  static final int ALIGNMENT = 4096;
  static final int SIZE = 256 << 10;

  /** Each thread has two. No method leaves anything in them for a later one. */
  static final ThreadLocal<Buffer> FIRST = ThreadLocal.withInitial(Buffer::allocate);

  static final ThreadLocal<Buffer> SECOND = ThreadLocal.withInitial(Buffer::allocate);

  private static Buffer allocate() {
    Memory memory = new Memory(SIZE + ALIGNMENT).align(ALIGNMENT);
    return new Buffer(
        memory,
        Pointer.nativeValue(memory),
        memory.getByteBuffer(0, SIZE).order(ByteOrder.nativeOrder()));
  }

  String text(int offset, int length) {
    byte[] text = new byte[length];
    bytes.get(offset, text);
    return new String(text, ISO_8859_1);
  }

  /** The text up to the next zero. */
  String text(int offset) {
    int end = offset;
    while (bytes.get(end) != 0) {
      end++;
    }
    return text(offset, end - offset);
  }
}
