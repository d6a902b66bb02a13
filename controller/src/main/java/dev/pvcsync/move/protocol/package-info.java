/** The protocol of a move as a pure function: no request, no clock and no JSON. */
@NullMarked
package dev.pvcsync.move.protocol;

import org.jspecify.annotations.NullMarked;
