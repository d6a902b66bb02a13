package dev.pvcsync.e2e.node;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.pvcsync.e2e.cluster.NodeNetwork;
import dev.pvcsync.e2e.process.Command;
import dev.pvcsync.e2e.process.Waiting;
import dev.pvcsync.work.WorkLoop;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes numbered rows to one PostgreSQL server, and connects again whenever it is cut off. */
final class RowWriter implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(50);
  private static final Pattern ADDRESS = Pattern.compile("Name:.*\\sAddress: ([0-9.]+)");

  private final String host;
  private final Set<Long> committed = ConcurrentHashMap.newKeySet();
  private final AtomicInteger dropped = new AtomicInteger();
  private final Thread thread = WorkLoop.daemons("rows").newThread(this::run);
  private volatile boolean closed;
  private volatile String lastFailure = "none";
  private long number;

  /** The host is a name in the cluster's DNS. */
  RowWriter(String host) {
    this.host = host;
    thread.start();
  }

  /** Waits until a row that was sent after this call is committed. */
  void awaitRow() {
    int inFlight = committed.size() + 1;
    Waiting.eventually(
        () -> {
          if (committed.size() <= inFlight) {
            throw new AssertionError(host + " takes no rows. The last failure: " + lastFailure);
          }
        });
  }

  int rowsWritten() {
    return committed.size();
  }

  int connectionsDropped() {
    return dropped.get();
  }

  /** How many of the rows that the server has acknowledged it no longer has. */
  int rowsLost() {
    Set<Long> missing = new HashSet<>(committed);
    Waiting.eventually(
        () -> {
          try (Connection connection = connect();
              Statement statement = connection.createStatement();
              ResultSet rows = statement.executeQuery("select number from numbered")) {
            while (rows.next()) {
              missing.remove(rows.getLong(1));
            }
          } catch (SQLException e) {
            // A replica that has just restarted is not in the DNS until it is ready.
            throw new AssertionError("Cannot read the rows of " + host, e);
          }
        });
    return missing.size();
  }

  private void run() {
    while (!closed) {
      try (Connection connection = connect()) {
        write(connection);
      } catch (SQLException e) {
        lastFailure = e.toString();
        Uninterruptibles.sleepUninterruptibly(PAUSE);
      }
    }
  }

  private void write(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("create table if not exists numbered (number bigint)");
      while (!closed) {
        number++;
        statement.execute("insert into numbered values (" + number + ")");
        committed.add(number);
        Uninterruptibles.sleepUninterruptibly(PAUSE);
      }
    } catch (SQLException e) {
      dropped.incrementAndGet();
      throw e;
    }
  }

  /**
   * Asks the cluster's DNS each time, since the JVM would ask the machine's, and keep the answer.
   */
  private Connection connect() throws SQLException {
    String answer =
        Command.of(Images.busybox(), "nslookup", "-type=a", host, NodeNetwork.NODE)
            .attempt()
            .both();
    Matcher address = ADDRESS.matcher(answer);
    if (!address.find()) {
      throw new SQLException("No address: " + answer);
    }
    return DriverManager.getConnection(
        "jdbc:postgresql://"
            + address.group(1)
            + "/postgres?user=postgres&sslmode=disable&socketTimeout=60");
  }

  @Override
  public void close() {
    closed = true;
    Uninterruptibles.joinUninterruptibly(thread);
  }
}
