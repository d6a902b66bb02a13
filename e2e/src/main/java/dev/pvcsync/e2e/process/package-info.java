/** Programs, files and waiting. */
@NullMarked
package dev.pvcsync.e2e.process;

import org.jspecify.annotations.NullMarked;
