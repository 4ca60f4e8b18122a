package dev.varve.job;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.model.InvalidJobException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobFileTest {

  private static final String LEAST = "key: [id]\ntarget:\n  path: dim\n";

  @TempDir Path folder;

  private static Job parse(String yaml) {
    return JobFile.parse("shop", yaml, "/jobs", Map.of("TRICKY", "a: [b] #$1", "EMPTY", ""));
  }

  private Job read(String name, String yaml) throws IOException {
    return JobFile.read(
        Files.writeString(folder.resolve(name), yaml).toString(), new Configuration());
  }

  @Test
  void aKeyAndATargetAreEnough() {
    assertThat(parse(LEAST))
        .isEqualTo(
            new Job(
                "shop",
                List.of("id"),
                new Target(Target.Kind.PATH, "/jobs/dim", Map.of()),
                null,
                null,
                null,
                null,
                List.of(),
                DimensionType.TYPE_2,
                Map.of(),
                Map.of(),
                Layout.DEFAULT,
                ZoneId.of("UTC"),
                Job.Deletes.CLOSE,
                Job.NewColumns.ADD,
                Job.BadRows.REFUSE,
                false,
                null,
                Job.Revisions.DISCARD,
                Guards.DEFAULT));
  }

  @Test
  void readsEverySetting() {
    Job job =
        parse(
            """
            key: [no, 007]
            target: {table: lake.dim, properties: {delta.appendOnly: false}}
            snapshots:
              path: ../in [é] 50%/c-{date}.csv
              format: CSV
              options: {nullValue: NULL, sep: "\\t"}
              rename: {Name: name}
            changes:
              table: cdc
              where: op <> 'r'
              select: {z: after.z, a: after.a}
              effective_at: at
              order_by: lsn
              delete_when: op = 'D'
              change_feed: yes
            type: Growing
            columns: {on: 1, tier: {role: 6, current: now}, branch: {role: 3, previous: old}}
            types:
              limit: decimal(12,2)
              code: varchar(3)
              born: {type: date, format: dd/MM/yyyy, locale: de_DE}
            layout:
              current_flag: {name: flag, values: [Y, N]}
              version: n
              time: DATE
              end: inclusive
              open_end: 9999-12-31 23:59:59
              first_start: 1900-01-01
            timezone: europe/berlin
            deletes: mark
            new_columns: refuse
            bad_rows: quarantine
            allow_null_keys: true
            unknown_member: True
            guards: {max_closed: null, max_changed: 30%, max_days_ahead: 7}
            """);

    assertThat(job.key()).containsExactly("no", "007");
    assertThat(job.target())
        .isEqualTo(new Target(Target.Kind.TABLE, "lake.dim", Map.of("delta.appendOnly", "false")));
    assertThat(job.snapshots().location())
        .isEqualTo(
            new Location.Path(
                "/in [é] 50%/c-{date}.csv", "csv", Map.of("nullValue", "NULL", "sep", "\t")));
    assertThat(job.changes())
        .isEqualTo(
            new Source(
                new Location.Table("cdc"),
                Map.of(),
                "op <> 'r'",
                Map.of("z", "after.z", "a", "after.a"),
                null,
                null,
                List.of(),
                "at",
                List.of("lsn"),
                Source.LowerOrder.UNKNOWN,
                Source.SameTime.BAD_ROW,
                "op = 'D'",
                true,
                Partial.NONE,
                null,
                Map.of(),
                null,
                null,
                List.of()));
    assertThat(job.changes().select().keySet()).containsExactly("z", "a");
    assertThat(job.role("ON")).isEqualTo(Role.OVERWRITE);
    assertThat(job.role("other")).isEqualTo(Role.KEEP_FIRST);
    assertThat(job.companion("tier")).contains("now");
    assertThat(job.companion("branch")).contains("old");
    assertThat(job.types())
        .containsEntry(
            "limit", new ColumnType(DataTypes.createDecimalType(12, 2), null, null, false))
        .containsEntry("code", new ColumnType(DataTypes.StringType, null, null, false))
        .containsEntry(
            "born", new ColumnType(DataTypes.DateType, "dd/MM/yyyy", Locale.GERMANY, false));
    assertThat(job.layout())
        .isEqualTo(
            new Layout(
                "surrogate_key",
                "valid_from",
                "valid_to",
                new Layout.Flag("flag", List.of("Y", "N")),
                "n",
                null,
                null,
                "previous_{column}",
                "current_{column}",
                Layout.Time.DATE,
                Layout.End.INCLUSIVE,
                LocalDateTime.of(9999, 12, 31, 23, 59, 59),
                LocalDateTime.of(1900, 1, 1, 0, 0)));
    assertThat(job.timezone()).isEqualTo(ZoneId.of("Europe/Berlin"));
    assertThat(List.of(job.deletes(), job.newColumns(), job.badRows()))
        .isEqualTo(List.of(Job.Deletes.MARK, Job.NewColumns.REFUSE, Job.BadRows.QUARANTINE));
    assertThat(job.allowNullKeys() && job.unknownMember()).isTrue();
    assertThat(job.guards())
        .isEqualTo(new Guards(null, Guards.Limit.of(0.3), Guards.DEFAULT.maxRejected(), 7.0, null));
  }

  @Test
  void flagValuesAreNumbersOnlyWhenWrittenBare() {
    assertThat(flag("{values: [1, 0]}").values()).containsExactly(1, 0);
    assertThat(flag("{values: ['1', '0']}").values()).containsExactly("1", "0");
    assertThat(flag("{values: [yes, no]}").values()).containsExactly("yes", "no");
    assertThat(flag("{values: [true, false]}").values()).isEmpty();
    assertThat(flag("null")).isNull();
  }

  private static Layout.Flag flag(String yaml) {
    return parse(LEAST + "layout:\n  current_flag: " + yaml).layout().currentFlag();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\ufeffkey: [id]\r\ntarget:\r\n  path: dim\r\n",
        "---\nKey: id   \nTARGET: {path: ./dim/}\ntype: '2'\ncolumns:\n...\n",
        "key:\n- &k id\ntarget: {path: x/../dim/.}\n---\n",
        "{\"key\": [\"id\"], \"target\": {\"path\": \"/jobs/dim\"}}",
        "key: ${UNSET:-id}\ntarget:\n  path: dim${EMPTY:-}"
      })
  void otherSpellingsGiveTheSameJob(String yaml) {
    assertThat(parse(yaml)).isEqualTo(parse(LEAST));
  }

  @Test
  void aliasesAndMergesAreFollowed() {
    Job job =
        parse(
            LEAST
                + "snapshots: &s {path: in, where: &w a > 1}\n"
                + "changes: {<<: *s, path: cdc, delete_when: *w}");
    assertThat(job.changes().where()).isEqualTo("a > 1");
    assertThat(job.changes().deleteWhen()).isEqualTo("a > 1");
    assertThat(job.changes().location()).isEqualTo(new Location.Path("/jobs/cdc", null, Map.of()));
  }

  @Test
  void aMergedNameYieldsInAnyLetterCase() {
    Job job = parse(LEAST + "snapshots: &s {path: in}\nchanges: {<<: *s, PATH: cdc}");
    assertThat(job.changes().location()).isEqualTo(new Location.Path("/jobs/cdc", null, Map.of()));
  }

  @Test
  void aVariablesValueStaysText() {
    assertThat(parse(LEAST + "changes:\n  where: ${TRICKY} $${TRICKY}").changes().where())
        .isEqualTo("a: [b] #$1 ${TRICKY}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          snapshot: {path: x}                      | line 4: unknown setting "snapshot". Did you mean "snapshots"?
          layout:\\n  validfrom: x                 | line 5: unknown setting "layout.validfrom". Did you mean "valid_from"?
          KEY: [other]                             | line 4: "KEY" is already set on line 1
          columns:\\n\\temail: 1                   | line 5: the line has a tab
          columns: {email: 4}                      | columns.email is "4", but must be one of 0, 1, 2, 3, 6
          columns: {ID: 1}                         | "id" is part of the key
          columns: {a: {role: 2, previous: b}}     | goes with role 3 only
          columns: {a: 3, previous_a: 1}           | would be called "previous_a"
          layout: {valid_to: Valid_From}           | would be called "Valid_From"
          layout: {valid_to: null}                 | every dimension has this column
          layout: {current_flag: false}            | or null for none
          layout: {previous: old}                  | needs {column}
          layout: {open_end: 31.12.9999}           | must look like 9999-12-31
          deletes: remove                          | would destroy the history
          snapshots: {path: a, table: b}           | has path and table
          snapshots: {path: a, order_by: n}        | is for changes only
          snapshots: {path: .}                     | lies inside
          snapshots: {table: a, format: csv}       | goes with a path
          snapshots: {jdbc: {url: u}}              | either dbtable or query
          snapshots: {path: 'ftp://me:pw@h/x'}     | may not hold a password
          changes: {query: q, change_feed: true}   | one Delta table
          changes: {order_by: 'a, b'}              | needs brackets
          changes:\\n  where: !deleted             | starts with "!"
          changes:\\n  path: {date}.csv            | Put quotes around
          changes:\\n  path: ${EMPTY}/x            | EMPTY is unset or empty
          changes:\\n  path: ${A-b}                | write a variable as
          types: {a: decimal(12,2)}                | a type with a comma needs quotes
          types: {a: big int}                      | not a Spark type
          types: {a: 'decimal(99,2)'}              | not a Spark type
          types: {a: {type: date, format: dd/mm/yyyy}} | letter case matters
          types: {a: {type: int, locale: german}}  | not a locale
          changes:\\n  delete_when:                | delete_when is blank
          guards:\\n  max_closed:                  | max_closed is blank
          changes:\\n  path:\u00a0cdc              | no-break space
          changes:\\n\u00a0\u00a0path: cdc         | no-break space
          timezone: Berlin                         | not a time zone
          guards: {max_closed: 10}                 | a share from 0 to 1
          guards: {max_closed: NaN}                | a share from 0 to 1
          changes: {path: *cdc}                    | names no earlier anchor
          changes: {<<: {path: a}, <<: {path: b}}  | "<<" is already set
          changes: {&p path: a, *p : b}            | "path" is already set
          changes: {where: "\\\\UFFFFFFFF"}       | not YAML that a job can hold
          changes: &c {<<: *c}                     | names no earlier anchor
          changes:\\n  where: ! deleted            | starts with "!"
          ---\\nkey: [b]                           | a second YAML document
          """)
  void refusesWithTheCause(String extra, String message) {
    assertThatThrownBy(() -> parse(LEAST + extra.translateEscapes()))
        .isInstanceOf(InvalidJobException.class)
        .hasMessageStartingWith("shop")
        .hasMessageContaining(message);
  }

  @Test
  void sizeNestingAndAliasesAreLimited() {
    assertThatThrownBy(() -> parse(LEAST + "#".repeat(1 << 20))).hasMessageContaining("1 MiB");
    assertThatThrownBy(() -> parse("key: " + "[".repeat(5000))).hasMessageContaining("nested");
    assertThatThrownBy(() -> parse("key: [&a x" + ", *a".repeat(1001) + "]"))
        .hasMessageContaining("aliases");
  }

  @Test
  void aJobLiesOverItsFoldersDefaults() throws IOException {
    Files.writeString(
        folder.resolve(JobFile.DEFAULTS),
        """
        key: [id]
        target: {path: "lake/dim_{job}", properties: {a: b}}
        snapshots: {path: "in/{job}.csv", options: {sep: ";"}}
        layout: {time: date, valid_to: until}
        """);

    Job plain = read("shop.v2.yml", "layout: {valid_to: ends}");
    assertThat(plain.target().name()).isEqualTo(folder + "/lake/dim_shop.v2");
    assertThat(plain.snapshots().location())
        .isEqualTo(new Location.Path(folder + "/in/shop.v2.csv", null, Map.of("sep", ";")));
    assertThat(plain.layout().time()).isEqualTo(Layout.Time.DATE);
    assertThat(plain.layout().validTo()).isEqualTo("ends");

    Job tables = read("b.yaml", "target: {table: t}\nsnapshots: {table: s}");
    assertThat(tables.target()).isEqualTo(new Target(Target.Kind.TABLE, "t", Map.of("a", "b")));
    assertThat(tables.snapshots().location()).isEqualTo(new Location.Table("s"));

    assertThat(read("c.yaml", "changes: {path: cdc}").snapshots()).isNull();
  }

  @Test
  void aLocalJobKeepsItsPathsLocalWhereTheDefaultFileSystemIsAnother() throws IOException {
    Configuration hadoop = new Configuration();
    hadoop.set("fs.defaultFS", "viewfs:///");
    Path file = Files.writeString(folder.resolve("a b.yaml"), LEAST);
    assertThat(JobFile.read("file:" + file, hadoop).target().name())
        .isEqualTo("file:" + folder + "/dim");
  }

  @Test
  void anotherEncodingIsNamedAsTheCause() throws IOException {
    Path file = Files.writeString(folder.resolve("a.yaml"), LEAST, UTF_16);
    assertThatThrownBy(() -> JobFile.read(file.toString(), new Configuration()))
        .hasMessageContaining("Save it as UTF-8");
  }
}
