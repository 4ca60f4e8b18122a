package dev.varve.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.Bed;
import dev.varve.Foreign;
import dev.varve.Released;
import dev.varve.internal.schema.FirstSeen;
import dev.varve.internal.schema.TableTotals;
import dev.varve.model.Counts;
import dev.varve.model.Input;
import dev.varve.model.PastLoad;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a released Varve has stored must open for good. */
class ReleasedFormatTest {

  private static final String ENTRY =
      """
      {"varve":1,"load_id":2,"attempt":"f6","based_on":3,"delta_version":4,
       "committed_at":"2024-01-09T10:00:00.5Z","table_id":"e5","work":{"action":"LOAD",
       "inputs":[{"kind":"CHANGES","name":"feed","as_of":"2024-01-05T00:00:00Z","size":65,
         "modified":1700,"table_id":"a9","version":7}],
       "skipped":[{"kind":"SNAPSHOT","name":"1.csv","as_of":"2024-01-01T00:00:00Z","size":1,
         "modified":2,"table_id":null,"version":null}],
       "counts":{"rows_read":1,"added":2,"changed":3,"overwritten":4,"closed":5,"returned":6,
         "unchanged":7,"moved":8,"quarantined":9},
       "changes_by_column":{"colour":3},"newest_event":"2024-01-04T00:00:00Z",
       "totals":{"highest_key":12,"rows":11,"current":10,"unknown_member":true,"hashes_trusted":true},
       "definition":{"settings":{"key":"[id]"},
         "debuts":{"colour":{"at":"2024-01-02T00:00:00Z","load_id":1}},
         "companions":{"previous_colour":"colour"}}}}""";

  @Test
  void aDimensionOfTheFirstReleaseTakesLateDataAndIsUndone() throws IOException {
    Bed bed = Released.copy();
    Map<String, String> released =
        Map.of(
            "A", "red[1,10) blue[10,14) pink[14,)",
            "B", "red[1,5) green[5,10) red[10,)",
            "C", "red[1,12)",
            "D", "red[12,)",
            "E", "null[1,)");
    assertThat(bed.histories()).isEqualTo(released);
    assertThat(bed.varve().loads())
        .extracting(it -> it.action() + (it.undone() ? " undone" : ""))
        .containsExactly("LOAD", "LOAD", "ERASE", "LOAD undone", "UNDO", "LOAD");

    Files.writeString(
        bed.folder().resolve("changes/4.csv"),
        """
        id,colour,email,at,lsn,op
        A,green,ann@example.org,2024-01-03,7,U
        D,blue,dee@example.org,2024-01-14,8,U
        E,mauve,erin@example.org,2024-01-04,9,U
        """);
    assertThat(bed.varve().load())
        .singleElement()
        .satisfies(it -> assertThat(it.inputs()).hasSize(1));

    assertThat(bed.histories())
        .contains(
            entry("A", "red[1,3) green[3,10) blue[10,14) pink[14,)"),
            entry("D", "red[12,14) blue[14,16) red[16,)"),
            entry("E", "null[1,)"));
    assertThat(
            new Foreign(bed)
                .show("SELECT min(surrogate_key) FROM $dim WHERE valid_from = '2024-01-03'"))
        .isEqualTo("11");
    assertThat(bed.show("email")).doesNotContain("erin");
    assertThat(bed.varve().audit().violations()).isEmpty();

    assertThat(bed.varve().undoTo(3).undone()).extracting(PastLoad::loadId).containsExactly(5L, 6L);
    assertThat(bed.histories())
        .contains(
            entry("A", "red[1,10) blue[10,)"), entry("D", "red[12,)"), entry("E", "null[1,)"));
    assertThatThrownBy(bed.varve()::undo).hasMessageContaining("is an erasure");
  }

