package dev.varve;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.model.Counts;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Snapshots of some members, and truncates: their guards, refusals and records. The colour is the
 * scope.
 */
@Tag("ci")
class ScopesTest {

  private static final String SCOPED = "snapshots: {scope: colour}\n";

  private static String members(String colour, int from, int until) {
    return IntStream.range(from, until)
        .mapToObj(i -> colour + i + ":" + colour)
        .collect(joining(" "));
  }

  @ParameterizedTest
  @EnumSource(
      value = Way.class,
      names = {"BROADCAST", "JOIN"})
  void aSnapshotClosesOnlyItsOwnScopes(Way way) {
    Bed bed = way.bed(SCOPED);
    bed.snapshot(1, "A:red B:red C:blue D:green E:green");

    LoadReport report = bed.snapshot(2, "A:red C:red E:green");

    assertThat(report.counts()).isEqualTo(new Counts(3, 0, 1, 0, 2, 0, 2, 0, 0, 0));
    assertThat(bed.snapshot(3, "F:blue").counts().closed()).isZero();
    assertThat(bed.histories().values())
        .containsExactly(
            "red[1,)", "red[1,2)", "blue[1,2) red[2,)", "green[1,2)", "green[1,)", "blue[3,)");
  }

  @Test
  void theDefaultGuardCountsNetClosuresAgainstTheWholeTable() {
    Bed bed = Bed.of(SCOPED);
    bed.snapshot(1, members("red", 0, 12) + " " + members("blue", 0, 150));

    assertThat(bed.snapshot(2, "red0:red").counts().closed()).isEqualTo(11);
    assertThatThrownBy(() -> bed.snapshot(3, members("blue", 0, 130)))
        .hasMessageContaining("would close 20 of 151 current members");
    assertThatThrownBy(
            () ->
                bed.with(SCOPED + "guards: {max_closed: 0.5}")
                    .snapshot(3, "new:red " + members("blue", 0, 130)))
        .hasMessageContaining("would close 1 of 1 current members of colour=red");
  }

  @Test
  void aMemberIsInOneScopeAtATimeUntilThatLoadIsUndone() {
    Bed bed = Bed.of(SCOPED);
    bed.snapshot(1, "A:red B:red");
    bed.snapshot(5, "A:red B:red");

    assertThatThrownBy(() -> bed.snapshot(5, "A:blue"))
        .hasMessageContainingAll("different rows for one member at one time", "id=A");
    assertThatThrownBy(() -> bed.with(Bed.CHANGES).changes("A:blue@3"))
        .hasMessageContaining("was loaded with `snapshots.scope: [colour]`");
    bed.varve().undo();
    bed.snapshot(3, "A:blue");

    assertThat(bed.histories().values()).containsExactly("red[1,3) blue[3,)", "red[1,)");
  }

  @Test
  void withoutVersionsALateSnapshotClosesNobody() {
    Bed bed = Bed.of(SCOPED + "type: 1\nguards: {max_closed: null}");
    bed.snapshot(1, "A:red B:red C:red");
    bed.snapshot(5, "B:red C:red");

    bed.snapshot(3, "A:blue");
    bed.snapshot(4, "B:red");

    assertThat(bed.histories().values()).containsExactly("blue[1,)", "red[1,)", "red[1,)");
  }

  @Test
  void anErasedMemberKeepsItsScopeAndSoCanBeClosed() {
    Bed bed = Bed.of(SCOPED);
    Dataset<Row> rows = Bed.members("A:red B:red C:red").withColumn("name", lit("Ann"));
    bed.snapshot(1, rows);

    assertThatThrownBy(() -> bed.varve().erase(Map.of("id", "A"), List.of("colour")))
        .hasMessageContaining("snapshots.scope");
    bed.varve().erase(Map.of("id", "A"), List.of());
    bed.snapshot(2, rows);
    bed.snapshot(3, rows.where("id <> 'A'"));

    assertThat(bed.histories("concat_ws(' ', colour, name)")).containsEntry("A", "red[1,3)");
  }

  @Test
  void aTruncateDuringTheDayOfASnapshotNeedsItsTime() throws IOException {
    Bed bed =
        Bed.of(
            "snapshots: {path: '{date}.csv'}\nchanges: {path: cdc, effective_at: at, truncate_when: op = 'T'}\nguards: {max_closed: null}");
    bed.write("2024-01-03.csv", "id,colour / A,red");
    bed.write("cdc/1.csv", "id,colour,at,op / ,,2024-01-03 02:00,T");

    assertThatThrownBy(() -> bed.varve().load()).hasMessageContaining("snapshots.taken_at");
  }

  @Test
  void aTruncateIsGuardedLoadedOnceAndCannotVanishFromItsFile() throws IOException {
    Bed bed = Bed.of("changes: {path: '{date}.csv', effective_at: at, truncate_when: op = 'T'}");
    bed.write("2024-01-01.csv", "id,colour,at,op / A,red,2024-01-01,U / B,red,2024-01-01,U");
    bed.varve().load();
    String reload = " / A,red,2024-01-04,U";
    bed.write("2024-01-03.csv", "id,colour,at,op / ,,2024-01-03,T" + reload);

    assertThatThrownBy(() -> bed.varve().load())
        .hasMessageContaining("would close 2 of 2 current members by a truncate");
    bed.varve().load(LoadOptions.DEFAULT.withForce(true));
    bed.write("2024-01-05.csv", "id,colour,at,op / ,,2024-01-03,T / C,red,2024-01-02,U");
    bed.varve().load();

    assertThat(bed.histories().values())
        .containsExactly("red[1,3) red[4,)", "red[1,3)", "red[2,3)");
    bed.write("2024-01-03.csv", "id,colour,at,op" + reload);
    assertThatThrownBy(() -> bed.varve().load()).hasMessageContaining("a truncate at 2024-01-03");
  }
}
