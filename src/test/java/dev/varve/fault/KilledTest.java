package dev.varve.fault;

import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Bed;
import dev.varve.Foreign;
import dev.varve.cli.CommandLine;
import dev.varve.cli.Ran;
import dev.varve.fault.StallingLogStore.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Work that is killed and run again gives what it would have given undisturbed. One process takes
 * many dimensions, each up to its own step, and is killed when all have got there.
 */
@Tag("ci")
class KilledTest {

  /**
   * Each kind of source, as a job and two files. Both have a bad row, so all siblings are written.
   */
  private enum Kind {
    SNAPSHOTS(
        "snapshots: {path: 'in/{date}.csv'}",
        "id,colour\nA,red\nB,red\nC,red\nX,bad,row\n",
        "id,colour\nA,blue\nC,bad,row\nD,red\n"),
    CHANGES(
        "changes: {path: in, effective_at: at, delete_when: colour = 'gone'}\nrevisions: keep",
        "id,colour,at\nA,red,2024-01-01\nA,red,2024-01-05\nB,red,2024-01-01\nX,red,never\n",
        "id,colour,at\nA,blue,2024-01-03\nB,gone,2024-01-02\nC,red,never\nD,red,2024-01-02\n");

    private final String job;
    private final String first;
    private final String second;

    Kind(String source, String first, String second) {
      this.job = source + "\nbad_rows: quarantine\n";
      this.first = first;
      this.second = second;
    }
  }

  /** A command on a dimension, and the step at which it is killed. */
  private record Work(String name, Step step, Bed bed, List<String> words) {

    List<String> command() {
      List<String> command = new ArrayList<>(words);
      command.add(1, bed.folder().resolve("dim.yaml").toString());
      return command;
    }

    void run() {
      Ran.varve(command().toArray()).expect(0);
    }
  }

  private static final List<String> LOAD = List.of("load");

  /** The process that is killed. Each argument is a command, with a tab between its words. */
  public static void main(String[] commands) {
    for (String command : commands) {
      new Thread(
              () -> {
                CommandLine.run(SPARK, System.out, System.err, command.split("\t"));
                Runtime.getRuntime().halt(1); // it should never have got to the end
              })
          .start();
    }
  }

  @Test
  void aLoad() throws IOException {
    Map<String, String> undisturbed = new HashMap<>();
    List<Work> killed = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      Bed bed = withFirstFile(kind);
      bed.varve().load();
      undisturbed.put("first of " + kind, outcome(bed));
      addSecondFile(bed, kind).varve().load();
      undisturbed.put("second of " + kind, outcome(bed));

      for (Step step : Step.values()) {
        killed.add(new Work("first of " + kind, step, withFirstFile(kind), LOAD));
        Bed loaded = withFirstFile(kind);
        loaded.varve().load();
        killed.add(new Work("second of " + kind, step, addSecondFile(loaded, kind), LOAD));
      }
    }

    kill(killed);

    for (Work work : killed) {
      int commits =
          (work.name().startsWith("second") ? 1 : 0)
              + (work.step() == Step.BEFORE_THE_LEDGER ? 1 : 0);
      assertThat(work.bed().varve().loads()).as("%s, once killed", work).hasSize(commits);
      work.run();
      assertThat(outcome(work.bed())).as("%s", work).isEqualTo(undisturbed.get(work.name()));
    }
  }

  @Test
  void anErasureOrAnAdoption() throws IOException {
    List<Work> erasures = new ArrayList<>();
    for (Step step : List.of(Step.BEFORE_THE_MERGE, Step.BEFORE_THE_LEDGER)) {
      Bed bed = addSecondFile(withFirstFile(Kind.SNAPSHOTS), Kind.SNAPSHOTS);
      bed.varve().load();
      erasures.add(new Work("erasure", step, bed, List.of("erase", "--key", "id=C")));
    }
    List<Work> adoptions = new ArrayList<>();
    for (Step step : List.of(Step.DURING_THE_MERGE, Step.BEFORE_THE_LEDGER)) {
      Bed bed = withFirstFile(Kind.SNAPSHOTS);
      new Foreign(bed)
          .sql(
              """
              CREATE TABLE $dim USING delta TBLPROPERTIES (team = 'crm')
              AS SELECT explode(array('B', 'A')) id, 'red' colour,
                timestamp'2024-01-01' valid_from, timestamp(null) valid_to, true is_current""");
      adoptions.add(new Work("adoption", step, bed, List.of("adopt")));
    }

    kill(Stream.concat(erasures.stream(), adoptions.stream()).toList());

    for (Work work : erasures) {
      work.run();
      assertThat(work.bed().histories()).as("%s", work).containsEntry("C", "null[1,)");
      assertThat(new Foreign(work.bed()).show("SELECT row FROM $rejects ORDER BY row"))
          .isEqualTo("null X,bad,row");
    }
    for (Work work : adoptions) {
      work.run();
      work.bed().varve().load();
      assertThat(work.bed().show("surrogate_key", "id")).as("%s", work).isEqualTo("1,A 2,B 3,C");
    }
  }

  private static void kill(List<Work> works) throws IOException {
    works.forEach(work -> Child.touch(work.bed().folder().resolve(work.step().name())));
    try (Child child =
        Child.java(
            KilledTest.class,
            List.of("-Dspark.delta.logStore.class=" + StallingLogStore.class.getName()),
            works.stream().map(work -> String.join("\t", work.command())).toList())) {
      for (Work work : works) {
        child.await(work.bed().folder().resolve(StallingLogStore.STALLED));
      }
    }
  }

  /**
   * Every column of every row, now and after the first load, with the properties, the rejects and
   * what the ledger says.
   */
  private static String outcome(Bed bed) {
    Foreign reader = new Foreign(bed);
    return String.join(
        "\n",
        bed.show("*"),
        bed.varve()
            .table(bed.varve().loads().get(0).committedAt())
            .orderBy("surrogate_key")
            .collectAsList()
            .toString(),
        reader.show("SHOW TBLPROPERTIES $dim"),
        reader.show("SELECT load_id, key, row FROM $rejects ORDER BY ALL"),
        reader.show(
            "SELECT load_id, get_json_object(entry, '$.work.counts') FROM $loads ORDER BY ALL"));
  }

  private static Bed withFirstFile(Kind kind) throws IOException {
    String job = "key: [id]\ntarget: {path: dim, properties: {team: crm}}\n" + kind.job;
    Bed bed = Bed.of(job);
    Files.writeString(bed.folder().resolve("dim.yaml"), job);
    Files.writeString(
        Files.createDirectory(bed.folder().resolve("in")).resolve("2024-01-01.csv"), kind.first);
    return bed;
  }

  private static Bed addSecondFile(Bed bed, Kind kind) throws IOException {
    Files.writeString(bed.folder().resolve("in/2024-01-02.csv"), kind.second);
    return bed;
  }
}
