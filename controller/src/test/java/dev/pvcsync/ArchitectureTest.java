package dev.pvcsync;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.pvcsync.api.Names;
import dev.pvcsync.api.ReplicaMove;
import dev.pvcsync.api.StatefulSetRecreation.Phase;
import dev.pvcsync.change.Effect;
import dev.pvcsync.change.Field;
import dev.pvcsync.kube.ApiServer;
import dev.pvcsync.kube.cache.Store;
import dev.pvcsync.move.copy.Copy;
import dev.pvcsync.sync.source.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the packages to the map in docs/contributing.md. */
class ArchitectureTest {
  private static final Path SOURCES = Path.of("src/main/java/dev/pvcsync");
  private static final JavaClasses CLASSES = new ClassFileImporter().importPath("target/classes");

  @Test
  void aPackageImportsOnlyFromThoseAboveItInTheMap() throws IOException {
    List<String> map =
        Pattern.compile("(?m)^\\| `([a-z0-9/]+)` \\|")
            .matcher(Files.readString(Path.of("../docs/contributing.md")))
            .results()
            .map(row -> "dev.pvcsync." + row.group(1).replace('/', '.'))
            .toList();
    // Each command has a package of its own within the last one.
    Function<JavaClass, String> row =
        type -> type.getPackageName().replaceFirst("(\\.cli)\\..*", "$1");

    assertThat(CLASSES.stream().map(row).distinct()).containsExactlyInAnyOrderElementsOf(map);
    assertThat(
            CLASSES.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(
                    use ->
                        map.indexOf(row.apply(use.getTargetClass()))
                            > map.indexOf(row.apply(use.getOriginClass()))))
        .isEmpty();
    slices().matching("dev.pvcsync.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  /** The compiler copies constants, so only the source shows a use of {@code Names}. */
  @Test
  void theViewsOfKubernetesObjectsKnowNothingOfOurs() throws IOException {
    try (Stream<Path> files = Files.list(SOURCES.resolve("objects"))) {
      assertThat(files)
          .isNotEmpty()
          .allSatisfy(
              file -> assertThat(file).content().doesNotContain("dev.pvcsync.api", Names.GROUP));
    }
  }

  @Test
  void noPackageHasMoreThanTwentyFiles() throws IOException {
    try (Stream<Path> files = Files.walk(SOURCES)) {
      assertThat(
              files
                  .filter(Files::isRegularFile)
                  .collect(Collectors.groupingBy(Path::getParent, Collectors.counting())))
          .allSatisfy(
              (folder, count) -> assertThat(count).as("%s", folder).isLessThanOrEqualTo(20));
    }
  }

  @Test
  void decidingMakesNoRequest() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "..objects",
            "..tools",
            "..change..",
            "..views",
            "..rules.values",
            "..desired",
            "..sync.plan")
        .or()
        .haveNameMatching(".*\\.(StatefulSetEdit|EditResponse|ClaimCreateAdmission)")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(ApiServer.class)
        .orShould()
        .callMethodWhere(
            target(
                    nameMatching(
                        "watch|load|refresh|readWhole|await|put|recordResponse|recordDeletion"))
                .and(target(owner(equivalentTo(Store.class)))))
        .check(CLASSES);
  }

  @Test
  void planningHasNoInputOrOutputAndNoClock() {
    noClasses()
        .that()
        .resideInAnyPackage("..rules.values", "..desired", "..sync.plan")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                    "java.io..",
                    "java.net..",
                    "java.nio.file..",
                    "java.time..",
                    "java.util.concurrent..",
                    "org.apache.logging..")
                .or(belongToAnyOf(System.class, Thread.class, Stopwatch.class, Ticker.class)))
        .check(CLASSES);
  }

  @Test
  void theProtocolKnowsNoRequestClockOrJson() {
    classes()
        .that()
        .resideInAPackage("..protocol")
        .and()
        .doNotHaveSimpleName("package-info")
        .should()
        .onlyDependOnClassesThat(
            resideInAnyPackage("..protocol")
                .or(
                    belongToAnyOf(
                        Phase.class,
                        ReplicaMove.Phase.class,
                        Duration.class,
                        Optional.class,
                        OptionalLong.class))
                .or(belongToAnyOf(Object.class, Enum.class, Record.class, String.class))
                .or(belongToAnyOf(Boolean.class, Class.class).or(equivalentTo(int[].class)))
                .or(belongToAnyOf(List.class, Stream.class, Function.class, Predicate.class))
                .or(assignableTo(LinkageError.class)))
        .check(CLASSES);
  }

  @Test
  void nothingTestsTheTypeOfASource() {
    assertThat(
            CLASSES.stream()
                .flatMap(type -> type.getInstanceofChecks().stream())
                .filter(
                    check ->
                        check.getRawType().isAssignableTo(Source.class)
                            && !check.getOwner().getName().equals("equals")))
        .isEmpty();
  }

  @Test
  void onlyTheCopyLoadsNativeCode() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..copy..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("com.sun.jna..", "..copy.linux").or(belongToAnyOf(Copy.class)))
        .check(CLASSES);
  }

  @Test
  void onePackageKnowsHttp() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..kube..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("okhttp3..")
        .check(CLASSES);
  }

  @Test
  void everyDeleteIsWhereAReviewerLooksForIt() {
    noClasses()
        .that()
        .haveNameNotMatching(
            ".*\\.(StatefulSetClient|RecordClient|RecreationDryRun|MoveWrites|StopCommand)")
        .should()
        .callMethodWhere(
            target(nameMatching("delete|evict")).and(target(owner(equivalentTo(ApiServer.class)))))
        .check(CLASSES);
  }

  @Test
  void theWebhookIsCalledForEachFixedFieldOfTheStatefulSet() throws IOException {
    String chart = Files.readString(Path.of("deploy/chart/templates/webhook.yaml"));

    assertThat(Field.in(Field.Place.STATEFUL_SET))
        .filteredOn(field -> !field.isPostponed())
        .isNotEmpty()
        .allSatisfy(
            field ->
                assertThat(chart)
                    .contains("object.spec.?%s != oldObject.spec.?%1$s".formatted(field)));
  }

  @Test
  void theGuardKnowsEachFieldThatOnlyANewClaimCanGet() throws IOException {
    String chart = Files.readString(Path.of("deploy/chart/templates/guard-outage.yaml"));

    assertThat(Field.in(Field.Place.TEMPLATE))
        .filteredOn(field -> field.effect() == Effect.NEW_CLAIMS)
        .isNotEmpty()
        .allSatisfy(field -> assertThat(chart).containsPattern("[(|]" + field + "[|)]"));
  }
}
