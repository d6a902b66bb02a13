/** Moves on the real node, with the faults that their matrix and their soak share. */
@NullMarked
package dev.pvcsync.e2e.move;

import org.jspecify.annotations.NullMarked;
