package dev.varve.internal.erase;

import static dev.varve.Bed.row;
import static dev.varve.Bed.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Bed;
import dev.varve.Foreign;
import dev.varve.Released;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the ledger knows of a column stays with it when it gets another name. */
class RenamedColumnsTest {

  @Test
  void anErasureADebutAndACompanionFollowTheirColumn() {
    Bed bed = Bed.of("columns: {tier: 3}");
    Foreign someone = new Foreign(bed);
    bed.snapshot(
        1,
        rows(
            "id string, email string, tier string",
            row("A", "ann@", "tin"),
            row("B", null, "tin")));
    bed.varve().erase(Map.of("id", "A"), List.of("EMAIL"));
    someone.sql("ALTER TABLE $dim RENAME COLUMN email TO mail");
    someone.sql("ALTER TABLE $dim RENAME COLUMN tier TO rank");
    someone.sql("ALTER TABLE $dim RENAME COLUMN previous_tier TO previous_rank");

    Bed renamed = bed.with("columns: {rank: 3}");
    renamed.snapshot(
        2,
        rows(
            "id string, mail string, rank string, email boolean",
            row("A", "ann@", "gold", true),
            row("B", "bob@", "tin", false)));

    assertThat(renamed.show("id", "mail", "rank", "previous_rank", "email"))
        .isEqualTo("A,null,gold,tin,true B,null,tin,null,null B,bob@,tin,null,false");

    someone.sql("ALTER TABLE $dim RENAME COLUMN id TO code");
    assertThatThrownBy(() -> bed.with("key: [code]").varve().erase(Map.of("code", "B"), List.of()))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("id", "renamed to code", "Rename it back");
  }

  @Test
  @Tag("ci")
  void columnsMaySwapNamesRightAfterTheFirstLoad() {
    Bed bed = Bed.of("");
    Foreign someone = new Foreign(bed);
    bed.snapshot(1, rows("id string, x string, y string", row("A", "ann@", null)));
    someone.sql("ALTER TABLE $dim RENAME COLUMN y TO z");
    bed.varve().erase(Map.of("id", "A"), List.of("x"));
    someone.sql("ALTER TABLE $dim RENAME COLUMN x TO y");
    someone.sql("ALTER TABLE $dim RENAME COLUMN z TO x");

    bed.snapshot(2, rows("id string, y string, x string", row("A", "ann@", "red")));

    assertThat(bed.show("y", "x")).isEqualTo("null,null null,red");
  }

  @Test
  @Tag("ci")
  void anErasureOfFormatOneFollowsItsColumn() throws IOException {
    Bed bed = Released.copy();
    Foreign someone = new Foreign(bed);
    String schema = "id string, colour string, mail string, at string, lsn long, op string";
    // As the first release would have recorded an erasure of that column alone.
    someone.sql(
        "UPDATE delta.`%s_varve_events` SET detail = array('Email') WHERE kind = 'ERASED'"
            .formatted(someone.table()));
    someone.sql("ALTER TABLE $dim RENAME COLUMN email TO mail");

    for (long day : List.of(20L, 21L)) {
      Object[] change = row("E", "teal" + day, "erin@", "2024-01-" + day, day, "U");
      bed.varve().loadChanges(rows(schema, change), Bed.on(22));
    }

    assertThat(bed.show("mail", "colour"))
        .contains("null,teal20 null,teal21")
        .doesNotContain("erin@");
  }
}
