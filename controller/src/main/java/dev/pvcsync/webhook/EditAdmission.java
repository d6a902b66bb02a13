package dev.pvcsync.webhook;

import com.google.common.collect.Lists;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.change.RequestNotes;
import dev.pvcsync.change.RequestedChange;
import dev.pvcsync.change.StandInVolumes;
import dev.pvcsync.change.StatefulSetView;
import dev.pvcsync.change.StoredStandIns;
import dev.pvcsync.kube.ApiFailure;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Text;
import dev.pvcsync.sync.rules.Rules;
import dev.pvcsync.sync.rules.review.Refusal;
import dev.pvcsync.sync.rules.review.StatefulSetEdit;
import dev.pvcsync.sync.rules.review.UpdateKind;
import dev.pvcsync.sync.rules.review.UpdateReview;
import dev.pvcsync.sync.source.Inventory;
import dev.pvcsync.sync.source.RequestSource;
import dev.pvcsync.tools.DeploymentTools;
import java.util.List;

/**
 * Decides on an update of a StatefulSet, before anything is planned for it. Where it changes only
 * what pvc-sync can change, the fixed fields stay as they are and a request is noted for the
 * controller. Which StatefulSets have opted in is for the webhook configuration to say.
 */
public record EditAdmission(ApiServer api, Inventory inventory, OptionalRights rights) {
  public EditDecision decide(JsonObject before, JsonObject after, UpdateKind kind) {
    StatefulSetEdit edit = StatefulSetEdit.of(before, after, kind);
    StatefulSetView live = edit.live();
    if (live.held() && edit.removesRequest() && kind == UpdateKind.PARTIAL && edit.isEmpty()) {
      return new EditDecision.Deny(
          "pvc-sync is recreating StatefulSet %s, so its request cannot be taken back any more. In a few seconds, undo it by another edit."
              .formatted(live.name()));
    }
    if (live.makesPodsWait()) {
      return whilePodsWait(edit, kind);
    }
    if (kind == UpdateKind.EMPTY_PATCH && !live.request().isEmpty()) {
      return builtOnLiveValues(
          live,
          "This patch changes nothing, since the StatefulSet does not show the edit that waits.");
    }
    boolean changeable = edit.beyondHelp().isEmpty();
    if (edit.isEmpty() && changeable) {
      return optsOut(edit) || StatefulSetView.of(after).ownedByDruid()
          ? new EditDecision.Pass()
          : takeBack(edit, kind);
    }
    if (optsOut(edit)) {
      return new EditDecision.LeaveToKubernetes(
          "the StatefulSet opts out, by the label " + Names.ENABLED);
    }
    if (changeable && kind == UpdateKind.PARTIAL && !edit.waitingEditsLeftOut().isEmpty()) {
      return builtOnLiveValues(
          live,
          "This update would drop an earlier edit that waits: %s."
              .formatted(Text.some(edit.waitingEditsLeftOut())));
    }
    UpdateReview update = new UpdateReview(api, rights, inventory, edit);
    if (changeable
        && update.updated().updatesInPlace()
        && update.request().effectsOn(live).isEmpty()) {
      return new EditDecision.Pass();
    }
    try {
      return defer(update, kind, Rules.check(update));
    } catch (Refusal e) {
      return EditDecision.Deny.of(e.why());
    } catch (ApiFailure e) {
      return new EditDecision.Deny(
          "pvc-sync could not read which volumes the pods have: %s. Retry."
              .formatted(e.getMessage()));
    }
  }

  private EditDecision defer(UpdateReview update, UpdateKind kind, RequestNotes verdict) {
    StatefulSetEdit edit = update.edit();
    StatefulSetView live = edit.live();
    RequestedChange request = update.request();
    if (live.held() && request.isSeenByPods(live)) {
      return new EditDecision.Wait(beingRecreated(live));
    }
    boolean paused = update.updated().disabled() || inventory.isPaused(live.meta().namespace());
    RequestNotes notes =
        kind == UpdateKind.MANIFEST_PATCH && request.unsetsAnything(live)
            ? verdict.withEarlierManifest(edit.before())
            : verdict;
    List<String> warnings =
        paused
            ? Lists.newArrayList(
                "pvc-sync is disabled here, and will change volumeClaimTemplates and claims once it"
                    + " is enabled again")
            : new EditWarnings(inventory, edit).all(verdict.renamed());
    update.words().unknownWords().ifPresent(warnings::add);
    return new EditDecision.Defer(edit.interimSpec(), notes.addedTo(request), warnings);
  }

