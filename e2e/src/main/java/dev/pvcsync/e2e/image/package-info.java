/** Publishing a release, and running its image without Docker. */
@NullMarked
package dev.pvcsync.e2e.image;

import org.jspecify.annotations.NullMarked;
