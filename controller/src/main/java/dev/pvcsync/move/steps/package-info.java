/** What the steps of a move read and send. */
@NullMarked
package dev.pvcsync.move.steps;

import org.jspecify.annotations.NullMarked;
