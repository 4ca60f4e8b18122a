package dev.varve;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Imports run one way: from the command line, through the root, down to the model and the job. */
class ArchitectureTest {

  private static final JavaClasses VARVE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.varve");

  @ParameterizedTest(name = "{0} imports only: {1}")
  @CsvSource({
    "model, model",
    "job, job model",
    "source, source job model",
    "plan, plan job model",
    "table, table job model",
    "ledger, ledger table job model"
  })
  void theEnginesPartsKnowOnlyWhatLiesBelowThem(String part, String allowed) {
    String[] packages =
        Arrays.stream(allowed.split(" "))
            .map(it -> "dev.varve." + it + "..")
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage("dev.varve." + part + "..")
        .should()
        .dependOnClassesThat(resideInAPackage("dev.varve..").and(resideOutsideOfPackages(packages)))
        .check(VARVE);
  }

  @Test
  void onlyTheCommandLineUsesTheRootAndNothingUsesTheCommandLine() {
    classes()
        .that()
        .resideInAPackage("dev.varve")
        .should()
        .onlyHaveDependentClassesThat()
        .resideInAnyPackage("dev.varve", "dev.varve.cli")
        .check(VARVE);
    classes()
        .that()
        .resideInAPackage("dev.varve.cli")
        .should()
        .onlyHaveDependentClassesThat()
        .resideInAPackage("dev.varve.cli")
        .check(VARVE);
  }

  @Test
  void planningWritesNothing() {
    noClasses()
        .that()
        .resideInAPackage("dev.varve.plan..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("io\\.delta\\..*|.*\\.DataFrameWriter.*")
        .check(VARVE);
  }
}
