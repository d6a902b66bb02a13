package dev.pvcsync.move.steps;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CarriedKeysTest {
  @Test
  void theKeysOfKubernetesOfTheDriverAndOfToolsStayBehind() {
    JsonObject claim =
        parse(
            """
            {"metadata": {
              "uid": "1",
              "annotations": {
                "pv.kubernetes.io/bind-completed": "yes",
                "volume.kubernetes.io/selected-node": "a",
                "volume.beta.kubernetes.io/storage-class": "gp2",
                "ebs.csi.aws.com/iops": "4000",
                "meta.helm.sh/release-name": "db",
                "pvcsync.dev/managed-spec": "{}",
                "pvcsync.dev/managed-keys": "{}",
                "helm.sh/resource-policy": "keep",
                "backup": "daily"},
              "labels": {"argocd.argoproj.io/instance": "db", "app": "db"}}}
            """);

    assertThat(CarriedKeys.of(claim, "ebs.csi.aws.com", Map.of()))
        .isEqualTo(
            parse(
                """
                {"annotations": {
                  "pvcsync.dev/managed-keys": "{}",
                  "helm.sh/resource-policy": "keep",
                  "backup": "daily"},
                 "labels": {"app": "db"}}
                """));
  }

  @Test
  void aLabelOfTheSelectorIsCarriedWhoeverItsPrefixNames() {
    JsonObject claim = parse("{'metadata': {'labels': {'csi.example.com/role': 'db'}}}");

    assertThat(CarriedKeys.of(claim, "csi.example.com", Map.of("csi.example.com/role", "db")))
        .isEqualTo(parse("{'annotations': {}, 'labels': {'csi.example.com/role': 'db'}}"));
  }

  private static JsonObject parse(String json) {
    return JsonParser.parseString(json).getAsJsonObject();
  }
}
