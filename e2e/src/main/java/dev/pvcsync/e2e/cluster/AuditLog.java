package dev.pvcsync.e2e.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.kube.Json;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The requests of ServiceAccounts, such as the controller's. The log grows to hundreds of megabytes
 * and tests poll it, so each line is scanned once, and only its place is kept.
 */
public final class AuditLog {
  private static final Pattern NAMESPACE =
      Pattern.compile("\"requestURI\":\"[^\"?]*/namespaces/([^/\"?]+)/");

  private static final int CHUNK = 1 << 20;

  private record Line(long offset, int length) {}

  private final ControlPlane controlPlane;
  private final List<Line> lines = new ArrayList<>();
  private final ListMultimap<String, Line> byNamespace = ArrayListMultimap.create();
  private long scanned;

  AuditLog(ControlPlane controlPlane) {
    this.controlPlane = controlPlane;
  }

  /** The requests about the objects of a namespace. */
  public synchronized Stream<AuditEntry> in(String namespace) {
    scan();
    return read(byNamespace.get(namespace));
  }

  public synchronized Stream<AuditEntry> all() {
    scan();
    return read(lines);
  }

  /** In this encoding a character is a byte. A line is left until its end has been written. */
  private void scan() {
    Repo.io(
        () -> {
          try (InputStream log = controlPlane.auditLog()) {
            log.skipNBytes(scanned);
            String rest = "";
            for (byte[] more = log.readNBytes(CHUNK);
                more.length > 0;
                more = log.readNBytes(CHUNK)) {
              List<String> texts =
                  Splitter.on('\n').splitToList(rest + new String(more, ISO_8859_1));
              texts.subList(0, texts.size() - 1).forEach(this::note);
              rest = Iterables.getLast(texts);
            }
            return scanned;
          }
        });
  }

  private void note(String text) {
    Line line = new Line(scanned, text.length());
    scanned += text.length() + 1;
    lines.add(line);
    Matcher namespace = NAMESPACE.matcher(text);
    if (namespace.find()) {
      byNamespace.put(namespace.group(1), line);
    }
  }

  private Stream<AuditEntry> read(List<Line> wanted) {
    List<String> texts = new ArrayList<>();
    Repo.io(
        () -> {
          try (InputStream log = controlPlane.auditLog()) {
            long position = 0;
            for (Line line : wanted) {
              log.skipNBytes(line.offset - position);
              texts.add(new String(log.readNBytes(line.length), UTF_8));
              position = line.offset + line.length;
            }
            return position;
          }
        });
    return texts.stream()
        .filter(text -> text.endsWith("}}"))
        .map(text -> new AuditEntry(Json.parse(text)));
  }
}
