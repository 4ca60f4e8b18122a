package dev.varve.cli;

import static dev.varve.cli.Ran.varve;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;

/** The examples give the same tables when their first file is loaded by itself. */
@Tag("ci")
class ExamplesInStepsTest extends ExamplesTest {

  @Override
  void loadEarlierDays() throws IOException {
    varve("load", jobs.resolve("classic"), "--as-of", "2025-08-01", "--parallel", 2).expect(0);

    Path late = jobs.resolve("data/debezium/accounts-0002.json");
    Path aside = Files.move(late, jobs.resolveSibling("late.json"));
    varve("load", jobs.resolve("debezium.yaml")).expect(0);
    Files.move(aside, late);
  }
}
