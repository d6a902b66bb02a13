package dev.pvcsync.engine;

import com.google.common.base.Ticker;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.report.Events;
import dev.pvcsync.report.Metrics;
import dev.pvcsync.report.MissingRights;
import dev.pvcsync.report.StatusWriter;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.work.WorkLoop;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** The parts of the engine, put together. */
public record Engine(
    BulkReader bulk, Assessor assessor, Performer performer, Resumer resumer, Slots slots) {

  /** What the engine tells, and whom. */
  public record Outlets(
      Events events,
      Metrics metrics,
      StatusWriter statuses,
      MissingRights missing,
      Consumer<SourceId> wake) {}

  /** For {@code run}. */
  public static Engine of(
      ApiServer api, Inventory inventory, Slots slots, Outlets outlets, Ticker ticker) {
    ExecutorService threads = Executors.newCachedThreadPool(WorkLoop.daemons("requests"));
    StatefulSets statefulSets = new StatefulSets(api, inventory.statefulSets());
    Records records = new Records(api, inventory.records());
    ClaimPatcher patcher =
        new ClaimPatcher(api, inventory.claims(), outlets.events, outlets.metrics, threads);
    ClaimFights fights = new ClaimFights(api, ticker);
    Announcer announcer =
        new Announcer(inventory.claims(), outlets.events, outlets.metrics, outlets.statuses);
    Driver driver =
        new Driver(
            api,
            inventory,
            statefulSets,
            records,
            new Owners(api, outlets.missing),
            patcher,
            announcer,
            threads);
    Recreations recreations = new Recreations(driver, outlets.missing, ticker);
    return new Engine(
        new BulkReader(api, inventory),
        new Assessor(
            statefulSets,
            new Gate(api, inventory, slots, ticker),
            new Preflight(api, Preflight.controller(outlets.missing), threads),
            fights),
        new Performer(
            api, inventory, statefulSets, records, patcher, fights, recreations, slots, announcer),
        new Resumer(api, inventory, statefulSets, records, recreations, slots, outlets.wake),
        slots);
  }

  /**
   * For a command that only looks, with a person's rights. It cannot know the controller's limits.
   */
  public static Assessor assessor(ApiServer api, Inventory inventory, Preflight.Caller caller) {
    Ticker ticker = Ticker.systemTicker();
    return new Assessor(
        new StatefulSets(api, inventory.statefulSets()),
        new Gate(
            api,
            inventory,
            new Slots(inventory, Integer.MAX_VALUE, Integer.MAX_VALUE, source -> {}),
            ticker),
        new Preflight(api, caller, Executors.newCachedThreadPool(WorkLoop.daemons("requests"))),
        new ClaimFights(api, ticker));
  }
}
