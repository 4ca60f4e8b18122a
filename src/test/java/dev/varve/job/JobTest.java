package dev.varve.job;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.model.InvalidJobException;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** A job that is built in code is held to the rules of one that is read from a file. */
class JobTest {

  private static final Job JOB =
      JobFile.parse("dim", "{key: id, target: {path: dim}, changes: {order_by: at}}", "/lake");

  private static Job job(Source snapshots, Map<String, ColumnRule> columns, Job.Deletes deletes) {
    return new Job(
        JOB.name(),
        JOB.key(),
        JOB.target(),
        snapshots,
        null,
        null,
        null,
        List.of(),
        DimensionType.TYPE_2,
        columns,
        Map.of(),
        JOB.layout(),
        JOB.timezone(),
        deletes,
        JOB.newColumns(),
        JOB.badRows(),
        false,
        null,
        JOB.revisions(),
        JOB.guards());
  }

  private static void assertInvalid(ThrowingCallable construction, String words) {
    assertThatThrownBy(construction)
        .isInstanceOf(InvalidJobException.class)
        .hasMessageContaining(words);
  }

  @Test
  void noInvalidJobCanBeConstructed() {
    Map<String, ColumnRule> keyWithRole =
        JobFile.parse("other", "{key: k, target: {path: dim}, columns: {id: 1}}", "/lake")
            .columns();
    Source itself = Source.of(new Location.Path("/lake", null, Map.of()), Map.of());

    assertInvalid(() -> job(null, Map.of(), Job.Deletes.REMOVE), "would destroy the history");
    assertInvalid(() -> job(null, keyWithRole, Job.Deletes.CLOSE), "part of the key");
    assertInvalid(() -> job(itself, Map.of(), Job.Deletes.CLOSE), "own source");
    assertInvalid(() -> job(JOB.changes(), Map.of(), Job.Deletes.CLOSE), "for changes only");
    assertInvalid(() -> Guards.Limit.of(10), "from 0 to 1");
    assertInvalid(() -> new Layout.Flag("flag", List.of("Y", "Y")), "two different values");
  }
}
