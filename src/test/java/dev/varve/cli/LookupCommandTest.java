package dev.varve.cli;

import static dev.varve.TestSpark.SPARK;
import static dev.varve.cli.Ran.varve;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class LookupCommandTest {

  private final Path folder = TestSpark.scratch();
  private final Path job = folder.resolve("dim.yaml");

  @Test
  void keysFilesAndReplacesNothing() throws IOException {
    Files.writeString(job, "key: [id]\ntarget: {path: dim}\nsnapshots: {path: '{date}.csv'}");
    Files.writeString(folder.resolve("2024-01-02.csv"), "id,colour\n02,red\n");
    String sales =
        "\ufeffSold At;Buyer;note\r\n2024-01-03;02;\"a;b\"\r\n2024-01-03;2;+44 20 7946\r\n";
    Files.writeString(folder.resolve("sales.csv"), sales);
    varve("load", job).expect(0);

    assertThat(lookup("sales.csv", "keyed.csv").expect(0).out())
        .contains("1 matched, 1 unmatched", "unmatched: Buyer=2, Sold At=2024-01-03");
    assertThat(Files.readAllLines(folder.resolve("keyed.csv")))
        .containsExactly(
            "Sold At,Buyer,note,surrogate_key",
            "2024-01-03,02,\"a;b\",1",
            "2024-01-03,2,+44 20 7946,");

    assertThat(lookup("sales.csv", "keyed").expect(0).out()).contains("1 matched");
    assertThat(
            SPARK.read().format("delta").load(folder + "/keyed").orderBy("Buyer").collectAsList())
        .extracting(row -> row.mkString("|"))
        .containsExactly("2024-01-03|02|a;b|1", "2024-01-03|2|+44 20 7946|null");

    assertThat(lookup("sales.csv", "sales.csv").expect(2).err()).contains("exists");
    assertThat(lookup("keyed", "keyed/again").expect(2).err()).contains("folder of the facts");
    assertThat(folder.resolve("sales.csv")).hasContent(sales);

    Files.writeString(
        folder.resolve("ragged.csv"), "Sold At,Buyer\n2024-01-03,02\n2024-01-03,2,x\n");
    assertThat(lookup("ragged.csv", "none").expect(3).err()).contains("ragged.csv, line 3");
    assertThat(folder.resolve("none")).doesNotExist();
  }

  @Test
  @Tag("ci")
  void csvKeepsEveryFactAsItIsOrIsRefusedBeforeAnythingIsWritten() throws IOException {
    Files.writeString(job, "key: [id]\ntype: 1\ntarget: {path: dim}");
    Files.writeString(folder.resolve("cell.csv"), "id,note\nA,fine\nB,+SUM(1)\n");
    Files.writeString(folder.resolve("name.csv"), "id,=NOW()\nA,fine\n");
    assertThat(inferred("cell.csv", "no.csv").expect(3).err())
        .contains("column note", ".json", ".parquet", "Delta");
    assertThat(inferred("name.csv", "no.csv").expect(3).err()).contains("column =NOW()");
    assertThat(folder.resolve("no.csv")).doesNotExist();
    assertThat(folder.resolve("dim")).doesNotExist();

    SPARK
        .sql(
            """
            SELECT 'A' id, ' a ' `+padded`, '' empty, string(null) nothing, -5 n, '-5' t, -0.50 d,
              timestamp'2024-01-02 03:04:05.000006Z' at""")
        .write()
        .parquet(folder + "/typed");
    inferred("typed", "typed.csv").expect(0);
    assertThat(Files.readAllLines(folder.resolve("typed.csv")))
        .containsExactly(
            "id,+padded,empty,nothing,n,t,d,at,surrogate_key",
            "A,\" a \",\"\",,-5,-5,-0.50,2024-01-02T03:04:05.000006Z,1");

    Files.writeString(
        folder.resolve("text.csv"), "id,a,b,c,d\n A , x,\"\",,e\u0301\nTotal,1,2,3,4\n");
    inferred("text.csv", "text-keyed.csv").expect(0);
    assertThat(Files.readAllLines(folder.resolve("text-keyed.csv")))
        .containsExactly(
            "id,a,b,c,d,surrogate_key", "\" A \",\" x\",\"\",,e\u0301,1", "Total,1,2,3,4,2");
  }

  private Ran inferred(String facts, String out) {
    return varve(
        "lookup", job, "--facts", folder.resolve(facts), "--infer", "--out", folder.resolve(out));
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
