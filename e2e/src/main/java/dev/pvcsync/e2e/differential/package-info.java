/**
 * Runs random sequences of commands against pvc-sync, and compares the result with what they would
 * have done to a StatefulSet whose fields can be edited.
 */
@NullMarked
package dev.pvcsync.e2e.differential;

import org.jspecify.annotations.NullMarked;
