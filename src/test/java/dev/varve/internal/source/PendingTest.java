package dev.varve.internal.source;

import static dev.varve.internal.source.Folder.day;
import static dev.varve.model.LoadOptions.DEFAULT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.model.Input;
import dev.varve.model.InvalidJobException;
import dev.varve.model.LoadOptions;
import dev.varve.model.RefusedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PendingTest {

  private static final String ROWS = "id\n1\n";

  private final Folder folder = new Folder();
  private final List<Input> ledger = new ArrayList<>();

  @Test
  void datedFilesArePendingOldestFirstUntilLoadedAndAgainWhenChanged() {
    folder.file("c-20240102.CSV", ROWS).file("c-2024-01-01.csv", ROWS).file("c-latest.csv", ROWS);
    JobSources sources =
        folder.sources("snapshots: {path: 'c-{date}.csv'}", "timezone: Asia/Tokyo");

    assertThat(load(sources, DEFAULT)).containsExactly("c-2024-01-01.csv", "c-20240102.CSV");
    assertThat(ledger.get(0).asOf()).isEqualTo(Instant.parse("2023-12-31T15:00:00Z"));
    assertThat(load(sources, DEFAULT)).isEmpty();

    folder.file("c-2024-01-01.csv", "");
    assertThat(load(sources, DEFAULT)).containsExactly("c-2024-01-01.csv");
    assertThat(load(sources, DEFAULT)).isEmpty();
  }

  @Test
  void anAsOfSelectsOneDate() {
    folder
        .file("2024-01-01/x/a.csv", ROWS)
        .file("2024-01-03/x/a.csv", ROWS)
        .file("2024-01-04/y/a.csv", ROWS);
    JobSources sources = folder.sources("snapshots: {path: '{date}/x'}");

    assertThat(load(sources, DEFAULT.withAsOf(day(3)))).containsExactly("2024-01-03/x");
    assertThat(load(sources, DEFAULT.withAsOf(day(3)))).isEmpty();
    assertThat(load(sources, DEFAULT.withAsOf(day(3)).withForce(true))).hasSize(1);
    refused(sources, DEFAULT.withAsOf(day(4)), "for 2024-01-04");
  }

  @Test
  void pathsThatCannotBeMeantAreRefused() {
    JobSources sources = folder.sources("snapshots: {path: '{date}.csv'}");
    refused(sources, DEFAULT, "Nothing matches");
    folder.file("2024-01-01.csv", ROWS).file("20240101.csv", ROWS);
    refused(sources, DEFAULT, "are each a snapshot of 2024-01-01");
    folder.file("31012024.csv", ROWS);
    refused(sources, DEFAULT, "31012024 where its date should be");
    refused(folder.sources("snapshots: {path: none.csv}"), DEFAULT, "none.csv does not exist");
    refused(folder.sources("changes: {path: none}"), DEFAULT, "none does not exist");
    folder.file("c/t/_delta_log/0.json", "{}");
    refused(folder.sources("changes: {path: c}"), DEFAULT, "is a Delta table");
  }

  @Test
  void aPlainPathShowsThePresent() {
    JobSources sources = folder.file("a.csv", ROWS).sources("snapshots: {path: a.csv}");

    assertThat(load(sources, DEFAULT.withAsOf(day(5)))).containsExactly("a.csv");
    assertThat(load(sources, DEFAULT)).isEmpty();
    folder.file("a.csv", ROWS + "2\n");
    refused(sources, DEFAULT.withAsOf(day(4)), "LoadOptions.force");
    assertThat(load(sources, DEFAULT.withAsOf(day(4)).withForce(true))).hasSize(1);

    folder.file("a.csv", ROWS + "2\n3\n");
    Instant before = Instant.now().minusMillis(1);
    assertThat(sources.pending(DEFAULT, ledger).get(0).asOf()).isBetween(before, Instant.now());
  }

  @Test
  void aGivenSourceMayBeOldAndMayUndoACorrection() {
    JobSources sources =
        folder.file("a.csv", ROWS).file("b.csv", ROWS).sources("snapshots: {table: t}");
    LoadOptions a = DEFAULT.withSource(folder.path("a.csv"));

    assertThat(load(sources, a.withAsOf(day(5)))).hasSize(1);
    assertThat(load(sources, a.withAsOf(day(1)))).hasSize(1);
    assertThat(load(sources, a.withAsOf(day(1)))).isEmpty();
    assertThat(load(sources, DEFAULT.withSource(folder.path("b.csv")).withAsOf(day(1)))).hasSize(1);
    assertThat(load(sources, a.withAsOf(day(1)))).hasSize(1);
    assertThatThrownBy(
            () -> folder.sources("snapshots: {path: a}", "changes: {path: b}").pending(a, ledger))
        .isInstanceOf(InvalidJobException.class);
    assertThatThrownBy(() -> folder.sources().pending(DEFAULT, ledger))
        .hasMessageContaining("names no source");
  }

  @Test
  void changeFilesAreTrackedOneByOneAfterTheSnapshots() {
    folder
        .file("s.csv", ROWS)
        .file("c/b.csv", ROWS)
        .file("c/x/y/a.csv", ROWS)
        .file("c/empty.csv", "");
    folder.file("c/_tmp/a.csv", ROWS).file("c/.a.csv", ROWS);
    JobSources sources = folder.sources("snapshots: {path: s.csv}", "changes: {path: c}");

    assertThat(load(sources, DEFAULT)).containsExactly("s.csv", "c/b.csv", "c/x/y/a.csv");
    folder.file("c/a.csv", ROWS).file("c/empty.csv", ROWS).file("c/notes.md", "x");
    JobSources csvOnly = folder.sources("changes: {path: 'c/*.csv'}");
    refused(csvOnly, DEFAULT.withAsOf(day(1)), "older than the newest loaded");
    assertThat(load(csvOnly, DEFAULT)).containsExactly("c/a.csv", "c/empty.csv");
  }

  private List<String> load(JobSources sources, LoadOptions options) {
    List<Input> inputs = sources.pending(options, ledger);
    ledger.addAll(inputs);
    return inputs.stream().map(it -> it.name().replace(folder.root + "/", "")).toList();
  }

  private void refused(JobSources sources, LoadOptions options, String words) {
    assertThatThrownBy(() -> sources.pending(options, ledger))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining(words);
  }
}
