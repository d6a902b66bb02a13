package dev.pvcsync.move.copy;

import java.util.List;
import java.util.concurrent.CountedCompleter;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Visits a tree on the threads of the caller's pool. No depth of the tree overflows a stack. */
final class Walk {
  /** What is done in one directory. Several threads visit its names at once. */
  interface Visitor {
    List<String> enter();

    /** Returns the visitor of a directory that is to be entered. */
    @Nullable Visitor visit(String name);

    /** Follows the visits of all that is below. */
    default void leave() {}

    /** Comes last, also after a failure. */
    void close();
  }

  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();

  private Walk() {}

  /** Throws the first failure, but only once no thread works on the tree any more. */
  static void run(Visitor root) {
    Walk walk = new Walk();
    walk.new DirectoryTask(null, root).invoke();
    RuntimeException first = walk.failure.get();
    if (first != null) {
      throw first;
    }
  }

  private void attempt(Runnable step) {
    try {
      if (failure.get() == null) {
        step.run();
      }
    } catch (RuntimeException e) {
      failure.compareAndSet(null, e);
    }
  }

  @SuppressWarnings("serial")
  private final class DirectoryTask extends CountedCompleter<Void> {
    private final Visitor visitor;

    DirectoryTask(@Nullable CountedCompleter<?> parent, Visitor visitor) {
      super(parent);
      this.visitor = visitor;
    }

    @Override
    public void compute() {
      attempt(
          () -> {
            List<String> names = visitor.enter();
            if (!names.isEmpty()) {
              start(this, new NamesTask(this, visitor, names));
            }
          });
      tryComplete();
    }

    @Override
    public void onCompletion(CountedCompleter<?> caller) {
      attempt(visitor::leave);
      visitor.close();
    }
  }

  @SuppressWarnings("serial")
  private final class NamesTask extends CountedCompleter<Void> {
    private final Visitor visitor;
    private final List<String> names;

    NamesTask(CountedCompleter<?> parent, Visitor visitor, List<String> names) {
      super(parent);
      this.visitor = visitor;
      this.names = names;
    }

    @Override
    public void compute() {
      attempt(
          () -> {
            for (int end = names.size(); end > 1; end /= 2) {
              start(this, new NamesTask(this, visitor, names.subList(end / 2, end)));
            }
            Visitor below = visitor.visit(names.get(0));
            if (below != null) {
              start(this, new DirectoryTask(this, below));
            }
          });
      tryComplete();
    }
  }

  /** The parent completes once the child has. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private static void start(CountedCompleter<?> parent, CountedCompleter<?> child) {
    parent.addToPendingCount(1);
    child.fork();
  }
}
