package dev.varve;

import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.model.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where a dimension may not lie. */
class PlacementTest {

  @ParameterizedTest(name = "{1} beside {0}")
  @CsvSource({
    "customer, customer/address, lies inside",
    "customer, customer/more/address, lies inside",
    "customer/more/address, customer, lies inside",
    "customer_varve_events/address, customer, lies inside",
    "other, customer_varve_rejects/address, lies inside",
    "customer, customer_varve_events, is kept for a sibling",
    "other, cust`omer, backtick"
  })
  void aTargetIsRefusedBeforeAnythingIsWritten(String existing, String target, String reason)
      throws IOException {
    Path folder = TestSpark.scratch();
    Files.createDirectories(folder.resolve(existing).resolve("_delta_log"));
    Bed bed = Bed.of(SPARK, folder, Bed.CHANGES + "target: {path: '" + target + "'}");

    assertThatThrownBy(() -> bed.changes("A:red@1"))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(reason);
    assertThat(FileUtils.listFiles(folder.toFile(), null, true)).isEmpty();
  }

  @Test
  @Tag("ci")
  void aTableThatIsInsideAlreadyIsNotVacuumedAway() throws IOException {
    Bed bed = Released.copy();
    Path inner = bed.folder().resolve("dim_varve_events/address");
    FileUtils.copyDirectory(bed.folder().resolve("dim").toFile(), inner.toFile());

    assertThatThrownBy(() -> bed.varve().maintain(Duration.ZERO, true))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("address lies inside");
  }
}
