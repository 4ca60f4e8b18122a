package dev.varve.internal.erase;

import static dev.varve.TestSpark.SPARK;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Bed;
import dev.varve.Foreign;
import dev.varve.model.EraseReport;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class EraseListTest {
  private static EraseReport erase(Bed bed, String file, String lines, boolean skipUnknown)
      throws IOException {
    return bed.varve().erase(bed.write(file, lines).toString(), List.of(), skipUnknown);
  }

  private static void assertRefused(Bed bed, String lines, boolean skipUnknown, String... words) {
    assertThatThrownBy(() -> erase(bed, "keys.csv", lines, skipUnknown))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll(words);
  }

  @Test
  void aListIsErasedWholeOrNotAtAll() throws IOException {
    Bed bed = Bed.of("");
    bed.snapshot(1, "007:red 7:tan Zoë:amber 400638133393:navy");

    assertRefused(bed, "id / 007 / 70 / Zoe", false, "2 keys: id=70; id=Zoe", "--skip-unknown");
    assertRefused(
        bed, "id / 07 / ZOË / 8", true, "2 keys: id=07 (stored: id=007); id=ZOË (stored: id=Zoë).");
    assertThatThrownBy(() -> erase(bed, "keys.csv", "why,id / a,b,7", true))
        .satisfies(it -> assertThat(it.getMessage()).containsOnlyOnce("line 2"));
    assertThatThrownBy(() -> erase(bed, "keys.xlsx", "id / 7", true))
        .hasMessageContaining("the ending .csv");
    String ansi =
        Files.writeString(bed.folder().resolve("ansi.csv"), "id\nZoé", ISO_8859_1).toString();
    assertThatThrownBy(() -> bed.varve().erase(ansi, List.of(), false))
        .hasMessageContaining("--option encoding=");
    assertThatThrownBy(
            () -> bed.varve().erase(ansi, Map.of("encoding", "cp1252"), List.of(), false))
        .hasMessageContaining("1 key: id=Zoé.");
    assertRefused(bed, "id / 007 / 4.00638E+11", true, "id=4.00638E+11", "rounded");
    assertRefused(bed, "id,name / 007,Al / ,Bo", true, "1 key: id=.", "missing");
    assertRefused(bed, "007 / 7", true, "no header", "names in its first line");
    assertRefused(bed, "007 / id / 7", true, "line 1");
    assertRefused(bed, "id / ", true, "no key in it");
    assertThat(erase(bed, "keys.json", "{\"id\": 8}", true))
        .isEqualTo(new EraseReport("dim", 0, List.of("colour"), 0, 0, 0, 1, 1));
    assertThat(bed.varve().loads()).hasSize(1);

    String saved = "\ufeffAsked;ID / May; 007  / ; / June;Zoe\u0308 / July;007 / July;8 / ";
    assertThat(erase(bed, "keys.csv", saved, true))
        .isEqualTo(new EraseReport("dim", 2, List.of("colour"), 2, 0, 2, 1, 1));
    assertThat(bed.show("id", "colour")).isEqualTo("007,null 400638133393,navy 7,tan Zoë,null");
  }

  @Test
  @Tag("ci")
  void aRejectGoesIfItIsOfOneListedMember() throws IOException {
    Bed bed =
        Bed.of(
            "key: [shop, id]\nsnapshots: {path: '{date}.csv'}\nbad_rows: quarantine\nguards: {max_rejected: null}");
    bed.write(
        "2024-01-01.csv",
        """
        shop,id,email,tier
        north,A,ann@x,gold
        south,B,bob@x,gold
        north,B,bea@x,iron
        south,A,al@x,iron
        north,D,dee@x,iron,own
        ,,bob@x,value
        ,north A,x,key
        ,B north,x,kept1
        ,,bea@x,kept2
        west,W,north A ann@x,x,both
        west,X,north A bob@x,x,kept3
        west,ann@x,stray
        west,4.00638E+11,x,x
        west,bea@x,kept4""");
    bed.varve().load();
    assertRefused(bed, "shop,id / west,4.00638E+11", true, "rounded");
    Dataset<Row> keys =
        Bed.rows(
            "ID string, shop string",
            Bed.row("A", "north"),
            Bed.row("B", "south"),
            Bed.row("D", "north"));

    EraseReport report = bed.varve().erase(keys, List.of(), false);

    assertThat(List.of(report.members(), report.versions(), report.rejects()))
        .containsExactly(3L, 2L, 5L);
    assertThat(new Foreign(bed).show("SELECT * FROM $rejects"))
        .contains("kept1", "kept2", "kept3", "kept4")
        .doesNotContain("ann@x", "dee@x");
    assertThat(bed.show("email")).isEqualTo("null bea@x al@x null");
  }

  @Test
  @Tag("ci")
  void thousandsStayErasedAfterARestoreAndLostEvents() throws IOException {
    Bed bed = Bed.of("key: [id, day]\ntypes: {day: {type: date, format: dd.MM.yyyy}}");
    Dataset<Row> all =
        SPARK.range(4000).selectExpr("id", "date'2024-03-01' day", "concat('c', id) colour");
    bed.snapshot(1, all);
    assertRefused(bed, "id,day / 4.00638E+11,2024-03-01 / 1,March", true, "2 keys", "rounded");
    Dataset<Row> even =
        all.where("id % 2 = 0")
            .selectExpr("concat('00', id) id", "if(id < 9, '01.03.2024', string(day)) day");
    assertThat(bed.varve().erase(even, List.of(), false).members()).isEqualTo(2000);

    new Foreign(bed).sql("RESTORE TABLE $dim TO VERSION AS OF 0");
    bed.snapshot(2, all);
    assertThat(bed.varve().table().where("colour IS NULL").count()).isEqualTo(2000);
    FileUtils.deleteDirectory(bed.folder().resolve("dim_varve_events").toFile());
    bed.varve().adopt(false);
    bed.snapshot(3, all);

    assertThat(bed.varve().table().where("(colour IS NULL) = (id % 2 = 0)").count())
        .isEqualTo(4000);
    assertThat(bed.varve().table().count()).isEqualTo(4000);
  }
}