  @Test
  void anEntryOfFormat1ReadsAsItWasMeant() {
    LedgerEntry entry = LedgerEntry.parse(ENTRY);
    LoadRecord work = Objects.requireNonNull(entry.work());

    assertThat(entry)
        .extracting(
            LedgerEntry::loadId,
            LedgerEntry::attempt,
            LedgerEntry::basedOn,
            LedgerEntry::deltaVersion,
            LedgerEntry::tableId)
        .containsExactly(2L, "f6", 3L, 4L, "e5");
    assertThat(entry.committedAt()).isEqualTo(Instant.parse("2024-01-09T10:00:00.5Z"));
    assertThat(work.action()).isEqualTo(PastLoad.Action.LOAD);
    assertThat(Stream.concat(work.inputs().stream(), work.skipped().stream()).toList())
        .map(it -> Arrays.<Object>asList(it.kind(), it.name(), it.asOf(), it.size(), it.modified()))
        .containsExactly(
            List.<Object>of(Input.Kind.CHANGES, "feed", Bed.day(5), 65L, 1700L),
            List.<Object>of(Input.Kind.SNAPSHOT, "1.csv", Bed.day(1), 1L, 2L));
    assertThat(work.inputs().get(0))
        .extracting(Input::tableId, Input::version, Input::digest)
        .containsExactly("a9", 7L, null);
    assertThat(work.counts()).isEqualTo(new Counts(1, 2, 3, 4, 5, 6, 7, 8, 9, 0));
    assertThat(work.changesByColumn()).isEqualTo(Map.of("colour", 3L));
    assertThat(work.newestEvent()).isEqualTo(Bed.day(4));
    assertThat(work.totals()).isEqualTo(new TableTotals(12, 11, 10, true, true));
    assertThat(work.definition().settings()).isEqualTo(Map.of("key", "[id]"));
    assertThat(work.definition().debuts())
        .isEqualTo(Map.of("colour", new FirstSeen(Bed.day(2), 1)));
    assertThat(work.definition().companions()).isEqualTo(Map.of("previous_colour", "colour"));
    assertThat(LedgerEntry.parse(entry.toJson())).isEqualTo(entry);
  }

  @Test
  void theVersionsOfAFeedAreStoredInItsNameAlone() {
    String stored =
        """
      {"kind":"CHANGES","name":"t (rows of version 3 to 7)","as_of":"2024-01-01T00:00:00Z",\
      "size":0,"modified":0,"table_id":"id","version":7,"digest":null}""";
    LedgerEntry entry =
        LedgerEntry.parse(ENTRY.replaceFirst("\"inputs\": *\\[", "$0" + stored + ","));

    assertThat(entry.toPastLoad(false).inputs().get(0).feed())
        .isEqualTo(new Input.FeedRange("t", true, 3, 7));
    assertThat(entry.toJson()).contains(stored);
  }

  @Test
  void noStoredNameIsTakenFromJava() {
    assertThat(storedFields(LedgerEntry.class, new HashSet<>()).toList())
        .hasSizeGreaterThan(40)
        .allSatisfy(
            field ->
                assertThat(field.getAnnotation(JsonProperty.class))
                    .as("the name of %s", field)
                    .matches(name -> name != null && !name.value().isEmpty()));
  }

  /** The components and constants of all records and enums that a type holds, at any depth. */
  private static Stream<Field> storedFields(Type type, Set<Type> seen) {
    if (type instanceof ParameterizedType generic) {
      return Arrays.stream(generic.getActualTypeArguments())
          .flatMap(argument -> storedFields(argument, seen));
    }
    if (!(type instanceof Class<?> ours
        && ours.getName().startsWith("dev.varve.")
        && seen.add(ours))) {
      return Stream.empty();
    }
    Stream<Field> fields = Arrays.stream(ours.getDeclaredFields());
    return ours.isEnum()
        ? fields.filter(Field::isEnumConstant)
        : fields
            .filter(field -> !Modifier.isStatic(field.getModifiers()))
            .flatMap(
                field ->
                    Stream.concat(Stream.of(field), storedFields(field.getGenericType(), seen)));
  }
}
