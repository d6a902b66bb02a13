package dev.pvcsync.move.copy.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A path within a volume. It may be longer than the kernel accepts in one call. */
public final class Location {
  private static final int LONGEST_SHOWN = 300;

  private final @Nullable Location parent;
  private final String name;

  /** The root of a volume. */
  Location() {
    this(null, "");
  }

  private Location(@Nullable Location parent, String name) {
    this.parent = parent;
    this.name = name;
  }

  public Location resolve(String child) {
    return new Location(this, child);
  }

  public boolean isRoot() {
    return parent == null;
  }

  boolean isBelow(Location root) {
    Location at = this;
    while (at.parent != null) {
      at = at.parent;
    }
    return at.equals(root);
  }

  Deque<String> names() {
    Deque<String> names = new ArrayDeque<>();
    for (Location at = this; at.parent != null; at = at.parent) {
      names.addFirst(at.name);
    }
    return names;
  }

  /** A name as a message shows it: with escapes unless it is printable UTF-8, and not too long. */
  public static String printable(String name) {
    byte[] bytes = name.getBytes(ISO_8859_1);
    StringBuilder text = new StringBuilder();
    if (Utf8.isWellFormed(bytes) && name.chars().allMatch(c -> c >= ' ')) {
      text.append(new String(bytes, UTF_8));
    } else {
      name.chars()
          .forEach(c -> text.append(c < ' ' || c > '~' ? "\\x%02x".formatted(c) : (char) c));
    }
    if (text.codePointCount(0, text.length()) > LONGEST_SHOWN) {
      text.replace(
          text.offsetByCodePoints(0, LONGEST_SHOWN / 2),
          text.offsetByCodePoints(text.length(), -LONGEST_SHOWN / 2),
          "...");
    }
    return text.toString();
  }

  @Override
  public String toString() {
    return printable("/" + String.join("/", names()));
  }
}
