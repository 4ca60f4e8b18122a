package dev.varve.bench;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.pmod;
import static org.apache.spark.sql.functions.timestamp_seconds;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.xxhash64;

import dev.varve.Varve;
import dev.varve.job.JobFile;
import dev.varve.model.LoadOptions;
import dev.varve.model.LookupOptions;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A year of facts, keyed by Varve's lookup or by the plain range join. Both read the same table, in
 * which members have two versions, and both results are hashed in full rather than written.
 *
 * @param skewed whether one more member has a long history and a tenth of the facts
 */
record Sales(SparkSession spark, Settings settings, Scratch scratch, boolean skewed) {

  private static final long YEAR = 365L * 24 * 60 * 60;
  private static final String PLAIN = "plain range join";
  private static final String JOB =
      "key: [customer_id]\ntarget: {path: dimension}\nchanges: {effective_at: at}";
  private static final Column ID = col("id");

  void run(Race race) {
    Path base = dimension();
    Path facts = scratch.kept("facts/" + name(), path -> facts().write().parquet(path.toString()));
    Map<String, String> results = new HashMap<>();
    race.run(
        "Lookup of %,d facts, %,d members%s"
            .formatted(
                count(), members(), skewed ? ", one with %,d versions".formatted(versions()) : ""),
        new Side(
            VarveLoader.NAME,
            folder -> Scratch.copy(base, folder),
            folder -> results.put(VarveLoader.NAME, hash(lookup(folder, read(facts)))),
            folder -> {}),
        new Side(
            PLAIN,
            folder -> Scratch.copy(base, folder),
            folder -> results.put(PLAIN, hash(rangeJoin(folder, read(facts)))),
            folder ->
                Fingerprint.require(PLAIN, results.get(PLAIN), results.get(VarveLoader.NAME))));
  }

  private Dataset<Row> lookup(Path folder, Dataset<Row> facts) {
    return varve(folder).lookup(facts, LookupOptions.at("sold_at")).rows();
  }

  private Dataset<Row> rangeJoin(Path folder, Dataset<Row> facts) {
    Dataset<Row> table = spark.read().format("delta").load(Loader.table(folder).toString());
    Column matches =
        col("f.customer_id")
            .equalTo(col("d.customer_id"))
            .and(col("sold_at").geq(col("valid_from")))
            .and(col("valid_to").isNull().or(col("sold_at").lt(col("valid_to"))));
    return facts.as("f").join(table.as("d"), matches, "left").select("f.*", "surrogate_key");
  }

  private Path dimension() {
    return scratch.kept(
        VarveLoader.NAME + "/" + name(),
        folder -> {
          if (skewed) {
            Scratch.copy(new Sales(spark, settings, scratch, false).dimension(), folder);
          }
          varve(folder)
              .loadChanges(skewed ? longHistory() : twoVersionsEach(), LoadOptions.DEFAULT);
        });
  }

  private Dataset<Row> twoVersionsEach() {
    Column second = when(ID.lt(members()), 0).otherwise(random(YEAR, 1).plus(1));
    return spark
        .range(2 * members())
        .select(ID.mod(members()), time(second), ID)
        .toDF("customer_id", "at", "tier");
  }

  private Dataset<Row> longHistory() {
    return spark
        .range(versions())
        .select(lit(members()), time(ID.multiply(YEAR / versions())), ID)
        .toDF("customer_id", "at", "tier");
  }

  private Dataset<Row> facts() {
    Column busy = ID.mod(10).equalTo(0).and(lit(skewed));
    return spark
        .range(0, count(), 1, 8)
        .select(
            ID.as("sale_id"),
            when(busy, members()).otherwise(random(members(), 2)).as("customer_id"),
            time(random(YEAR, 3)).as("sold_at"),
            random(10_000, 4).cast("int").as("product_id"),
            random(100_000, 5).divide(100).cast("decimal(9,2)").as("amount"));
  }

  private Varve varve(Path folder) {
    return Varve.of(spark, JobFile.parse("customers", JOB, folder.toString()));
  }

  private Dataset<Row> read(Path facts) {
    return spark.read().parquet(facts.toString());
  }

  private long count() {
    return settings.members() * 4;
  }

  private long members() {
    return settings.members() / 5;
  }

  private int versions() {
    return settings.scaled(10_000, 100);
  }

  private String name() {
    return (skewed ? "skew-" : "lookup-") + members();
  }

  private static String hash(Dataset<Row> rows) {
    return Fingerprint.of(rows, rows.columns());
  }

  private static Column time(Column second) {
    return timestamp_seconds(second.plus(Members.time(0).getEpochSecond()));
  }

  private static Column random(long bound, int seed) {
    return pmod(xxhash64(ID, lit(seed)), lit(bound));
  }
}
