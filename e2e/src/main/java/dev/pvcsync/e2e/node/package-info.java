/** A real node, and the workloads that run on it. */
@NullMarked
package dev.pvcsync.e2e.node;

import org.jspecify.annotations.NullMarked;
