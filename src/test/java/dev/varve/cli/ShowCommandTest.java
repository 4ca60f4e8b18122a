package dev.varve.cli;

import static dev.varve.TestSpark.SPARK;
import static dev.varve.cli.Ran.varve;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ShowCommandTest {

  private final Path folder = TestSpark.scratch();

  @Test
  void aTableNotYetAdoptedShowsItsRowsWhateverColumnsItLacks() throws IOException {
    SPARK
        .sql(
            """
            SELECT * FROM VALUES
              ('B', 'pink', 'f3', date'2024-01-01', null),
              ('A', 'blue', 'e2', date'2024-01-03', null),
              ('A', 'red', 'd1', date'2024-01-01', date'2024-01-03') t(id, colour, md5, since, till)""")
        .write()
        .format("delta")
        .save(folder + "/dim");
    Path bare = job("bare", "key: [id]");
    Path dated =
        job("dated", "key: [id]\nlayout: {surrogate_key: md5, valid_from: since, valid_to: till}");
    Path other = job("other", "key: [code]");

    assertThat(varve("show", bare).expect(0).out()).contains("red", "blue", "pink");
    assertThat(varve("show", other).expect(0).out()).contains("red", "blue", "pink");
    assertThat(varve("show", bare, "--key", "id=B", "--format", "json").expect(0).fields("colour"))
        .containsExactly("pink");
    assertThat(
            varve("show", dated, "--at", "2024-01-02", "--format", "json")
                .expect(0)
                .fields("colour"))
        .containsExactly("red", "pink");

    assertThat(varve("show", bare, "--at", "2024-01-02").expect(3).err())
        .contains("no column valid_from", "`layout.valid_from`", "since");
    assertThat(varve("show", other, "--key", "code=A").expect(3).err())
        .contains("no column code", "`key`");
  }

  private Path job(String name, String settings) throws IOException {
    return Files.writeString(folder.resolve(name + ".yaml"), settings + "\ntarget: {path: dim}");
  }
}
