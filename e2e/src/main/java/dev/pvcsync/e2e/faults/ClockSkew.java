package dev.pvcsync.e2e.faults;

import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;

/** Moves the timestamps in JSON, so that a client's clock seems to lead the cluster's. */
record ClockSkew(Duration lead) {
  private static final Pattern TIMESTAMP =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(?=(\\.\\d+)?Z)");

  String toClient(String json) {
    return shift(json, lead.negated());
  }

  String toCluster(String json) {
    return shift(json, lead);
  }

  private static String shift(String json, Duration by) {
    return by.isZero()
        ? json
        : TIMESTAMP
            .matcher(json)
            .replaceAll(
                time -> Instant.parse(time.group() + "Z").plus(by).toString().replace("Z", ""));
  }
}
