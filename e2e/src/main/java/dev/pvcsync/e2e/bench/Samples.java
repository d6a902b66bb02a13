package dev.pvcsync.e2e.bench;

import com.google.common.math.Quantiles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Measurements of one thing. */
final class Samples {
  private final List<Double> values = new ArrayList<>();

  void add(double value) {
    values.add(value);
  }

  void add(Duration time) {
    add(time.toNanos() / 1e6);
  }

  double get(int index) {
    return values.get(index);
  }

  void clear() {
    values.clear();
  }

  double median() {
    return Quantiles.median().compute(values);
  }

  /** The median, with the least and the greatest. */
  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        median() < 20 ? "%.1f (%.1f-%.1f)" : "%.0f (%.0f-%.0f)",
        median(),
        Collections.min(values),
        Collections.max(values));
  }
}
