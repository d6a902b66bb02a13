package dev.pvcsync.webhook;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpHandler;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Keeps a replica that is stopping in service until nothing is routed to it any more.
 *
 * <p>A pod gets SIGTERM before the API server learns that its endpoint is gone, and the API server
 * goes on using an open connection even after that. So each answer now closes its connection, and
 * the replica stays until the requests have ceased.
 */
public final class ConnectionDrain {
  /** With no request for this long, the Service is taken to have dropped the pod. */
  static final Duration QUIET = Duration.ofSeconds(5);

  /** Less than the chart's grace period, so that the process ends before it is killed. */
  static final Duration LONGEST = Duration.ofSeconds(50);

  private static final Duration TICK = Duration.ofMillis(50);

  private final LongSupplier nanoTime;
  private boolean begun;
  private long begunAt;
  private long quietSince;
  private int inFlight;

  ConnectionDrain(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  HttpHandler around(HttpHandler handler) {
    return exchange -> {
      count(1);
      try {
        if (hasBegun()) {
          exchange.getResponseHeaders().set("Connection", "close");
        }
        handler.handle(exchange);
      } finally {
        // This sends the rest of the answer.
        exchange.close();
        count(-1);
      }
    };
  }

  public synchronized void begin() {
    begun = true;
    begunAt = nanoTime.getAsLong();
    quietSince = begunAt;
  }

  public synchronized boolean hasBegun() {
    return begun;
  }

  public void awaitEnd() {
    while (!hasEnded()) {
      Uninterruptibles.sleepUninterruptibly(TICK);
    }
  }

  synchronized boolean hasEnded() {
    long now = nanoTime.getAsLong();
    boolean quiet = inFlight == 0 && now - quietSince >= QUIET.toNanos();
    return begun && (quiet || now - begunAt >= LONGEST.toNanos());
  }

  private synchronized void count(int change) {
    inFlight += change;
    quietSince = nanoTime.getAsLong();
  }
}
