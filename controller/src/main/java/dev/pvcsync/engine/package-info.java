/**
 * Assesses a plan against the cluster, which {@code run} and {@code plan} share, and carries it
 * out, which only {@code run} does.
 */
@NullMarked
package dev.pvcsync.engine;

import org.jspecify.annotations.NullMarked;
