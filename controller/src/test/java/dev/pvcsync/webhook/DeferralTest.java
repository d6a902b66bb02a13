package dev.pvcsync.webhook;

import static dev.pvcsync.Samples.statefulSet;
import static dev.pvcsync.Samples.yaml;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.pvcsync.Samples;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeferralTest {
  private static final String PENDING =
      "metadata: {annotations: {pvcsync.dev/requested-templates:"
          + " '{\"data\":{\"labels\":{\"a\":\"b\"}}}'}}";

  private final JsonObject live = statefulSet("", "{}");

  @Test
  void anEditOfKeysIsPutBackAndNoted() {
    JsonObject response = review(live, statefulSet("labels: {a: b}", "{}"), "kubectl-edit");

    assertThat(patched(response, "/spec/volumeClaimTemplates"))
        .isEqualTo(Json.at(live, "spec", "volumeClaimTemplates"));
    assertThat(request(response)).isEqualTo("{\"data\":{\"labels\":{\"a\":\"b\"}}}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "metadata: {namespace: unwatched}",
        "metadata: {annotations: {pvcsync.dev/disabled: 'true'}}",
        "metadata: {labels: {pvcsync.dev/enabled: 'false'}}",
        "metadata: {ownerReferences: [{kind: Druid, controller: true}]}"
      })
  void anEditThatNothingWouldActOnIsLeftToKubernetes(String why) {
    assertThat(review(live, statefulSet("labels: {a: b}", why), "helm"))
        .isEqualTo(yaml("allowed: true"));
  }

  @Test
  void aProtectedKeyIsDenied() {
    JsonObject response =
        review(live, statefulSet("labels: {pv.kubernetes.io/x: b}", "{}"), "helm");

    assertThat(Json.number(response, "status", "code")).isEqualTo(403);
    assertThat(Json.string(response, "status", "message"))
        .contains("Template data", "is protected");
  }

  @Test
  void onlyAWholeManifestTakesARequestBack() {
    JsonObject pending = statefulSet("", PENDING);

    assertThat(review(pending, pending, "kubectl-scale")).isEqualTo(yaml("allowed: true"));
    assertThat(request(review(pending, pending, "helm"))).isEmpty();
  }

  @Test
  void goingBackDuringAHoldIsARequestOfItsOwn() {
    JsonObject held =
        Samples.merge(statefulSet("", PENDING), yaml("metadata: {finalizers: [pvcsync.dev/hold]}"));

    assertThat(request(review(held, held, "helm"))).isEqualTo("{\"data\":{}}");
  }

  private JsonObject review(JsonObject before, JsonObject after, String manager) {
    JsonObject request =
        Json.of(
            "operation",
            "UPDATE",
            "resource",
            Json.of("resource", "statefulsets"),
            "namespace",
            Meta.of(after).namespace(),
            "options",
            Json.of("fieldManager", manager),
            "oldObject",
            before,
            "object",
            after);
    return new Deferral("ns"::equals).review(request);
  }

  private static String request(JsonObject response) {
    return Json.string(patched(response, "/metadata/annotations"), Names.REQUESTED_TEMPLATES);
  }

  private static JsonElement patched(JsonObject response, String path) {
    String patch = new String(Base64.getDecoder().decode(Json.string(response, "patch")), UTF_8);
    return Json.objects(JsonParser.parseString(patch)).stream()
        .filter(operation -> Json.string(operation, "path").equals(path))
        .findFirst()
        .orElseThrow()
        .get("value");
  }
}
