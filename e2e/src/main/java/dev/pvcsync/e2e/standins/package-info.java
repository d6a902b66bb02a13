/** What plays the parts of a cluster that are not run. */
@NullMarked
package dev.pvcsync.e2e.standins;

import org.jspecify.annotations.NullMarked;
