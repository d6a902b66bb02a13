/** The command that the pod of a move runs. */
@NullMarked
package dev.pvcsync.cli.copy;

import org.jspecify.annotations.NullMarked;
