package org.clustergym;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.properties.CanBeAnnotated.Predicates.annotatedWith;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.core.domain.properties.HasParameterTypes.Predicates.rawParameterTypes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.regex.Pattern;
import org.clustergym.env.Catalog;
import org.clustergym.env.Features;
import org.clustergym.env.Greedy;
import org.clustergym.env.Policy;
import org.clustergym.internal.core.Accounts;
import org.clustergym.internal.core.Unplaceable;
import org.clustergym.internal.placement.Placement;
import org.clustergym.internal.placement.loop.Simulator;
import org.clustergym.internal.placement.state.Workload;
import org.clustergym.scenario.ScenarioProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(
              location -> !location.matches(Pattern.compile(".*(test-classes|-tests\\.jar).*")))
          .importPackages("org.clustergym");

  /** Data flows one way, so a package may use only those before it in this list. */
  private static final List<String> ORDER =
      List.of(
          "internal.util",
          "internal.lanes",
          "internal.io",
          "internal.kube",
          "internal.trace",
          "trace",
          "internal.trace.*",
          "internal.download",
          "internal.store",
          "simulation",
          "scenario",
          "internal.core",
          "env",
          "internal.placement..",
          "internal.scenario..",
          "staging",
          "network",
          "internal.network",
          "internal.djl",
          "internal.onnx",
          "internal.policy",
          "agents",
          "internal.evaluation",
          "learn",
          "internal.learn",
          "internal.distil",
          "internal.run",
          "training",
          "internal.figure",
          "internal.whatif",
          "internal.board",
          "internal.bridge",
          "cli",
          "internal.cli");

  private static String[] packages(int from, int to) {
    return ORDER.subList(from, to).stream()
        .map(name -> "org.clustergym." + name)
        .toArray(String[]::new);
  }

  @Test
  void noPackagesFormACircle() {
    slices().matching("org.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void dependenciesPointOneWay() {
    classes()
        .that()
        .resideOutsideOfPackage("org.clustergym")
        .should()
        .resideInAnyPackage(packages(0, ORDER.size()))
        .check(PRODUCT);
    for (int i = 1; i < ORDER.size(); i++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(i - 1, i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages(i, ORDER.size()))
          .check(PRODUCT);
    }
  }

  /** {@code org.clustergym.staging} is the public face of that scenario, and so a part of it. */
  @Test
  void nothingOutsideAScenariosFolderKnowsOfIt() {
    assertThat(Catalog.providers()).hasSizeGreaterThan(1);
    for (ScenarioProvider kind : Catalog.providers()) {
      String own = kind.getClass().getPackageName();
      noClasses()
          .that()
          .resideOutsideOfPackages(own, own.replace("internal.scenario.", ""))
          .should()
          .dependOnClassesThat()
          .resideInAPackage(own)
          .check(PRODUCT);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "ai.djl..,..internal.djl ..learn org.clustergym.network",
    "ai.onnxruntime..,..internal.onnx",
    "net.openhft..,..internal.store"
  })
  void aLibraryWithTelemetryIsUsedOnlyWhereThatIsTurnedOff(String library, String users) {
    noClasses()
        .that()
        .resideOutsideOfPackages(users.split(" ", 0))
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(PRODUCT);
  }

  /** The class comment of {@code Djl} gives the reason. */
  @Test
  void noGradientIsTakenThroughABareNumber() {
    noClasses()
        .that()
        .haveNameNotMatching(".*\\.(Adam|EvolutionStrategies)") // These have no backward pass.
        .should()
        .callMethodWhere(
            target(owner(assignableTo("ai.djl.ndarray.NDArray")))
                .and(target(rawParameterTypes(Number.class))))
        .check(PRODUCT);
  }

  @Test
  void policiesSeeNoFuture() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "..placement.heuristic", "..internal.network", "..internal.djl", "..internal.onnx")
        .or()
        .areAssignableTo(Features.class)
        .or()
        .implement(Policy.class)
        .or()
        .implement(Greedy.RowScore.class)
        .should()
        .dependOnClassesThat()
        .resideInAPackage("..internal.store")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Accounts.class, Placement.class, Simulator.class, Workload.class)
        .check(PRODUCT);
  }

  /** Only their readers, and helpers with no knowledge of scenarios, are internal. */
  @Test
  void theBatchDagAndLlmScenariosUseNoDoorThatAnAuthorLacks() {
    String[] own = {
      "..internal.scenario.batch", "..internal.scenario.dag", "..internal.scenario.llm"
    };
    noClasses()
        .that()
        .resideInAnyPackage(own)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..internal.placement..")
        .orShould()
        .dependOnClassesThat(
            resideInAPackage("..internal.core").and(not(equivalentTo(Unplaceable.class))))
        .orShould()
        .callMethodWhere(target(annotatedWith(Internal.class)))
        .orShould()
        .dependOnClassesThat()
        .areAnnotatedWith(Internal.class)
        .check(PRODUCT);
  }
}
