/** {@code pvc-sync status}, which reads what the controller reports. */
@NullMarked
package dev.pvcsync.cli.status;

import org.jspecify.annotations.NullMarked;
