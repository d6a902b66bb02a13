package dev.pvcsync.engine;

import java.util.Optional;
import java.util.function.Supplier;

/**
 * A check that depends on no other, and that is left out by an install without the right to it.
 *
 * @param right such as "list jobs"
 * @param purpose what it does, to follow "pvc-sync would"
 * @param fault what it finds, with the remedy
 */
record Check(String right, String purpose, Supplier<Optional<String>> fault) {}
