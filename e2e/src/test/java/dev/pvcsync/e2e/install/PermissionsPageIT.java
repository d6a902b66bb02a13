package dev.pvcsync.e2e.install;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.gson.JsonObject;
import dev.pvcsync.e2e.process.Repo;
import dev.pvcsync.e2e.support.ClusterBase;
import dev.pvcsync.kube.Json;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The tables of {@code docs/permissions.md} are those of the rendered chart. */
class PermissionsPageIT extends ClusterBase {
  @Test
  void theManualListsEachWebhookAndPolicy() {
    Map<String, JsonObject> objects = ChartIT.render("helm", "moveVolumes: true");
    Stream<String> webhooks =
        Json.objects(objects.get("MutatingWebhookConfiguration/pvc-sync-webhook"), "webhooks")
            .stream()
            .map(
                webhook ->
                    Json.string(webhook, "name").replace(".pvcsync.dev", "")
                        + " webhook, "
                        + Json.string(webhook, "failurePolicy"));
    Stream<String> policies =
        objects.keySet().stream()
            .filter(key -> key.startsWith("ValidatingAdmissionPolicy/"))
            .map(key -> key.replaceAll(".*/", "") + " policy");

    assertThat(
            Pattern.compile("(?m)^\\| `([^`]+)` \\| (webhook, \\w+|policy) \\|")
                .matcher(Repo.read(Repo.path("docs/permissions.md")))
                .results()
                .map(row -> row.group(1) + " " + row.group(2)))
        .containsExactlyInAnyOrderElementsOf(Stream.concat(webhooks, policies).toList());
  }

  @Test
  void theManualListsEachRight() {
    Set<String> granted =
        Stream.of("{moveVolumes: true, uninstallHook: true}", "{namespaces: [one]}")
            .flatMap(values -> ChartIT.render("helm", values).entrySet().stream())
            .filter(object -> object.getKey().matches("(Cluster)?Role/.*(?<!-view|-edit)"))
            .flatMap(role -> Json.objects(role.getValue(), "rules").stream())
            .flatMap(
                rule ->
                    Lists.cartesianProduct(
                        Json.strings(rule, "verbs"), Json.strings(rule, "resources"))
                        .stream())
            .map(String::valueOf)
            .collect(Collectors.toSet());
    Pattern quoted = Pattern.compile("`([^`]+)`");

    assertThat(
            Pattern.compile(
                    "(?m)^\\| (`[^|]+) \\| ((?:(?:get|list|watch|create|update|patch|delete)(?:,"
                        + " )?)+) \\|")
                .matcher(Repo.read(Repo.path("docs/permissions.md")))
                .results()
                .flatMap(
                    row ->
                        Lists.cartesianProduct(
                            Splitter.on(", ").splitToList(row.group(2)),
                            quoted
                                .matcher(row.group(1))
                                .results()
                                .map(name -> name.group(1))
                                .toList())
                            .stream())
                .map(String::valueOf))
        .hasSameElementsAs(granted);
  }
}
