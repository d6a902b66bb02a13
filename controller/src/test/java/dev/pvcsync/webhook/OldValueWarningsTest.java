package dev.pvcsync.webhook;

import static dev.pvcsync.Samples.claim;
import static dev.pvcsync.Samples.pvcSync;
import static dev.pvcsync.Samples.statefulSet;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.sync.rules.review.StatefulSetEdit;
import dev.pvcsync.sync.rules.review.UpdateKind;
import dev.pvcsync.sync.source.Inventory;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What an edit's warnings say of the values that it overwrites or removes. */
class OldValueWarningsTest {
  private final Inventory inventory = new Inventory();

  @Test
  void eachKeyIsNamedWithEachValueThatItHas() {
    inventory.claims().put(claim("data-db-0", "metadata: {labels: {gone: a, tier: by-hand}}"));
    inventory.claims().put(claim("data-db-1", "metadata: {labels: {gone: b, theirs: x}}"));

    assertThat(warnings("labels: {gone: a}", "labels: {tier: gold}"))
        .containsExactly(
            "pvc-sync will remove label \"gone\", which is \"a\" on template data, data-db-0",
            "pvc-sync will remove label \"gone\", which is \"b\" on data-db-1",
            "pvc-sync will overwrite label \"tier\", which is \"by-hand\" on data-db-0");
  }

  @Test
  void aValueThatStaysIsNotNamed() {
    inventory
        .claims()
        .put(
            claim(
                "data-db-0",
                "metadata: {labels: {own: x, ignored: x}, annotations: {pvcsync.dev/ignore-keys:"
                    + " ignored}}"));
    inventory.pvcSyncs().put(pvcSync("p", "labels: {own: x}", "{}"));

    assertThat(warnings("labels: {same: a}", "labels: {same: a, own: b, ignored: b, added: b}"))
        .isEmpty();
  }

  /** The consent to leave a volume stands for the word that removing a template takes. */
  @Test
  void claimsAreNamedHoweverTheEditWasAllowed() {
    inventory.claims().put(claim("data-db-0", "metadata: {labels: {tier: by-hand}}"));
    JsonObject live =
        statefulSet(
            "",
            "spec: {volumeClaimTemplates: [{metadata: {name: data}}, {metadata: {name: logs}}]}");

    assertThat(warnings(live, "labels: {tier: gold}"))
        .singleElement()
        .asString()
        .contains("by-hand");
  }

  @Test
  void aValueIsShownAsText() {
    assertThat(warnings("annotations: {a: \"100%s \\\"q\\\"\\n\\e[2J\\x9b\\u202e\"}", ""))
        .singleElement()
        .asString()
        .contains("\"100%s \\\"q\\\"\\n\\u001b[2J\\u009b\\u202e\"");
  }

  /** The API server cuts every warning short once they exceed 4,096 characters in all. */
  @Test
  void manyLongValuesLeaveRoomForTheOtherWarnings() {
    String keys =
        IntStream.range(0, 200)
            .mapToObj(i -> "k" + i + ": " + "v".repeat(50 * (i % 2) + 1))
            .collect(joining(", "));

    List<String> warnings =
        warnings("annotations: {a: %s, %s}".formatted("v".repeat(2000), keys), "");

    assertThat(String.join("", warnings).length()).isBetween(1500, 2500);
    assertThat(warnings).last().asString().contains(201 - (warnings.size() - 1) + " more values");
  }

  private List<String> warnings(String before, String after) {
    return warnings(statefulSet(before, "{}"), after);
  }

  private List<String> warnings(JsonObject live, String after) {
    inventory.statefulSets().put(live);
    StatefulSetEdit edit = StatefulSetEdit.of(live, statefulSet(after, "{}"), UpdateKind.PARTIAL);
    return new EditWarnings(inventory, edit)
        .all(Map.of()).stream()
            .filter(warning -> warning.matches("pvc-sync will (overwrite|remove) .*"))
            .toList();
  }
}
