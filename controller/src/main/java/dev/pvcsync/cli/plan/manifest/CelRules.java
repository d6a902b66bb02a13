package dev.pvcsync.cli.plan.manifest;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.pvcsync.kube.Json;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The CRD's CEL rules in Java, found by their exact text. This spares the jar a CEL engine. */
final class CelRules {
  private static final Map<String, Predicate<JsonObject>> RULES =
      Map.of(
          "has(self.rename) != has(self.volumeClaimTemplates)",
          self -> self.has("rename") != self.has("volumeClaimTemplates"),
          "self.all(one, self.all(other, one == other || self[one] != self[other]))",
          self -> Set.copyOf(self.asMap().values()).size() == self.size(),
          "self.all(name, !(self[name] in self))",
          self -> Json.stringMap(self).values().stream().noneMatch(self::has),
          "has(self.names) != has(self.selector)",
          self -> self.has("names") != self.has("selector"),
          "(has(self.matchLabels) && size(self.matchLabels) > 0) ||"
              + " (has(self.matchExpressions) && size(self.matchExpressions) > 0)",
          self ->
              !Json.object(self, "matchLabels").isEmpty()
                  || !Json.objects(self, "matchExpressions").isEmpty(),
          "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
          self ->
              Json.string(self, "operator").endsWith("In")
                  != Json.strings(self, "values").isEmpty(),
          "!has(self.annotations) || !has(self.removeAnnotations) ||"
              + " self.removeAnnotations.all(k, !(k in self.annotations))",
          self -> apart(self, "annotations", "removeAnnotations"),
          "!has(self.labels) || !has(self.removeLabels) ||"
              + " self.removeLabels.all(k, !(k in self.labels))",
          self -> apart(self, "labels", "removeLabels"),
          "!has(self.storage) && !has(self.storageClassName) &&"
              + " !has(self.volumeAttributesClassName)",
          self ->
              Stream.of("storage", "storageClassName", "volumeAttributesClassName")
                  .noneMatch(self::has),
          "has(self.storageClassName) || has(self.storage) || has(self.accessModes)",
          self -> Stream.of("storageClassName", "storage", "accessModes").anyMatch(self::has));

  /** Those whose {@code self} is no object. */
  private static final Map<String, Predicate<JsonElement>> OF_VALUES =
      Map.of(
          "self.matches('^[0-9.]*[1-9]')", self -> Json.string(self).matches("[0-9.]*[1-9].*"),
          "size(self) == 1 || !('ReadWriteOncePod' in self)",
              self ->
                  Json.strings(self).size() == 1
                      || !Json.strings(self).contains("ReadWriteOncePod"));

  /** That all keys of a map or items of a list match a pattern, or that none does. */
  private static final Pattern EACH_KEY =
      Pattern.compile("self\\.all\\(k, (!?)k\\.matches\\('(.*)'\\)\\)");

  private CelRules() {}

  static Predicate<JsonElement> of(String rule) {
    if (rule.contains("oldSelf")) {
      return self ->
          true; // It is about a create or an update, and a file does not show which it is.
    }
    if (OF_VALUES.containsKey(rule)) {
      return OF_VALUES.get(rule);
    }
    Matcher eachKey = EACH_KEY.matcher(rule);
    if (eachKey.matches()) {
      Predicate<String> matches = Pattern.compile(eachKey.group(2)).asPredicate();
      return self ->
          Stream.concat(Json.object(self).keySet().stream(), Json.strings(self).stream())
              .allMatch(eachKey.group(1).isEmpty() ? matches : matches.negate());
    }
    Predicate<JsonObject> known =
        requireNonNull(
            RULES.get(CharMatcher.whitespace().trimAndCollapseFrom(rule, ' ')),
            "CelRules lacks the CRD's rule " + rule);
    return self -> known.test(Json.object(self));
  }

  private static boolean apart(JsonObject self, String set, String removed) {
    return Json.strings(self, removed).stream().noneMatch(Json.object(self, set)::has);
  }
}
