package dev.varve.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.Bed;
import dev.varve.TestSpark;
import dev.varve.Way;
import dev.varve.model.LookupOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.serializer.KryoSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The serializer belongs to the SparkContext, so these loads need a JVM of their own. */
@Tag("ci")
public class KryoTest {

  private static final String JOB =
      """
      snapshots: {path: '{date}.csv', taken_at: '00:00'}
      changes: {path: cdc, effective_at: at}
      bad_rows: quarantine
      """;

  @Test
  void everyKindOfWorkRunsUnderKryo() throws IOException, InterruptedException {
    List<String> options = List.of("-Dspark.serializer=" + KryoSerializer.class.getName());
    try (Child child = Child.java(KryoTest.class, options, List.of())) {
      child.finish();
    }
  }

  public static void main(String[] arguments) throws IOException {
    try {
      work(TestSpark.scratch());
    } finally {
      TestSpark.SPARK.stop();
    }
  }

  private static void work(Path folder) throws IOException {
    assertThat(SparkEnv.get().serializer()).isInstanceOf(KryoSerializer.class);
    Files.createDirectory(folder.resolve("cdc"));
    Bed broadcast = Bed.of(Way.BROADCAST.spark(), folder, JOB);
    Bed shuffle = Bed.of(Way.JOIN.spark(), folder, JOB);

    // Large enough to be read in pieces.
    String blanks = (" ".repeat(1 << 20) + "\n").repeat(9);
    Files.writeString(folder.resolve("2024-01-01.csv"), "id,colour\nA,red\nB,red\n" + blanks);
    broadcast.varve().load();
    Files.writeString(folder.resolve("2024-01-02.csv"), "id,colour\nA,blue\nB,red\nC\n");
    broadcast.varve().load();
    Files.writeString(
        folder.resolve("cdc/1.json"),
        "{\"id\": \"B\", \"colour\": \"green\", \"at\": \"2024-01-03\"}");
    shuffle.varve().load();

    assertThat(shuffle.histories())
        .containsExactly(entry("A", "red[1,2) blue[2,)"), entry("B", "red[1,3) green[3,)"));
    Path facts = Files.writeString(folder.resolve("facts.csv"), "id,at\nA,2024-01-02\n");
    assertThat(
            shuffle.varve().lookup(facts.toString(), LookupOptions.at("at")).rows().collectAsList())
        .map(it -> it.mkString(" "))
        .containsExactly("A 2024-01-02 3");
    assertThat(shuffle.varve().audit().violations()).isEmpty();
    assertThat(shuffle.varve().report(List.of())).contains("colour");
  }
}
