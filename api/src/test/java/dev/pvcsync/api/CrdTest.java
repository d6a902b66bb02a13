package dev.pvcsync.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.annotations.SerializedName;
import io.kubernetes.client.openapi.models.V1ObjectMeta;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;

/** Holds the CRDs and the Java types to the same fields. */
class CrdTest {
  private static final Gson GSON = new Gson();
  private static final Set<String> STANDARD = Set.of("apiVersion", "kind", "metadata");

  @ParameterizedTest
  @CsvSource({
    "pvcsyncs, dev.pvcsync.api.PvcSync",
    "pvcmoves, dev.pvcsync.api.PvcMove",
    "replicamoves, dev.pvcsync.api.ReplicaMove",
    "clusterpvcsyncs, dev.pvcsync.api.ClusterPvcSync",
    "statefulsetrecreations, dev.pvcsync.api.StatefulSetRecreation"
  })
  void schemaAndTypeHaveTheSameDescribedFields(String plural, Class<?> type) throws Exception {
    Object yaml = new Yaml().load(Files.readString(Path.of("..", "crds", plural + ".yaml")));
    JsonObject spec = GSON.toJsonTree(yaml).getAsJsonObject().getAsJsonObject("spec");
    JsonObject version = spec.getAsJsonArray("versions").get(0).getAsJsonObject();

    assertThat(spec.get("group").getAsString() + "/" + version.get("name").getAsString())
        .isEqualTo(Names.API_VERSION);
    assertThat(spec.getAsJsonObject("names").get("kind").getAsString())
        .isEqualTo(type.getField("KIND").get(null));
    assertThat(type.getField("PLURAL").get(null)).isEqualTo(plural);
    compare(plural, version.getAsJsonObject("schema").getAsJsonObject("openAPIV3Schema"), type);
  }

  private static void compare(String path, JsonObject schema, Type type) {
    assertThat(schema.has("x-kubernetes-preserve-unknown-fields")).as(path).isFalse();
    assertThat(schema.get("type").getAsString()).as(path).isEqualTo(jsonType(type));
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      String nested = generic.getRawType() == List.class ? "items" : "additionalProperties";
      compare(path + "[]", schema.getAsJsonObject(nested), arguments[arguments.length - 1]);
    } else if (type instanceof Class<?> constants && constants.isEnum()) {
      assertThat(GSON.toJsonTree(constants.getEnumConstants()).getAsJsonArray())
          .as(path)
          .containsAll(schema.getAsJsonArray("enum"));
    } else if (jsonType(type).equals("object") && type != V1ObjectMeta.class) {
      JsonObject properties = schema.getAsJsonObject("properties");
      Map<String, Type> fields = fields((Class<?>) type);
      properties
          .asMap()
          .values()
          .removeIf(
              property ->
                  property.toString().matches("[^{]*\\{[^{]*\"description\":\"Refused\\.[^{]*"));
      assertThat(properties.keySet()).as(path).isEqualTo(fields.keySet());
      fields.forEach(
          (name, field) -> {
            JsonObject property = properties.getAsJsonObject(name);
            assertThat(property.has("description") || STANDARD.contains(name))
                .as("%s.%s is described", path, name)
                .isTrue();
            compare(path + "." + name, property, field);
          });
    }
  }

  private static Map<String, Type> fields(Class<?> type) {
    return type.isRecord()
        ? Stream.of(type.getRecordComponents())
            .collect(Collectors.toMap(RecordComponent::getName, RecordComponent::getGenericType))
        : Stream.of(type.getDeclaredFields())
            .filter(field -> field.isAnnotationPresent(SerializedName.class))
            .collect(Collectors.toMap(Field::getName, Field::getGenericType));
  }

  private static String jsonType(Type type) {
    if (type instanceof ParameterizedType generic) {
      return generic.getRawType() == List.class ? "array" : "object";
    }
    if (type == String.class || ((Class<?>) type).isEnum()) {
      return "string";
    }
    return Map.<Type, String>of(
            int.class,
            "integer",
            long.class,
            "integer",
            Boolean.class,
            "boolean",
            boolean.class,
            "boolean")
        .getOrDefault(type, "object");
  }
}
