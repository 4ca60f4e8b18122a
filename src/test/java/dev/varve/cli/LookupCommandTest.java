package dev.varve.cli;

import static dev.varve.TestSpark.SPARK;
import static dev.varve.cli.Ran.varve;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class LookupCommandTest {

  private final Path folder = TestSpark.scratch();
  private final Path job = folder.resolve("dim.yaml");

  @Test
  void keysFilesAndReplacesNothing() throws IOException {
    Files.writeString(job, "key: [id]\ntarget: {path: dim}\nsnapshots: {path: '{date}.csv'}");
    Files.writeString(folder.resolve("2024-01-02.csv"), "id,colour\n02,red\n");
    String sales = "\ufeffSold At;Buyer;note\r\n2024-01-03;02;\"a;b\"\r\n2024-01-03;2;=1+1\r\n";
    Files.writeString(folder.resolve("sales.csv"), sales);
    varve("load", job).expect(0);

    assertThat(lookup("sales.csv", "keyed.csv").expect(0).out())
        .contains("1 matched, 1 unmatched", "unmatched: Buyer=2, Sold At=2024-01-03");
    assertThat(Files.readAllLines(folder.resolve("keyed.csv")))
        .containsExactly(
            "Sold At,Buyer,note,surrogate_key", "2024-01-03,02,\"a;b\",1", "2024-01-03,2,'=1+1,");

    assertThat(lookup("sales.csv", "keyed").expect(0).out()).contains("1 matched");
    assertThat(
            SPARK.read().format("delta").load(folder + "/keyed").orderBy("Buyer").collectAsList())
        .extracting(row -> row.mkString("|"))
        .containsExactly("2024-01-03|02|a;b|1", "2024-01-03|2|=1+1|null");

    assertThat(lookup("sales.csv", "sales.csv").expect(2).err()).contains("exists");
    assertThat(lookup("keyed", "keyed/again").expect(2).err()).contains("folder of the facts");
    assertThat(folder.resolve("sales.csv")).hasContent(sales);

    Files.writeString(
        folder.resolve("ragged.csv"), "Sold At,Buyer\n2024-01-03,02\n2024-01-03,2,x\n");
    assertThat(lookup("ragged.csv", "none").expect(3).err()).contains("ragged.csv, line 3");
    assertThat(folder.resolve("none")).doesNotExist();
  }

  private Ran lookup(String facts, String out) {
    return varve(
        "lookup",
        job,
        "--facts",
        folder.resolve(facts),
        "--at",
        "sold at",
        "--key",
        "buyer=id",
        "--out",
        folder.resolve(out));
  }
}
