package dev.pvcsync.webhook;

import com.google.common.collect.Sets;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.model.ClaimView;
import dev.pvcsync.model.ClassView;
import dev.pvcsync.model.Field;
import dev.pvcsync.model.QuotaView;
import dev.pvcsync.model.Size;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import dev.pvcsync.plan.ClaimGrowth;
import dev.pvcsync.plan.ClaimPlanner;
import dev.pvcsync.plan.DriverMatch;
import dev.pvcsync.plan.FieldRules;
import dev.pvcsync.plan.KeyRules;
import dev.pvcsync.source.Inventory;
import dev.pvcsync.source.RequestSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds what is wrong with an edit from the caches alone, before {@link EditReview} asks the
 * cluster. Each answer names the cause and the remedy.
 */
record EditDenials(Inventory inventory, StatefulSetEdit edit) {
  Optional<String> first() {
    List<Optional<String>> faults = new ArrayList<>();
    faults.add(
        FieldRules.ofStatefulSet(edit.live().values(), edit.values())
            .or(this::outOfThePodWebhooksSight));
    List<ClaimGrowth> growth = new ArrayList<>();
    edit.templates().forEach((name, asked) -> faults.add(ofTemplate(name, asked, growth)));
    growth.forEach(each -> faults.add(each.unexpandable(inventory)));
    faults.add(
        ClaimGrowth.overQuota(
            growth, inventory.quotas().byIndex(edit.live().meta().namespace(), QuotaView.ANY)));
    return faults.stream().flatMap(Optional::stream).findFirst();
  }

  /** A StatefulSet can opt in alone, but the webhook for pods can go only by their namespace. */
  private Optional<String> outOfThePodWebhooksSight() {
    String namespace = edit.live().meta().namespace();
    return inventory
        .namespaces()
        .get("", namespace)
        .filter(
            found ->
                !found.enabled() && !"by-statefulset".equals(found.labels().get(Names.ENABLED)))
        .filter(found -> Json.isTrue(edit.after(), "metadata", "labels", Names.ENABLED))
        .filter(found -> edit.request().isSeenByPods(edit.live()))
        .map(
            found ->
                "Pods have to wait for this edit, which takes a label on their namespace. This one opts no other StatefulSet in: kubectl label namespace %s %s=by-statefulset"
                    .formatted(namespace, Names.ENABLED));
  }

  /** Adds to {@code growth} what the template's claims would take. */
  private Optional<String> ofTemplate(String name, Template asked, List<ClaimGrowth> growth) {
    StatefulSetView live = edit.live();
    Template old = edit.oldTemplate(name);
    // What is already pending has been judged, and a denial now would only hold up other edits.
    Template pending = edit.pending().appliedTo(live.templates()).getOrDefault(name, old);
    Set<Field> news =
        Sets.intersection(
            old.values().editsTo(asked.values()).fields(),
            pending.values().editsTo(asked.values()).fields());
    Size size = asked.storage();
    Optional<String> fault =
        news.contains(Field.STORAGE) && !size.isUsable()
            ? Optional.of(
                "storage %s is no size that a claim can have. Write one such as 20Gi."
                    .formatted(Json.quote(size.text())))
            : KeyRules.checkManifest(name, live.with(edit.values()), asked)
                .or(() -> FieldRules.ofTemplate(old, asked));
    if (fault.isPresent()) {
      return fault.map(text -> "Template " + name + ": " + text);
    }
    List<ClaimView> claims = new ClaimPlanner(inventory).claimsOf(live, name);
    if (news.contains(Field.STORAGE) && new RequestSource(live).raises(name, size, live)) {
      claims.stream()
          .filter(claim -> claim.isSmallerThan(size))
          .forEach(claim -> growth.add(ClaimGrowth.of(claim, claim.content().withStorage(size))));
    }
    List<ClassView> classes = inventory.storageClasses().all().toList();
    Optional<String> newClass = FieldRules.newStorageClass(old, asked);
    // With no class in sight, they may not be readable. The preflight asks again.
    if (newClass.isPresent()
        && !classes.isEmpty()
        && inventory.storageClasses().get("", newClass.get()).isEmpty()) {
      return newClass.map(FieldRules::noSuchClass);
    }
    DriverMatch drivers = new DriverMatch(classes);
    List<ClaimView> following =
        claims.stream()
            .filter(claim -> asked.asIfNew(claim.content()).equals(claim.content()))
            .toList();
    return inventory
        .attributesClasses()
        .get("", asked.attributesClass())
        .filter(found -> news.contains(Field.ATTRIBUTES_CLASS) || newClass.isPresent())
        .flatMap(
            found ->
                drivers.mismatch(found, following).or(() -> drivers.mismatch(found, name, asked)));
  }
}
