/** The recreate protocol as a pure function: no request, no clock and no JSON. */
@NullMarked
package dev.pvcsync.protocol;

import org.jspecify.annotations.NullMarked;
