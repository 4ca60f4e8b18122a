package dev.varve.internal.plan.compare;

import java.time.Instant;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The members that a load must look at in full. A member is in or out as a whole: with its stored
 * rows but without its observations, it would seem absent.
 *
 * @param observations all observations of those members, and all bad rows
 * @param members true in the versions and events of those members
 * @param earliest no observation is older
 * @param skipped by extract, the rows left out as unchanged
 */
public record Flagged(
    Dataset<Row> observations, Column members, Instant earliest, Map<Integer, Long> skipped) {}
