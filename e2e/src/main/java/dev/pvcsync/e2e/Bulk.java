package dev.pvcsync.e2e;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import dev.pvcsync.kube.Json;
import com.google.gson.JsonObject;
import java.util.Map;
import dev.pvcsync.kube.Resource;

/** The two ways in which a claim can carry as many annotations as Kubernetes allows. */
public enum Bulk {
  MANY_KEYS(115),
  ONE_LARGE_VALUE(960);

  /** The start of each key. The harness's own watches drop these. */
  public static final String PREFIX = "bulk-";

  private final int heapful;

  Bulk(int heapful) {
    this.heapful = heapful;
  }

  /** How many such claims would fill the controller's heap under the chart's limit. */
  public int heapful() {
    return heapful;
  }

  /** Annotations that no other claim shares. */
  public Map<String, String> annotations(int serial) {
    return this == MANY_KEYS
        ? IntStream.range(0, 20_000).boxed().collect(Collectors.toMap(i -> PREFIX + Integer.toString(serial * 20_000 + i, 36), i -> ""))
        : Map.of(PREFIX + "value", serial + "x".repeat(250_000));
  }

  /** Creates claims that no StatefulSet concerns, and that nothing binds. */
  public void fill(Sandbox box, int count) {
    IntStream.range(0, count)
        .parallel()
        .forEach(
            i -> {
              JsonObject claim = Workload.template("unrelated" + i);
              Json.object(claim, "metadata").add("annotations", Json.tree(annotations(i)));
              Json.object(claim, "spec").addProperty("storageClassName", StandIns.MANUAL);
              box.create(Resource.CLAIMS, claim);
            });
  }
}
