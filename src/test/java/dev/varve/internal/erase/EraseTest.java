package dev.varve.internal.erase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Bed;
import dev.varve.Foreign;
import dev.varve.model.EraseReport;
import dev.varve.model.InvalidJobException;
import dev.varve.model.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class EraseTest {

  private static final String JOB =
      "snapshots: {path: '{date}.csv'}\nbad_rows: quarantine\ncolumns: {email: 3, tier: 6%s}";

  private static void write(Bed bed, int day, String rows) throws IOException {
    Files.writeString(
        bed.folder().resolve("2024-01-0" + day + ".csv"), "id,email,tier,note\n" + rows);
  }

  @Test
  void valuesGoFromEveryColumnAndRejectAndDoNotReturn() throws IOException {
    Bed first = Bed.of(JOB.formatted(""));
    write(first, 1, "A,ann@old,gold,hers\nB,bob@old,tin,his\n");
    write(first, 2, "A,ann@new,iron,hers\nB,bob@new,tin,his\n,ann@new,x,x\n,cy@old,x,x\n");
    write(first, 3, "A,ann@new,iron,hers,ragged\nB,bob@new,tin,his\nD,dee@old,tin,x,ragged\n");
    first.varve().load();
    Bed bed = first.with(JOB.formatted(", note: ignore"));
    String[] columns = {"surrogate_key", "email", "previous_email", "tier", "current_tier", "note"};
    String erased =
        "1,null,null,null,null,null 2,null,null,null,null,null 3,bob@new,bob@old,tin,tin,his";

    EraseReport report = bed.varve().erase(Map.of("ID", "A"), List.of());

    assertThat(List.of(report.versions(), report.rejects())).containsExactly(2L, 2L);
    assertThat(bed.show(columns)).isEqualTo(erased);
    assertThat(bed.show("_hash IS NULL")).isEqualTo("true true false");
    assertThatThrownBy(bed.varve()::undo).hasMessageContaining("is an erasure");
    assertThat(bed.folder().resolve("dim/_delta_log/00000000000000000000.json"))
        .content()
        .as("the statistics of the first file")
        .contains("minValues")
        .doesNotContain("ann@");

    write(bed, 2, "A,ann@new,iron,hers\nB,bob@new,tin,his\n");
    write(bed, 4, "A,ann@newer,lead,hers\nB,bob@new,tin,his\n");
    write(bed, 5, "A,ann@newer,lead,hers,ragged\nB,bob@new,tin,his\n");
    bed.varve().load();

    assertThat(bed.show(columns).replaceAll("\\d,", ""))
        .doesNotContain("ann", "iron", "lead", "hers");
    assertThat(new Foreign(bed).show("SELECT * FROM $rejects"))
        .doesNotContain("ann")
        .contains("cy@old", "dee@old");
    assertThat(bed.varve().audit().violations()).isEmpty();
  }

  @Test
  void namedColumnsOfOneWholeKeyAreErased() {
    Bed bed = Bed.of("key: [shop, id]\ncolumns: {email: 3}");
    String schema = "shop int, id string, email string, colour string";
    bed.snapshot(1, Bed.rows(schema, Bed.row(1, "A", "ann", "red"), Bed.row(2, "A", "al", "red")));
    Map<String, String> key = Map.of("shop", "1", "id", "A");
    assertThatThrownBy(() -> bed.varve().erase(Map.of("id", "A"), List.of()))
        .isInstanceOf(InvalidJobException.class)
        .hasMessageContaining("shop is missing");
    assertThatThrownBy(() -> bed.varve().erase(key, List.of("valid_from")))
        .isInstanceOf(InvalidJobException.class)
        .hasMessageContaining("email, colour");
    assertThatThrownBy(() -> bed.varve().erase(Map.of("shop", "x", "id", "A"), List.of()))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("no member");

    assertThat(bed.varve().erase(key, List.of("EMAIL")).columns())
        .containsExactly("email", "previous_email");
    bed.snapshot(
        2, Bed.rows(schema, Bed.row(1, "A", "anna", "blue"), Bed.row(2, "A", "al", "red")));

    assertThat(bed.show("shop", "email", "previous_email", "colour"))
        .isEqualTo("1,null,null,red 1,null,null,blue 2,al,null,red");
  }

  @Test
  @Tag("ci")
  void aKeyIsFoundInEitherSpellingAndEvenWithoutARow() {
    Bed bed = Bed.of("type: 1\ndeletes: remove");
    bed.snapshot(1, "Zoë:amber B:red");

    assertThat(bed.varve().erase(Map.of("id", "Zoe\u0308"), List.of()).versions()).isEqualTo(1);
    assertThat(bed.varve().erase(Map.of("id", "Noe\u0308l"), List.of()).versions()).isZero();
    bed.snapshot(2, "Zoë:amber Noël:navy B:red");

    assertThat(bed.show("id", "colour")).isEqualTo("B,red Noël,null Zoë,null");
  }

  @Test
  @Tag("ci")
  void aRemovedMemberWhoseKeyIsAnErasedValueKeepsItsPast() {
    Bed bed = Bed.of("type: 1\ndeletes: remove\nbad_rows: quarantine\n" + Bed.CHANGES);
    bed.changes("A:1042@1 1042:red@1 1042:tan@2 1042:teal@2 1042:del@5");

    assertThat(bed.varve().erase(Map.of("id", "A"), List.of()).rejects()).isZero();
    bed.changes("1042:blue@3");

    assertThat(bed.show("id", "colour")).isEqualTo("A,null");
  }

  @Test
  @Tag("ci")
  void aMemberThatWasOnlyEverRejectedIsErased() throws IOException {
    Bed bed = Bed.of(JOB.formatted(""));
    write(bed, 1, "A,ann@old,gold,hers,ragged\nB,bob@old,tin,his\n");
    bed.varve().load();

    assertThat(bed.varve().erase(Map.of("id", "A"), List.of()).rejects()).isEqualTo(1);
    write(bed, 2, "A,ann@old,gold,hers\nB,bob@old,tin,his\n");
    bed.varve().load();

    assertThat(bed.show("id", "email")).isEqualTo("A,null B,bob@old");
  }
}
