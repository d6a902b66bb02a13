package dev.pvcsync.change.mounts;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.io.Files;
import com.google.gson.JsonObject;
import dev.pvcsync.change.Digest;
import dev.pvcsync.change.Template;
import dev.pvcsync.kube.Json;
import dev.pvcsync.objects.PodVolumes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the containers of a replica have at which path.
 *
 * @param containers the names of those that keep running: the containers and the sidecars
 * @param templates all of them, mounted or not
 * @param claims those that the pod template names, mounted or not
 */
public record ReplicaMounts(
    List<Mount> mounts, Set<String> containers, List<VolumeSource> templates, Set<String> claims) {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\(([^$()]+)\\)");

  public static ReplicaMounts of(JsonObject statefulSet) {
    return of(
        PodVolumes.of(statefulSet),
        Template.byName(Template.listIn(statefulSet), unused -> "").keySet());
  }

  /** A template takes the place of the pod template's volume of the same name. */
  public static ReplicaMounts of(PodVolumes pod, Set<String> templates) {
    Map<String, VolumeSource> sources = new HashMap<>();
    pod.volumes()
        .forEach(volume -> sources.put(Json.string(volume, "name"), VolumeSource.of(volume)));
    Set<String> claims =
        sources.values().stream()
            .filter(VolumeSource::isClaim)
            .map(VolumeSource::name)
            .collect(toSet());
    List<VolumeSource> ofTemplates = new ArrayList<>();
    for (String name : templates) {
      ofTemplates.add(VolumeSource.ofTemplate(name));
      sources.put(name, Iterables.getLast(ofTemplates));
    }
    List<Mount> mounts = new ArrayList<>();
    List<String> running = new ArrayList<>();
    for (String kind : List.of("containers", "initContainers")) {
      for (JsonObject container : Json.objects(pod.spec(), kind)) {
        // An init container that is always restarted is a sidecar, and runs beside the others.
        boolean init =
            kind.equals("initContainers")
                && !Json.string(container, "restartPolicy").equals("Always");
        if (!init) {
          running.add(Json.string(container, "name"));
        }
        mounts.addAll(mountsOf(container, init, sources));
      }
    }
    return new ReplicaMounts(mounts, Set.copyOf(running), ofTemplates, claims);
  }

  private static List<Mount> mountsOf(
      JsonObject container, boolean init, Map<String, VolumeSource> sources) {
    Map<String, String> variables = new HashMap<>();
    for (JsonObject variable : Json.objects(container, "env")) {
      variables.put(Json.string(variable, "name"), digestOf(variable, variables));
    }
    List<Mount> mounts = new ArrayList<>();
    for (JsonObject mount :
        Iterables.concat(
            Json.objects(container, "volumeMounts"), Json.objects(container, "volumeDevices"))) {
      VolumeSource source = sources.getOrDefault(Json.string(mount, "name"), VolumeSource.NONE);
      String expression = Json.string(mount, "subPathExpr");
      mounts.add(
          new Mount(
              Json.string(container, "name"),
              init,
              Json.string(mount, "name"),
              source,
              folder(Json.string(mount, "mountPath") + Json.string(mount, "devicePath")),
              folder(Json.string(mount, "subPath") + expression),
              usedIn(expression, variables),
              !source.readOnly() && !Json.isTrue(mount, "readOnly")));
    }
    return mounts;
  }

  /** A digest of where a variable gets its value, which may refer to earlier variables. */
  private static String digestOf(JsonObject variable, Map<String, String> earlier) {
    String value = Json.string(variable, "value");
    JsonObject from = Json.object(variable, "valueFrom");
    List<String> parts = Lists.newArrayList(value, usedIn(value, earlier));
    for (String kind : from.keySet()) {
      Stream.of("fieldPath", "name", "key", "volumeName", "path")
          .map(field -> Json.string(from, kind, field))
          .filter(text -> !text.isEmpty())
          .forEach(text -> parts.add(kind + "=" + text));
    }
    return Digest.of(parts);
  }

  /** The digests of the variables that a text refers to. */
  private static String usedIn(String text, Map<String, String> variables) {
    return VARIABLE
        .matcher(text)
        .results()
        .map(used -> variables.getOrDefault(used.group(1), "?"))
        .collect(joining());
  }

  private static String folder(String path) {
    String simple = Files.simplifyPath("/" + path);
    return simple.equals("/") ? simple : simple + "/";
  }

  /**
   * The mounts of what can have a replica's data: a template, or a persistent volume that some
   * container may write to.
   */
  public List<Mount> ofData() {
    Set<String> written =
        mounts.stream()
            .filter(mount -> mount.writable() && mount.source().isPersistent())
            .map(mount -> mount.source().identity())
            .collect(toSet());
    return mounts.stream()
        .filter(mount -> mount.source().isTemplate() || written.contains(mount.source().identity()))
        .toList();
  }

  public Set<String> templateNames() {
    return templates.stream().map(VolumeSource::name).collect(toSet());
  }

  /** The same, where some templates have other names. */
  public ReplicaMounts renamed(Map<String, String> names) {
    UnaryOperator<VolumeSource> rename =
        source ->
            source.isTemplate()
                ? VolumeSource.ofTemplate(names.getOrDefault(source.name(), source.name()))
                : source;
    return new ReplicaMounts(
        mounts.stream().map(mount -> mount.with(rename.apply(mount.source()))).toList(),
        containers,
        templates.stream().map(rename).toList(),
        claims);
  }

  /** The same, where some templates count as the claims that they make for one pod. */
  ReplicaMounts inPod(String pod, Set<String> which) {
    Map<VolumeSource, VolumeSource> asClaims = new HashMap<>();
    templates.forEach(
        each -> asClaims.put(each, which.contains(each.name()) ? each.inPod(pod) : each));
    return new ReplicaMounts(
        mounts.stream()
            .map(mount -> mount.with(asClaims.getOrDefault(mount.source(), mount.source())))
            .toList(),
        containers,
        List.copyOf(asClaims.values()),
        claims);
  }

  /**
   * A digest of the templates' names and of the mounts, in any order. Mounts of configuration have
   * no part in it.
   */
  public String digest() {
    Stream<String> ofMounts =
        mounts.stream()
            .filter(mount -> mount.writable() || mount.source().isPersistent())
            .map(
                mount ->
                    Digest.of(
                        mount.container(),
                        String.valueOf(mount.init()),
                        mount.path(),
                        mount.subPath(),
                        mount.variables(),
                        mount.source().identity()));
    return Digest.of(
        Stream.concat(templates.stream().map(VolumeSource::identity), ofMounts).sorted().toList());
  }
}
