/** Real Argo CD, and the applications that it deploys. */
@NullMarked
package dev.pvcsync.e2e.gitops;

import org.jspecify.annotations.NullMarked;
