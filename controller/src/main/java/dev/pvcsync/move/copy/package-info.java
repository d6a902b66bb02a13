/** The program that copies a volume, in a pod of its own. */
@NullMarked
package dev.pvcsync.move.copy;

import org.jspecify.annotations.NullMarked;
