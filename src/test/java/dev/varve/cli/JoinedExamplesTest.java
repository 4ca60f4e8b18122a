package dev.varve.cli;

import static dev.varve.cli.Ran.varve;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.TestSpark;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs a copy of the examples that join dimensions, and checks what their comments promise. */
@Tag("ci")
class JoinedExamplesTest {

  private static Path copy(String example) throws IOException {
    Path folder = TestSpark.scratch().resolve("jobs/" + example);
    FileUtils.copyDirectory(new File("jobs", example), folder.toFile());
    return folder;
  }

  private static Ran show(Path job) {
    return varve("show", job, "--format", "json").expect(0);
  }

  @Test
  void products() throws IOException {
    Path folder = copy("products");
    varve("load", folder, "--parallel", 3).expect(0);

    assertThat(
            show(folder.resolve("dim_product.yaml"))
                .fields("name", "category_name", "department_name", "valid_from", "valid_to"))
        .containsExactly(
            "Apple Fruit Grocery 2025-01-01 2025-02-01",
            "Apple Fruit Produce 2025-02-01 2025-03-01",
            "Apple Snacks Grocery 2025-03-01 null",
            "Pear Fruit Grocery 2025-01-01 2025-02-01",
            "Pear Fruit Produce 2025-02-01 2025-04-01",
            "Pear Fruit Fresh 2025-04-01 null");
  }

  @Test
  void twoSystems() throws IOException {
    Path folder = copy("two_systems");
    assertThat(varve("load", folder).expect(0).out())
        .contains("customer: loaded the join of crm and erp up to 2025-04-01 (load 1");

    assertThat(
            show(folder.resolve("customer.yaml"))
                .fields("name", "city", "credit_limit", "valid_from", "valid_to"))
        .containsExactly(
            "Ada Leeds null 2025-01-01 2025-02-01",
            "Ada Leeds 500 2025-02-01 2025-03-01",
            "Ada York 500 2025-03-01 2025-04-01",
            "Ada York null 2025-04-01 null",
            "Bo Lyon 900 2025-01-01 null");
  }
}
