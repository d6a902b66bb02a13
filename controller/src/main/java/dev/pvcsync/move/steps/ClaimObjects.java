package dev.pvcsync.move.steps;

import com.google.gson.JsonObject;
import dev.pvcsync.api.ReplicaMove;
import dev.pvcsync.kube.Json;
import dev.pvcsync.move.protocol.Side;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The claims and volumes that the move of one claim concerns, as they were read.
 *
 * @param recorded what the record says of the claim, if there is a record
 * @param swap the same, from the swap on
 */
public record ClaimObjects(
    String namespace,
    String template,
    String name,
    Optional<ReplicaMove.Claim> recorded,
    Optional<ReplicaMove.Swap> swap,
    Optional<JsonObject> oldVolume,
    Optional<JsonObject> newVolume,
    Optional<JsonObject> claim,
    Optional<JsonObject> temporary,
    Optional<JsonObject> kept) {

  /** The names of the claim and of its temporary one. */
  Stream<String> mountable() {
    return Stream.concat(
        Stream.of(name),
        recorded.map(ReplicaMove.Claim::temporaryClaim).filter(it -> !it.isEmpty()).stream());
  }

  Optional<JsonObject> volume(Side side) {
    return side == Side.OLD ? oldVolume : newVolume;
  }

  /** The reclaim policy that the record notes for a volume. */
  Optional<String> notedPolicy(Side side) {
    return swap.map(it -> side == Side.OLD ? it.oldReclaimPolicy() : it.newReclaimPolicy());
  }

  static String policyOf(JsonObject volume) {
    return Json.string(volume, "spec", "persistentVolumeReclaimPolicy");
  }
}
