package dev.pvcsync.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.pvcsync.change.SourceId;
import dev.pvcsync.sync.plan.PendingVolumeChange;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailedVolumesTest {
  private static final SourceId DB = new SourceId("StatefulSet", "ns", "db");

  private Instant now = Instant.EPOCH;
  private final FailedVolumes volumes = new FailedVolumes(() -> now);

  @ParameterizedTest
  @CsvSource({"RETRIED, 3", "NODE, 3", "UNDER_WAY, 15"})
  void aChangeThatLastsHasFailedAlsoIfTheDriverSaysNothing(
      PendingVolumeChange.Cause cause, int minutes) {
    VolumeProgress progress =
        new VolumeProgress(List.of(new PendingVolumeChange("data-db-0", cause, "")), true);
    assertThat(volumes.among(DB, progress)).isEmpty();
    now = now.plus(Duration.ofMinutes(minutes).minusSeconds(1));
    assertThat(volumes.among(DB, progress)).isEmpty();

    now = now.plusSeconds(1);

    assertThat(volumes.among(DB, progress)).isEqualTo(progress.volumeChanges());
    assertThat(volumes.count()).isOne();
  }
}
