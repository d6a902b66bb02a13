package dev.pvcsync.cli.plan.manifest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.gson.JsonObject;
import dev.pvcsync.kube.Json;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Fails when the CRD asks for something that {@code plan} would not check without a cluster. */
class SchemaValidationTest {
  private static final List<JsonObject> SCHEMAS =
      Stream.of(
              SchemaValidation.PVC_SYNC,
              SchemaValidation.CLUSTER_PVC_SYNC,
              SchemaValidation.PVC_MOVE)
          .flatMap(SchemaValidationTest::within)
          .toList();

  @Test
  void everyRuleOfTheCrdIsKnown() {
    assertThat(SCHEMAS.stream().flatMap(schema -> rules(schema).stream()))
        .isNotEmpty()
        .allSatisfy(
            rule -> {
              assertThat(rule.keySet())
                  .contains("rule", "message")
                  .isSubsetOf("rule", "message", "optionalOldSelf");
              assertThatCode(() -> CelRules.of(Json.string(rule, "rule")))
                  .doesNotThrowAnyException();
            });
  }

  @Test
  void everyKeywordAndTypeOfTheCrdIsKnown() {
    String known =
        "type|nullable|description|default|required|properties|additionalProperties|items|enum|pattern"
            + "|(min|max)(Properties|Items|Length)|x-kubernetes-(validations|list-type|map-type)";

    assertThat(SCHEMAS)
        .allSatisfy(
            schema -> {
              assertThat(schema.keySet()).allMatch(keyword -> keyword.matches(known));
              assertThat(Json.string(schema, "type")).isIn("object", "array", "string", "boolean");
            });
  }

  private static List<JsonObject> rules(JsonObject schema) {
    return Json.objects(schema, "x-kubernetes-validations");
  }

  /** A schema and all below it, but for the status, which a file does not set. */
  private static Stream<JsonObject> within(JsonObject schema) {
    Stream<JsonObject> below =
        Stream.concat(
            Json.object(schema, "properties").keySet().stream()
                .filter(name -> !name.equals("status"))
                .map(name -> Json.object(schema, "properties", name)),
            Stream.of("items", "additionalProperties")
                .filter(schema::has)
                .map(keyword -> Json.object(schema, keyword)));
    return Stream.concat(Stream.of(schema), below.flatMap(SchemaValidationTest::within));
  }
}
