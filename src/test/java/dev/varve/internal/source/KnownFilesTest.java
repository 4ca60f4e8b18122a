package dev.varve.internal.source;

import static dev.varve.internal.source.Folder.day;
import static dev.varve.model.LoadOptions.DEFAULT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.source.files.FileListing;
import dev.varve.internal.source.files.PathContents;
import dev.varve.internal.source.pending.FileDigests;
import dev.varve.model.Input;
import dev.varve.model.RefusedException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;

/** A file is known by its name and content. */
class KnownFilesTest {

  private static final String LEEDS = "id,town\n1,Leeds\n";
  private static final String PARIS = "id,town\n1,Paris\n";

  private final Folder folder = new Folder();
  private final Runs runs = new Runs(folder, "changes: {path: c}");

  private void deliver(String name, String text, int day) {
    folder.file(name, text).touch(name, day(day));
  }

  @Test
  void aFileIsComparedWithWhatItsNameHeldLast() {
    deliver("c/a.csv", LEEDS, 1);
    assertThat(runs.load()).hasSize(1);
    deliver("c/a.csv", LEEDS, 2);
    assertThat(runs.load()).isEmpty();
    deliver("c/a.csv", PARIS, 3);
    assertThat(runs.load()).hasSize(1);
    deliver("c/a.csv", LEEDS, 4);
    assertThat(runs.load()).hasSize(1);
    deliver("c/a.csv", PARIS, 4);
    assertThat(runs.load()).as("with the same size and time").hasSize(1);
  }

  @Test
  void theNextLoadRecordsATouchedFilesNewTime() {
    deliver("c/a.csv", LEEDS, 1);
    runs.load();
    deliver("c/a.csv", LEEDS, 2);
    deliver("c/b.csv", PARIS, 3);
    assertThat(runs.look().alreadyLoaded())
        .map(Input::modified)
        .containsExactly(day(2).toEpochMilli());

    assertThat(runs.load()).containsExactly("c/b.csv");
    deliver("c/c.csv", PARIS, 4);
    assertThat(runs.look().alreadyLoaded()).isEmpty();
  }

  @Test
  void onlyItsContentMakesAFileTheOneThatWasArchived() {
    deliver("c/1/x.csv", LEEDS, 1);
    runs.load();
    folder.move("c/1/x.csv", "c/archive/x.csv");
    deliver("c/2/x.csv", PARIS, 1);
    assertThat(runs.load()).containsExactly("c/2/x.csv");

    folder.move("c/2/x.csv", "c/archive/x.csv");
    deliver("c/2/x.csv", "id,town\n1,Derby\n", 1);
    assertThat(runs.load()).containsExactly("c/2/x.csv");

    deliver("c/3/x.csv", LEEDS, 3);
    assertThat(runs.load()).as("a return to an earlier value").containsExactly("c/3/x.csv");
  }

  @Test
  void filesThatGetANewTimeAsTheyMoveAreNotLoadedAgain() {
    deliver("c/1/x.csv", LEEDS, 1);
    deliver("c/2/x.csv", PARIS, 2);
    runs.load();
    folder.move("c", "d").touch("d/1/x.csv", day(5)).touch("d/2/x.csv", day(5));

    assertThat(runs.with("changes: {path: d}").load()).isEmpty();
  }

  @Test
  void aFileThatMayHaveBeenMovedOrSentAgainIsRefused() {
    deliver("c/mon/x.csv", LEEDS, 1);
    runs.load();
    deliver("c/tue/y.csv", PARIS, 2);
    runs.load();
    folder.move("c/mon", "c/wed").touch("c/wed/x.csv", day(3));

    assertThatThrownBy(runs::load).hasMessageContainingAll("wed/x.csv", "LoadOptions.force");
    assertThat(runs.look(DEFAULT.withForce(true)).pending()).hasSize(1);
    folder.move("c/tue/y.csv", "c/wed/y.csv").touch("c/wed/y.csv", day(3));
    assertThat(runs.load()).as("when the newer file has moved too").isEmpty();
  }

  @Test
  void aSnapshotThatIsWrittenAgainAsItWasLeavesLaterChangesAndSaysSo() {
    deliver("s.csv", LEEDS, 1);
    deliver("c/a.csv", PARIS, 2);
    runs.with("snapshots: {path: s.csv}", "changes: {path: c}").load();
    assertThat(runs.look().remarks()).isEmpty();
    deliver("s.csv", LEEDS, 3);

    assertThat(runs.load()).isEmpty();
    assertThat(runs.look().remarks())
        .singleElement()
        .asString()
        .contains("s.csv", "LoadOptions.force");
  }

  @Test
  void aSnapshotThatHasMovedWithItsJobLeavesLaterChanges() {
    deliver("old/s.csv", LEEDS, 1);
    runs.with("snapshots: {path: old/s.csv}").load();
    folder.move("old", "new");
    assertThat(runs.with("snapshots: {path: new/s.csv}").load()).isEmpty();

    deliver("other/s.csv", PARIS, 1);
    assertThat(runs.with("snapshots: {path: other/s.csv}").load()).hasSize(1);
  }

