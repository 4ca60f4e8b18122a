package dev.varve.plan;

import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * What a load would write, before the guards have seen it.
 *
 * @param versions the rows of the change set, without hashes and load id
 */
record Draft(
    Dataset<Row> versions,
    Optional<Dataset<Row>> events,
    Optional<Dataset<Row>> rejects,
    Tally tally) {}
