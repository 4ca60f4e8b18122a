package dev.varve.internal.source;

import static dev.varve.internal.source.Folder.day;
import static dev.varve.model.LoadOptions.DEFAULT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.model.Input;
import dev.varve.model.LoadOptions;
import java.time.LocalDate;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Which exports of timelines a run loads, and in what order. */
class PendingTimelinesTest {

  private static final String JUNIOR = "id,grade,since\n1,junior,2024-01-01\n";
  private static final String SENIOR = JUNIOR + "1,senior,2024-01-09\n";

  private final Folder folder = new Folder();
  private final Runs dated = new Runs(folder, "timelines: {path: '{date}.csv', from: since}");
  private final Runs undated = new Runs(folder, "timelines: {path: hr.csv, from: since}");

  private Input.Due due(String name) {
    return new Input.Due(folder.path(name), day(9));
  }

  private static LoadOptions asOf(int day) {
    return DEFAULT.withAsOf(day(day));
  }

  @Test
  void aFileOlderThanTheNewestLoadedIsSkippedOrForced() {
    folder.file("2024-01-03.csv", SENIOR).file("2024-01-01.csv", JUNIOR);
    assertThat(dated.load()).containsExactly("2024-01-01.csv", "2024-01-03.csv");
    folder.file("2024-01-03.csv", JUNIOR);
    assertThat(dated.load()).as("the newest, corrected").containsExactly("2024-01-03.csv");

    folder.file("2024-01-01.csv", SENIOR).file("2024-01-02.csv", JUNIOR);
    folder.file("2024-01-04.csv", SENIOR);
    assertThatThrownBy(dated::load)
        .hasMessageContainingAll(
            "2024-01-01.csv",
            "is older than " + folder.path("2024-01-03.csv"),
            "LoadOptions.skip 2024-01-01 LoadOptions.skip 2024-01-02",
            "LoadOptions.force");
    assertThat(dated.look(DEFAULT.withForce(true)).pending()).hasSize(3);
    Set<LocalDate> old = Set.of(LocalDate.of(2024, 1, 1), LocalDate.of(2024, 1, 2));
    assertThat(dated.load(DEFAULT.withSkip(old))).containsExactly("2024-01-04.csv");
    assertThat(dated.load()).isEmpty();
  }

  @Test
  void aDueFileComesAfterTheNewOnesAndKeepsItsDate() {
    folder.nextCsv(SENIOR).nextCsv(JUNIOR);
    dated.load();
    dated.due.put(folder.path("2024-01-01.csv"), day(9));
    folder.nextCsv(JUNIOR).touch("2024-01-01.csv", day(5));

    assertThat(dated.look().pending())
        .map(Input::asOf, Input::due)
        .containsExactly(tuple(day(3), null), tuple(day(1), due("2024-01-01.csv")));
  }

  @Test
  void aDayWithoutAFileLoadsWhatIsDue() {
    folder.nextCsv(SENIOR);
    dated.load();
    assertThatThrownBy(() -> dated.load(asOf(9))).hasMessageContaining("Nothing matches");

    dated.due.put(folder.path("2024-01-01.csv"), day(9));
    assertThat(dated.load(asOf(9))).containsExactly("2024-01-01.csv");
  }

  @Test
  void aDueFileIsFoundWhereItHasMoved() {
    Runs runs = new Runs(folder, "timelines: {path: '*/{date}.csv', from: since}");
    folder.file("in/2024-01-01.csv", SENIOR).file("in/2024-01-02.csv", SENIOR);
    runs.load();
    runs.due.put(folder.path("in/2024-01-01.csv"), day(9));
    folder.move("in/2024-01-01.csv", "done/2024-01-01.csv");

    assertThat(runs.look().pending())
        .map(Input::name, Input::due)
        .containsExactly(tuple(folder.path("done/2024-01-01.csv"), due("in/2024-01-01.csv")));
  }

  @Test
  void aDueFileIsNotReadAgainOnceItHoldsSomethingElse() {
    folder.nextCsv(SENIOR).nextCsv(JUNIOR);
    dated.load();
    dated.due.put(folder.path("2024-01-01.csv"), day(9));
    folder.file("2024-01-01.csv", JUNIOR);

    assertThat(dated.load(DEFAULT.withSkip(Set.of(LocalDate.of(2024, 1, 1))))).isEmpty();
    assertThat(dated.load()).isEmpty();
  }

  @Test
  void anUndatedFileIsDueAsOfTheRunUnlessItIsNew() {
    folder.file("hr.csv", SENIOR);
    undated.load(asOf(5));
    assertThat(undated.load(asOf(8))).isEmpty();
    assertThatThrownBy(() -> undated.load(asOf(4))).hasMessageContaining("shows the present");

    undated.due.put(folder.path("hr.csv"), day(9));
    assertThat(undated.look(asOf(10)).pending())
        .map(Input::asOf, Input::due)
        .containsExactly(tuple(day(10), due("hr.csv")));
    folder.file("hr.csv", JUNIOR);
    assertThat(undated.look(asOf(10)).pending())
        .map(Input::asOf, Input::due)
        .containsExactly(tuple(day(10), null));
  }

  @Test
  void anUnchangedExportLeavesWhatCameFromElsewhere() {
    folder.file("hr.csv", JUNIOR).file("fix.csv", SENIOR);
    undated.load(asOf(5));
    String fix = folder.path("fix.csv");

    assertThatThrownBy(() -> undated.load(asOf(4).withSource(fix)))
        .hasMessageContaining("is older than");
    assertThat(undated.load(asOf(6).withSource(fix))).containsExactly("fix.csv");
    assertThat(undated.load()).isEmpty();
  }

  @Test
  void laterDatesWaitForAFolderThatIsBeingWritten() {
    Runs runs = new Runs(folder, "timelines: {path: '{date}', from: since}");
    folder.file("2024-01-01/a.csv", JUNIOR).file("2024-01-03/a.csv", SENIOR);
    folder.file("2024-01-02/a.csv", JUNIOR).file("2024-01-02/_temporary/b.csv", JUNIOR);

    assertThat(runs.load()).containsExactly("2024-01-01");
    assertThat(runs.look().notReady()).singleElement().asString().contains("skip 2024-01-02");
    assertThat(runs.load(DEFAULT.withSkip(Set.of(LocalDate.of(2024, 1, 2)))))
        .containsExactly("2024-01-03");
  }
}
