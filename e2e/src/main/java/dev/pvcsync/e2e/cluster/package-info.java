/** A throwaway control plane, and ways to act and look in it. */
@NullMarked
package dev.pvcsync.e2e.cluster;

import org.jspecify.annotations.NullMarked;
