package dev.varve;

import static dev.varve.Bed.dozen;
import static dev.varve.Bed.row;
import static dev.varve.Bed.rows;
import static dev.varve.TestSpark.SPARK;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.model.InvalidJobException;
import dev.varve.model.LoadOptions;
import dev.varve.model.LoadReport;
import dev.varve.model.PastLoad;
import dev.varve.model.PastLoad.Action;
import dev.varve.model.RefusedException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Rows are written as {@code id:value}, and changes as in {@link Bed}. */
class JoinsTest {
  private static final String BY_CATEGORY = "{job: category, by: {category: id}}";

  private final Path folder = TestSpark.scratch();

  @Test
  void aProductFollowsItsCategoryAndItsCorrections() throws IOException {
    Bed product = input("product", "");
    Bed category = input("category", "");
    Bed joined =
        join(
            "joined",
            "product",
            "{job: category, by: {category: id}, surrogate_key: category_key}");
    assertThatThrownBy(joined.varve()::load)
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("no table yet: product, category");
    assertThat(joined.varve().load(LoadOptions.DEFAULT.withDryRun(true)).get(0).warnings())
        .singleElement()
        .asString()
        .contains("no table yet");

    change(product, "category", "P:C@1 Q:D@1 R:none@2 S:D@1 S:C@2 S:del@4 S:D@5");
    change(category, "department", "C:Food@1 C:Fresh@3 D:Toys@2 D:del@4 D:Games@6");
    load(joined);
    assertThat(joined.histories("department"))
        .containsExactly(
            entry("P", "Food[1,3) Fresh[3,)"),
            entry("Q", "null[1,2) Toys[2,4) null[4,6) Games[6,)"),
            entry("R", "null[2,)"),
            entry("S", "null[1,2) Food[2,3) Fresh[3,4) null[5,6) Games[6,)"));

    change(category, "department", "C:Food@3");
    assertThat(load(joined).counts().rowsRead()).as("ranges of P and S alone").isEqualTo(5);
    assertThat(joined.histories("department")).containsEntry("P", "Food[1,) Fresh[3,3)");
    assertThat(
            live(joined)
                .select("category_key")
                .na()
                .drop()
                .except(live(category).select("surrogate_key"))
                .collectAsList())
        .isEmpty();
    assertThat(load(joined).loadId()).isNull();

    refused("{job: category, by: {categry: id}}", "The nearest name is category");
    refused("{job: category, by: {category: department}}", "the key of category, which is: id");
    refused("{job: category, by: {category: id}, columns: [dept]}", "no such attribute");
    refused(
        "{job: category, columns: {department: Category}}",
        "two columns called Category, from product and category");
    refused(BY_CATEGORY + ", {job: category, by: {department: id}}", "in a job of its own");
    refused("other", "has the same target");
    assertThatThrownBy(
            job("other", "key: [category]\njoined: {base: product, with: category}").varve()::load)
        .hasMessageContaining("Write key: [id]");
    assertThatThrownBy(() -> joined.varve().load(LoadOptions.DEFAULT.withSource("/x.csv")))
        .hasMessageContaining("reads no files");
  }

  @Test
  @Tag("ci")
  void twoSystemsWithTheirOwnLayoutsMakeOneMember() throws IOException {
    Bed crm = input("crm", "deletes: mark\n");
    Bed erp = input("erp", "layout: {time: date, end: inclusive, open_end: 9999-12-31}\n");
    Bed joined = join("joined", "crm", "erp");
    change(crm, "name", "A:Ann@1 B:Bob@1 B:del@3 C:Cy@1");
    change(erp, "credit", "A:5@2 A:del@4 B:7@2 Z:9@1");
    load(joined);
    assertThat(joined.histories("credit"))
        .containsExactly(
            entry("A", "null[1,2) 5[2,4) null[4,)"),
            entry("B", "null[1,2) 7[2,3)"),
            entry("C", "null[1,)"));

    change(erp, "credit", "C:1@2");
    assertThat(load(joined).counts().rowsRead()).as("ranges of C alone").isEqualTo(2);

    Bed wider = join("joined", "crm", "erp, {job: erp, columns: {credit: again}}");
    load(wider);
    assertThat(wider.histories("again")).isEqualTo(wider.histories("credit"));

    assertThatThrownBy(
            job("other", "timezone: Asia/Tokyo\njoined: {base: crm, with: erp}").varve()::load)
        .hasMessageContaining("Give it timezone: UTC");
    assertThatThrownBy(
            job(
                        "other",
                        "timezone: Asia/Tokyo\nlayout: {time: date}\njoined: {base: crm, with: [{job: crm, columns: {name: again}}]}")
                    .varve()
                ::load)
        .hasMessageContaining("Give it timezone: UTC");
    input("crm", "deletes: mark\ntype: 1\n");
    refused("crm", "erp", "does not show when a member went");
  }

