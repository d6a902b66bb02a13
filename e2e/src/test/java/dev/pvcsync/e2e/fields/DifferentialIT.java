package dev.pvcsync.e2e.fields;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.e2e.differential.Differential;
import dev.pvcsync.e2e.support.ClusterBase;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A few fixed seeds of {@code e2e/differential}. */
@Tag("slow")
class DifferentialIT extends ClusterBase {
  @Test
  void commandsEndAsTheyWouldIfTheFieldsWereMutable() {
    Map<String, Integer> counts = Differential.run(CLUSTER, 1, 12);

    assertThat(counts)
        .containsEntry("sequences passed", 12)
        .containsKeys(
            "verdicts of plan compared",
            "refused by promise 9",
            "denials of plan compared",
            "renames");
  }
}
