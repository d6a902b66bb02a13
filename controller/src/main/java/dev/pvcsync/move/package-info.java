/** Moves the claims of a StatefulSet to other volumes, one replica at a time. */
@NullMarked
package dev.pvcsync.move;

import org.jspecify.annotations.NullMarked;