  @Test
  @Tag("ci")
  void undoAndOtherWritersAreFollowedOnBothSides() throws IOException {
    Bed product = input("product", "");
    Bed category = input("category", "");
    Bed joined = join("joined", "product", BY_CATEGORY);
    change(category, "department", "C:Food@1 D:Toys@1");
    change(product, "category", "P:C@1 Q:D@1");
    change(product, "category", "P:D@3 N:C@2");
    load(joined);

    product.varve().undo();
    assertThat(load(joined).counts().rowsRead()).as("ranges of P and N alone").isEqualTo(2);
    Map<String, String> undone =
        Map.of("N", "Food[2,2)", "P", "Food[1,) Toys[3,3)", "Q", "Toys[1,)");
    assertThat(joined.histories("department")).isEqualTo(undone);

    joined.varve().undo();
    assertThat(joined.histories("department")).containsEntry("N", "Food[2,)");
    update("category", "department = 'Games' WHERE id = 'D'");
    load(joined);
    assertThat(joined.histories("department"))
        .containsEntry("N", "Food[2,2)")
        .containsEntry("Q", "Games[1,)");

    update("joined", "department = 'wrong' WHERE id = 'Q'");
    load(joined);
    assertThat(joined.histories("department")).containsEntry("Q", "Games[1,)");
  }

  @Test
  @Tag("ci")
  void anErasureReachesTheWithdrawnRowsOfAChain() throws IOException {
    Bed product = input("product", "");
    Bed category = input("category", "");
    Bed department = input("department", "");
    Bed middle = join("middle", "category", "{job: department, by: {department: id}}");
    Bed last = join("last", "product", "{job: middle, by: {category: id}}");
    change(department, "head", "Food:Ann@1 Food:Bob@3 Toys:Cy@1 Toys:Di@3");
    change(category, "department", "C:Food@1 D:Toys@1");
    change(product, "category", "P:C@1 Q:D@1");
    load(middle);
    load(last);
    assertThat(last.histories("head"))
        .containsExactly(entry("P", "Ann[1,3) Bob[3,)"), entry("Q", "Cy[1,3) Di[3,)"));

    change(department, "head", "Toys:Cy@3");
    department.varve().erase(Map.of("id", "Food"), List.of());
    load(middle);
    load(last);
    assertThat(last.histories("concat_ws(' ', category, department, head)"))
        .containsExactly(
            entry("P", "C Food[1,) C Food[3,3)"), entry("Q", "D Toys Cy[1,) D Toys Di[3,3)"));
    assertThat(load(last).loadId()).isNull();
    assertThat(last.varve().loads())
        .extracting(PastLoad::action)
        .containsExactly(Action.LOAD, Action.LOAD, Action.ERASE);
    assertThatThrownBy(last.varve()::undo).hasMessageContaining("is an erasure");
    assertThat(last.varve().report(List.of())).doesNotContain("Bob");
  }

  @Test
  @Tag("ci")
  void anErasureReachesTheRevisionsOfAJoin() throws IOException {
    Bed product = input("product", "");
    Bed category = input("category", "");
    change(product, "category", "P:C@1 Q:D@1");
    change(category, "department", "C:Food@1 D:Toys@1");
    String join = "joined: {base: product, with: [%s]}".formatted(BY_CATEGORY);
    Bed kept = job("kept", "revisions: keep\n" + join);
    Bed chained =
        job("chained", "revisions: keep\njoined: {base: kept, with: [{job: extra, by: {id: id}}]}");
    input("extra", "").snapshot(1, "P:red Q:red");
    load(kept);
    load(chained);
    Instant first = Instant.now();
    change(category, "department", "D:Games@1");
    category.varve().erase(Map.of("id", "C"), List.of());
    load(kept);
    assertThat(load(chained).warnings()).isEmpty();

    for (Bed bed : List.of(kept, chained)) {
      assertThat(bed.varve().table(first).select("id", "department").sort("id").collectAsList())
          .hasToString("[[P,null], [Q,Toys]]");
    }
    FileUtils.deleteDirectory(new File(kept.varve().job().target().name() + "_varve_revisions"));
    assertThatThrownBy(() -> kept.varve().table(first))
        .hasMessageContaining("has values that an input has erased");
  }

  @Test
  @Tag("ci")
  void anErasureReachesIgnoredColumnsAndWhatAnErasedLinkLedTo() throws IOException {
    Bed product = input("product", "");
    Bed category = input("category", "");
    change(product, "category", "P:C@1 P:D@3 Q:C@1");
    change(category, "department", "C:Food@1 D:Toys@1");
    load(join("joined", "product", BY_CATEGORY));

    product.varve().erase(Map.of("id", "P"), List.of());
    change(category, "department", "C:Fresh@1"); // No erasure takes Q's old value.
    Bed joined =
        job(
            "joined",
            "columns: {department: ignore}\njoined: {base: product, with: [%s]}"
                .formatted(BY_CATEGORY));
    load(joined);
    assertThat(joined.histories("concat_ws(' ', category, department)"))
        .containsExactly(entry("P", "[1,) [3,3)"), entry("Q", "C Food[1,)"));
  }

