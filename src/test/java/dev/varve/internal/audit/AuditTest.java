package dev.varve.internal.audit;

import static dev.varve.TestSpark.SPARK;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Bed;
import dev.varve.job.Job;
import dev.varve.model.AuditReport;
import dev.varve.model.AuditReport.Finding;
import dev.varve.model.AuditReport.Rule;
import dev.varve.model.RefusedException;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class AuditTest {

  private static final Job JOB =
      Bed.of(
              """
              columns: {tier: 6}
              layout:
                surrogate_key: sk
                current_flag: {name: flag, values: [Y, N]}
                version: n
                operation: op
                time: date
                end: inclusive
                open_end: 9999-12-31
              """)
          .varve()
          .job();

  private static final String SOUND =
      """
      (-1, null, null, null, 'Y', 1, 'insert', null, null),
      (1, 'sound', 1, 2, 'N', 1, 'insert', 'gold', 'tin'),
      (2, 'sound', 3, 2, 'N', null, 'update', 'withdrawn', 'tin'),
      (3, 'sound', 3, 3, 'N', 2, 'update', 'iron', 'tin'),
      (4, 'sound', 6, null, 'Y', 3, 'insert', 'tin', 'tin'),
      (5, 'unfilled', 1, 4, 'N', 1, 'insert', 'tin', null)
      """;

  /** Rows with their first and last day, where no last day is the open end. */
  private static Dataset<Row> table(String rows) {
    return SPARK.sql(
        """
        SELECT sk, id, date'2023-12-31' + a AS valid_from,
          coalesce(date'2023-12-31' + z, date'9999-12-31') AS valid_to, flag, n, op, tier, current_tier
        FROM VALUES %s t(sk, id, a, z, flag, n, op, tier, current_tier)"""
            .formatted(rows));
  }

  @Test
  void gapsWithdrawnRowsAndTheUnknownMemberAreLegal() {
    AuditReport report = Audit.of(JOB, table(SOUND));

    assertThat(report.violations()).isEmpty();
    assertThat(report.findings()).extracting(Finding::rule).containsExactly(Rule.values());
    assertThat(List.of(report.rows(), report.members(), report.current()))
        .containsExactly(6L, 2L, 1L);
  }

  @Test
  void eachRuleNamesTheMembersThatBreakIt() {
    String broken =
        """
        (10, 'twice', 1, null, 'Y', 1, 'insert', 'a', 'a'), (11, 'twice', 2, null, 'Y', 2, 'insert', 'a', 'a'),
        (12, 'inside', 1, 9, 'N', 1, 'insert', 'a', 'a'), (13, 'inside', 2, 3, 'N', 2, 'insert', 'a', 'a'),
        (14, 'inside', 9, 9, 'N', 3, 'insert', 'a', 'a'),
        (15, 'backwards', 5, 2, 'N', 1, 'insert', 'a', 'a'),
        (16, 'startless', null, 2, 'N', 1, 'insert', 'a', 'a'),
        (17, null, 1, 2, 'N', 1, 'insert', 'a', 'a'),
        (null, 'keyless', 1, 2, 'N', 1, 'insert', 'a', 'a'), (null, 'keyless', 3, 4, 'N', 2, 'update', 'b', 'a'),
        (18, 'one', 1, 2, 'N', 1, 'insert', 'a', 'a'), (18, 'other', 1, 2, 'N', 1, 'insert', 'a', 'a'),
        (19, 'lower', 1, null, 'y', 1, 'insert', 'a', 'a'), (20, 'blank', 1, null, null, 1, 'insert', 'a', 'a'),
        (21, 'closed', 1, 2, 'Y', 1, 'insert', 'a', 'a'), (22, 'open', 1, null, 'N', 1, 'insert', 'a', 'a'),
        (23, 'second', 1, 2, 'N', 2, 'insert', 'a', 'a'),
        (24, 'update', 1, 2, 'N', 1, 'update', 'a', 'a')
        """;

    AuditReport report = Audit.of(JOB, table(SOUND + "," + broken));

    assertThat(report.violations())
        .extracting(it -> it.rule() + " " + it.rows() + " " + it.samples().keySet())
        .containsExactly(
            "ONE_CURRENT 2 [id=twice]",
            "NO_OVERLAP 3 [id=inside, id=twice]",
            "END_AFTER_START 1 [id=backwards]",
            "HAS_START 1 [id=startless]",
            "HAS_BUSINESS_KEY 1 [id=null]",
            "HAS_SURROGATE_KEY 2 [id=keyless]",
            "UNIQUE_SURROGATE_KEY 2 [id=one, id=other]",
            "KNOWN_FLAG 2 [id=blank, id=lower]",
            "FLAG_AGREES 2 [id=closed, id=open]",
            "VERSION_NUMBERS 1 [id=second]",
            "OPERATIONS 1 [id=update]",
            "CURRENT_VALUES 2 [id=keyless]");
    assertThat(report.violations().get(2).describe())
        .contains("row 15 from 2024-01-05 to 2024-01-02");
  }

  @Test
  void samplesAreBoundedAndCountsAreNot() {
    Dataset<Row> rows =
        SPARK
            .range(0, 500, 1, 4)
            .selectExpr(
                "id % 50 AS id",
                "current_timestamp() AS valid_from",
                "timestamp(null) AS valid_to",
                "true AS is_current");

    AuditReport report = Audit.of(Bed.of("").varve().job(), rows);

    Finding finding = report.violations().get(0);
    assertThat(finding.rows()).isEqualTo(500);
    assertThat(finding.samples()).hasSize(10);
    assertThat(report.findings()).extracting(Finding::rule).doesNotContain(Rule.HAS_SURROGATE_KEY);
  }

  @Test
  void aLayoutThatDoesNotDescribeTheTableIsRefused() {
    assertThatThrownBy(() -> Audit.of(JOB, table(SOUND).drop("flag")))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("no column flag");
    assertThatThrownBy(() -> Audit.of(JOB, table(SOUND).drop("sk")))
        .hasMessageContaining("no column sk");
    assertThatThrownBy(() -> Audit.of(JOB, table(SOUND).withColumn("valid_to", lit(99991231))))
        .hasMessageContainingAll("valid_to", "is int");
  }

  @Test
  void whatVarveWritesIsSound() {
    Bed bed =
        Bed.of(
            Bed.CHANGES
                + """
                type: 6
                deletes: mark
                unknown_member: true
                layout: {version: n, operation: op, end: inclusive, first_start: 1900-01-01}
                """);
    bed.changes("A:red@1 A:blue@2 B:red@1 B:del@3 B:red@5 C:red@1 C:del@2");
    bed.changes("A:red@2#1 B:blue@2");

    AuditReport report = bed.varve().audit();

    assertThat(report.violations()).isEmpty();
    assertThat(List.of(report.rows(), report.members(), report.current()))
        .containsExactly(9L, 3L, 2L);
  }
}