  @Test
  void changesThatAreNewerThanASnapshotsFileComeAfterItInOneRun() {
    deliver("c/newer.csv", PARIS, 3);
    deliver("c/older.csv", PARIS, 1);
    deliver("s.csv", LEEDS, 2);

    List<Input> pending =
        runs.with("snapshots: {path: s.csv}", "changes: {path: c}").look().pending();

    assertThat(pending)
        .map(it -> PathContents.fileName(it.name()))
        .containsExactly("s.csv", "older.csv", "newer.csv");
    assertThat(pending.get(0).asOf())
        .isEqualTo(pending.get(1).asOf())
        .isBefore(pending.get(2).asOf());
  }

  @Test
  void aFileThatIsRenamedAndKeepsItsTimeIsNotLoadedAgain() {
    deliver("c/a.csv", LEEDS, 1);
    deliver("c/b.csv", PARIS, 2);
    runs.load();
    folder.move("c/a.csv", "c/done/a_20240101.csv");

    assertThat(runs.load()).isEmpty();
  }

  @Test
  void aFileOfFormat1ThatMayHaveMovedIsNotRepeatedOnAGuess() {
    deliver("c/a.csv", LEEDS, 1);
    deliver("c/b.csv", PARIS, 2);
    runs.load();
    runs.asInFormat1();
    folder.move("c/a.csv", "c/done/a.csv").touch("c/done/a.csv", day(3));

    assertThatThrownBy(runs::load).hasMessageContainingAll("done/a.csv", "LoadOptions.force");
    folder.touch("c/done/a.csv", day(1));
    assertThat(runs.load()).isEmpty();
  }

  @Test
  void aSnapshotFolderIsKnownByItsPartsAndTheirPartitions() {
    deliver("s/land=a/part-1.csv", LEEDS, 1);
    runs.with("snapshots: {path: s}").load();
    folder.move("s/land=a/part-1.csv", "s/land=a/part-2.csv").touch("s/land=a/part-2.csv", day(2));
    assertThat(runs.load()).isEmpty();

    folder.move("s/land=a", "s/land=b").touch("s/land=b/part-2.csv", day(1));
    assertThat(runs.load()).containsExactly("s");
  }

  @Test
  void filesOfFormat1StayLoadedAndAreNotRepeatedOnAGuess() {
    deliver("c/a.csv", LEEDS, 1);
    deliver("c/b.csv", PARIS, 2);
    runs.load();
    runs.asInFormat1();
    assertThat(runs.load()).isEmpty();

    folder.touch("c/a.csv", day(3));
    assertThatThrownBy(runs::load)
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("a.csv", "2024-01-01T00:00:00Z", "LoadOptions.force");
    assertThat(runs.look(DEFAULT.withForce(true)).pending()).hasSize(1);

    // The last file can undo nothing, and its load gives the others their digests.
    folder.touch("c/a.csv", day(1)).touch("c/b.csv", day(3));
    assertThat(runs.load()).containsExactly("c/b.csv");
    folder.touch("c/a.csv", day(4));
    assertThat(runs.load()).isEmpty();
  }

  @Test
  void everyByteCountsWhereverTheDigestIsMade() {
    byte[] bytes = new byte[33 << 20];
    folder.file("a", bytes).file("small", LEEDS);
    bytes[bytes.length - 1] = 1;
    folder.file("b", bytes);
    Configuration hadoop = Folder.LOAD.sessionState().newHadoopConf();
    List<PathContents> files =
        Stream.of("small", "a", "b")
            .map(folder::path)
            .map(new FileListing(hadoop)::contents)
            .toList();
    FileDigests digests = new FileDigests(Folder.LOAD, hadoop);

    assertThat(digests.of(files))
        .doesNotHaveDuplicates()
        .isEqualTo(digests.onExecutors(files))
        .as("what ledgers hold")
        .startsWith("41b7d511060ff67f7471e200");
  }

  @Test
  void filesThatNearlyMatchAreNamedButThoseOfOtherJobsAreNot() {
    List<String> near =
        List.of(
            "c-20250103.csv",
            "c_2025-1-4.csv",
            "c_20250102_0600.csv",
            "c_20250105.csv.gz",
            "c_latest.csv");
    Stream.concat(
            near.stream(),
            Stream.of(
                "c_20250101.csv", "c_address_20250101.csv", "c_20250101.delta.csv", "job.yaml"))
        .forEach(name -> folder.file(name, LEEDS));
    runs.with("snapshots: {path: 'c_{date}.csv'}", "changes: {path: 'c_{date}.delta.csv'}");

    assertThat(runs.look().unmatched()).map(PathContents::fileName).isEqualTo(near);
  }
}
