package dev.pvcsync.source;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.gson.JsonObject;
import dev.pvcsync.api.Names;
import dev.pvcsync.kube.Json;
import dev.pvcsync.kube.Meta;
import dev.pvcsync.kube.Resource;
import dev.pvcsync.kube.Store;
import dev.pvcsync.model.Manifests;
import dev.pvcsync.model.Overlay;
import dev.pvcsync.model.Size;
import dev.pvcsync.model.SourceId;
import dev.pvcsync.model.StatefulSetView;
import dev.pvcsync.model.Template;
import dev.pvcsync.model.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A Druid resource. Its operator fails until the live templates equal the resource's exactly, so
 * this source replaces a template's keys where a PVCSync would add to them.
 *
 * @param nodes the templates of each node's StatefulSet, by the names of both
 * @param operatorResizes whether the operator grows volumes itself
 */
public record DruidSource(
    Meta meta,
    long generation,
    boolean disabled,
    boolean operatorResizes,
    Map<String, Map<String, Wanted>> nodes)
    implements TemplateSource {

  /** A template as the resource has it. */
  public record Wanted(Template template, Map<String, String> fixedFields, boolean clusterWide) {}

  public static DruidSource of(JsonObject json) {
    Meta meta = Meta.of(json);
    Map<String, Map<String, Wanted>> nodes = new TreeMap<>();
    Json.object(json, "spec", "nodes")
        .asMap()
        .forEach(
            (key, node) -> {
              if (!Json.string(node, "kind").equals("Deployment")) {
                List<JsonObject> templates =
                    Stream.concat(
                            Template.listIn(json).stream(),
                            Json.objects(node, "volumeClaimTemplates").stream())
                        .toList();
                nodes.put(
                    "druid-" + meta.name() + "-" + key,
                    Template.byName(
                        templates,
                        template ->
                            wanted(
                                template,
                                !Json.objects(node, "volumeClaimTemplates").contains(template))));
              }
            });
    boolean disabled =
        Manifests.isAnnotatedTrue(json, Names.DISABLED)
            || Manifests.isAnnotatedTrue(json, "druid.apache.org/ignored")
            || Manifests.isTerminating(json)
            || (Json.isTrue(json, "spec", "disablePVCAnnotationUpdate")
                && !Manifests.isAnnotatedTrue(json, Names.REPLACE_BUILTIN));
    return new DruidSource(
        meta,
        Json.number(json, "metadata", "generation"),
        disabled,
        Json.isTrue(json, "spec", "scalePvcSts"),
        nodes);
  }

  private static Wanted wanted(JsonObject template, boolean clusterWide) {
    return new Wanted(Template.read(template), Template.fixedFields(template), clusterWide);
  }

  @Override
  public SourceId id() {
    return new SourceId(Resource.DRUIDS.kind(), meta.namespace(), meta.name());
  }

  @Override
  public List<String> tags() {
    return List.copyOf(nodes.keySet());
  }

  @Override
  public boolean selects(StatefulSetView statefulSet) {
    return nodes.containsKey(statefulSet.name()) && statefulSet.controllerUid().equals(meta.uid());
  }

  @Override
  public Group group(Store<StatefulSetView> statefulSets) {
    Group named = Group.named(nodes.keySet(), meta.namespace(), statefulSets);
    return new Group(named.members().stream().filter(this::selects).toList(), named.missing());
  }

  @Override
  public String keeper() {
    return id().kind() + " " + id().name();
  }

  /** Size stays the operator's job. */
  @Override
  public Map<String, Template> templates(StatefulSetView statefulSet) {
    Map<String, Template> templates = new TreeMap<>();
    statefulSet
        .templates()
        .forEach(
            (name, live) ->
                wanted(statefulSet, name)
                    .map(Wanted::template)
                    .ifPresent(
                        wanted ->
                            templates.put(
                                name,
                                new Template(
                                    wanted.keys(), live.storage(), wanted.attributesClass()))));
    return templates;
  }

  @Override
  public Map<String, Overlay> claimSpecs(StatefulSetView statefulSet) {
    return Map.copyOf(
        Maps.transformValues(
            templates(statefulSet), wanted -> Overlay.ofSpec(Size.NONE, wanted.attributesClass())));
  }

  private Optional<Wanted> wanted(StatefulSetView statefulSet, String template) {
    return Optional.ofNullable(nodes.getOrDefault(statefulSet.name(), Map.of()).get(template));
  }

  @Override
  public Optional<String> caveat(StatefulSetView statefulSet) {
    List<String> causes = new ArrayList<>();
    for (String name :
        Sets.union(
            nodes.getOrDefault(statefulSet.name(), Map.of()).keySet(),
            statefulSet.templates().keySet())) {
      Template live = statefulSet.templates().get(name);
      Optional<Wanted> wanted = wanted(statefulSet, name);
      if (live == null || wanted.isEmpty()) {
        causes.add(
            "template %s is %s".formatted(Json.quote(name), live == null ? "added" : "removed"));
        continue;
      }
      Map<String, String> is = statefulSet.fixedFields().getOrDefault(name, Map.of());
      Map<String, String> asked = wanted.get().fixedFields();
      Sets.union(is.keySet(), asked.keySet()).stream()
          .filter(field -> !Objects.equals(is.get(field), asked.get(field)))
          .forEach(field -> causes.add("%s of template %s differs".formatted(field, name)));
      Size size = wanted.get().template().storage();
      if (live.storage().exceeds(size)
          || (size.exceeds(live.storage()) && (!operatorResizes || wanted.get().clusterWide()))) {
        causes.add(
            "the size of template %s differs (the operator only grows it, only with scalePvcSts, and only in a node's own templates)"
                .formatted(name));
      }
    }
    return causes.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "The Druid operator will go on failing to update StatefulSet %s, because %s. Kubernetes forbids that change and pvc-sync does not make it. Revert it in the Druid resource."
                .formatted(statefulSet.name(), Text.some(causes)));
  }
}
