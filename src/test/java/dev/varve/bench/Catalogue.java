package dev.varve.bench;

import static dev.varve.bench.Members.random;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.monotonically_increasing_id;
import static org.apache.spark.sql.functions.when;

import dev.varve.Varve;
import dev.varve.model.LoadOptions;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Products, a hundred to a category, and their join over time. A fifth of each have an earlier
 * version, and a thousandth have changed since the last join. No category has a gap and every
 * change shows in the join, so even the plain rebuild is right.
 */
record Catalogue(SparkSession spark, Scratch scratch, Members members) {
  private static final int TODAY = 3;
  private static final Map<String, String> JOBS =
      Map.of(
          "product", "key: [sku]\ntarget: {path: product}",
          "category", "key: [category]\ntarget: {path: category}",
          "joined",
              """
              key: [sku]
              target: {path: joined}
              joined: {base: product, with: [{job: category, by: [category]}]}
              """);

  void run(Race race) {
    Path base = scratch.kept(VarveLoader.NAME + "/joined-" + members.count(), this::setUp);
    race.run(
        "Joined, 0.1%% changed, %,d products in %,d categories"
            .formatted(members.count(), categories()),
        side(VarveLoader.NAME, base, "joined", folder -> varve(folder, "joined").load()),
        side(
            "plain rebuild", base, "rebuilt", folder -> overwrite(folder, rebuild(folder).plain())),
        side("full rebuild", base, "rebuilt", folder -> overwrite(folder, rebuild(folder).full())));
  }

  private Side side(String name, Path base, String table, Consumer<Path> run) {
    return new Side(
        name,
        folder -> Scratch.copy(base, folder),
        run,
        folder -> {
          Dataset<Row> answer = rebuild(base).plain();
          Fingerprint.require(
              name,
              Fingerprint.of(read(folder, table), answer.columns()),
              scratch.keptText(
                  "answers/joined-" + members.count(),
                  () -> Fingerprint.of(answer, answer.columns())));
        });
  }

  /** Leaves the inputs as of today, and both joined tables as of the day before. */
  private void setUp(Path folder) {
    JOBS.forEach((name, text) -> Scratch.write(folder.resolve(name + ".yaml"), text));
    loadProducts(folder, 0);
    loadCategories(folder, 0);
    loadProducts(folder, 1);
    loadCategories(folder, 2);
    varve(folder, "joined").load();
    overwrite(folder, rebuild(folder).plain());
    loadProducts(folder, TODAY);
    loadCategories(folder, TODAY);
  }

  /** A product that changes may also move to another category. */
  private void loadProducts(Path folder, int day) {
    Column hour = col("hour");
    Column category = random(categories(), when(random(4, hour).equalTo(0), hour).otherwise(0));
    load(
        folder,
        "product",
        day,
        members
            .rows(spark, lastChange(1, day), category.as("category"))
            .withColumnRenamed("customer_id", "sku"));
  }

  private void loadCategories(Path folder, int day) {
    load(
        folder,
        "category",
        day,
        spark
            .range(categories())
            .select(
                col("id").as("category"),
                Members.text(12, lit("category")).as("category_name"),
                Members.word("department", 40).as("department"),
                Members.text(12, lastChange(2, day)).as("buyer")));
  }

  /** The hour of a member's last change up to {@code day}. A fifth changed on {@code earlier}. */
  private static Column lastChange(int earlier, int day) {
    return when(col("id").mod(1000).equalTo(7).and(lit(day >= TODAY)), 24 * TODAY)
        .when(random(5, lit("earlier")).equalTo(0).and(lit(day >= earlier)), 24 * earlier)
        .otherwise(0);
  }

  private void load(Path folder, String job, int day, Dataset<Row> snapshot) {
    varve(folder, job).loadSnapshot(snapshot, LoadOptions.DEFAULT.withAsOf(Members.time(day)));
  }

  private Rebuild rebuild(Path folder) {
    return new Rebuild(read(folder, "product"), read(folder, "category"));
  }

  private static void overwrite(Path folder, Dataset<Row> versions) {
    versions
        .withColumn("surrogate_key", monotonically_increasing_id().plus(1))
        .write()
        .format("delta")
        .mode("overwrite")
        .save(folder.resolve("rebuilt").toString());
  }

  private Varve varve(Path folder, String job) {
    return Varve.of(spark, folder.resolve(job + ".yaml").toString());
  }

  private Dataset<Row> read(Path folder, String table) {
    return spark.read().format("delta").load(folder.resolve(table).toString());
  }

  private long categories() {
    return members.count() / 100;
  }
}