  /**
   * An update that asks for nothing new ends a request if it comes from a manifest, or removes the
   * annotation.
   */
  private EditDecision takeBack(StatefulSetEdit edit, UpdateKind kind) {
    StatefulSetView live = edit.live();
    if (live.request().isEmpty() || (kind == UpdateKind.PARTIAL && !edit.removesRequest())) {
      // A patch towards the earlier manifest does not know of a stand-in that a request has left.
      return live.request().isEmpty() && !StandInVolumes.in(edit.after()).isEmpty()
          ? new EditDecision.Defer(edit.interimSpec(), "", List.of())
          : new EditDecision.Pass();
    }
    List<String> warnings = new EditWarnings(inventory, edit).ofSizes();
    warnings.add("pvc-sync dropped the pending change, which this update takes back");
    JsonObject interim = Json.of("spec", edit.interimSpec());
    if (kind == UpdateKind.PARTIAL) {
      StoredStandIns.usersValues(edit.values(), edit.pending()).writeTo(interim);
    }
    return new EditDecision.Defer(
        Json.object(interim, "spec"), live.held() ? edit.request().format() : "", warnings);
  }

  /**
   * The live object lacks the edit that waits, so an update that was worked out from it may mean
   * something else than it says. Only three kinds are beyond doubt: scaling, the same edit again,
   * and taking it back.
   */
  private EditDecision whilePodsWait(StatefulSetEdit edit, UpdateKind kind) {
    StatefulSetView live = edit.live();
    if (edit.isEmpty() && kind != UpdateKind.EMPTY_PATCH) {
      boolean takesBack =
          kind == UpdateKind.PARTIAL
              ? edit.removesRequest()
              : !edit.pending().unsetsAnything(live)
                  || DeploymentTools.isBuiltAnew(edit.before(), edit.after())
                  || restoresTheEarlierManifest(edit);
      if (takesBack && !live.held()) {
        return takeBack(edit, kind);
      }
      if (kind == UpdateKind.PARTIAL && edit.onlyScalesTo(Json.object(edit.after(), "spec"))) {
        return new EditDecision.Pass();
      }
    } else if (!edit.isEmpty()
        && edit.beyondHelp().isEmpty()
        && RequestNotes.in(live.request()).addedTo(edit.request()).equals(live.request())
        && edit.onlyScalesTo(edit.interimSpec())) {
      return new EditDecision.Defer(edit.interimSpec(), live.request(), List.of());
    }
    if (!live.held() && "false".equals(live.labels().get(Names.ENABLED))) {
      return new EditDecision.Deny(
          "An earlier edit of StatefulSet %s is not carried out while it opts out, by the label %s. %s"
              .formatted(live.name(), Names.ENABLED, new RequestSource(live).wayBack()));
    }
    return live.isRequestStalled() && !live.held()
        ? new EditDecision.Deny(
            "An earlier edit of StatefulSet %s has stalled, and its events have the cause. Remove that and retry. %s"
                .formatted(live.name(), new RequestSource(live).wayBack()))
        : new EditDecision.Wait(beingRecreated(live));
  }

  /**
   * A patch says nothing of a field that the live object still has, so only the rest shows that it
   * is a rollback. If that is unchanged too, it may as well be a retry, which is the likelier once
   * the edit has stalled.
   */
  private static boolean restoresTheEarlierManifest(StatefulSetEdit edit) {
    String restored = RequestNotes.manifestOf(edit.after());
    return restored.equals(RequestNotes.in(edit.live().request()).earlierManifest())
        && !(edit.live().isRequestStalled()
            && restored.equals(RequestNotes.manifestOf(edit.before())));
  }

  /**
   * A patch cannot be told from a whole new value, so merging it with the request would be a guess.
   */
  private static EditDecision builtOnLiveValues(StatefulSetView live, String what) {
    return live.held()
        ? new EditDecision.Wait(beingRecreated(live))
        : new EditDecision.Deny(
            "%s Retry once that edit has been made, or run kubectl -n %s annotate statefulset %s %s- to take it back."
                .formatted(what, live.meta().namespace(), live.name(), Names.REQUESTED_TEMPLATES));
  }

  static String beingRecreated(StatefulSetView statefulSet) {
    return "pvc-sync is recreating StatefulSet %s, and this update cannot be made meanwhile. Retry in a few seconds."
        .formatted(statefulSet.name());
  }

  /** A selector also matches the old object. */
  private static boolean optsOut(StatefulSetEdit edit) {
    String was = Json.string(edit.before(), "metadata", "labels", Names.ENABLED);
    String is = Json.string(edit.after(), "metadata", "labels", Names.ENABLED);
    return is.equals("false") || (was.equals("true") && !is.equals("true"));
  }
}
