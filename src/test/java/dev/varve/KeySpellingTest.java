package dev.varve;

import static dev.varve.TestSpark.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.model.LoadOptions;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One member is never taken for two because its key is spelled otherwise. */
class KeySpellingTest {

  private static final String FOLDERS = "snapshots: {path: '{date}'}\n";
  private static final String JOINED = "Zo\u00eb";
  private static final String APART = "Zoe\u0308";

  @Test
  void anAccentIsJoinedToItsLetterInEveryFormat() throws IOException {
    Bed bed = Bed.of(FOLDERS);
    write(bed, 1, "csv", "id,colour", APART + ",red");
    write(bed, 2, "json", "{\"id\": \"" + APART + "\", \"colour\": \"red\"}");
    Bed.members(APART + ":blue").write().parquet(bed.folder() + "/2024-01-03");

    bed.varve().load();

    assertThat(bed.histories()).containsExactly(entry(JOINED, "red[1,3) blue[3,)"));
  }

  @Test
  void anAccentIsJoinedInsideANestedKeyToo() throws IOException {
    Bed bed = Bed.of(FOLDERS);
    String row = "{\"id\": {\"name\": \"%s\", \"tags\": [\"%1$s\"]}, \"colour\": \"%s\"}";
    write(bed, 1, "json", row.formatted(JOINED, "red"), row.formatted(APART, "blue"));

    assertThatThrownBy(bed.varve()::load)
        .hasMessageContainingAll("duplicate keys", "id={%s, [%1$s]}".formatted(JOINED));
  }

  @Test
  @Tag("ci")
  void aJsonNumberThatIsStoredWithAnEmptyFractionGoesOn() throws IOException {
    Bed bed = Bed.of(FOLDERS);
    SPARK
        .sql(
            "SELECT 1L surrogate_key, '1001.0' id, 'red' colour, timestamp'2024-01-01' valid_from, timestamp(null) valid_to, true is_current")
        .write()
        .format("delta")
        .save(bed.folder() + "/dim");
    bed.varve().adopt(false);
    write(
        bed,
        2,
        "json",
        "{\"id\":1001.0,\"colour\":\"red\"}",
        "{\"id\":\"1001.00\",\"colour\":\"red\"}");

    bed.varve().load();

    assertThat(bed.histories())
        .containsExactly(entry("1001.0", "red[1,)"), entry("1001.00", "red[2,)"));
  }

  @Test
  @Tag("ci")
  void textThatAnotherToolStoredUntidiedGoesOn() throws IOException {
    Bed bed = Bed.of(FOLDERS + "guards: {max_closed: 1}");
    SPARK
        .sql(
            "SELECT *, timestamp'2024-01-01' valid_from, timestamp(null) valid_to, true is_current FROM VALUES (1L, '%s', 'red'), (2, 'C', '%<s'), (3, 'D', 'cd  '), (4, 'E', ''), (5, 'F ', 'red') t(surrogate_key, id, colour)"
                .formatted(APART))
        .write()
        .format("delta")
        .save(bed.folder() + "/dim");
    bed.varve().adopt(false);
    String same = "B,red\nC," + APART + "\nD,cd  \nE,";
    write(bed, 2, "csv", "id,colour", JOINED + ",red", same, "F ,red");
    assertThatThrownBy(bed.varve()::load).hasMessageContainingAll("{\"id\":\"F \"}", "exact: true");
    write(bed, 2, "csv", "id,colour", JOINED + ",red", same);
    write(bed, 3, "csv", "id,colour", APART + ",blue", same);

    bed.varve().load();

    assertThat(bed.histories())
        .containsExactly(
            entry("B", "red[2,)"),
            entry("C", APART + "[1,)"),
            entry("D", "cd  [1,)"),
            entry("E", "[1,)"),
            entry("F ", "red[1,2)"),
            entry(APART, "red[1,3) blue[3,)"));

    write(bed, 4, "csv", "id,colour", APART + ",blue", same);
    write(bed, 5, "json", "{\"id\": \"D\", \"colour\": \"cd\"}");
    assertThat(bed.varve().load(LoadOptions.DEFAULT.withDryRun(true)).get(0).counts().changed())
        .as("only JSON, which is not tidied, changes D")
        .isOne();
  }

