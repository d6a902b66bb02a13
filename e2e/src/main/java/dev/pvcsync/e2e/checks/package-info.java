/** What must hold after every test. */
@NullMarked
package dev.pvcsync.e2e.checks;

import org.jspecify.annotations.NullMarked;
