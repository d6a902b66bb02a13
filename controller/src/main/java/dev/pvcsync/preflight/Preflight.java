package dev.pvcsync.preflight;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.model.Change;
import dev.pvcsync.model.Field;
import dev.pvcsync.model.LiveStatefulSet;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import dev.pvcsync.plan.ClaimPatch;
import dev.pvcsync.plan.ClaimPlanner;
import dev.pvcsync.plan.Plan;
import dev.pvcsync.recreate.Dependent;
import dev.pvcsync.recreate.OwnerReferences;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.Source;
import dev.pvcsync.work.Background;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Runs the checks that a recreation has to pass. One that fails throws a {@link Refusal}, and a
 * failure that says nothing about the plan is thrown as it is.
 */
public record Preflight(ApiServer api, OptionalRights rights, Inventory inventory) {
  /**
   * Checks every request that a recreation cannot do without once it has begun, and what becomes of
   * the dependents. The checks run side by side, and refuse in a fixed order. {@code imminent} is
   * false while it has to wait anyway. {@code live} differs from {@code stored} by an edit that has
   * yet to be accepted.
   */
  public void check(
      Source source, Plan plan, LiveStatefulSet stored, LiveStatefulSet live, boolean imminent) {
    Change change = plan.recreation().orElseThrow();
    StatefulSetView view = plan.statefulSet();
    RecreationDryRun dryRun = new RecreationDryRun(api.dryRun(), source, stored, live, change);
    dryRun.record();
    ArgoCdPruneCheck.check(plan, live);
    if (!change.removedFrom(view).isEmpty()) {
      new RemovedTemplateCheck(api).check(stored, live, change.removedFrom(view));
    }
    Supplier<List<Dependent>> pods =
        Background.start(() -> Dependent.list(api, Resource.PODS, view));
    Supplier<List<Dependent>> revisions =
        Background.start(() -> Dependent.list(api, Resource.REVISIONS, view));
    Runnable reset = Background.run(dryRun::resetStatus);
    Runnable hold = Background.run(dryRun::hold);
    Runnable delete = Background.run(dryRun::delete);
    Runnable create = Background.run(dryRun::create);
    change.templates().forEach((name, template) -> template(plan, name, template));

    List<Dependent> orphans = new ArrayList<>(Dependent.claims(plan));
    Refusal.attempt(
        rights,
        "list the pods and revisions of StatefulSet " + view.name(),
        () -> {
          Stream.of(pods, revisions)
              .flatMap(list -> list.get().stream())
              .filter(Dependent::owned)
              .forEach(orphans::add);
          if (imminent && !new ClaimPlanner(inventory).skipsReadiness(view, change)) {
            PodsSettledCheck.check(live, pods.get());
          }
        });
    if (view.values().fixedEditsTo(change.values()).contains(Field.SELECTOR)) {
      orphans.addAll(
          new NewSelectorCheck(api, rights, inventory.relabelsPods())
              .check(view.with(change), orphans));
    }
    List<Runnable> running =
        Streams.concat(
                new SelectorOverlapCheck(api, rights, inventory).checks(view.meta(), orphans),
                new OrphaningCheck(api, rights, view).checks(orphans),
                Stream.<Runnable>of(
                    () -> new DisruptionBudgetCheck(api, rights).check(view, change, orphans)))
            .map(Background::run)
            .toList();
    if (!live.owners().isEmpty()) {
      Refusal.attempt(
          rights,
          "read the namespace, which keeps a StatefulSet whose owner is deleted meanwhile",
          () -> new OwnerReferences(api).uidOf(view.meta().namespace()));
    }
    Refusal.attempt(rights, "reset the status of StatefulSet " + view.name(), reset);
    Refusal.attempt(rights, "add a finalizer to StatefulSet " + view.name(), hold);
    Refusal.attempt(rights, "delete StatefulSet " + view.name(), delete);
    Refusal.attempt(rights, "create StatefulSet " + view.name() + " again", create);
    running.forEach(Runnable::run);
  }

  /**
   * Neither a claim that was already failing to follow an unchanged template is a reason to stop,
   * nor one that cannot be lowered or lose its class.
   */
  private void template(Plan plan, String name, Template wanted) {
    Template live = requireNonNull(plan.statefulSet().templates().get(name));
    new StorageCheck(api, rights).template(name, live, wanted);
    List<ClaimPatch> patches =
        plan.claims().patches().stream().filter(patch -> patch.template().equals(name)).toList();
    patches = ClaimPatch.withoutUndoing(Field.STORAGE, patches);
    patches = ClaimPatch.withoutUndoing(Field.ATTRIBUTES_CLASS, patches);
    new ClaimPatchDryRun(api.dryRun(), rights)
        .check(
            patches.stream().filter(patch -> !wanted.equals(live) || patch.changesSpec()).toList());
  }
}
