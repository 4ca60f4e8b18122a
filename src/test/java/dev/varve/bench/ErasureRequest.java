package dev.varve.bench;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.when;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A CSV list of members at even distances, erased from the table that a daily load has left. */
record ErasureRequest(Stage stage, int count) {
  private static final int DAY = 1;

  Side side() {
    return stage
        .side(new VarveLoader(stage.spark()), DAY + 1)
        .running(this::erase)
        .checking(stage.holds(VarveLoader.NAME, "erased-" + count, this::erasedHistory));
  }

  private void erase(Path folder) {
    String keys =
        LongStream.range(0, count)
            .mapToObj(i -> Long.toString(i * distance()))
            .collect(Collectors.joining("\n", "customer_id\n", "\n"));
    new VarveLoader(stage.spark())
        .of(VarveLoader.snapshotJob(folder, stage.feed()))
        .erase(Scratch.write(folder.resolve("keys.csv"), keys).toString(), List.of(), false);
  }

  private Dataset<Row> erasedHistory() {
    Column id = col("customer_id");
    Column listed = id.mod(distance()).equalTo(0).and(id.lt(count * distance()));
    return stage
        .members()
        .history(stage.spark(), DAY)
        .withColumns(
            stage.feed().attributes().stream()
                .collect(Collectors.toMap(it -> it, it -> when(not(listed), col(it)))));
  }

  private long distance() {
    return stage.members().count() / count;
  }
}