  @Test
  @Tag("ci")
  void neitherAnotherBaseNorADroppedColumnWipesTheTable() throws IOException {
    Bed product = input("product", "");
    input("category", "").snapshot(1, "C:red");
    input("fresh", "").snapshot(8, dozen("%d:C"));
    product.snapshot(1, dozen("%d:D"));
    product.snapshot(5, dozen("%d:C"));
    String partner = "{job: category, by: {colour: id}, columns: {%s}}";
    load(join("joined", "product", partner.formatted("colour: shade")));

    assertThatThrownBy(join("joined", "fresh", partner.formatted("colour: shade")).varve()::load)
        .hasMessageContaining("would withdraw the earliest versions");
    product.varve().undo();
    assertThatThrownBy(join("joined", "product", partner.formatted("")).varve()::load)
        .hasMessageContaining("lacks the stored column shade");
  }

  @Test
  @Tag("ci")
  void keysMatchAcrossIntegerWidthsAndAccents() throws IOException {
    Bed product = job("product", "");
    Bed place = job("place", "key: [zone, town]\ntype: 1\ndeletes: remove");
    Bed joined = join("joined", "product", "{job: place, by: [town, zone]}");
    product.snapshot(
        1,
        rows("id string, town string, zone int", row("P", "Orle\u0301ans", 1), row("Q", "Ely", 2)));
    String places = "zone long, town string, region string";
    place.snapshot(1, rows(places, row(1L, "Orl\u00e9ans", "Centre"), row(2L, "Ely", "East")));
    load(joined);
    assertThat(joined.histories("region"))
        .containsExactly(entry("P", "Centre[1,)"), entry("Q", "East[1,)"));

    place.snapshot(2, rows(places, row(2L, "Ely", "East")));
    assertThat(load(joined).counts().rowsRead()).as("the range of P alone").isEqualTo(1);
    assertThat(joined.histories("region")).containsEntry("P", "null[1,)");
    refused(
        "{job: place, by: {town: zone, zone: town}}",
        "town is string in product, but the key zone is bigint");
  }

  @Test
  @Tag("ci")
  void anAdoptedInputCountsByTheEndsThatItMeans() throws IOException {
    rows(
            "surrogate_key long, id string, name string, boss string, start string, end string",
            row(1L, "A", "Ann", null, "2024-01-01", "2024-01-02 23:59:59"),
            row(2L, "A", "Anna", null, "2024-01-03", null),
            row(3L, "B", "Bob", "A", "2024-01-02", "2024-01-04 23:59:59"),
            row(4L, "B", "Rob", "A", "2024-01-05", null))
        .selectExpr(
            "surrogate_key",
            "id",
            "name",
            "boss",
            "timestamp(start) valid_from",
            "timestamp(end) valid_to",
            "end IS NULL is_current")
        .write()
        .format("delta")
        .save(folder.resolve("staff").toString());
    job("staff", "layout: {end: inclusive}").varve().adopt(false);
    Bed joined = join("joined", "staff", "{job: staff, by: {boss: id}, columns: {name: head}}");
    Varve.of(Way.JOIN.spark(), joined.varve().job()).load();
    assertThat(joined.histories("concat_ws(' ', name, head)"))
        .containsExactly(
            entry("A", "Ann[1,3) Anna[3,)"), entry("B", "Bob Ann[2,3) Bob Anna[3,5) Rob Anna[5,)"));
  }

  private void refused(String with, String message) throws IOException {
    refused("product", with, message);
  }

  private void refused(String base, String with, String message) throws IOException {
    assertThatThrownBy(join("other", base, with).varve()::load)
        .isInstanceOf(InvalidJobException.class)
        .hasMessageContaining(message);
  }

  private Bed input(String name, String settings) throws IOException {
    return job(name, settings + Bed.CHANGES.replace("}", ", same_time: correct}"));
  }

  private Bed join(String name, String base, String with) throws IOException {
    return job(name, "joined: {base: %s, with: [%s]}".formatted(base, with));
  }

  private Bed job(String name, String settings) throws IOException {
    String yaml =
        (settings.contains("key: [") ? "" : "key: [id]\n")
            + "target: {path: %s}\n%s\n".formatted(name, settings);
    Path file = Files.writeString(Files.createDirectories(folder).resolve(name + ".yaml"), yaml);
    return new Bed(folder, Varve.of(SPARK, file.toString()));
  }

  private static void change(Bed input, String column, String changes) {
    input
        .varve()
        .loadChanges(
            Bed.changeRows(changes).withColumnRenamed("colour", column), LoadOptions.DEFAULT);
  }

  private static LoadReport load(Bed joined) {
    return joined.varve().load().get(0);
  }

  private void update(String table, String change) {
    SPARK.sql("UPDATE delta.`%s` SET %s".formatted(folder.resolve(table), change));
  }

  private static Dataset<Row> live(Bed bed) {
    return bed.varve().table().where("valid_to IS NULL OR valid_from < valid_to");
  }
}
