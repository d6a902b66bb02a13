package dev.pvcsync.move.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.pvcsync.move.copy.linux.CallFailure;
import dev.pvcsync.move.copy.linux.Directory;
import dev.pvcsync.move.copy.linux.OpenFile;
import dev.pvcsync.move.copy.linux.RegularFile;
import dev.pvcsync.move.copy.linux.Stat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Makes seeded random changes to a tree. The names are few, so that the changes meet. */
final class RandomTree {
  private static final List<String> NAMES =
      List.of("a", "b", "c", "A", "-x y\n", "\377\376", "caf\303\251", "n".repeat(255));
  private static final List<Integer> OFFSETS = List.of(0, 0, 0, 4096, 260_000, 5 << 20, 33_550_000);
  private static final List<Integer> MODES = List.of(0700, 0755, 0500, 0555, 02770, 04755, 01777);
  private static final List<Integer> SPECIAL_TYPES = List.of(0x1000, 0xc000, 0x2000, 0x6000);

  private final Path root;
  private final Random random;

  /** An entry that may or may not exist, in a directory that does. */
  private record Entry(List<String> parents, String name) {}

  RandomTree(Path root, long seed) {
    this.root = root;
    this.random = new Random(seed);
  }

  /** Makes as many changes as asked. One that the file system refuses does not count. */
  void change(int count) {
    for (int done = 0; done < count; ) {
      try {
        changeOnce();
        done++;
      } catch (IOException | UncheckedIOException | CallFailure refused) {
        // Another change takes its place. That includes one that only root may make.
      }
    }
  }

  private void changeOnce() throws IOException {
    switch (random.nextInt(20)) {
      case 0, 1, 2 -> Files.createDirectory(path(any()));
      case 3, 4, 5, 6 -> write(path(any()));
      case 7 -> write(path(existing(Stat::isRegular)));
      case 8 -> rewriteWithOldTime(path(existing(Stat::isRegular)));
      case 9 -> Files.createSymbolicLink(path(any()), pick(List.of(Path.of("a"), Path.of("../b"))));
      case 10, 11 -> Files.createLink(path(any()), path(existing(stat -> !stat.isDirectory())));
      case 12 -> Files.move(path(existing(stat -> true)), path(any()), ATOMIC_MOVE);
      case 13 -> remove(path(existing(stat -> true)));
      case 14 -> createSpecial(any());
      case 15 -> resizeOrPunch(existing(Stat::isRegular));
      case 16 -> replaceWithTwin(path(existing(Stat::isRegular)));
      default -> changeAttributes(existing(stat -> true));
    }
  }

  private void write(Path file) throws IOException {
    if (Files.exists(file, NOFOLLOW_LINKS) && !Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      throw new IOException("not a regular file");
    }
    try (FileChannel channel = FileChannel.open(file, CREATE, WRITE)) {
      // rsync reads holes, so few files are large.
      int offset = pick(random.nextInt(8) == 0 ? OFFSETS : OFFSETS.subList(0, 5));
      channel.write(bytes(pick(List.of(0, 1, 5000, 5000, 300_000))), offset);
    }
  }

  private void rewriteWithOldTime(Path file) throws IOException {
    FileTime time = Files.getLastModifiedTime(file);
    try (FileChannel channel = FileChannel.open(file, WRITE)) {
      channel.write(bytes(1), random.nextLong(Math.max(1, channel.size())));
    }
    Files.setLastModifiedTime(file, time);
  }

  /** This parts a name from its hard links, and changes nothing else. */
  private void replaceWithTwin(Path file) throws IOException {
    if (Files.size(file) < 1 << 20) {
      Path twin = Files.copy(file, file.resolveSibling("twin"));
      Files.setLastModifiedTime(twin, Files.getLastModifiedTime(file));
      Files.move(twin, file, ATOMIC_MOVE);
    }
  }

