/** Ways to make a request slow, lost or refused. */
@NullMarked
package dev.pvcsync.e2e.faults;

import org.jspecify.annotations.NullMarked;
