package dev.varve.fault;

import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.Bed;
import dev.varve.Varve;
import dev.varve.model.LoadListener;
import dev.varve.model.LoadOptions;
import dev.varve.model.PastLoad;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two processes that load one table at once give the result of one after the other. */
@Tag("ci")
class TwoProcessesTest {

  private static final String CHANGES = "changes: {path: '%s.csv', effective_at: at}";
  private static final String SNAPSHOTS = "snapshots: {path: '{date}.csv'}";

  /**
   * One of the two. It takes its name, the other's, and the folders in which to load the job of its
   * name. Neither writes until both have planned, so one of them is sure to lose.
   */
  public static void main(String[] arguments) {
    String me = arguments[0];
    String other = arguments[1];
    for (String name : List.of(arguments).subList(2, arguments.length)) {
      Path folder = Path.of(name);
      LoadListener meet =
          new LoadListener() {
            @Override
            public void step(String what) {
              if (what.equals("writing")) {
                Child.touch(folder.resolve(me + ".planned"));
                assertThat(Child.appears(folder.resolve(other + ".planned"), () -> true)).isTrue();
              }
            }
          };
      Varve.of(SPARK, folder.resolve(me + ".yaml").toString())
          .load(LoadOptions.DEFAULT.withListener(meet));
    }
    SPARK.stop();
  }

  @Test
  void firstLoadsAndLaterOnes() throws IOException, InterruptedException {
    Bed empty =
        withChanges(
            "A,red,2024-01-05\nB,red,2024-01-05\n", "A,blue,2024-01-03\nC,red,2024-01-03\n");
    Bed loaded =
        withChanges(
            "A,red,2024-01-05\nB,red,2024-01-05\n", "A,blue,2024-01-03\nC,red,2024-01-03\n");
    loaded.changes("A:red@1");
    Bed sameFile = Bed.of("");
    Files.writeString(sameFile.folder().resolve("2024-01-01.csv"), "id,colour\nA,red\n");
    writeJob(sameFile, "left", SNAPSHOTS);
    writeJob(sameFile, "right", SNAPSHOTS);

    try (Child left = start("left", "right", empty, loaded, sameFile);
        Child right = start("right", "left", empty, loaded, sameFile)) {
      left.finish();
      right.finish();
    }

    assertThat(empty.histories())
        .containsExactly(
            entry("A", "blue[3,5) red[5,)"), entry("B", "red[5,)"), entry("C", "red[3,)"));
    assertThat(loaded.histories())
        .containsExactly(
            entry("A", "red[1,3) blue[3,5) red[5,)"), entry("B", "red[5,)"), entry("C", "red[3,)"));
    assertThat(sameFile.histories()).containsExactly(entry("A", "red[1,)"));
    assertThat(empty.varve().loads()).extracting(PastLoad::loadId).containsExactly(1L, 2L);
    assertThat(loaded.varve().loads()).extracting(PastLoad::loadId).containsExactly(1L, 2L, 3L);
    assertThat(sameFile.varve().loads()).extracting(PastLoad::loadId).containsExactly(1L);
    for (Bed bed : List.of(empty, loaded, sameFile)) {
      assertThat(bed.varve().audit().violations()).isEmpty();
    }
  }

  private static Child start(String me, String other, Bed... beds) throws IOException {
    List<String> arguments = new ArrayList<>(List.of(me, other));
    Arrays.stream(beds).forEach(bed -> arguments.add(bed.folder().toString()));
    return Child.java(TwoProcessesTest.class, List.of(), arguments);
  }

  private static Bed withChanges(String left, String right) throws IOException {
    Bed bed = Bed.of(Bed.CHANGES);
    for (Map.Entry<String, String> side : Map.of("left", left, "right", right).entrySet()) {
      Files.writeString(
          bed.folder().resolve(side.getKey() + ".csv"), "id,colour,at\n" + side.getValue());
      writeJob(bed, side.getKey(), CHANGES.formatted(side.getKey()));
    }
    return bed;
  }

  private static void writeJob(Bed bed, String name, String source) throws IOException {
    Files.writeString(
        bed.folder().resolve(name + ".yaml"), "key: [id]\ntarget: {path: dim}\n" + source);
  }
}
