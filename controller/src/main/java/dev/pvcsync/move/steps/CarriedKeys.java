package dev.pvcsync.move.steps;

import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.objects.Key;
import dev.pvcsync.sync.rules.values.KeyRules;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The labels and annotations that a claim passes on to the one that replaces it. */
public final class CarriedKeys {
  /** These say who set the other keys, and so go where those go. */
  private static final Set<String> BOOKKEEPING =
      Set.of(Names.MANAGED_KEYS, Names.REPLACED_VALUES, Names.IGNORE_KEYS);

  /** With one of these, a tool would take the new claim for its own, and might prune it. */
  private static final List<String> TOOLS =
      List.of(
          "meta.helm.sh/",
          "argocd.argoproj.io/tracking-id",
          "argocd.argoproj.io/instance",
          "kustomize.toolkit.fluxcd.io/name",
          "helm.toolkit.fluxcd.io/name",
          "kubectl.kubernetes.io/last-applied-configuration");

  private CarriedKeys() {}

  /**
   * The new claim's metadata. Kubernetes' own keys stay behind: with {@code
   * pv.kubernetes.io/bind-completed}, the binder would mark the new claim as {@code Lost}.
   *
   * @param driver the name of the old volume's CSI driver, or "" if it has none
   */
  public static JsonObject of(JsonObject claim, String driver, Map<String, String> selector) {
    JsonObject metadata = new JsonObject();
    for (Key.Kind kind : Key.Kind.values()) {
      JsonObject keys = Json.object(claim, "metadata", kind.field()).deepCopy();
      keys.keySet().removeIf(name -> !isCarried(new Key(kind, name), driver, selector));
      metadata.add(kind.field(), keys);
    }
    return metadata;
  }

  private static boolean isCarried(Key key, String driver, Map<String, String> selector) {
    String name = key.name();
    if (BOOKKEEPING.contains(name)
        || (key.kind() == Key.Kind.LABEL && selector.containsKey(name))) {
      return true;
    }
    return !KeyRules.isProtected(key, Map.of())
        && !name.startsWith(driver + "/")
        && TOOLS.stream().noneMatch(name::startsWith);
  }
}
