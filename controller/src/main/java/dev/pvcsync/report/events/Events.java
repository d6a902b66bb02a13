package dev.pvcsync.report.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.Reasons;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.Text;
import dev.pvcsync.work.WorkLoop;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/**
 * Logs an event and sends it in the background, Warnings first. One that is repeated is counted in
 * the first, and one whose request fails is sent again. This stands in for client-java's
 * broadcaster, which drops Warnings in a burst and garbles messages that hold a quote.
 */
public final class Events {
  private static final Logger LOG = LogManager.getLogger(Events.class);
  private static final int MOST_QUEUED = 10_000;
  private static final Set<String> PREFIXED_ON_DRUID =
      Set.of(Reasons.CHANGE_DETECTED, Reasons.ORPHANED, Reasons.CLAIMS_UPDATED);

  /** The count is 0 while it is not known whether the event has been created. */
  private record Sent(String name, int count) {}

  private final ApiServer api;

  private final InstantSource clock;

  /** By a digest of all but the time. Kubernetes forgets an event an hour after its last change. */
  private final Map<HashCode, Sent> sent =
      CacheBuilder.newBuilder()
          .maximumSize(4096)
          .expireAfterWrite(Duration.ofHours(1))
          .<HashCode, Sent>build()
          .asMap();

  private final BlockingQueue<Event> warnings = new LinkedBlockingQueue<>(MOST_QUEUED);
  private final BlockingQueue<Event> progress = new LinkedBlockingQueue<>(MOST_QUEUED);
  private final BlockingQueue<Event> onClaims = new LinkedBlockingQueue<>(MOST_QUEUED);
  private final Semaphore queued = new Semaphore(0);
  private final AtomicInteger unsent = new AtomicInteger();
  private final AtomicLong serial = new AtomicLong();
  private final EventRetries retries;
  private volatile boolean failing;

  public Events(ApiServer api, InstantSource clock) {
    this.api = api;

    this.clock = clock;
    this.retries = new EventRetries(this::send, clock);
  }

  public void start() {
    retries.start();
    WorkLoop.daemons("events").newThread(this::serve).start();
  }

  public void normal(InvolvedObject subject, String reason, String message) {
    normal(subject, reason, message, "");
  }

  /**
   * {@code values} ends the event's message. It has what users wrote, and so stays out of the log.
   */
  public void normal(InvolvedObject subject, String reason, String message, String values) {
    boolean onClaim = subject.isClaim();
    LOG.log(onClaim ? Level.DEBUG : Level.INFO, "{}: {}: {}", subject, reason, message);
    boolean prefixed =
        subject.resource().equals(Resource.DRUIDS) && PREFIXED_ON_DRUID.contains(reason);
    offer(
        onClaim ? onClaims : progress,
        subject,
        "Normal",
        prefixed ? "DruidOperator" + reason : reason,
        Text.fit(message) + values);
  }

  public void warning(InvolvedObject subject, String reason, String message) {
    LOG.warn("{}: {}: {}", subject, reason, message);
    offer(warnings, subject, Event.WARNING, reason, Text.fit(message));
  }

  public boolean isIdle() {
    return unsent.get() == 0 && retries.isIdle();
  }

  private void offer(
      BlockingQueue<Event> queue,
      InvolvedObject subject,
      String type,
      String reason,
      String message) {
    Instant now = clock.instant();
    long unique =
        serial.updateAndGet(
            last -> Math.max(last + 1, ChronoUnit.NANOS.between(Instant.EPOCH, now)));
    if (queue.offer(new Event(subject, type, reason, message, now, unique))) {
      unsent.incrementAndGet();
      queued.release();
    }
  }

  private void serve() {
    while (true) {
      queued.acquireUninterruptibly();
      Stream.of(warnings, progress, onClaims)
          .filter(queue -> !queue.isEmpty())
          .findFirst()
          .map(BlockingQueue::poll)
          .ifPresent(this::sendOrKeep);
      unsent.decrementAndGet();
    }
  }

  /** One thread at a time sends in a namespace, so that no two count up the same event. */
  private void sendOrKeep(Event event) {
    if (retries.isRetryingIn(event.namespace()) || !send(event)) {
      retries.add(event);
    }
  }

  /** Returns false if it has failed in a way that may pass. */
  private boolean send(Event event) {
    try {
      write(event);
      failing = false;
      return true;
    } catch (RuntimeException e) {
      if (!failing && !(e instanceof ApiFailure failure && failure.isNamespaceGone())) {
        LOG.warn("Cannot send events, so for now they are only in this log: {}", e.getMessage());
        failing = true;
      }
      return e instanceof ApiFailure failure && (failure.isRefusal() || failure.isNotFound());
    }
  }

  private void write(Event event) {
    List<?> parts =
        List.of(
            event.subject(),
            event.subject().meta().uid(),
            event.type(),
            event.reason(),
            event.message());
    HashCode digest = Hashing.sha256().hashString(parts.toString(), UTF_8);
    Sent earlier = sent.get(digest);
    if (earlier != null && earlier.count > 0 && repeat(event, earlier)) {
      sent.put(digest, new Sent(earlier.name, earlier.count + 1));
      return;
    }
    String name = earlier != null && earlier.count == 0 ? earlier.name : nameOf(event);
    sent.put(digest, new Sent(name, 0));
    try {
      api.create(Resource.EVENTS, event.namespace(), body(event, name));
    } catch (ApiFailure e) {
      // A conflict shows that an earlier request has created it, though its answer was lost.
      if (!e.isConflict()) {
        throw e;
      }
    }
    sent.put(digest, new Sent(name, 1));
  }

  /** Returns whether the earlier event could be counted up. */
  private boolean repeat(Event event, Sent earlier) {
    Meta meta = new Meta(event.namespace(), earlier.name, "", "");
    String time = event.time().truncatedTo(ChronoUnit.SECONDS).toString();
    JsonObject patch = Json.of("count", earlier.count + 1, "lastTimestamp", time);
    try {
      api.patch(Resource.EVENTS, meta, patch);
      return true;
    } catch (ApiFailure e) {
      if (!e.isNotFound()) {
        throw e;
      }
      return false;
    }
  }

  private static String nameOf(Event event) {
    String stem = Ascii.truncate(event.subject().meta().name(), 230, "");
    return CharMatcher.anyOf("-.").trimTrailingFrom(stem) + "." + Long.toHexString(event.serial());
  }

  private static JsonObject body(Event event, String name) {
    Meta meta = event.subject().meta();
    Resource resource = event.subject().resource();
    String time = event.time().truncatedTo(ChronoUnit.SECONDS).toString();
    JsonObject about =
        Json.of(
            "apiVersion", resource.apiVersion(),
            "kind", resource.kind(),
            "namespace", meta.namespace(),
            "name", meta.name(),
            "uid", meta.uid());
    return Json.of(
        "metadata",
        Json.of("name", name),
        "involvedObject",
        about,
        "type",
        event.type(),
        "reason",
        event.reason(),
        "message",
        event.message(),
        "count",
        1,
        "firstTimestamp",
        time,
        "lastTimestamp",
        time,
        "source",
        Json.of("component", Names.FIELD_MANAGER),
        "reportingComponent",
        Names.FIELD_MANAGER);
  }
}
