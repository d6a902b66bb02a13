package dev.pvcsync.webhook;

import static dev.pvcsync.Samples.claim;
import static dev.pvcsync.Samples.pvcSync;
import static dev.pvcsync.Samples.statefulSet;
import static dev.pvcsync.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.pvcsync.FakeApi;
import dev.pvcsync.change.Template;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.OptionalRights;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.sync.rules.review.UpdateKind;
import dev.pvcsync.sync.source.Inventory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the webhook makes of attributes classes, on a new claim and in an edit. */
class StorageAdmissionTest {
  private final Inventory inventory = new Inventory();

  @BeforeEach
  void cluster() {
    inventory.statefulSets().put(statefulSet("", "{}"));
    inventory.attributesClasses().stable().put(yaml("{metadata: {name: gold}, driverName: ebs}"));
    inventory.storageClasses().put(yaml("{metadata: {name: ebs}, provisioner: ebs}"));
    inventory.storageClasses().put(yaml("{metadata: {name: rbd}, provisioner: ceph}"));
  }

  @ParameterizedTest
  @CsvSource({"ebs, true", "rbd, false", "unknown, false"})
  void aNewClaimGetsOnlyAClassOfItsOwnDriver(String storageClass, boolean given) {
    assertThat(isGivenGold(storageClass)).isEqualTo(given);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          requests.storage                                       | VolumeAttributesClass | In, values: [gold]    | false
          persistentvolumeclaims                                 | VolumeAttributesClass | In, values: [gold]    | false
          count/persistentvolumeclaims                           | VolumeAttributesClass | Exists                | false
          ebs.storageclass.storage.k8s.io/persistentvolumeclaims | VolumeAttributesClass | NotIn, values: [tin]  | false
          rbd.storageclass.storage.k8s.io/persistentvolumeclaims | VolumeAttributesClass | Exists                | true
          requests.storage                                       | VolumeAttributesClass | In, values: [tin]     | true
          requests.storage                                       | VolumeAttributesClass | NotIn, values: [gold] | true
          requests.storage                                       | VolumeAttributesClass | DoesNotExist          | true
          count/persistentvolumeclaims                           | PriorityClass         | Exists                | true
          """)
  void aNewClaimGetsNoClassWhoseQuotaIsFull(
      String resource, String scope, String operator, boolean given) {
    inventory
        .quotas()
        .put(
            yaml(
                "{metadata: {namespace: ns, name: full}, spec: {hard: {%s: '2'}, scopeSelector: {matchExpressions: [{scopeName: %s, operator: %s}]}}, status: {used: {%s: '2'}}}"
                    .formatted(resource, scope, operator, resource)));

    assertThat(isGivenGold("ebs")).isEqualTo(given);
  }

  @Test
  void anEditToAClassOfAnotherDriverIsDenied() {
    inventory.claims().put(claim("data-db-0", "spec: {storageClassName: rbd}"));
    JsonObject edited = statefulSet("", "{}");
    Json.object(Template.listIn(edited).get(0), "spec")
        .addProperty("volumeAttributesClassName", "gold");

    FakeApi cluster = new FakeApi();
    cluster.has(Resource.ATTRIBUTES_CLASSES, yaml("{metadata: {name: gold}, driverName: ebs}"));
    cluster.has(Resource.STORAGE_CLASSES, yaml("{metadata: {name: rbd}, provisioner: ceph}"));
    JsonObject live = statefulSet("", "{}");
    cluster.has(
        Resource.STATEFUL_SETS,
        new EditDecision.Defer(
                Json.object(live, "spec"),
                "{\"data\":{\"volumeAttributesClassName\":\"gold\"}}",
                List.of())
            .applyTo(live)
            .json());

    assertThat(
            new EditReview(
                    cluster.api(),
                    inventory,
                    OptionalRights.ofController(),
                    name -> Optional.empty())
                .decide(live, edited, UpdateKind.MANIFEST, Duration.ofHours(1)))
        .isInstanceOf(EditDecision.Deny.class)
        .extracting(decision -> ((EditDecision.Deny) decision).why())
        .asString()
        .contains("\"ebs\"", "\"ceph\"");
  }

  private boolean isGivenGold(String storageClass) {
    inventory
        .pvcSyncs()
        .put(pvcSync("sync", "volumeAttributesClassName: gold", "spec: {strategy: ClaimsOnly}"));
    JsonObject claim = claim("data-db-2", "spec: {storageClassName: " + storageClass + "}");
    claim.remove("status");
    return new ClaimCreateAdmission(inventory)
        .review(Json.of("namespace", "ns", "object", claim), false)
        .has("patch");
  }
}
