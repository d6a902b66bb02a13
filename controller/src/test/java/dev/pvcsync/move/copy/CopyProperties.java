package dev.pvcsync.move.copy;

import dev.pvcsync.move.copy.Volumes.Medium;
import java.nio.file.Files;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.GenerationMode;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;

/**
 * rsync finds no difference after a copy of a random tree. Each seed runs on every pair of media.
 * For a soak, set {@code pvcsync.copy.seeds} and perhaps {@code pvcsync.copy.first-seed}.
 */
@PropertyDefaults(
    tries = Integer.MAX_VALUE,
    generation = GenerationMode.EXHAUSTIVE,
    shrinking = ShrinkingMode.OFF)
class CopyProperties {

  @Provide
  Arbitrary<Long> seeds() {
    long first = Long.getLong("pvcsync.copy.first-seed", 1);
    return Arbitraries.of(
        LongStream.range(first, first + Long.getLong("pvcsync.copy.seeds", 2)).boxed().toList());
  }

  @Property
  void aTreeThatChangesUntilTheStopIsCopied(
      @ForAll("seeds") long seed, @ForAll Medium from, @ForAll Medium to) throws Exception {
    try (Volumes volumes = new Volumes(from, to)) {
      RandomTree tree = new RandomTree(volumes.old, vary(seed, from, to));
      tree.change(250);
      AtomicBoolean waiting = new AtomicBoolean();
      CompletableFuture<Void> replica =
          CompletableFuture.runAsync(
              () -> {
                for (int i = 0; i < 300 && !waiting.get(); ) {
                  int changes = volumes.reports.isEmpty() ? 0 : 1;
                  tree.change(changes);
                  i += changes;
                  Thread.yield();
                }
              });
      Report verdict;
      try {
        verdict =
            volumes.copy(
                () -> {
                  waiting.set(true);
                  replica.join();
                  tree.change(30);
                });
      } finally {
        waiting.set(true);
        replica.join();
      }

      volumes.assertCopied(verdict);
    }
  }

  /** A kill leaves the marker, and a tree that is more or less like the old volume's. */
  @Property
  void aCopyGoesOnFromWhateverAnEarlierOneLeft(
      @ForAll("seeds") long seed, @ForAll Medium from, @ForAll Medium to) throws Exception {
    try (Volumes volumes = new Volumes(from, to)) {
      long varied = vary(seed, from, to);
      new RandomTree(volumes.old, varied).change(200);
      new RandomTree(volumes.fresh, varied).change(150);
      new RandomTree(volumes.fresh, ~varied).change(40);
      Files.createFile(volumes.fresh.resolve(Volumes.MARKER));

      volumes.assertCopied(
          volumes.run(volumes.old, volumes.fresh, Volumes.CAPACITY, () -> Volumes.POD));
    }
  }

  private static long vary(long seed, Medium from, Medium to) {
    return seed * 4 + from.ordinal() * 2 + to.ordinal();
  }
}
