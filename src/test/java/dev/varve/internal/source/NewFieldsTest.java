package dev.varve.internal.source;

import static dev.varve.internal.source.Folder.shape;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.schema.FieldPath;
import dev.varve.internal.schema.Shape;
import dev.varve.internal.source.Folder.Read;
import dev.varve.model.RefusedException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A field that a stored struct lacks follows {@code new_columns}. */
class NewFieldsTest {

  private static final Shape STORED =
      shape(
          "id bigint",
          "s struct<a:bigint,t:struct<b:bigint>>, l array<struct<a:bigint>>, m map<string,struct<a:bigint>>");

  private final Folder folder = new Folder();

  @Test
  void atAnyDepthItIsAddedIgnoredOrRefused() {
    folder.file(
        "a.json",
        "{\"id\":1,\"s\":{\"x\":\"p\",\"a\":1,\"t\":{\"y\":\"q\",\"b\":2}},\"l\":[{\"z\":\"r\",\"a\":3}],\"m\":{\"k\":{\"w\":\"s\",\"a\":4}}}\n");
    folder.table(
        "p",
        "parquet",
        """
        select 1 id, named_struct('x', 'p', 'a', 1, 't', named_struct('y', 'q', 'b', 2)) s,
          array(named_struct('z', 'r', 'a', 3)) l, map('k', named_struct('w', 's', 'a', 4)) m
        """);

    for (String path : List.of("a.json", "p")) {
      String source = "snapshots: {path: " + path + "}";
      Read added = folder.read(STORED, source);
      assertThat(added.shape().attributes().catalogString())
          .isEqualTo(
              "struct<s:struct<a:bigint,t:struct<b:bigint,y:string>,x:string>,l:array<struct<a:bigint,z:string>>,m:map<string,struct<a:bigint,w:string>>>");
      assertThat(added.good()).containsExactly("1: (1|(2|q)|p)|[[3,r]]|[k -> [4,s]]");
      assertThat(folder.read(STORED, source, "new_columns: ignore").good())
          .containsExactly("1: (1|(2))|[[3]]|[k -> [4]]");
      assertThatThrownBy(() -> folder.read(STORED, source, "new_columns: refuse"))
          .isInstanceOf(RefusedException.class)
          .hasMessageContaining("a new field, s.x,");
    }
  }

  @Test
  void oneThatIsNotStoredMakesNoDifference() {
    folder.file("a.json", "{\"id\":1,\"s\":{\"x\":2,\"a\":1},\"other\":{\"y\":1}}\n");
    Shape stored = shape("id bigint", "s struct<a:bigint>");
    String refuse = "new_columns: refuse";

    assertThat(
            folder
                .read(
                    stored,
                    "snapshots: {path: a.json}",
                    refuse,
                    "columns: {other: ignore}",
                    "types: {s: 'struct<a:bigint>'}")
                .good())
        .containsExactly("1: (1)");
    assertThat(
            folder
                .read(stored, "snapshots: {path: a.json, select: {id: id, s: struct(s.a)}}", refuse)
                .good())
        .containsExactly("1: (1)");
  }

  @Test
  void norDoesItMatterWhatKindsOfValueItHolds() {
    folder.file(
        "a.json",
        """
        {"id":1,"s":{"a":1,"x":{"y":1}},"other":[1]}
        {"id":2,"s":{"a":2,"x":"text"},"other":{"y":1}}
        """);
    Shape stored = shape("id bigint", "s struct<a:bigint>");

    assertThat(folder.read(stored, "snapshots: {path: a.json}", "new_columns: ignore").good())
        .containsExactly("1: (1)", "2: (2)");
    assertThat(
            folder
                .read(
                    "snapshots: {path: a.json, select: {id: id, s: s}}",
                    "types: {s: 'struct<a:int>'}")
                .good())
        .containsExactly("1: (1)", "2: (2)");
  }

  @Test
  void inABackfillTheEarlierSnapshotsAreWithoutIt() {
    folder.file("2024-01-01.json", "{\"id\":1,\"l\":[{\"a\":1}]}\n");
    folder.file("2024-01-03.json", "{\"id\":1,\"l\":[{\"a\":1,\"z\":2}]}\n");
    folder.file("2024-01-04.json", "{\"id\":1,\"l\":[]}\n");

    Read read = folder.read("snapshots: {path: '{date}.json'}");

    assertThat(read.good()).hasSize(3);
    assertThat(read.observations().extracts())
        .extracting(it -> it.has(new FieldPath("l", List.of("element", "z"))))
        .containsExactly(false, true, false);
  }

  @Test
  void oneThatIsAlwaysNullWaitsForAValue() {
    folder.file("a.json", "{\"id\":1,\"s\":{\"a\":1,\"x\":null,\"y\":{\"z\":[],\"n\":2}}}\n");

    Read read = folder.read(shape("id bigint", "s struct<a:bigint>"), "snapshots: {path: a.json}");

    assertThat(read.types()).endsWith("struct<s:struct<a:bigint,y:struct<n:bigint>>>");
    assertThat(read.good()).containsExactly("1: (1|(2))");
  }

  @Test
  void aKeyGainsNoneAndTypesCannotMakeOneUp() {
    folder.table(
        "p", "parquet", "select named_struct('a', 1, 'b', 2) id, named_struct('street', 'x') s");
    String source = "snapshots: {path: p}";

    assertThatThrownBy(
            () -> folder.read(shape("id struct<a:int>", "s struct<street:string>"), source))
        .hasMessageContaining("a new field in the key, id.b");
    assertThatThrownBy(() -> folder.read(source, "types: {s: 'struct<stret:string>'}"))
        .hasMessageContaining("types names s.stret");
  }
}
