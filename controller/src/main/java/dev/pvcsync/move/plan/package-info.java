/** Which claims a PVCMove has left to move, and the rules on that. */
@NullMarked
package dev.pvcsync.move.plan;

import org.jspecify.annotations.NullMarked;