  @Test
  void aKeyThatASpreadsheetHasRoundedIsABadRowUnlessItIsDeclaredText() throws IOException {
    Bed bed = Bed.of(FOLDERS);
    write(
        bed,
        1,
        "csv",
        "id;colour",
        "4.00638E+11;a",
        "4,00638E+11;b",
        "4E+11;c",
        "1E5;d",
        "12E345;e");

    assertThatThrownBy(() -> bed.varve().load())
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("line 2", "line 3", "line 4", "'4.00638E+11'", "string in types")
        .hasMessageNotContainingAny("line 5", "line 6");
    assertThat(
            bed.with(FOLDERS + "types: {id: string}")
                .varve()
                .load(LoadOptions.DEFAULT.withDryRun(true))
                .get(0)
                .counts()
                .added())
        .isEqualTo(5);
  }

  @Test
  void aRoundedPartOfAComputedKeyRefusesEvenInQuarantine() throws IOException {
    Bed bed =
        Bed.of(
            "bad_rows: quarantine\nsnapshots: {path: '{date}', select: {id: \"concat(shop, '-', ean)\"}}");
    write(bed, 1, "csv", "shop,ean", "S1,4.00638E+11", "S1,a/7e+3/b");

    assertThatThrownBy(() -> bed.varve().load())
        .hasMessageContainingAll("line 2", "'S1-4.00638E+11'", "would close");
  }

  @Test
  void aRoundedNumberInTheKeyRefusesEvenInQuarantine() throws IOException {
    String job = FOLDERS + "bad_rows: quarantine\ntypes: {id: bigint, ean: bigint}";
    Bed inKey = Bed.of(job);
    write(inKey, 1, "csv", "id,ean", "1,7", "4.00638E+11,8");
    Bed inAttribute = Bed.of(job);
    write(inAttribute, 1, "csv", "id,ean", "1,7", "2,4.00638E+11", ",4.00638E+11");

    assertThatThrownBy(() -> inKey.varve().load())
        .hasMessageContainingAll("line 3", "'4.00638E+11'", "would close");
    assertThat(
            inAttribute
                .varve()
                .load(LoadOptions.DEFAULT.withDryRun(true))
                .get(0)
                .counts()
                .quarantined())
        .isEqualTo(2);
  }

  @Test
  void aKeyComputedFromARoundedNumberRefusesButOtherUnreadableTextDoesNot() throws IOException {
    String job =
        """
        bad_rows: quarantine
        snapshots: {path: '{date}', select: {id: ean + 1}}
        types: {ean: bigint}""";
    Bed rounded = Bed.of(job);
    write(rounded, 1, "csv", "ean", "1", "4.00638E+11");
    Bed quoting = Bed.of(job);
    write(quoting, 1, "csv", "ean", "1", "its last digits");
    LoadOptions dryRun = LoadOptions.DEFAULT.withDryRun(true);

    assertThatThrownBy(() -> rounded.varve().load(dryRun))
        .hasMessageContainingAll("line 3", "'4.00638E+11'", "would close");
    assertThat(quoting.varve().load(dryRun).get(0).counts().quarantined()).isEqualTo(1);
  }

  @Test
  @Tag("ci")
  void inQuarantineARoundedKeyClosesNoMemberThatItMayStandFor() throws IOException {
    Bed bed = Bed.of(FOLDERS + "bad_rows: quarantine\nguards: {max_closed: 1}");
    write(
        bed,
        1,
        "csv",
        "id,colour",
        "400638133393,red",
        "400637900000,red",
        "500000000001,red",
        "A,red");
    bed.varve().load();
    write(bed, 2, "csv", "id,colour", "4.00638E+11,blue", "712345678901,red", "A,red");
    write(bed, 3, "csv", "id;colour", "4,00638E+11;blue", "7,12346E+11;red", "A;red");

    assertThat(bed.varve().load().get(0).counts().quarantined()).isEqualTo(3);
    assertThat(bed.histories())
        .containsExactly(
            entry("400637900000", "red[1,)"),
            entry("400638133393", "red[1,)"),
            entry("500000000001", "red[1,2)"),
            entry("712345678901", "red[2,)"),
            entry("A", "red[1,)"));
  }

  private static void write(Bed bed, int day, String format, String... lines) throws IOException {
    Path folder = Files.createDirectories(bed.folder().resolve("2024-01-0" + day));
    Files.write(folder.resolve("a." + format), List.of(lines));
  }
}