  private static void remove(Path path) throws IOException {
    try (Stream<Path> files = Files.walk(path)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  private void createSpecial(Entry entry) {
    Instant time = Instant.EPOCH;
    // The kernel reserves the major number 60 for local use, so it is no real device.
    long device = 60 << 8 | random.nextInt(2);
    try (Directory parent = open(entry.parents)) {
      parent.createSpecial(
          entry.name, new Stat(0, 0, pick(SPECIAL_TYPES), 0, 1, 0, 0, 0, 0, time, time, 0, device));
    }
  }

  private void resizeOrPunch(Entry entry) {
    try (Directory parent = open(entry.parents);
        RegularFile file = parent.openToWrite(entry.name)) {
      if (random.nextBoolean()) {
        file.setSize(pick(OFFSETS.subList(0, 6)));
      } else {
        file.punchHole(random.nextInt(8192), 8192 + random.nextInt(400_000));
      }
    }
  }

  private void changeAttributes(Entry entry) {
    try (Directory parent = open(entry.parents);
        OpenFile file = parent.openForAttributes(entry.name)) {
      String name = pick(List.of("user.a", "user.\377", "trusted.a"));
      Instant time = Instant.ofEpochSecond(random.nextInt(1 << 30), random.nextInt(1_000_000_000));
      switch (random.nextInt(7)) {
        case 0 -> file.setMode(pick(MODES));
        case 1 -> file.setOwner(random.nextInt(3) * 999, random.nextInt(3) * 70_000);
        case 2 -> file.setTimes(time, time);
        case 3 ->
            file.setAttribute(name, new String(bytes(random.nextInt(40)).array(), ISO_8859_1));
        case 4 -> file.attributes().keySet().stream().limit(1).forEach(file::removeAttribute);
        default ->
            file.setAttribute("system.posix_acl_" + pick(List.of("access", "default")), acl());
      }
    }
  }

  /** The kernel's form of an ACL with an owner, a named user, a group, a mask and others. */
  private String acl() {
    ByteBuffer acl = ByteBuffer.allocate(44).order(ByteOrder.LITTLE_ENDIAN).putInt(2);
    for (int tag : List.of(1, 2, 4, 16, 32)) {
      acl.putShort((short) tag).putShort((short) (tag == 1 ? 7 : random.nextInt(8)));
      acl.putInt(tag == 2 ? 1234 : -1);
    }
    return new String(acl.array(), ISO_8859_1);
  }

  private Entry any() {
    List<String> parents = new ArrayList<>();
    while (random.nextInt(5) > 0) {
      List<String> below = names(parents, Stat::isDirectory);
      if (!below.isEmpty()) {
        parents.add(pick(below));
      }
    }
    return new Entry(parents, pick(NAMES));
  }

  private Entry existing(Predicate<Stat> kind) throws IOException {
    List<String> parents = any().parents;
    List<String> names = names(parents, kind);
    if (names.isEmpty()) {
      throw new IOException("nothing of that kind");
    }
    return new Entry(parents, pick(names));
  }

  private List<String> names(List<String> parents, Predicate<Stat> kind) {
    try (Directory directory = open(parents)) {
      return directory.names(name -> true).stream()
          .filter(name -> kind.test(directory.stat(name)))
          .toList();
    }
  }

  private Directory open(List<String> parents) {
    try (Directory top = Directory.open(root)) {
      return top.openDirectory(parents.isEmpty() ? "." : String.join("/", parents));
    }
  }

  /** A URI is Java's only way to name bytes that are not text. */
  private Path path(Entry entry) {
    StringBuilder uri = new StringBuilder(root.toUri().toString());
    HexFormat escapes = HexFormat.of().withPrefix("%");
    entry.parents.forEach(name -> uri.append(escapes.formatHex(name.getBytes(ISO_8859_1)) + "/"));
    return Path.of(URI.create(uri + escapes.formatHex(entry.name.getBytes(ISO_8859_1))));
  }

  private ByteBuffer bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return ByteBuffer.wrap(bytes);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
