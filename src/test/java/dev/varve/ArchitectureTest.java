package dev.varve;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {

  private static final JavaClasses VARVE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.varve");

  /** Each may import those after it. */
  private static final List<String> ORDER =
      List.of(
          """
          cli varve init load report lookup adopt maintain undo erase audit source plan ledger table
          spark catalyst history schema job text model"""
              .split("\\s+"));

  @Test
  void importsRunOneWay() {
    assertThat(VARVE.stream().map(ArchitectureTest::part)).hasSameElementsAs(ORDER);
    assertThat(
            VARVE.stream()
                .flatMap(it -> it.getDirectDependenciesFromSelf().stream())
                .filter(it -> it.getTargetClass().getPackageName().startsWith("dev.varve"))
                .filter(it -> rank(it.getTargetClass()) < rank(it.getOriginClass())))
        .isEmpty();
  }

  @Test
  void readingAndPlanningKnowNothingOfTheTableOrOfEachOther() {
    noClasses()
        .that()
        .resideInAPackage("..internal.plan..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..internal.ledger..", "..internal.table..")
        .check(VARVE);
    noClasses()
        .that()
        .resideInAPackage("..internal.source..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..internal.plan..", "..internal.ledger..")
        .check(VARVE);
  }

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

  private static int rank(JavaClass type) {
    return ORDER.indexOf(part(type));
  }

  private static String part(JavaClass type) {
    return type.getPackageName().replaceFirst("^dev\\.(varve\\.)?(internal\\.)?(\\w+).*", "$3");
  }
}
