package dev.varve.internal.erase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Bed;
import dev.varve.Foreign;
import dev.varve.model.LoadOptions;
import dev.varve.model.LookupOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Erased values that come back are erased again by the next command that writes. */
@Tag("ci")
class ErasureRepairTest {

  private static Bed loaded(String rows) throws IOException {
    Bed bed = Bed.of("snapshots: {path: '{date}.csv'}\nbad_rows: quarantine");
    Files.writeString(bed.folder().resolve("2024-01-01.csv"), "id,colour,town\n" + rows);
    bed.varve().load();
    return bed;
  }

  @Test
  void afterARestoreOfTheDimension() throws IOException {
    Bed bed = loaded("A,amber,Ayr\nB,beige,Bath\nC,cyan,Cork\n");
    Foreign someone = new Foreign(bed);
    bed.varve().erase(Map.of("id", "A"), List.of());
    bed.varve().erase(Map.of("id", "B"), List.of("town"));
    String erased = "null,null beige,null cyan,Cork";

    someone.sql("RESTORE $dim VERSION AS OF 0");
    long restored = someone.version();
    bed.varve().load(LoadOptions.DEFAULT.withDryRun(true));
    bed.varve().adopt(true);
    assertThat(someone.version()).isEqualTo(restored);

    bed.varve().load();
    assertThat(bed.show("colour", "town")).as("with nothing pending").isEqualTo(erased);
    bed.varve().load();
    assertThat(someone.version()).isEqualTo(restored + 1);

    someone.sql("RESTORE $dim VERSION AS OF 1");
    bed.varve().adopt(false);
    assertThat(bed.show("colour", "town")).as("across one of the two").isEqualTo(erased);

    someone.sql("RESTORE $dim VERSION AS OF 0");
    bed.varve()
        .loadChanges(
            Bed.rows("id string, colour string, town string", Bed.row("D", "dun", "Diss")),
            Bed.on(2));
    assertThat(bed.show("colour", "town")).isEqualTo(erased + " dun,Diss");

    someone.sql("UPDATE $dim SET town = 'Bath' WHERE id = 'B'");
    bed.varve()
        .lookup(
            someone.sql("SELECT 'B' id, date'2024-01-03' day"),
            LookupOptions.at("day").withInfer(true));
    assertThat(bed.show("colour", "town")).as("after an UPDATE").isEqualTo(erased + " dun,Diss");
  }

  @Test
  void afterAnUndoThatGoesFurtherBack() {
    Bed bed = Bed.of("");
    bed.snapshot(1, "A:amber B:red");
    bed.snapshot(2, "A:azure B:red");
    bed.varve().erase(Map.of("id", "A"), List.of());
    new Foreign(bed).sql("RESTORE $dim VERSION AS OF 1");

    bed.varve().undo();

    assertThat(bed.histories()).isEqualTo(Map.of("A", "null[1,)", "B", "red[1,)"));
  }

  @Test
  void afterARestoreOfTheRejectsAndAnErasureThatBrokeOff() throws IOException {
    Bed bed = loaded("A,amber,Ayr\nB,red,Bath\nC,x,y,ragged\n,amber,Hull\n,cyan,Cork\namber,Ayr\n");
    Foreign someone = new Foreign(bed);
    String rejects = "SELECT key, row FROM $rejects ORDER BY row, key";
    someone.sql("ALTER TABLE $dim ADD CONSTRAINT full CHECK (colour IS NOT NULL)");
    assertThatThrownBy(() -> bed.varve().erase(Map.of("id", "A"), List.of()))
        .hasMessageContaining("forbids");
    someone.sql("ALTER TABLE $dim DROP CONSTRAINT full");

    bed.varve().erase(Map.of("id", "A"), List.of());
    String erased = someone.show(rejects);
    assertThat(erased).doesNotContain("amber").contains("cyan", "ragged");
    assertThat(someone.show("SELECT key FROM delta.`" + someone.table() + "_varve_events`"))
        .doesNotContain("amber");

    someone.sql("RESTORE $rejects VERSION AS OF 0");
    bed.varve().load();

    assertThat(someone.show(rejects)).isEqualTo(erased);
    assertThat(bed.show("colour")).isEqualTo("null red");
  }
}
