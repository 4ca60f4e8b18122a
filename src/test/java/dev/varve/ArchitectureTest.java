package dev.varve;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {

  private static final JavaClasses VARVE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.varve");

  @Test
  void planningWritesNothing() {
    noClasses()
        .that()
        .resideInAPackage("..internal.plan..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("io\\.delta\\..*|.*\\.DataFrameWriter.*")
        .check(VARVE);
  }
}
