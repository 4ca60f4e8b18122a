package dev.varve.internal.plan;

import dev.varve.internal.plan.member.Tally;
import dev.varve.internal.schema.ChangeSet;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * What a load would write, before the guards have seen it.
 *
 * @param versions the rows of the change set, without hashes and load id
 * @param fetched as in {@link ChangeSet}
 */
public record Draft(
    Dataset<Row> versions,
    Optional<Dataset<Row>> fetched,
    Optional<Dataset<Row>> events,
    Optional<Dataset<Row>> rejects,
    Tally tally) {}
