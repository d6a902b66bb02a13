package dev.pvcsync.recreate.steps;

import dev.pvcsync.explorer.Moves;
import dev.pvcsync.recreate.budgets.BudgetReconciler;
import dev.pvcsync.recreate.steps.Stored.Budget;

/** The reads and the write of {@link BudgetReconciler}, any of which may come late. */
final class Budgets {
  private Budgets() {}

  static void moves(Moves<World> moves) {
    World now = moves.from;
    if (now.budget == Budget.CLOSED && (now.set == null || now.set.hold() == null)) {
      moves.add("the budget is read, and then no hold").budget = Budget.SEEN_UNHELD;
    } else if (now.budget == Budget.SEEN_UNHELD) {
      moves.add("the record is read").budget =
          now.recordInFlight() ? Budget.CLOSED : Budget.OPENING;
    } else if (now.budget == Budget.OPENING) {
      moves.add("the budget is opened").budget = Budget.OPEN;
    } else if (now.budget == Budget.OPEN
        && now.pod == Stored.Ownership.ORPHANED
        && isAwaitingItsSuccessor(now)) {
      moves
          .add("a drain evicts")
          .breach(World.Promise.BUDGET, "A budget allowed too many evictions.");
    }
  }

  private static boolean isAwaitingItsSuccessor(World world) {
    return world.set == null
        || world.hasOld()
        || (world.recordInFlight() && world.set.observed() == 0);
  }
}
