package dev.varve.internal.erase;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Bed;
import dev.varve.Foreign;
import dev.varve.Released;
import dev.varve.Way;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** After an erasure and a maintenance with no retention, no file has an erased value. */
@Tag("ci")
class NothingRemainsTest {

  private static void write(Bed bed, String file, String text) throws IOException {
    Files.createDirectories(bed.folder().resolve(file).getParent());
    Files.writeString(bed.folder().resolve(file), text);
  }

  @Test
  void ofAMemberWithVersionsEventsAndRejects() throws IOException {
    Bed bed =
        Way.BROADCAST.bed(
            """
            target: {path: dim, properties: {delta.enableChangeDataFeed: true}}
            changes: {path: changes, effective_at: at, order_by: [badge]}
            columns: {badge: 2, name: 3}
            types: {badge: string, age: int}
            bad_rows: quarantine""");
    write(
        bed,
        "changes/1.json",
        """
        {"id":"A","at":"2024-01-01","badge":"amber1","name":"Zoë","home":{"town":"Ilkley"},"age":1}
        {"id":"A","at":"2024-01-02","badge":"amber2","name":"Zoë","home":{"town":"Otley"},"age":1}
        {"id":"B","at":"2024-01-01","badge":"beryl1","name":"Bob","home":{"town":"York"},"age":2}
        {"id":"A","at":"2024-01-03","badge":"amber3","name":"Zoë","age":"unsaid"}
        {"at":"2024-01-03","badge":"x","name":"Zo\\u00eb"}
        {"at":"2024-01-03","badge":"x","home":{"town":"Otley"}}
        {"at":"2024-01-03","badge":"x","name":"Cyril"}
        {"id":"Ilkley","at":"never","badge":"x"}
        """);
    bed.varve().load();
    String[] values = {"Zoë", "Ilkley", "Otley", "amber", "unsaid"};
    assertThat(Remains.of(bed, values)).noneMatch(it -> it.contains("rejects/_delta_log"));

    assertThat(bed.varve().erase(Map.of("id", "A"), List.of()).rejects()).isEqualTo(4);
    write(
        bed,
        "changes/2.json",
        """
        {"id":"A","at":"2024-01-04","badge":"amber4","name":"Zoë","home":{"town":"Otley"},"age":1}
        """);
    bed.varve().load();
    assertThat(Remains.of(bed, "amber4")).isEmpty();
    assertThat(Remains.of(bed, values))
        .anyMatch(it -> it.contains("/cdc-"))
        .noneMatch(it -> it.contains("_delta_log") && !it.startsWith("Ilkley in dim_varve_events"));
    bed.varve().maintain(Duration.ZERO, true);

    assertThat(Remains.of(bed, values)).isEmpty();
    assertThat(Remains.of(bed, "Cyril")).isNotEmpty();
    assertThat(bed.folder().resolve("dim/_delta_log/00000000000000000000.json"))
        .as("a log that holds no value")
        .exists();
    write(
        bed,
        "changes/3.json",
        """
        {"id":"B","at":"2023-12-01","badge":"beryl0","name":"Bob","home":{"town":"Hull"},"age":2}
        """);
    bed.varve().load();
    assertThat(bed.histories("home.town"))
        .isEqualTo(Map.of("A", "null[1,2) null[2,)", "B", "Hull[2023,1) York[1,)"));
  }

  @Test
  void inAnAdoptedTableWithStatisticsAndPartitions() throws IOException {
    Bed bed = Bed.of("");
    Foreign someone = new Foreign(bed);
    someone.sql(
        """
        CREATE TABLE $dim USING delta PARTITIONED BY (land)
        TBLPROPERTIES (delta.checkpointInterval = 2) AS
        SELECT *, timestamp'2024-01-01' valid_from, timestamp(null) valid_to, true is_current
        FROM VALUES (1L, 'A', 'amber', 'Narnia'), (2L, 'B', 'red', 'Wales')
          AS t(surrogate_key, id, colour, land)""");
    someone.sql("UPDATE $dim SET colour = 'azure' WHERE colour = 'amber'");
    bed.varve().adopt(false);
    String properties = someone.show("SHOW TBLPROPERTIES $dim");
    bed.varve().erase(Map.of("id", "A"), List.of());

    bed.varve().maintain(Duration.ZERO, true);

    assertThat(Remains.of(bed, "amber", "azure", "Narnia")).isEmpty();
    assertThat(someone.show("SHOW TBLPROPERTIES $dim")).isEqualTo(properties);
    String schema = "id string, colour string, land string";
    bed.snapshot(
        2, Bed.rows(schema, Bed.row("A", "azure", "Narnia"), Bed.row("B", "tan", "Wales")));
    assertThat(bed.histories()).isEqualTo(Map.of("A", "null[1,)", "B", "red[1,2) tan[2,)"));
    assertThat(Remains.of(bed, "amber", "azure", "Narnia")).isEmpty();
  }

  @Test
  void inTheTablesOfTheFirstRelease() throws IOException {
    Bed bed = Released.copy();
    String[] values = {"erin@", "mauve", "ochre"};
    assertThat(Remains.of(bed, values)).anyMatch(it -> it.contains("rejects/_delta_log"));
    int loads = bed.varve().loads().size();

    bed.varve().maintain(Duration.ZERO, true);

    assertThat(Remains.of(bed, values)).isEmpty();
    assertThat(bed.varve().loads()).hasSize(loads);
  }
}
