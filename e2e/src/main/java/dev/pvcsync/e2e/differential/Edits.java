package dev.pvcsync.e2e.differential;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** Random edits of a manifest: each that pvc-sync knows, and those that often come with them. */
final class Edits {
  private final Random random;
  private int serial = 1;

  Edits(Random random) {
    this.random = random;
  }

  /** One to three of them. */
  Spec of(Spec spec) {
    List<Consumer<Spec>> all =
        new ArrayList<>(
            List.of(
                next -> next.image = nextSerial(),
                next -> next.image = nextSerial(),
                next -> next.replicas = replicas(),
                next -> next.serviceName = next.serviceName.equals("db") ? "headless" : "db",
                next -> next.parallel = !next.parallel,
                next -> next.selector = Spec.SELECTORS.get(random.nextInt(Spec.SELECTORS.size())),
                next ->
                    next.templates =
                        next.templates.subList(0, Math.max(0, next.templates.size() - 1)),
                next -> next.gibibytes++,
                next -> next.annotation = nextSerial(),
                next ->
                    next.storageClass = next.storageClass.equals("standard") ? "slow" : "standard",
                next -> next.whenScaled = other(next.whenScaled),
                next -> next.whenDeleted = other(next.whenDeleted)));
    Collections.shuffle(all, random);
    return spec.with(
        next -> {
          all.subList(0, 1 + random.nextInt(3)).forEach(edit -> edit.accept(next));
          next.podLabels = next.selector;
        });
  }

  int nextSerial() {
    return ++serial;
  }

  int replicas() {
    return random.nextInt(Sequence.MOST_REPLICAS + 1);
  }

  static String other(String policy) {
    return policy.equals("Delete") ? "Retain" : "Delete";
  }
}
