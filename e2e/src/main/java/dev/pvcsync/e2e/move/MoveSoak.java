package dev.pvcsync.e2e.move;

import dev.pvcsync.e2e.Script;
import dev.pvcsync.e2e.node.Build;
import dev.pvcsync.e2e.node.Installation;
import dev.pvcsync.e2e.node.Node;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * What {@code e2e/soak --moves} runs: moves on the real node, each with a random fault at a random
 * write.
 */
public final class MoveSoak {
  private static final int AT_ONCE = 10;

  /**
   * A move that nothing disturbs makes at least this many writes in its namespace, reports aside.
   */
  private static final int WRITES = 20;

  private static final List<Trial.Fault> FAULTS = List.of(Trial.Fault.values());

  private MoveSoak() {}

  public static void main(String[] args) {
    int count = args.length > 0 ? Integer.parseInt(args[0]) : 100;
    long seed = args.length > 1 ? Long.parseLong(args[1]) : new Random().nextLong();
    Script.exitAfter(() -> run(count, seed));
  }

  private static void run(int count, long seed) {
    Script.step("Making %d moves, with the seed %d".formatted(count, seed));
    Node node = new Node();
    Installation installation = new Installation(node);
    installation.deploy(Build.current(), true);
    installation.stop();
    Random random = new Random(seed);
    try (Trials trials = new Trials(node)) {
      for (int done = 0; done < count; done += AT_ONCE) {
        List<Trial> some =
            Stream.generate(() -> trial(node, random))
                .limit(Math.min(AT_ONCE, count - done))
                .toList();
        trials.run(some);
        some.forEach(Trial::check);
        System.out.printf("%d moves are Ready, and have lost nothing.%n", done + some.size());
      }
    }
  }

  private static Trial trial(Node node, Random random) {
    int write = 1 + random.nextInt(WRITES);
    AtomicInteger seen = new AtomicInteger();
    return new Trial(
        node,
        "write " + write,
        call -> !call.resource().matches("events|.*/status") && seen.incrementAndGet() == write,
        FAULTS.get(random.nextInt(FAULTS.size())));
  }
}
