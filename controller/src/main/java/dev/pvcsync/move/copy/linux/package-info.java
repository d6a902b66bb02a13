/** The calls on files that Java 17 lacks. A name is a string with one character for each byte. */
@NullMarked
package dev.pvcsync.move.copy.linux;

import org.jspecify.annotations.NullMarked;
